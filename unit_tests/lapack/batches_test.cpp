// What the sweeps cannot see: members that differ, fields of Records, arrays as operands, and refusals.

#include <weft/blas/batched.hpp>
#include <weft/fields.hpp>
#include <weft/lapack/batched.hpp>

#include "support/records.hpp"

namespace test {

struct Track {
  double cov[3];
  weft::Vec<double, 2> gain[2];
  weft::Vec<double, 2> x;
  index_t info;
  bool operator==(const Track&) const = default;
};
WEFT_RECORD(Track, cov, gain, x, info);

namespace {

namespace blas = weft::blas;
namespace lapack = weft::lapack;
using blas::Op;
constexpr blas::Uplo lower = blas::Uplo::Lower;
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

SUITE_ON_EACH_SPACE(Batches);

/// Member b has the values of `kinds[b % kinds.size()]`, in any layout.
template <class Exec>
Sample<double, Exec> batch_of(index_t members, Extents extents, const std::vector<std::vector<double>>& kinds,
                              Dice& dice) {
  std::vector<double> values;
  for (std::size_t k = 0; k < kinds[0].size(); ++k) {
    for (index_t b = 0; b < members; ++b) values.push_back(kinds[b % kinds.size()][k]);
  }
  extents.insert(extents.begin(), members);
  return {Placement::random(extents, dice), values, -7};
}

TYPED_TEST(Batches, AMemberThatFailsHarmsNoOther) {
  Dice dice(1);
  for (const index_t members : {0, 1, 8192, 70'001}) {
    const auto a = batch_of<TypeParam>(members, {2, 2}, {{4, 2, 2, 5}, {1, 2, 2, 1}, {0, 0, 0, 1}, {9, 3, 3, 5}}, dice);
    const Sample<index_t, TypeParam> info(Placement::random({members}, dice), 9);
    lapack::batched::potrf(TypeParam(), lower, a.template view<3>(), info.view());
    const std::vector<double> factors = a.values();
    const std::vector<index_t> results = info.values();
    for (index_t b = 0; b < members; ++b) {
      ASSERT_EQ(results[b], (Extents{0, 2, 1, 0}[b % 4]));
      const std::vector<double> factor{factors[b], factors[members + b], factors[3 * members + b]};
      ASSERT_TRUE(results[b] != 0 || factor == (std::vector<double>{b % 4 == 0 ? 2.0 : 3.0, 1, 2})) << b;
    }
  }
}

/// Large enough for a thread group on a device. Member b is (b + 1)^2 times the identity, but each third fails in row b
/// % n.
TYPED_TEST(Batches, ThreadGroupsKeepTheirMembersApart) {
  Dice dice(2);
  for (const index_t n : {5, 17, 43, 64, 70}) {
    std::vector<std::vector<double>> kinds(45, std::vector<double>(n * n));
    for (index_t b = 0; b < 45; ++b) {
      for (index_t i = 0; i < n; ++i)
        kinds[b][i * (n + 1)] = b % 3 == 0 && i == b % n ? -1 : static_cast<double>((b + 1) * (b + 1));
    }
    const auto a = batch_of<TypeParam>(45, {n, n}, kinds, dice);
    const auto x = batch_of<TypeParam>(45, {n}, {std::vector<double>(n, 1)}, dice);
    const Sample<index_t, TypeParam> info(Placement::random({45}, dice), 9);
    lapack::batched::potrf(TypeParam(), lower, a.template view<3>(), info.view());
    for (int twice = 0; twice < 2; ++twice)
      blas::batched::trmv(TypeParam(), lower, Op::Trans, blas::Diag::NonUnit, a.template view<3>(),
                          x.template view<2>());
    const std::vector<double> products = x.values();
    const std::vector<index_t> results = info.values();
    for (index_t k = 0, b = 0; k < 45 * n; b = ++k % 45) {
      ASSERT_EQ(results[b], b % 3 == 0 ? b % n + 1 : 0);
      ASSERT_TRUE(b % 3 == 0 || products[k] == static_cast<double>((b + 1) * (b + 1))) << n << ", " << k;
    }
  }
}

/// Member b's matrix is 4^(b % 3) times the first's, and its vector 2^(b % 5) times. That changes no digit of a result.
/// The largest batch has more members than a device has threads for.
TYPED_TEST(Batches, EachMemberIsSolvedWithItsOwnOperands) {
  Dice dice(4);
  const TypeParam exec;
  for (const auto& sizes : {std::pair<index_t, index_t>{4, 301}, {9, 70'001}, {67, 45}}) {
    const index_t n = sizes.first;
    // SYCL's runtime for the CPU rounds differently in a range's last sub-group, unless that is full.
    const index_t members =
        runs_on_cpu<TypeParam>() ? std::min<index_t>((sizes.second + 63) / 64 * 64, 3072) : sizes.second;
    const auto multiples = [&](const Extents& extents, double centre, int period, int bits) {
      std::vector<std::vector<double>> kinds(period);
      for (index_t k = 0; k < extents[0] * (extents.size() == 2 ? extents[1] : 1); ++k) {
        const double value = (k % (extents.size() == 2 ? extents[0] : 1) == 0 ? centre : 0) + dice.real();
        for (int kind = 0; kind < period; ++kind) kinds[kind].push_back(std::ldexp(value, bits * kind));
      }
      return batch_of<TypeParam>(members, extents, kinds, dice);
    };
    const auto expect_multiples = [&](const char* routine, int matrix_bits, const auto& call) {
      const auto x = multiples({n}, 0, 5, 1);
      call(x.template view<2>());
      const std::vector<double> values = x.values();
      for (index_t k = 0; k < members * n; ++k) {
        const auto b = static_cast<int>(k % members);
        ASSERT_EQ(values[k], std::ldexp(values[k - b], b % 5 + b % 3 * matrix_bits)) << routine << ' ' << n << ' ' << k;
      }
    };
    const auto beside = multiples({n}, 0, 3, 2), diagonal = multiples({n}, 4, 3, 2), input = multiples({n}, 0, 5, 1);
    const auto band = multiples({3, n}, 6, 3, 2), lu = multiples({4, n}, 0, 3, 2);
    const auto e = beside.template view<2>(), d = diagonal.template view<2>();
    const auto ab = band.template view<3>(), factors = lu.template view<3>();
    const Kokkos::View<index_t**, TypeParam> pivots("pivots", members, n);
    const Kokkos::View<index_t*, TypeParam> info("info", members);
    lapack::batched::gbtrf(exec, 1, 1, factors, pivots, info);
    expect_multiples("gtsv", -2, [&](const auto& x) { lapack::batched::gtsv(exec, d, e, d, x, info); });
    expect_multiples("ptsv", -2, [&](const auto& x) { lapack::batched::ptsv(exec, d, e, x, info); });
    const std::pair<index_t, index_t> first{0, 1};
    for (const Op op : {Op::NoTrans, Op::Trans}) {
      expect_multiples("gbtrs", -2, [&](const auto& x) { lapack::batched::gbtrs(exec, op, 1, 1, factors, pivots, x); });
      expect_multiples("gbtrs of one matrix", 0, [&](const auto& x) {
        lapack::batched::gbtrs(exec, op, 1, 1, Kokkos::subview(factors, first, Kokkos::ALL, Kokkos::ALL),
                               Kokkos::subview(pivots, first, Kokkos::ALL), x);
      });
    }
    expect_multiples(
        "sbmv", 2, [&](const auto& y) { blas::batched::sbmv(exec, lower, 2, 1, ab, input.template view<2>(), 0, y); });
    lapack::batched::pbtrf(exec, lower, 2, ab, info);
    expect_multiples("pbtrs", -2, [&](const auto& x) { lapack::batched::pbtrs(exec, lower, 2, ab, x); });
  }
}

TYPED_TEST(Batches, TridiagonalsExchangeRowsAndNeverReadTheirEnds) {
  Dice dice(3);
  const auto solve = [&](const std::vector<std::vector<double>>& given) {
    const auto of = [&](int k) { return batch_of<TypeParam>(1, {std::ssize(given[k])}, {given[k]}, dice); };
    const Sample<double, TypeParam> all[] = {of(0), of(1), of(2), of(3)};
    const auto view = [&](int k) { return all[k].template view<2>(); };
    const Sample<index_t, TypeParam> info(std::vector<index_t>{9});
    lapack::batched::gtsv(TypeParam(), view(0), view(1), view(2), view(3), info.view());
    return std::pair(info.values()[0], all[3].values());
  };
  using Result = std::pair<index_t, std::vector<double>>;
  EXPECT_EQ(solve({{nan, 1, 1}, {0, 0, 1}, {2, 3, nan}, {4, 10, 5}}), (Result{0, {1, 2, 3}}));
  EXPECT_EQ(solve({{nan}, {4}, {nan}, {2}}), (Result{0, {0.5}}));
  EXPECT_EQ(solve({{nan, 1}, {2, 3}, {1, nan}, {4, 7}}), (Result{0, {1, 2}}));
  EXPECT_EQ(solve({{nan, 1}, {1, 1}, {1, nan}, {1, 1}}).first, 2);
}

/// Sizes that the sweeps seldom draw for a batch.
TYPED_TEST(Batches, TinyProductsAndEmptySolves) {
  Dice dice(5);
  const auto a = batch_of<TypeParam>(20, {2, 2}, {{1, 2, 3, 4}}, dice),
             c = batch_of<TypeParam>(20, {2, 2}, {{1, 1, 1, 1}}, dice);
  const auto square = a.template view<3>();
  blas::batched::gemm(TypeParam(), Op::NoTrans, Op::Trans, 1, square, square, 2, c.template view<3>());
  const Kokkos::View<double***, TypeParam> none("none", 20, 2, 0);
  lapack::batched::potrs(TypeParam(), lower, square, none);
  lapack::batched::pbtrs(TypeParam(), lower, 1, square, none);
  lapack::batched::pptrs(TypeParam(), lower, Kokkos::View<double**, TypeParam>("packed", 20, 3), none);
  EXPECT_EQ(c.values(), batch_of<TypeParam>(20, {2, 2}, {{12, 16, 16, 22}}, dice).values());
}

/// A band that leaves nothing out is staged, as a full matrix is.
TYPED_TEST(Batches, BandsAsWideAsTheirMatrices) {
  Dice dice(6);
  const TypeParam exec;
  const Kokkos::View<double***, Kokkos::LayoutRight, TypeParam> ones("ones", 20, 3, 2);
  Kokkos::deep_copy(ones, 1);
  const auto x = batch_of<TypeParam>(20, {2}, {{1, 2}, {3, 5}}, dice), y = batch_of<TypeParam>(20, {2}, {{0, 0}}, dice);
  blas::batched::gbmv(exec, Op::NoTrans, 1, 1, 1, ones, x.template view<2>(), 0, y.template view<2>());
  const auto triangle = Kokkos::subview(ones, Kokkos::ALL, std::pair(0, 2), Kokkos::ALL);
  blas::batched::tbmv(exec, lower, Op::NoTrans, blas::Diag::NonUnit, 1, triangle, y.template view<2>());
  EXPECT_EQ(y.values(), batch_of<TypeParam>(20, {2}, {{3, 6}, {8, 16}}, dice).values());
}

/// Interleaved members that differ, more than a host's thread takes at once, with vectors in another layout.
TYPED_TEST(Batches, LongRunsOfInterleavedMembers) {
  constexpr index_t members = 2051, n = 7;
  Dice dice(7);
  std::vector<double> matrices(members * n * n), vectors(members * n), expected(members * n);
  for (auto* values : {&matrices, &vectors}) {
    for (double& value : *values) value = static_cast<double>(dice.roll(-3, 3));
  }
  for (index_t k = 0; k < members * n * n; ++k)
    expected[k % (members * n)] += matrices[k] * vectors[k / (members * n) * members + k % members];
  const Sample<double, TypeParam> a(Placement::compact({members, n, n}), matrices, nan);
  const Sample<double, TypeParam> x(Placement::random({members, n}, dice), vectors, nan);
  const Sample<double, TypeParam> y(Placement::compact({members, n}), -7);
  const auto all = a.template view<3>();
  blas::batched::gemv(TypeParam(), Op::NoTrans, 1, all, x.template view<2>(), 0, y.template view<2>());
  for (const Op op : {Op::NoTrans, Op::Trans}) {
    blas::batched::trmv(TypeParam(), lower, op, blas::Diag::Unit, all, y.template view<2>());
    blas::batched::trsv(TypeParam(), lower, op, blas::Diag::Unit, all, y.template view<2>());
  }
  EXPECT_TRUE(same_values(y.values(), expected));
}

Track track_before(index_t i) {
  const auto s = static_cast<double>(1 << i % 5);
  return {{4 * s * s, 2 * s * s, 5 * s * s}, {{1, 2}, {3, 4}}, {6 * s * s, 7 * s * s}, 9};
}

/// x = inverse(cov) x, and then cov = L - gain gain' on its triangle.
Track track_after(index_t i) {
  const auto s = static_cast<double>(1 << i % 5);
  return {{2 * s - 5, s - 11, 2 * s - 25}, {{1, 2}, {3, 4}}, {1, 1}, 0};
}

template <class Tracks>
struct UpdateTrack {
  Tracks tracks;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const auto row = tracks[i];
    weft::Vec<double, 2> x = row.x;
    double gain[2][2];
    row.info = lapack::pptrf(weft::seq, lower, tracks[i].cov);
    lapack::pptrs(weft::seq, lower, row.cov, x);
    const Kokkos::Array<Kokkos::Array<double, 2>, 2> identity{{{{1, 0}}, {{0, 1}}}};
    blas::gemm(weft::seq, Op::NoTrans, Op::NoTrans, 1, identity, row.gain, 0, gain);
    blas::sprk(weft::seq, lower, Op::NoTrans, -1, gain, 1, row.cov);
    blas::gemv(weft::seq, Op::Trans, 1, identity, x, 0, row.x);
  }
};

TYPED_TEST(Batches, AFieldIsABatchAndARowsArrayIsAnOperand) {
  for_each_layout([](auto layout) {
    constexpr index_t n = 203;
    std::vector<Track> before;
    std::vector<Track> after;
    for (index_t i = 0; i < n; ++i) {
      before.push_back(track_before(i));
      after.push_back(i < 3 ? track_before(i) : track_after(i));
    }
    const TypeParam exec;
    for (const bool is_batched : {true, false}) {
      const auto whole = records_of<decltype(layout), typename TypeParam::memory_space>(before);
      const auto tracks = weft::subrange(whole, 3, n);
      const auto cov = weft::field<&Track::cov>(tracks);
      if (is_batched) {
        lapack::batched::pptrf(exec, lower, cov, weft::field<&Track::info>(tracks));
        lapack::batched::pptrs(exec, lower, cov, weft::field<&Track::x>(tracks));
        blas::batched::sprk(exec, lower, Op::NoTrans, -1, weft::field<&Track::gain>(tracks), 1, cov);
      } else {
        Kokkos::parallel_for(Range<TypeParam>(exec, 0, n - 3), UpdateTrack<decltype(tracks)>{tracks});
      }
      EXPECT_TRUE(same_values(values_of(whole), after)) << is_batched;
    }
  });
}

/// Two calls in a row on one output in scratch, with no barrier of the caller's.
template <class Exec>
struct TwiceInScratch {
  using Space = typename Exec::scratch_memory_space;
  static constexpr index_t n = 19;
  Kokkos::View<double**, Exec> results;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Kokkos::View<double*, Space> ones(team.team_scratch(0), blas::packed_size(n));
    const Kokkos::View<double*, Space> x(team.team_scratch(0), n);
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, ones.size()), [&](std::size_t k) { ones(k) = 1; });
    Kokkos::parallel_for(Kokkos::TeamVectorRange(team, +n), [&](index_t i) { x(i) = team.league_rank(); });
    blas::tpmv(team, lower, Op::NoTrans, blas::Diag::NonUnit, ones, x);
    blas::tpmv(team, lower, Op::NoTrans, blas::Diag::Unit, ones, x);
    blas::tpsv(team, lower, Op::NoTrans, blas::Diag::NonUnit, ones, x);
    blas::spmv(team, lower, 1, ones, x, 0, Kokkos::subview(results, team.league_rank(), Kokkos::ALL));
  }
};

TYPED_TEST(Batches, CallsOfATeamFollowEachOtherInScratch) {
  using Kernel = TwiceInScratch<TypeParam>;
  const Kernel kernel{Kokkos::View<double**, TypeParam>("results", 5, Kernel::n)};
  for (const auto& [threads, lanes] : {std::pair{1, 1}, {7, 1}, {64, 1}, {5, 8}}) {
    const int most = Kokkos::TeamPolicy<TypeParam>(1, 1, lanes).team_size_max(kernel, Kokkos::ParallelForTag{});
    Kokkos::TeamPolicy<TypeParam> policy(5, std::min(threads, most), lanes);
    Kokkos::deep_copy(kernel.results, -1);
    Kokkos::parallel_for(policy.set_scratch_size(0, Kokkos::PerTeam(4096)), kernel);
    const auto results = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), kernel.results);
    for (index_t k = 0; k < 5 * Kernel::n; ++k) ASSERT_EQ(results(k % 5, k / 5), k % 5 * blas::packed_size(Kernel::n));
  }
}

TYPED_TEST(Batches, RefuseWrongExtentsAndOverlap) {
  using lapack::batched::gbtrf;
  const TypeParam exec;
  const Kokkos::View<double***, TypeParam> a("a", 4, 3, 3);
  const Kokkos::View<double**, TypeParam> x("x", 4, 3);
  const Kokkos::View<double**, TypeParam> y("y", 4, 3);
  const Kokkos::View<double**, TypeParam> few("few", 2, 3);
  const Kokkos::View<double**, TypeParam> wide("wide", 4, 5);
  const Kokkos::View<index_t**, TypeParam> pivots("pivots", 4, 3);
  const Kokkos::View<index_t*, TypeParam> info("info", 4);
  const Kokkos::View<index_t*, TypeParam> one("one", 1);
  EXPECT_TRUE(refuses([&] { blas::batched::symv(exec, lower, 1, a, few, 0, y); },
                      "weft::blas::batched::symv: an input's batch size must be the output's, or 1"));
  EXPECT_TRUE(refuses([&] { blas::batched::symv(exec, lower, 1, a, x, 0, x); }, "share no element"));
  EXPECT_TRUE(refuses([&] { blas::batched::gemv(exec, Op::Trans, 1, a, wide, 0, y); }, "m x k and k x n"));
  EXPECT_TRUE(refuses([&] { blas::batched::trsv(exec, lower, Op('N'), blas::Diag::Unit, a, y); }, "op must be"));
  EXPECT_TRUE(refuses([&] { lapack::batched::potrf(exec, lower, a, one); }, "one batch size"));
  EXPECT_TRUE(refuses([&] { lapack::batched::pptrf(exec, lower, wide, info); }, "n (n + 1) / 2"));
  EXPECT_TRUE(refuses([&] { lapack::batched::ptsv(exec, x, wide, y, info); }, "an element for each row"));
  EXPECT_TRUE(refuses([&] { gbtrf(exec, 1, 1, a, pivots, info); }, "2 kl + ku + 1 rows"));
  EXPECT_TRUE(
      refuses([&] { gbtrf(exec, 1, 0, a, pivots, Kokkos::subview(pivots, Kokkos::ALL, 1)); }, "share no element"));
}

}  // namespace
}  // namespace test
