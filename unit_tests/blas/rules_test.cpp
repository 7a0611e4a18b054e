// The rules that every call keeps, and the BLAS at sizes where it splits its work.

#include <functional>
#include <thread>
#include <weft/weft.hpp>

#include "support/records.hpp"
#include "support/tools.hpp"

namespace test {

using namespace weft::blas;  // NOLINT(google-build-using-namespace)

SUITE_ON_EACH_SPACE(Rules);

template <class Exec, class T = double, class Layout = Kokkos::LayoutLeft>
Kokkos::View<T**, Layout, Exec> random_matrix(index_t rows, index_t cols, int seed) {
  const Kokkos::View<T**, Layout, Exec> a("a", rows, cols);
  weft::fill_random(Exec(), a, weft::Uniform<T>{-1, 1}, {.seed = seed});
  Kokkos::fence();
  return a;
}

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(double value) const { return value > 0; }
};

/// A call on each path, with data that rounds. Each writes only to `out`.
template <class Exec>
struct Calls {
  static constexpr index_t n = 1200;
  using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, Exec>;
  Matrix in = random_matrix<Exec>(n, n, 1);
  Matrix out = random_matrix<Exec>(n, n, 2);

  struct Named {
    std::string name;
    std::function<void(const Exec&)> call;
    bool fences = false;
  };

  std::vector<Named> list() const {
    const auto block = [](const Matrix& a, index_t rows, index_t cols) {
      return Kokkos::subview(a, std::pair<index_t, index_t>(0, rows), std::pair<index_t, index_t>(0, cols));
    };
    const auto flat = [](const Matrix& a, index_t size) { return Kokkos::View<double*, Exec>(a.data(), size); };
    const auto x = flat(in, n);
    const auto y = flat(out, n);
    const auto ap = flat(in, packed_size(n));
    const Kokkos::View<double**, Kokkos::LayoutRight, Exec> by_rows(in.data(), n, n);
    const weft::Records<Particle, weft::SoA, Exec> soa(in.data(), 5000);
    const weft::Records<Particle, weft::AoS, Exec> aos(out.data(), 5000);
    constexpr Uplo lower = Uplo::Lower;
    const Matrix a = in;
    const Matrix c = out;
    return {
        {"fill", [=](const Exec& e) { weft::fill(e, c, 2); }},
        {"fill_random", [=](const Exec& e) { weft::fill_random(e, c, weft::Uniform<double>{}, {}); }},
        {"cross",
         [=](const Exec& e) {
           weft::cross(e, block(a, n, 3), Kokkos::subview(by_rows, Kokkos::ALL, std::pair(0, 3)), block(c, n, 3));
         }},
        {"copy", [=](const Exec& e) { weft::copy(e, by_rows, c); }},
        {"copy of records", [=](const Exec& e) { weft::copy(e, soa, aos); }},
        {"broadcast", [=](const Exec& e) { weft::broadcast(e, block(a, 3, 4), c); }},
        {"mismatch", [=](const Exec& e) { EXPECT_EQ(weft::mismatch(e, ap, ap), packed_size(n)); }, true},
        {"remove_if", [=](const Exec& e) { weft::remove_if(e, flat(c, n * n), IsPositive{}); }, true},
        {"tpmv", [=](const Exec& e) { tpmv(e, lower, Op::NoTrans, Diag::NonUnit, ap, y); }},
        {"tbmv", [=](const Exec& e) { tbmv(e, lower, Op::Trans, Diag::NonUnit, 4, block(a, 5, n), y); }},
        {"tbsv", [=](const Exec& e) { tbsv(e, lower, Op::Trans, Diag::Unit, 2, block(a, 3, n), y); }},
        {"symv", [=](const Exec& e) { symv(e, lower, 1, a, x, 1, y); }},
        {"spr", [=](const Exec& e) { spr(e, lower, 1, x, flat(c, packed_size(n))); }},
        {"pack", [=](const Exec& e) { pack(e, lower, a, flat(c, packed_size(n))); }},
        {"symm", [=](const Exec& e) { symm(e, Side::Left, lower, 1, a, block(a, n, 40), 1, block(c, n, 40)); }},
        {"thin symm", [=](const Exec& e) { symm(e, Side::Left, lower, 1, a, block(a, n, 3), 1, block(c, n, 3)); }},
        {"small syrk", [=](const Exec& e) { syrk(e, lower, Op::Trans, 1, block(a, n, 9), 1, block(c, 9, 9)); }},
        {"empty syrk", [=](const Exec& e) { syrk(e, lower, Op::NoTrans, 1, block(a, 300, 0), 2, block(c, 300, 300)); }},
    };
  }
};

TYPED_TEST(Rules, ARepeatedCallStaysOnItsInstanceAndAllocatesNothing) {
  const Calls<TypeParam> calls;
  const OwnInstance<TypeParam> instance;
  const auto restart = [&] { weft::fill_random(*instance, calls.out, weft::Uniform<double>{-1, 1}, {}); };
  for (const auto& [name, call, fences] : calls.list()) {
    SCOPED_TRACE(name);
    restart();
    call(*instance);
    const std::vector<double> first = memory_of(calls.out);
    restart();
    {
      const ToolEvents events;
      call(*instance);
      EXPECT_EQ(events.allocations, std::vector<std::string>{});
      EXPECT_TRUE(fences || events.fences.empty()) << testing::PrintToString(events.fences);
      for (const std::uint32_t device : events.devices)
        EXPECT_EQ(device, Kokkos::Tools::Experimental::device_id(*instance));
      for (const std::string& kernel : events.kernels) {
        EXPECT_TRUE(kernel.starts_with("weft::") || events.has_region("[slow gemm")) << kernel;
      }
      ASSERT_FALSE(events.regions.empty());
      EXPECT_TRUE(events.regions[0].starts_with("weft::") && events.regions[0].ends_with("]")) << events.regions[0];
    }
    EXPECT_EQ(std::memcmp(memory_of(calls.out).data(), first.data(), first.size() * sizeof(double)), 0);
  }
}

TYPED_TEST(Rules, HostThreadsGetTheirOwnResults) {
  const auto work = [](double value) {
    constexpr index_t n = 48;
    const OwnInstance<TypeParam> instance;
    const TypeParam& exec = *instance;
    const auto on_instance = Kokkos::view_alloc(exec, std::string("own"));
    const Kokkos::View<double**, Kokkos::LayoutLeft, TypeParam> slow(on_instance, n, 2000);
    const Kokkos::View<double**, Kokkos::LayoutLeft, TypeParam> c(on_instance, n, n);
    const auto a = Kokkos::subview(slow, Kokkos::ALL, std::pair<index_t, index_t>(2000 - n, 2000));
    const Kokkos::View<double*, TypeParam> results(c.data(), n * n);
    for (int round = 0; round < 1000; ++round) {
      const double element = value + round % 7;
      weft::fill(exec, slow, element);
      symm(exec, Side::Left, Uplo::Lower, 1, a, a, 0, c);
      const auto is_right = weft::detail::EqualTo<double>{n * element * element};
      ASSERT_TRUE(weft::all_of(exec, results, is_right)) << round;
    }
  };
  std::thread other(work, 100);
  work(1);
  other.join();
}

TYPED_TEST(Rules, MixedLayoutsAndPaddingReachGemm) {
  const auto a = random_matrix<TypeParam, double, Kokkos::LayoutRight>(100, 100, 1);
  const auto b = random_matrix<TypeParam>(100, 100, 2);
  const auto c = random_matrix<TypeParam, double, Kokkos::LayoutRight>(100, 100, 3);
  const auto inner = [](const auto& matrix) { return Kokkos::subview(matrix, std::pair(1, 91), std::pair(2, 92)); };
  const ToolEvents events;
  symm(TypeParam(), Side::Right, Uplo::Upper, 1, inner(a), inner(b), 0, inner(c));
  EXPECT_TRUE(events.has_region("weft::blas::symm["));
  EXPECT_EQ(events.has_region("KokkosBlas::gemm[TPL_"), events.has_region("[vendor gemm]"));
  EXPECT_NE(events.has_region("[slow gemm"), events.has_region("[vendor gemm]"));
}

/// The most workspace that `call` holds.
template <class Call>
index_t workspace_of(const Call& call) {
  weft::release_workspace();
  const ToolEvents events;
  call();
  return events.most_bytes;
}

constexpr index_t mebibyte = index_t{1} << 20;

TYPED_TEST(Rules, TpmvNeedsLittleWorkspace) {
  for (const index_t n : {100, 1025, 2049, 3000, 4097, 6000}) {
    const Kokkos::View<Kokkos::complex<double>*, TypeParam> ap("ap", packed_size(n));
    const Kokkos::View<Kokkos::complex<double>*, TypeParam> x("x", n);
    for (const Op op : {Op::NoTrans, Op::Trans}) {
      EXPECT_LE(workspace_of([&] { tpmv(TypeParam(), Uplo::Lower, op, Diag::Unit, ap, x); }),
                16 * packed_size(n) / 50 + mebibyte)
          << n;
    }
  }
}

/// Columns of small integers, with `step` elements from one row to the next.
template <class Exec>
Kokkos::View<double**, Kokkos::LayoutStride, Exec> integer_matrix(const Kokkos::View<double*, Exec>& storage,
                                                                  index_t rows, index_t cols, index_t step) {
  const auto size = static_cast<index_t>(storage.size());
  Kokkos::parallel_for(
      Range<Exec>(0, size), KOKKOS_LAMBDA(index_t k) {
        storage(k) = weft::draw(weft::Uniform<int>{-2, 3}, {.seed = size}, k);
      });
  return Kokkos::View<double**, Kokkos::LayoutStride, Exec>(storage.data(),
                                                            Kokkos::LayoutStride(rows, step, cols, rows * step));
}

/// Checks the first and the last column against symv, which the sweep has checked and which shares no code with the
/// splitting.
template <class Exec>
void check_split_symm(index_t m, index_t n, index_t step) {
  const Exec exec;
  const Kokkos::View<double*, Exec> of_a("a", m * m);
  const Kokkos::View<double*, Exec> of_b("b", m * n * step);
  const Kokkos::View<double*, Exec> of_c("c", m * n * step + 1);
  const Kokkos::View<double*, Exec> expected("expected", m);
  const auto a = integer_matrix(of_a, m, m, 1);
  const auto b = integer_matrix(of_b, m, n, step);
  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    const index_t j = uplo == Uplo::Lower ? n - 1 : 0;
    const auto c = integer_matrix(of_c, m, n, step);
    weft::copy(exec, Kokkos::subview(c, Kokkos::ALL, j), expected);
    symv(exec, uplo, 2, a, Kokkos::subview(b, Kokkos::ALL, j), 3, expected);
    EXPECT_LE(workspace_of([&] { symm(exec, Side::Left, uplo, 2, a, b, 3, c); }), 256 * mebibyte);
    EXPECT_TRUE(weft::equal(exec, Kokkos::subview(c, Kokkos::ALL, j), expected)) << m << " x " << n;
  }
}

TYPED_TEST(Rules, SymmSplitsWhatWorkspaceCannotHold) {
  check_split_symm<TypeParam>(6001, 9, 1);
  check_split_symm<TypeParam>(20, 500'001, 2);
}

SUITE_ON_EACH_SPACE(LargeBlas);

TYPED_TEST(LargeBlas, SymmPastTheRangeOfInt) {
  SKIP_UNLESS_LARGE();
  check_split_symm<TypeParam>(46'400, 5, 1);
}

TYPED_TEST(LargeBlas, PackedOffsetsPastTheRangeOfInt) {
  SKIP_UNLESS_LARGE();
  const TypeParam exec;
  constexpr index_t n = 65'537;
  const Kokkos::View<float*, TypeParam> ap("ap", packed_size(n));
  const Kokkos::View<float*, TypeParam> x("x", n);
  const Kokkos::View<float*, TypeParam> y("y", n);
  std::vector<float> expected(n);
  expected.back() = 2;
  weft::fill(exec, Kokkos::subview(ap, packed_size(n) - 1), 2);
  weft::fill(exec, x, 1);
  tpmv(exec, Uplo::Upper, Op::NoTrans, Diag::NonUnit, ap, x);
  EXPECT_TRUE(same_values(memory_of(x), expected));

  for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
    weft::fill(exec, ap, 0);
    weft::fill(exec, x, 1);
    spr(exec, uplo, 1, x, ap);
    spmv(exec, uplo, 1, ap, x, 0, y);
    EXPECT_TRUE(same_values(memory_of(y), std::vector<float>(n, n)));
    tpmv(exec, uplo, Op::Trans, Diag::NonUnit, ap, x);
    tpsv(exec, uplo, Op::Trans, Diag::NonUnit, ap, x);
    EXPECT_TRUE(same_values(memory_of(x), std::vector<float>(n, 1)));
  }
}

}  // namespace test
