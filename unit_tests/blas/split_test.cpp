// The contract of products from narrow pieces, on data that is made to break it.

#include <weft/random.hpp>
#include <weft/search.hpp>

#include "blas/calls.hpp"
#include "blas/reference.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(SplitProducts);

enum class Data {
  // These must be split.
  Signed,
  Positive,
  ScaledLines,
  ZeroLines,
  Cancelling,
  HalfZeros,
  OneStretch,
  // These may be.
  MostlyZeros,
  WideRange,
  OneHuge,
  // These must not be.
  ScaledTerms,
  Identity,
  Subnormal,
  NearOverflow,
  Infinity,
  NotANumber
};

template <class Exec, class T>
struct SplitTrial {
  using Real = decltype(Kokkos::abs(T()));
  using Limits = std::numeric_limits<Real>;
  static constexpr long double roundoff = Limits::epsilon() / 2;

  Trial<Exec, T> t;
  Dense<T> a;
  Dense<T> b;

  SplitTrial(std::uint64_t seed, index_t m, index_t n, index_t k)
      : t(seed), a(t.rounded(general(m, k), 1)), b(t.rounded(general(k, n), 1)) {}

  /// Calls `change(element, line, term, is of B)`.
  template <class Change>
  void for_each(const Change& change) {
    for (index_t l = 0; l < a.cols; ++l) {
      for (index_t i = 0; i < a.rows; ++i) change(a(i, l), i, l, false);
      for (index_t j = 0; j < b.cols; ++j) change(b(l, j), j, l, true);
    }
  }

  void make(Data data) {
    const auto power = [](index_t exponent) { return std::ldexp(Real{1}, static_cast<int>(exponent)); };
    const index_t k = a.cols;
    const index_t spot = t.dice.roll(0, k - 1);
    for_each([&](T& x, index_t line, index_t l, bool of_b) {
      const bool is_spot = line == 3 && l == spot;
      if (data == Data::Positive || data == Data::OneStretch) x += T(1);
      if (data == Data::ScaledLines) x *= power(line * 7 % 81 - 40);
      if (data == Data::ZeroLines && line % 5 == 0) x = 0;
      if (data == Data::Cancelling && l >= k / 2) x = of_b ? -b(l - k / 2, line) : a(line, l - k / 2);
      if (data == Data::HalfZeros && t.dice.roll(0, 9) < 4) x = 0;
      if (data == Data::OneStretch && l >= k / 3) x = 0;
      if (data == Data::MostlyZeros && t.dice.roll(0, 19) != 0) x = 0;
      if (data == Data::WideRange) x *= power(t.dice.roll(-20, 20));
      if (data == Data::OneHuge && is_spot && !of_b) x = power(30);
      if (data == Data::ScaledTerms) x *= power((l % 41 - 20) * (of_b ? -1 : 1));
      if (data == Data::Identity && !of_b) x = line == l ? 1 : 0;
      if (data == Data::Subnormal) x *= of_b ? power(Limits::digits + 9) : Limits::min() / 8;
      if (data == Data::NearOverflow) x *= of_b ? 1 / static_cast<Real>(4 * k) : Limits::max() / 2;
      if (data == Data::Infinity && is_spot && !of_b) x = Limits::infinity();
      if (data == Data::NotANumber && is_spot && of_b) x = Limits::quiet_NaN();
    });
  }

  /// The operands lie the same way each time.
  std::vector<T> product() {
    t.dice = Dice(a.cols);
    const Pattern block = general(a.rows, b.cols);
    const auto c = t.output(Dense<T>(a.rows, b.cols), block, false);
    blas::gemm(t.exec, Op::NoTrans, Op::NoTrans, 1, t.input(a, general(a.rows, a.cols)).template view<2>(),
               t.input(b, general(b.rows, b.cols)).template view<2>(), 0, c.template view<2>());
    return c.values();
  }

  /// The bound on any data, and the comparison with a plain sum in T.
  void check(const std::vector<T>& actual) {
    long double worst = 0;
    long double worst_plain = 0;
    for (index_t at = 0; at < std::ssize(actual); ++at) {
      PreciseSum exact;
      T plain = 0;
      long double size = 0;
      for (index_t l = 0; l < a.cols; ++l) {
        const T x = a(at % a.rows, l);
        const T y = b(l, at / a.rows);
        exact.add(x, y);
        plain += x * y;
        size += modulus(Precise(x) * Precise(y));
      }
      if (!exact.value.is_finite() || size == 0) {
        ASSERT_TRUE(exact.admits(actual[at])) << "element " << at << " is " << actual[at];
        continue;
      }
      const auto error = [&](const Precise& z) {
        return modulus({z.re - exact.value.re, z.im - exact.value.im, false}) / size / roundoff;
      };
      ASSERT_LE(error(actual[at]), (is_complex<T> ? 2 : 1) * (a.cols + 8)) << "element " << at;
      worst = std::max(worst, error(actual[at]));
      worst_plain = std::max(worst_plain, error(plain));
    }
    EXPECT_LE(worst, std::max(8.0L, 2 * worst_plain));
  }

  static long double modulus(const Precise& z) { return std::sqrt(z.re * z.re + z.im * z.im); }
};

/// The blocks that `work` splits, and those that fall back.
template <class Work>
std::pair<index_t, index_t> counted(const Work& work) {
  Kokkos::fence();
  const blas::SplitCounts before = blas::split_counts();
  work();
  Kokkos::fence();
  const blas::SplitCounts after = blas::split_counts();
  const index_t fell_back = after.fell_back - before.fell_back;
  return {after.blocks - before.blocks - fell_back, fell_back};
}

template <class Check>
void for_each_split_scalar(const Check& check) {
  std::apply([&](auto... scalar) { (check(scalar), ...); }, std::tuple<float, double, ComplexFloat, ComplexDouble>());
}

template <class Exec>
bool can_split() {
  const auto forced = split_paths();
  return counted([] { SplitTrial<Exec, double>(0, 16, 16, 64).product(); }).first != 0;
}

#define SKIP_UNLESS_SPLITS() \
  if (!weft::detail::is_host<TypeParam> && !can_split<TypeParam>()) GTEST_SKIP() << "no narrow GEMM on this device"

TYPED_TEST(SplitProducts, AreAsAccurateAsNativeOnAnyData) {
  SKIP_UNLESS_SPLITS();
  for_each_split_scalar([]<class T>(T /*scalar*/) {
    for (int number = 0; number <= static_cast<int>(Data::NotANumber); ++number) {
      for (const index_t k : {300, 1150}) {
        const auto data = static_cast<Data>(number);
        const auto forced = split_paths(k == 300);
        SCOPED_TRACE(testing::Message() << "sdcz"[scalar_number<T>] << ", data " << number << ", k " << k);
        SplitTrial<TypeParam, T> trial(number + k, 35, 20, k);
        trial.make(data);
        std::vector<T> product;
        const auto [split, fell_back] = counted([&] { product = trial.product(); });
        trial.check(product);
        EXPECT_EQ(split + fell_back, 1);
        EXPECT_TRUE(split == 1 ? data < Data::ScaledTerms : data >= Data::MostlyZeros) << split << " were split";
      }
    }
  });
}

/// Far below the norms of their lines too, where a rounded reconstruction would show.
TYPED_TEST(SplitProducts, OfSmallIntegersAreExact) {
  const auto forced = split_paths();
  SplitTrial<TypeParam, double> trial(1, 40, 40, 500);
  trial.for_each([&](double& x, index_t line, index_t l, bool of_b) {
    x = l < 250 ? std::round(x * 0x1p22) : of_b ? -trial.b(l - 250, line) : trial.a(line, l - 250);
    if (l >= 498) x += static_cast<double>(trial.t.dice.roll(-1, 1));
  });
  Dense<double> expected(40, 40);
  using T = double;
  HOST_BLAS(gemm, gemm, Op::NoTrans, Op::NoTrans, 40, 40, 500, 1.0, mat(trial.a), mat(trial.b), 0.0, mat(expected));
  EXPECT_TRUE(same_values(trial.product(), expected.values));
}

/// Equal lines make each sum of residues a sum of squares.
TYPED_TEST(SplitProducts, NoSumOfResiduesOverflows) {
  SKIP_UNLESS_SPLITS();
  const auto forced = split_paths();
  constexpr index_t k = 200'000;
  const Kokkos::View<double**, Kokkos::LayoutRight, TypeParam> a("a", 16, k), c("c", 16, 16);
  const auto value = [](index_t i) { return static_cast<double>(1021 * i + 7); };
  for (index_t i = 0; i < 16; ++i) Kokkos::deep_copy(Kokkos::subview(a, i, Kokkos::ALL), value(i));
  EXPECT_EQ(counted([&] { blas::gemm(TypeParam(), Op::NoTrans, Op::Trans, 1, a, a, 0, c); }).second, 0);
  std::vector<double> expected;
  for (index_t at = 0; at < 256; ++at) expected.push_back(k * value(at / 16) * value(at % 16));
  EXPECT_TRUE(same_values(memory_of(c), expected));
}

TYPED_TEST(SplitProducts, HaveTheSameBitsWhenMemoryIsShort) {
  SKIP_UNLESS_SPLITS();
  for_each_split_scalar([]<class T>(T /*scalar*/) {
    const auto forced = split_paths(is_complex<T> || weft::detail::is_host<TypeParam>);
    const index_t order = weft::detail::is_host<TypeParam> ? 70 : 300;
    SplitTrial<TypeParam, T> trial(5, order, order + 9, 600);
    trial.make(Data::HalfZeros);
    const std::vector<T> with_room = trial.product();
    weft::release_workspace();
    const ScarceMemory memory(0, ScarceMemory::Failure::Once);
    EXPECT_TRUE(same_values(trial.product(), with_room));
  });
}

TYPED_TEST(SplitProducts, TheLabelNamesTheArithmeticAndNativeTurnsItOff) {
  SKIP_UNLESS_SPLITS();
  const auto forced = split_paths();
  for (const blas::Arithmetic arithmetic : {blas::Arithmetic::Native, blas::Arithmetic::Fastest}) {
    blas::set_arithmetic(arithmetic);
    const ToolEvents events;
    SplitTrial<TypeParam, float>(1, 20, 20, 300).product();
    SplitTrial<TypeParam, double>(1, 20, 20, 300).product();
    for (const char* label : {"weft::blas::gemm[fp16 pieces]", "weft::blas::gemm[int8 residues]"})
      EXPECT_EQ(events.has_region(label), arithmetic == blas::Arithmetic::Fastest) << label;
  }
  EXPECT_TRUE(refuses([] { blas::set_arithmetic(static_cast<blas::Arithmetic>(7)); }, "Fastest or Native"));
  EXPECT_TRUE(refuses([] { weft::set_workspace_limit(-1); }, "must not be negative"));
}

/// At a size that a GPU splits unasked, in several tiles.
template <class Exec, class T>
void check_limits() {
  constexpr index_t m = 8300;
  constexpr index_t n = 4500;
  constexpr index_t least = index_t{256} << 20;
  const Exec exec;
  using Matrix = Kokkos::View<T**, Kokkos::LayoutLeft, Exec>;
  const Matrix a("a", m, m), b("b", m, n), c("c", m, n), other("other", m, n);
  weft::fill_random(exec, a, weft::Normal<T>{}, {.seed = 1});
  weft::fill_random(exec, b, weft::Normal<T>{}, {.seed = 2});
  const auto multiply = [&](const Matrix& into) { blas::symm(exec, Side::Left, Uplo::Lower, 1, a, b, 0, into); };
  const auto elements = [](const Matrix& x) { return Kokkos::View<T*, Exec>(x.data(), x.size()); };
  EXPECT_EQ(counted([&] { multiply(c); }).second, 0);
  for (const index_t limit : {index_t{0}, 3 * least + 12345}) {
    weft::release_workspace();
    weft::set_workspace_limit(limit);
    const ToolEvents events;
    multiply(other);
    weft::set_workspace_limit(std::nullopt);
    EXPECT_LE(events.max_bytes, std::max(limit, least) + 4096);
    EXPECT_TRUE(weft::equal(exec, elements(c), elements(other)));
  }
}

TYPED_TEST(SplitProducts, HaveTheSameBitsUnderAnyLimit) {
  if constexpr (weft::detail::is_host<TypeParam>) {
    GTEST_SKIP() << "a host splits only small blocks";
  } else {
    SKIP_UNLESS_SPLITS();
    check_limits<TypeParam, float>();
    check_limits<TypeParam, double>();
  }
}

}  // namespace
}  // namespace test
