#include <weft/neighbours.hpp>
#include <weft/workspace.hpp>

#include "particles/cloud.hpp"
#include "support/tools.hpp"

namespace test {

SUITE_ON_EACH_SPACE(NeighbourLists);

using Lists = std::vector<std::vector<int>>;

/// Through the view, as a user's kernel reads them.
template <class Exec>
Lists lists_of(const weft::Neighbours<Exec>& list) {
  const auto near = list.view();
  const Kokkos::View<index_t*, Exec> starts("starts", list.size() + 1);
  index_t total = 0;
  Kokkos::parallel_scan(
      Range<Exec>(0, list.size()),
      KOKKOS_LAMBDA(index_t i, index_t & sum, bool is_final) {
        sum += near.count(i);
        if (is_final) starts(i + 1) = sum;
      },
      total);
  const Kokkos::View<int*, Exec> entries("entries", total);
  Kokkos::parallel_for(
      Range<Exec>(0, list.size()), KOKKOS_LAMBDA(index_t i) {
        for (int k = 0; k < near.count(i); ++k) entries(starts(i) + k) = near(i, k);
      });
  const std::vector<index_t> at = memory_of(starts);
  const std::vector<int> all = memory_of(entries);
  Lists lists;
  for (index_t i = 0; i < list.size(); ++i) lists.emplace_back(all.begin() + at[i], all.begin() + at[i + 1]);
  return lists;
}

/// A pair within rounding of the radius may go either way, but the same way for both.
template <class Real, int D>
void check_against_all_pairs(const Cloud<Real, D>& cloud, Real radius, const Lists& lists) {
  std::vector<weft::Vec<Real, D>> x;
  for (const auto& point : cloud.points) x.push_back(cloud.domain.wrap(point));
  for (index_t i = 0; i < std::ssize(lists); ++i) {
    std::vector<int> times(x.size());
    for (const int j : lists[i]) ++times.at(j);
    for (index_t j = 0; j < cloud.size(); ++j) {
      const weft::Vec<double, D> d = cloud.domain.separation(x[i], x[j]);
      const double excess = dot(d, d) / radius / radius - 1;
      if (std::abs(excess) > 4 * std::numeric_limits<Real>::epsilon()) {
        ASSERT_EQ(times[j], excess < 0 && j != i ? 1 : 0) << i << " and " << j;
      } else {
        ASSERT_EQ(times[j], j < std::ssize(lists) ? std::ranges::count(lists[j], i) : std::min(times[j], 1));
      }
    }
  }
}

template <class Real, int D>
struct Pull {
  KOKKOS_FUNCTION weft::Vec<Real, D> operator()(index_t i, index_t j, const weft::Vec<Real, D>& d) const {
    return i == j ? d + 1 : d * d[0];
  }
};

struct AddIndices {
  template <class Separation>
  KOKKOS_FUNCTION int operator()(index_t i, index_t j, const Separation& /*d*/) const {
    return static_cast<int>(j - i);
  }
};

template <class Real, int D, class Exec>
void check_sums(const weft::Neighbours<Exec>& list, const Lists& lists, Cloud<Real, D> cloud, Dice& dice) {
  // The particles have moved since the build.
  std::rotate(cloud.points.begin(), cloud.points.begin() + cloud.size() / 3, cloud.points.end());
  const Positions<Real, D, Exec> x(cloud, dice);
  const index_t rows = dice.roll(list.size(), cloud.size());
  std::vector<Real> expected(rows * D, -7);
  const Sample<Real, Exec> out(Placement::random({rows, D}, dice), expected, NAN);
  weft::sum_over_neighbours(Exec(), list, x.view(), out.template view<2>(), Pull<Real, D>{});
  for (index_t i = 0; i < list.size(); ++i) {
    for (int a = 0; a < D; ++a) expected[a * rows + i] = 0;
    for (const int j : lists[i]) {
      const auto d = cloud.domain.separation(cloud.points[i], cloud.points[j]);
      for (int a = 0; a < D; ++a) {
        const volatile Real rounded = d[a] * d[0];
        expected[a * rows + i] += rounded;
      }
    }
  }
  EXPECT_TRUE(same_values(out.values(), expected));
}

template <class Real, int D, class Exec>
void sweep_lists() {
  weft::Neighbours<Exec> list;
  for (int seed = 0; seed < (quick_sweeps ? 4 : 16) && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", dimensions " << D);
    Dice dice(seed);
    const auto cloud = Cloud<Real, D>::random(dice.pick({0, 1, 70, 700, 1500}), dice);
    const Real radius = dice.pick<Real>({Real(1.99), 1, Real(0.7), Real(0.2), Real(1e-4)});
    const index_t m = dice.flip() ? cloud.size() : dice.roll(0, cloud.size());
    list.build(Exec(), cloud.domain, Positions<Real, D, Exec>(cloud, dice).view(), radius, m);
    const Lists lists = lists_of(list);
    ASSERT_EQ(std::ssize(lists), m);
    check_against_all_pairs(cloud, radius, lists);
    check_sums(list, lists, cloud, dice);

    // Some of the particles in another order keep their order in each list.
    std::vector<index_t> order = shuffled_order(cloud.size(), dice);
    order.resize(dice.flip() ? cloud.size() : cloud.size() / 5);
    Cloud<Real, D> some{cloud.domain, {}};
    for (const index_t i : order) some.points.push_back(cloud.points[i]);
    list.build(Exec(), some.domain, Positions<Real, D, Exec>(some, dice).view(), radius);
    std::vector<bool> is_kept(cloud.size());
    for (const index_t i : order) is_kept[i] = true;
    for (index_t k = 0; const std::vector<int>& others : lists_of(list)) {
      const index_t i = order[k++];
      std::vector<weft::Vec<Real, D>> before, after;
      for (const int j : others) after.push_back(some.domain.wrap(some.points[j]));
      if (i >= m) continue;
      for (const int j : lists[i]) {
        if (is_kept[j]) before.push_back(cloud.domain.wrap(cloud.points[j]));
      }
      ASSERT_TRUE(before == after) << i;
    }
  }
}

TYPED_TEST(NeighbourLists, HoldAllPairsInAnOrderOfTheirPositions) {
  sweep_lists<double, 3, TypeParam>();
  sweep_lists<float, 2, TypeParam>();
  sweep_lists<double, 1, TypeParam>();
}

TYPED_TEST(NeighbourLists, OfALatticeLeaveOutTheRadiusItself) {
  Dice dice(1);
  Cloud<float, 3> cloud{{.lower = {}, .upper = {4, 4, 4}, .periodic = {true, true, true}}, {}};
  for (int k = 0; k < 64; ++k) cloud.points.emplace_back(k % 4, k / 4 % 4, k / 16);
  cloud.points.resize(67);  // on the first
  const Positions<float, 3, TypeParam> x(cloud, dice);
  weft::Neighbours<TypeParam> list;
  list.build(TypeParam(), cloud.domain, x.view(), 2);
  EXPECT_EQ(lists_of(list)[42].size(), 26U);
  list.build(TypeParam(), cloud.domain, x.view(), 1);
  EXPECT_EQ(lists_of(list)[65], (std::vector{0, 64, 66}));
  const Sample<std::int64_t, TypeParam> out(std::vector<std::int64_t>(67, 9));
  weft::sum_over_neighbours(TypeParam(), list, x.view(), out.view(), AddIndices{});
  EXPECT_EQ(out.values()[0], 64 + 65 + 66);
  EXPECT_EQ(out.values()[1], 0);
}

inline std::uint64_t allocated_bytes = 0;

/// Returns the bytes that it allocated.
template <class Exec>
std::uint64_t build_anew(weft::Neighbours<Exec>& list, const Cloud<double, 3>& cloud, Dice& dice) {
  const Positions<double, 3, Exec> x(cloud, dice);
  weft::release_workspace();
  allocated_bytes = 0;
  const ToolEvents events;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
        if (std::string(label).starts_with("weft::")) allocated_bytes += bytes;
      });
  list.build(Exec(), cloud.domain, x.view(), 1);
  return allocated_bytes;
}

TYPED_TEST(NeighbourLists, OfDistantClustersTakeNoRoomForTheVoid) {
  Dice dice(2);
  for (const double apart : {1e6, 1e12}) {
    Cloud<double, 3> cloud{{.lower = {}, .upper = {3 * apart, 3 * apart, 3 * apart}, .periodic = {true, false, true}},
                           {}};
    for (int i = 0; i < 1000; ++i)
      cloud.points.push_back(weft::Vec<double, 3>(dice.real(), dice.real() + 1, dice.real()) * 2 + apart * (i % 2));
    weft::Neighbours<TypeParam> list;
    EXPECT_LT(build_anew(list, cloud, dice), 1U << 20);
    check_against_all_pairs(cloud, 1.0, lists_of(list));
  }
}

TYPED_TEST(NeighbourLists, OfAClumpInAGasTakeTheRoomOfTheirPairs) {
  Dice dice(3);
  constexpr index_t n = 60'000;
  constexpr index_t clump = 1000;
  Cloud<double, 3> cloud{{.lower = {-200, -200, -200}, .upper = {200, 200, 200}}, {}};
  for (index_t i = 0; i < n; ++i)
    cloud.points.push_back(weft::Vec<double, 3>(dice.real(), dice.real(), dice.real()) *
                           (i % (n / clump) == 0 ? 0.25 : 200));
  weft::Neighbours<TypeParam> list;
  EXPECT_LT(build_anew(list, cloud, dice), 200U * n + 6 * clump * clump);
  const Lists lists = lists_of(list);
  for (index_t i = 0; i < n; i += n / clump) ASSERT_EQ(std::ssize(lists[i]), clump - 1);
}

TYPED_TEST(NeighbourLists, StayAsTheyWereAfterARefusal) {
  const TypeParam exec;
  const weft::Domain<double, 1> ring{.lower = {}, .upper = {8}, .periodic = {true}};
  const Sample<double, TypeParam> x(std::vector{0.5, 7.75, 4.0}), out(std::vector<double>(3)),
      two(std::vector{1.0, double{INFINITY}});
  weft::Neighbours<TypeParam> list;
  const auto sum = [&](const auto& positions, const auto& sums) {
    weft::sum_over_neighbours(exec, list, positions.view(), sums.view(), AddIndices{});
  };
  EXPECT_TRUE(refuses([&] { sum(x, out); }, "must have been built"));
  list.build(exec, ring, x.view(), 1);
  EXPECT_TRUE(
      refuses([&] { list.build(exec, ring, x.view(), 4.5); }, "half of each periodic axis, which is 4, and is 4.5"));
  EXPECT_TRUE(refuses([&] { list.build(exec, ring, x.view(), NAN); }, "and is nan"));
  EXPECT_TRUE(refuses([&] { list.build(exec, ring, x.view(), 1, 4); }, "the 4 listed particles"));
  EXPECT_TRUE(refuses([&] { list.build(exec, ring, two.view(), 1); }, "one is inf on axis 0"));
  EXPECT_TRUE(refuses([&] { list.build(exec, weft::Domain<double, 1>{.lower = {}, .upper = {5}}, x.view(), 1); },
                      "one is 7.75"));
  EXPECT_TRUE(refuses([&] { sum(two, out); }, "the positions must be 3 x 1 doubles"));
  EXPECT_TRUE(refuses([&] { sum(x, two); }, "must have 3 rows or more"));
  EXPECT_EQ(lists_of(list), (Lists{{1}, {0}, {}}));
  x.assign({0.5, 7.75, NAN});
  expect_fault<TypeParam>([&] { sum(x, out); }, "weft::sum_over_neighbours: each position must be finite");
}

}  // namespace test
