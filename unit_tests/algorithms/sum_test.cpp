#include <numeric>
#include <span>
#include <weft/sum.hpp>

#include "support/exact_sum.hpp"
#include "support/paths.hpp"
#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Sum);

/// Their exponents lie within `spread` of one that is random too.
template <class T>
std::vector<T> of_many_sizes(index_t n, Dice& dice, int spread = 9) {
  constexpr int widest = std::numeric_limits<T>::max_exponent - 25;
  spread = std::min(spread, widest);
  const index_t middle =
      dice.flip() ? dice.roll(-20, 20) * (widest - spread > 20) : dice.roll(spread - widest, widest - spread);
  std::vector<T> values(n);
  for (T& value : values)
    value = static_cast<T>(std::ldexp(dice.real(), static_cast<int>(middle + dice.roll(-spread, spread))));
  return values;
}

/// On one thread of the host, which the first test holds to the exact sum.
template <class T>
T sum_alone(std::span<const T> terms) {
  weft::detail::Accumulator<T> sum{};
  for (const T term : terms) sum.add(term);
  T result = 0;
  sum.template store<false>("sum", nullptr, result);
  return result;
}

template <class Exec, class T>
T sum_of(const std::vector<T>& values) {
  return weft::sum(Exec(), Sample<T, Exec>(values).view());
}

template <class T, class Exec>
void check_whole_sums(Dice& dice) {
  std::vector<index_t> lengths{0, 1, 2, 255, 256, 8192, 8193, quick_sweeps ? 70'000 : 1'100'119};
  for (int trial = 0; trial < 30; ++trial) lengths.push_back(dice.roll(0, 50'000 >> dice.roll(0, 14)));
  for (const index_t n : lengths) {
    const int spread = n > 60'000 ? 9 : dice.pick({0, 9, 40, 100, 2000});
    std::vector<T> values = of_many_sizes<T>(n, dice, spread);
    // What is left then shows how the small terms were rounded.
    const bool cancels = dice.flip();
    if (cancels) std::ranges::sort(values, {}, [](T value) { return -std::abs(value); });
    for (index_t i = 0; cancels && i + 1 < n / 2; i += 2) values[i + 1] = -values[i];
    const T sum = sum_of<Exec>(values);
    const ExactSum exact = exact_sum(values);
    EXPECT_TRUE(exact.admits(sum)) << n;
    EXPECT_TRUE(spread > 9 || exact.rounds_to(sum)) << n;
    EXPECT_EQ(sum, sum_alone<T>(values)) << n;
    const Sample<T, Exec> shuffled(n < 99'000 ? Placement::random({n}, dice) : Placement::compact({n}),
                                   reordered(values, shuffled_order(n, dice)), NAN);
    EXPECT_EQ(weft::sum(Exec(), shuffled.view()), sum) << n;
  }
}

TYPED_TEST(Sum, IsAccurateAndHasTheSameBitsInAnyOrder) {
  Dice dice(1);
  check_whole_sums<float, TypeParam>(dice);
  check_whole_sums<double, TypeParam>(dice);
}

TYPED_TEST(Sum, KeepsSpecialValuesAndNeverOverflowsOnTheWay) {
  using Exec = TypeParam;
  using Limits = std::numeric_limits<double>;
  EXPECT_EQ(weft::sum(Exec(), Sample<int, Exec>(std::vector(5000, INT32_MIN)).view()), 5000 * std::int64_t{INT32_MIN});
  EXPECT_EQ(weft::sum(Exec(), Sample<unsigned, Exec>(std::vector(3, UINT32_MAX)).view()),
            3 * std::uint64_t{UINT32_MAX});
  EXPECT_EQ(sum_of<Exec>(std::vector<std::uint64_t>{UINT64_MAX - 5, 2, 3}), UINT64_MAX);
  EXPECT_FALSE(std::signbit(sum_of<Exec>(std::vector<float>{})));
  EXPECT_FALSE(std::signbit(sum_of<Exec>(std::vector(4096, -0.0F))));
  EXPECT_EQ(sum_of<Exec>(std::vector{1.0F, INFINITY}), INFINITY);
  EXPECT_EQ(sum_of<Exec>(std::vector{Limits::max(), -Limits::infinity(), Limits::max()}), -INFINITY);
  EXPECT_TRUE(std::isnan(sum_of<Exec>(std::vector{-INFINITY, 1.0F, INFINITY})));
  EXPECT_TRUE(std::isnan(sum_of<Exec>(std::vector{1.0, Limits::quiet_NaN()})));
  EXPECT_EQ(sum_of<Exec>(std::vector{Limits::max(), Limits::max(), -Limits::max()}), Limits::max());
  EXPECT_EQ(sum_of<Exec>(std::vector{-Limits::max(), -Limits::max()}), -INFINITY);
  EXPECT_EQ(sum_of<Exec>(std::vector{3e38F, 3e38F}), INFINITY);
  EXPECT_EQ(sum_of<Exec>(std::vector(3, Limits::denorm_min())), 3 * Limits::denorm_min());
  EXPECT_EQ(sum_of<Exec>(std::vector{1.0, 0x1p-53, 0x1p-100}), 1 + 0x1p-52);
  EXPECT_EQ(sum_of<Exec>(std::vector{-1.0, -0x1p-53}), -1);
}

#if !defined(KOKKOS_ENABLE_CUDA) && !defined(KOKKOS_ENABLE_HIP) && !defined(KOKKOS_ENABLE_SYCL)
TYPED_TEST(Sum, OfLongDoublesKeepsTheirDigits) {
  constexpr long double epsilon = std::numeric_limits<long double>::epsilon();
  for (const long double scale : {1.0L, -0x1p9000L, 0x1p-16'000L})
    EXPECT_EQ(sum_of<TypeParam>(std::vector{4096 * scale, scale + epsilon * scale, -4096 * scale}),
              scale + epsilon * scale);
}
#endif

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
  ExactSum ys;
  for (index_t i = 0; i < n; ++i) {
    values[i] = {dice.real(), dice.real(), 2, 0, 0, nullptr};
    products[i] = values[i].x * values[i].y;
    ys.add(values[i].y);
  }
  const weft::Vec<double, 2> expected{sum_alone<double>(products), n * (n - 1) / 2};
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
    const weft::Vec<double, 2> of_rows = weft::sum(exec, weft::fields<&Particle::y, &Particle::z>(p));
    EXPECT_TRUE(ys.rounds_to(of_rows[0]));
    EXPECT_EQ(of_rows[1], 2 * n);
  };
  check(weft::SoA{});
  check(weft::AoSoA<4>{});
}

TYPED_TEST(Sum, OfEachSegmentIsThatOfItAlone) {
  Dice dice(3);
  for (int trial = 0; trial < 18; ++trial) {
    // The mean length decides how many threads share a segment, and which segments are long.
    const index_t usual = trial < 12 ? 20'000 : 1 << (trial - 10);
    std::vector<int> offsets{static_cast<int>(dice.roll(0, 5000))};
    for (int s = 0; s < (trial < 12 ? trial * 3 : 3000); ++s) {
      const index_t longest = s % 500 == 499 ? 9000 : trial < 12 ? usual >> dice.roll(0, 16) : usual;
      offsets.push_back(offsets.back() + static_cast<int>(trial == 5 && s == 7 ? 1'100'000 : dice.roll(0, longest)));
    }
    const index_t n = offsets.back() + dice.roll(0, 5000);
    const index_t segments = std::ssize(offsets) - 1;
    const index_t columns = 1 + trial % 5;
    std::vector<double> values = of_many_sizes<double>(n * columns, dice, dice.pick({9, 60}));
    values[dice.roll(0, n - 1)] = INFINITY;
    std::vector<double> expected;
    for (index_t c = 0; c < columns; ++c) {
      for (index_t s = 0; s < segments; ++s)
        expected.push_back(
            sum_alone<double>(std::span(values).subspan(c * n + offsets[s], offsets[s + 1] - offsets[s])));
    }
    const Sample<double, TypeParam> x(Placement::random({n, columns}, dice), values, NAN);
    const Sample<double, TypeParam> out(Placement::random({segments, columns}, dice), NAN);
    const Sample<int, TypeParam> bounds(offsets);
    weft::segment_sum(TypeParam(), x.template view<2>(), bounds.view(), out.template view<2>());
    EXPECT_TRUE(same_values(out.values(), expected)) << trial;
  }
}

template <class T, class Exec>
void check_scatter_add(int trial, Dice& dice) {
  const auto paths = trial % 2 == 0 ? paths_of_trial(0) : random_paths(trial);
  const index_t n = trial == 0 ? 0 : dice.roll(1, trial < 16 ? 90'000 : 50'000 >> dice.roll(0, 9));
  const index_t bins = dice.pick<index_t>({1, 3, 256, 2000, 60'000});
  const index_t used = dice.flip() ? bins : std::min<index_t>(bins, 2);
  const int spread = dice.pick({9, 9, 50, 2000});
  std::vector<T> values = of_many_sizes<T>(n + bins, dice, spread);
  std::vector<T> expected(values.begin() + n, values.end());
  values.resize(n);
  if (dice.flip()) std::ranges::fill(expected, 0);
  if (trial % 5 == 1) values[dice.roll(0, n - 1)] = -INFINITY;
  const int outside = trial % 3 == 0 ? 0 : 1;
  std::vector<int> indices(n);
  for (int& index : indices) index = static_cast<int>(dice.roll(bins - used - outside, bins - 1 + outside));
  // In order, in order but for some strays, or at random.
  const index_t order = dice.roll(0, 2);
  if (order < 2) std::ranges::sort(indices);
  for (index_t k = 0; order == 1 && k < n / 8; ++k)
    std::swap(indices[dice.roll(0, n - 1)], indices[dice.roll(0, n - 1)]);

  std::vector<std::vector<T>> listed(bins);
  for (index_t i = 0; i < n; ++i) {
    if (indices[i] >= 0 && indices[i] < bins) listed[indices[i]].push_back(values[i]);
  }
  const Sample<T, Exec> out(Placement::random({bins}, dice), expected, NAN);
  for (index_t b = 0; b < bins; ++b) {
    listed[b].push_back(expected[b]);
    expected[b] = sum_alone<T>(listed[b]);
  }
  const Sample<T, Exec> x(values);
  const Sample<int, Exec> to(indices);
  outside == 0 ? weft::scatter_add(Exec(), x.view(), to.view(), out.view())
               : weft::scatter_add(Exec(), x.view(), to.view(), out.view(), weft::skip_outside);
  EXPECT_TRUE(same_values(out.values(), expected)) << trial;
}

TYPED_TEST(Sum, OfEachBinIsThatOfItsTermsAndItsOldValue) {
  Dice dice(4);
  for (int trial = 0; trial < (quick_sweeps ? 24 : 72); ++trial)
    trial % 6 < 4 ? check_scatter_add<double, TypeParam>(trial, dice)
                  : check_scatter_add<float, TypeParam>(trial, dice);
}

TYPED_TEST(Sum, TakesColumnsComplexNumbersAndWiderOutputs) {
  using Complex = Kokkos::complex<double>;
  const TypeParam exec;
  const Sample<int, TypeParam> indices(std::vector{1, 0, 1});
  for (int trial = 0; trial < 8; ++trial) {
    const auto paths = random_paths(trial);
    const Sample<float, TypeParam> reals(Placement::compact({3, 2}), {1, 2, 0x1p-40, 3, 4, 5}, NAN);
    const Sample<Complex, TypeParam> out(Placement::compact({2, 2}), std::vector(4, Complex(0, 7)), NAN);
    weft::scatter_add(exec, reals.template view<2>(), indices.view(), out.template view<2>());
    const std::vector<Complex> expected{Complex(2, 7), Complex(1 + 0x1p-40, 7), Complex(4, 7), Complex(8, 7)};
    EXPECT_EQ(out.values(), expected);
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
