#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <weft/sum.hpp>

#include "support/paths.hpp"
#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Sum);

/// The order that the manual states, done in the plainest way.
template <class T>
T tree_sum(std::span<const T> values) {
  std::vector<T> terms(values.begin(), values.end());
  terms.resize(std::max<std::size_t>(16, std::bit_ceil(terms.size())));
  for (std::size_t apart = 16; apart < terms.size(); apart *= 2) {
    for (std::size_t row = 0; row < terms.size(); row += 2 * apart) {
      for (std::size_t lane = 0; lane < 16; ++lane) terms[row + lane] += terms[row + apart + lane];
    }
  }
  for (int half = 8; half > 0; half /= 2) {
    for (int lane = 0; lane < half; ++lane) terms[lane] += terms[lane + half];
  }
  return terms[0];
}

template <class T>
std::vector<T> of_many_sizes(index_t n, Dice& dice) {
  std::vector<T> values(n);
  for (T& value : values) value = static_cast<T>(std::ldexp(dice.real(), static_cast<int>(dice.roll(-9, 9))));
  return values;
}

TYPED_TEST(Sum, HasTheBitsOfTheTreeAtEachLength) {
  Dice dice(1);
  std::vector<index_t> lengths{0, 1, 15, 16, 17, 255, 256, 4095, 4096, 4097, 1 << 20, (2 << 20) + (5 << 12) + 119};
  for (int trial = 0; trial < 30; ++trial) lengths.push_back(dice.roll(0, 100'000 >> dice.roll(0, 10)));
  for (const index_t n : lengths) {
    const std::vector<float> values = of_many_sizes<float>(n, dice);
    const Sample<float, TypeParam> x(n < 99'000 ? Placement::random({n}, dice) : Placement::compact({n}), values, NAN);
    EXPECT_EQ(weft::sum(TypeParam(), x.view()), tree_sum<float>(values)) << n;
  }
}

TYPED_TEST(Sum, IsAccurateAndKeepsSpecialValues) {
  const auto sum_of = [](const auto& values) {
    return weft::sum(TypeParam(), Sample<std::ranges::range_value_t<decltype(values)>, TypeParam>(values).view());
  };
  // A running sum of floats is off by a hundredth here.
  EXPECT_NEAR(sum_of(std::vector(1'000'000, 0.1F)), 1e6 * 0.1F, 1e5 * 20 * 0x1p-24);
  EXPECT_EQ(sum_of(std::vector(5000, INT32_MIN)), 5000 * std::int64_t{INT32_MIN});
  EXPECT_FALSE(std::signbit(sum_of(std::vector<float>{})));
  EXPECT_FALSE(std::signbit(sum_of(std::vector(4096, -0.0F))));
  EXPECT_EQ(sum_of(std::vector{1.0F, INFINITY}), INFINITY);
  EXPECT_TRUE(std::isnan(sum_of(std::vector{-INFINITY, 1.0F, INFINITY})));
}

/// Also counts its calls in the record.
struct Moments {
  KOKKOS_FUNCTION weft::Vec<double, 2> operator()(index_t i, const weft::Row<Particle>& p) const {
    ++p.value;
    return {p.x * p.y, i};
  }
};

TYPED_TEST(Sum, OfAFunctionRoundsEachTermInEachLayout) {
  constexpr index_t n = 9001;
  Dice dice(2);
  std::vector<Particle> values(n);
  std::vector<double> products(n);
  for (index_t i = 0; i < n; ++i) {
    // Rows of opposite signs cancel, unless one product of each pair is fused.
    values[i] = i / 16 % 2 == 0 ? Particle{dice.real(), dice.real(), 0, 0, 0, nullptr} : values[i - 16];
    values[i].x = -values[i].x;
    products[i] = values[i].x * values[i].y;
  }
  const weft::Vec<double, 2> expected{tree_sum<double>(products), n * (n - 1) / 2};
  const auto check = [&](auto layout) {
    const TypeParam exec;
    const auto p = records_of<decltype(layout), TypeParam>(values);
    EXPECT_EQ(weft::transform_sum(exec, p, Moments{}), expected);
    const Kokkos::View<weft::Vec<double, 2>, TypeParam> moments("moments");
    weft::transform_sum_async(exec, p, Moments{}, moments);
    EXPECT_EQ(memory_of(moments)[0], expected);
    const Kokkos::View<std::int64_t, TypeParam> calls("calls");
    weft::sum_async(exec, weft::field<&Particle::value>(p), calls);
    EXPECT_EQ(memory_of(calls)[0], 2 * n);
  };
  check(weft::SoA{});
  check(weft::AoSoA<4>{});
}

TYPED_TEST(Sum, OfEachSegmentIsThatOfItAlone) {
  Dice dice(3);
  for (int trial = 0; trial < 12; ++trial) {
    const auto paths = paths_of_trial(trial);
    std::vector<int> offsets{static_cast<int>(dice.roll(0, 5000))};
    for (int s = 0; s < trial * 3; ++s) {
      const index_t length = trial == 5 && s == 7 ? 1'100'000 : dice.roll(0, 20'000 >> dice.roll(0, 16));
      offsets.push_back(offsets.back() + static_cast<int>(length));
    }
    const index_t n = offsets.back() + dice.roll(0, 5000);
    const index_t segments = std::ssize(offsets) - 1;
    const index_t columns = 1 + trial % 5;
    const std::vector<double> values = of_many_sizes<double>(n * columns, dice);
    std::vector<double> expected;
    for (index_t c = 0; c < columns; ++c) {
      for (index_t s = 0; s < segments; ++s)
        expected.push_back(tree_sum(std::span(values).subspan(c * n + offsets[s], offsets[s + 1] - offsets[s])));
    }
    const Sample<double, TypeParam> x(Placement::random({n, columns}, dice), values, NAN);
    const Sample<double, TypeParam> out(Placement::random({segments, columns}, dice), NAN);
    const Sample<int, TypeParam> bounds(offsets);
    weft::segment_sum(TypeParam(), x.template view<2>(), bounds.view(), out.template view<2>());
    EXPECT_TRUE(same_values(out.values(), expected)) << trial;
  }
}

template <class T, class Exec>
void check_short_segments(index_t longest, Dice& dice) {
  std::vector<index_t> offsets{3};
  for (int s = 0; s < 400; ++s) offsets.push_back(offsets.back() + dice.roll(0, s % 100 == 7 ? 300 : longest));
  std::vector<T> values = of_many_sizes<T>(offsets.back(), dice);
  // Neither may show in a neighbour's sum.
  std::fill(values.begin() + offsets[50], values.begin() + offsets[51], INFINITY);
  std::fill(values.begin() + offsets[60], values.begin() + offsets[70], -0.0);
  std::vector<T> expected;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    expected.push_back(tree_sum<T>(std::span(values).subspan(offsets[s], offsets[s + 1] - offsets[s])));
  const Sample<T, Exec> x(values), out(std::vector<T>(expected.size(), NAN));
  const Sample<index_t, Exec> bounds(offsets);
  weft::segment_sum(Exec(), x.view(), bounds.view(), out.view());
  const std::vector<T> sums = out.values();
  EXPECT_TRUE(same_values(sums, expected)) << longest;
  EXPECT_TRUE(std::none_of(&sums[60], &sums[70], [](T zero) { return std::signbit(zero); }));
}

TYPED_TEST(Sum, OfShortSegmentsHasTheSameBits) {
  Dice dice(5);
  for (const index_t longest : {1, 16, 40, 90, 200}) {
    check_short_segments<float, TypeParam>(longest, dice);
    check_short_segments<double, TypeParam>(longest, dice);
  }
}

TYPED_TEST(Sum, ScatterAddsTheSumOfEachIndexInOrder) {
  Dice dice(4);
  for (int trial = 0; trial < 48; ++trial) {
    const auto paths = paths_of_trial(trial);
    const index_t n = trial == 0 ? 0 : dice.roll(1, trial < 16 ? 90'000 : 50'000 >> dice.roll(0, 9));
    const index_t bins = dice.pick<index_t>({1, 3, 256, 2000, 60'000});
    const index_t used = dice.flip() ? bins : std::min<index_t>(bins, 2);
    const std::vector<double> values = of_many_sizes<double>(n, dice);
    const int outside = trial % 3 == 0 ? 0 : 1;
    std::vector<int> indices(n);
    for (int& index : indices) index = static_cast<int>(dice.roll(bins - used - outside, bins - 1 + outside));
    // In order, in order but for one exchange, in two ordered halves, or at random.
    const auto key = [](int index) { return static_cast<unsigned>(index); };
    if (trial % 4 < 3) std::ranges::sort(indices, {}, key);
    if (trial % 4 == 1) std::swap(indices[dice.roll(0, n - 1)], indices[dice.roll(0, n - 1)]);
    if (trial % 4 == 2) std::rotate(indices.begin(), indices.begin() + n / 2, indices.end());
    std::vector<std::vector<double>> listed(bins);
    for (index_t i = 0; i < n; ++i) {
      if (indices[i] >= 0 && indices[i] < bins) listed[indices[i]].push_back(values[i]);
    }
    std::vector<double> expected = of_many_sizes<double>(bins, dice);
    const Sample<double, TypeParam> out(Placement::random({bins}, dice), expected, NAN);
    for (index_t b = 0; b < bins; ++b) expected[b] += tree_sum<double>(listed[b]);
    const Sample<double, TypeParam> x(values);
    const Sample<int, TypeParam> to(indices);
    outside == 0 ? weft::scatter_add(TypeParam(), x.view(), to.view(), out.view())
                 : weft::scatter_add(TypeParam(), x.view(), to.view(), out.view(), weft::skip_outside);
    EXPECT_TRUE(same_values(out.values(), expected)) << trial;
  }
}

TYPED_TEST(Sum, RefusesWhatItCannotGetRight) {
  const TypeParam exec;
  const Sample<double, TypeParam> x(std::vector<double>(3)), out(std::vector<double>(2));
  const Sample<int, TypeParam> two(std::vector<int>(2)), three(std::vector<int>(3));
  EXPECT_TRUE(refuses([&] { weft::segment_sum(exec, x.view(), two.view(), out.view()); }, "one more than"));
  EXPECT_TRUE(refuses([&] { weft::scatter_add(exec, x.view(), two.view(), out.view()); }, "one index for each"));
  EXPECT_TRUE(refuses([&] { weft::scatter_add(exec, x.view(), three.view(), x.view()); }, "share no element"));
}

}  // namespace test
