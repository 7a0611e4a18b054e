#include <cmath>
#include <limits>
#include <weft/random.hpp>

#include "support/paths.hpp"
#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Random);

using weft::Normal;
using weft::Uniform;

TEST(Philox, GivesThePublishedAnswers) {
  const auto words = [](std::uint64_t low, std::uint64_t high, std::uint64_t key) {
    return std::to_array(weft::detail::philox(low, high, key).word);
  };
  using Words = std::array<std::uint32_t, 4>;
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  // From kat_vectors, of the Random123 library.
  EXPECT_EQ(words(0, 0, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(words(ones, ones, ones), (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(words(0x85a308d3243f6a88, 0x0370734413198a2e, 0x299f31d0a4093822),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

template <class Exec, class Distribution>
auto sample_of(index_t n, const Distribution& distribution, const weft::Rng& rng) {
  const Kokkos::View<typename Distribution::value_type*, Exec> out("out", n);
  weft::fill_random(Exec(), out, distribution, rng);
  return memory_of(out);
}

template <class T>
void expect_close(const std::vector<T>& actual, const std::vector<T>& expected, T scale) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t k = 0; k < actual.size(); ++k) {
    ASSERT_NEAR(actual[k], expected[k], 4 * std::numeric_limits<T>::epsilon() * (scale + std::abs(expected[k]))) << k;
  }
}

// Computed from the documented mapping in exact arithmetic. A failure here means that users' seeds have changed values.
TYPED_TEST(Random, ASeedKeepsItsValues) {
  const weft::Rng rng{.seed = 7, .stream = 3, .offset = 5};
  EXPECT_EQ(sample_of<TypeParam>(4, Uniform<double>{-1, 2}, rng),
            (std::vector{0x1.00521bfce4860p-5, 0x1.890444185fbf0p-1, -0x1.761e96fa75ef0p-1, 0x1.3ce1a6d79d7acp-1}));
  EXPECT_EQ(sample_of<TypeParam>(4, Uniform<float>{-1, 2}, rng),
            (std::vector{0x1.84ba64p-2F, -0x1.927eaap-1F, 0x1.221802p-1F, 0x1.e6218p-4F}));
  // About half of these are drawn again.
  EXPECT_EQ(sample_of<TypeParam>(6, Uniform<int>{-5, std::numeric_limits<int>::max()}, rng),
            (std::vector{987568616, 1391448122, 1413683451, 1475036072, 1971292470, 1112239454}));
  EXPECT_EQ(
      sample_of<TypeParam>(4, Uniform<std::uint64_t>{0, (std::uint64_t{1} << 63) + 1}, rng),
      (std::vector<std::uint64_t>{7430348343549169581, 5434443614642324988, 1279105440486475258, 6762856171754737170}));
  expect_close<double>(sample_of<TypeParam>(4, Normal<double>{1, 2}, rng),
                       {4.718600121020201, 3.254613999214968, 2.4261750938447455, -0.8568981747225881}, 4);
  expect_close<float>(sample_of<TypeParam>(4, Normal<float>{1, 2}, rng),
                      {1.51467889F, -3.55185975F, 0.36102883F, 3.44413541F}, 4);
}

template <class Exec, int Rank, class Distribution>
void sweep_layouts(const Distribution& distribution) {
  using T = typename Distribution::value_type;
  Dice dice(10 + Rank);
  for (int trial = 0; trial < 40; ++trial) {
    const auto paths = paths_of_trial(trial);
    Extents extents(Rank);
    for (index_t& extent : extents)
      extent = dice.roll(trial == 0 ? 0 : 1, dice.pick({3, 9, Rank == 1 ? 40'000 : 400 / (1 + Rank)}));
    if (Rank == 2 && trial % 4 == 1) extents = {dice.roll(600, 3000), dice.roll(2, 9)};
    if (Rank == 2 && trial % 4 == 3) extents = {dice.roll(120, 400), dice.roll(100, 400)};
    // Some offsets make the place wrap at 2^64.
    const weft::Rng rng{.seed = trial, .stream = 1, .offset = dice.flip() ? 0 : dice.roll(-9, 9)};
    std::vector<T> expected(product_of(extents));
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const Extents indices = indices_of(static_cast<index_t>(k), extents);
      index_t row_major = 0;
      for (int r = 0; r < Rank; ++r) row_major = row_major * extents[r] + indices[r];
      expected[k] = weft::draw(distribution, rng, row_major);
    }
    const Sample<T, Exec> out(Placement::random(extents, dice), 111);
    weft::fill_random(Exec(), out.template view<Rank>(), distribution, rng);
    SCOPED_TRACE(out.describe());
    if constexpr (std::is_same_v<Distribution, Normal<T>>) {
      expect_close<T>(out.values(), expected, 0);
    } else {
      ASSERT_TRUE(same_values(out.values(), expected));
    }
  }
}

TYPED_TEST(Random, AValueDependsOnItsIndexAndNotOnTheLayout) {
  sweep_layouts<TypeParam, 0>(Uniform<double>{0.1, 0.7});
  sweep_layouts<TypeParam, 1>(Uniform<double>{0.1, 0.7});
  sweep_layouts<TypeParam, 2>(Uniform<double>{0.1, 0.7});
  sweep_layouts<TypeParam, 1>(Uniform<float>{-3.3F, 9});
  sweep_layouts<TypeParam, 3>(Uniform<float>{-3.3F, 9});
  sweep_layouts<TypeParam, 1>(Uniform<std::int8_t>{-100, 100});
  sweep_layouts<TypeParam, 2>(Uniform<std::int8_t>{-100, 100});
  // A word in a thousand is drawn again, and one in four.
  sweep_layouts<TypeParam, 1>(Uniform<int>{-5, 10'000'000});
  sweep_layouts<TypeParam, 1>(Uniform<std::uint64_t>{1, std::uint64_t{3} << 62});
  sweep_layouts<TypeParam, 2>(Normal<double>{});
  sweep_layouts<TypeParam, 1>(Normal<float>{});
}

template <class Exec>
std::vector<double> drawn_in_kernel(index_t n, const weft::Rng& rng) {
  const Kokkos::View<double*, Exec> out("out", n);
  Kokkos::parallel_for(
      Range<Exec>(0, n), KOKKOS_LAMBDA(index_t i) { out(i) = weft::draw(Uniform<double>{}, rng, i); });
  return memory_of(out);
}

TYPED_TEST(Random, OffsetsSplitOneSequence) {
  const std::vector<double> whole = sample_of<TypeParam>(1000, Uniform<double>{}, {.seed = 1});
  const index_t first = 333;
  EXPECT_EQ(drawn_in_kernel<TypeParam>(667, {.seed = 1, .offset = first}),
            std::vector(whole.begin() + first, whole.end()));
  EXPECT_NE(sample_of<TypeParam>(1000, Uniform<double>{}, {.seed = 1, .stream = 1}), whole);
}

/// Pearson's statistic for 64 bins that `cdf` makes equally likely. Its 0.05% tails lie at 33 and 107.
template <class T, class Cdf>
testing::AssertionResult fits(const std::vector<T>& values, const Cdf& cdf) {
  std::vector<double> counts(64);
  for (const T value : values) counts.at(std::min(63, static_cast<int>(64 * cdf(static_cast<double>(value))))) += 1;
  const double expected = static_cast<double>(values.size()) / 64;
  double statistic = 0;
  for (const double count : counts) statistic += (count - expected) * (count - expected) / expected;
  return (statistic > 33 && statistic < 107 ? testing::AssertionSuccess() : testing::AssertionFailure()) << statistic;
}

template <class Exec, class T>
void check_shapes() {
  constexpr index_t n = 400'000;
  EXPECT_TRUE(fits(sample_of<Exec>(n, Uniform<T>{2, 6}, {.seed = 11}), [](double x) { return (x - 2) / 4; }));
  const std::vector<T> normal = sample_of<Exec>(n, Normal<T>{3, 2}, {.seed = 12});
  EXPECT_TRUE(fits(normal, [](double x) { return std::erfc((3 - x) / std::sqrt(8.0)) / 2; }));

  // The moments of order 1 to 4, then the correlation of neighbours, each within four standard errors.
  const double expected[] = {0, 1, 0, 3, 0};
  const double variance[] = {1, 2, 15, 96, 1};
  for (int order = 0; order < 5; ++order) {
    double sum = 0;
    for (index_t i = 0; i < n; ++i) {
      const double z = (normal[i] - 3) / 2;
      sum += order < 4 ? std::pow(z, order + 1) : z * (normal[(i + 1) % n] - 3) / 2;
    }
    EXPECT_NEAR(sum / n, expected[order], 4 * std::sqrt(variance[order] / n)) << order;
  }
}

TYPED_TEST(Random, RealsFitTheirDistributions) {
  check_shapes<TypeParam, float>();
  check_shapes<TypeParam, double>();
}

TYPED_TEST(Random, IntegersAreUnbiased) {
  // Scaling without rejection would give each multiple of 3 twice the weight of the others, and fail the second.
  const auto values = sample_of<TypeParam>(400'000, Uniform<std::uint32_t>{0, 3U << 30}, {.seed = 13});
  EXPECT_TRUE(fits(values, [](double x) { return x / 0x3p30; }));
  EXPECT_NEAR(std::count_if(values.begin(), values.end(), [](std::uint32_t x) { return x % 3 == 0; }), 400'000 / 3.0,
              1200);
  EXPECT_TRUE(fits(sample_of<TypeParam>(400'000, Uniform<std::int8_t>{-128, 64}, {.seed = 14}),
                   [](double x) { return (x + 128.5) / 192; }));
  EXPECT_EQ(sample_of<TypeParam>(3, Uniform<int>{4, 4}, {}), std::vector(3, 4));
}

TYPED_TEST(Random, TheUpperBoundIsNeverReturned) {
  EXPECT_TRUE(
      same_values(sample_of<TypeParam>(1000, Uniform<float>{16777216, 16777218}, {}), std::vector(1000, 16777216.0F)));
  EXPECT_EQ(sample_of<TypeParam>(3, Uniform<double>{4, 4}, {}), std::vector(3, 4.0));
  constexpr float most = std::numeric_limits<float>::max();
  EXPECT_TRUE(
      fits(sample_of<TypeParam>(10'000, Uniform<float>{-most, most}, {}), [](double x) { return (x / most + 1) / 2; }));
}

TYPED_TEST(Random, BadParametersAreRefused) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double inf = std::numeric_limits<double>::infinity();
  const Sample<double, TypeParam> out(std::vector{1.0, 2.0});
  for (const Uniform<double>& bad : {Uniform<double>{1, 0}, {nan, 1}, {0, nan}, {0, inf}}) {
    EXPECT_TRUE(refuses([&] { weft::fill_random(TypeParam(), out.view(), bad, {}); },
                        "weft::fill_random: Uniform needs finite bounds with lo <= hi"));
  }
  for (const Normal<double>& bad : {Normal<double>{0, -1}, {nan, 1}, {0, nan}}) {
    EXPECT_TRUE(refuses([&] { weft::fill_random(TypeParam(), out.view(), bad, {}); },
                        "Normal needs a finite mean and a finite sd >= 0"));
  }
  EXPECT_TRUE(refuses([] { weft::draw(Uniform<int>{2, 1}, {}, 0); }, "weft::draw: Uniform needs lo <= hi"));
  EXPECT_EQ(out.values(), (std::vector{1.0, 2.0}));
}

}  // namespace test
