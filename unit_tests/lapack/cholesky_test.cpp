// Sweeps of Cholesky's factorisation by LAPACK's own test ratios, and the matrices that have none.

#include <complex>
#include <weft/lapack.hpp>

#include "blas/calls.hpp"
#include "blas/reference.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(Cholesky);

// NOLINTBEGIN(readability-identifier-naming): the routines' names
FORMS_WITH_RESULT(potrf)
FORMS_WITH_RESULT(pptrf)
FORMS_WITH_RESULT(pbtrf)
FORMS_OF(lapack, potrs)
FORMS_OF(lapack, pptrs)
FORMS_OF(lapack, pbtrs)
FORMS_WITH_RESULT(po_logdet)
FORMS_WITH_RESULT(pp_logdet)
FORMS_WITH_RESULT(pb_logdet)
FORMS_WITH_RESULT(potri)
FORMS_WITH_RESULT(pptri)
FORMS_WITH_RESULT(pbtri)
// NOLINTEND(readability-identifier-naming)

/// LAPACK's threshold.
constexpr long double largest_ratio = 30;

template <class T>
using RealOf = decltype(Kokkos::abs(T()));

/// The routines of one storage, on one matrix.
template <class Exec, class T>
struct Factored {
  Trial<Exec, T>& t;
  Pattern pattern;
  Sample<T, Exec> a;

  index_t k() const { return pattern.below + pattern.above; }

  index_t factor() const {
    if (pattern.storage == Storage::Band) return call<pbtrf>(t, t.uplo, k(), out<2>(a));
    return pattern.storage == Storage::Full ? call<potrf>(t, t.uplo, out<2>(a)) : call<pptrf>(t, t.uplo, out<1>(a));
  }

  index_t invert() const {
    const Sample<T, Exec> room(Placement::random(Extents{k()}, t.dice), T(7));
    if (pattern.storage == Storage::Band) return call<pbtri>(t, t.uplo, k(), out<2>(a), work(room));
    return pattern.storage == Storage::Full ? call<potri>(t, t.uplo, out<2>(a)) : call<pptri>(t, t.uplo, out<1>(a));
  }

  template <class Rhs>
  void solve(const Rhs& b) const {
    if (pattern.storage == Storage::Full) call<potrs>(t, t.uplo, in<2>(a), b);
    if (pattern.storage == Storage::Packed) call<pptrs>(t, t.uplo, in<1>(a), b);
    if (pattern.storage == Storage::Band) call<pbtrs>(t, t.uplo, k(), in<2>(a), b);
  }

  RealOf<T> log_determinant() const {
    if (pattern.storage == Storage::Band) return call<pb_logdet, RealOf<T>>(t, t.uplo, k(), in<2>(a));
    return pattern.storage == Storage::Full ? call<po_logdet, RealOf<T>>(t, t.uplo, in<2>(a))
                                            : call<pp_logdet, RealOf<T>>(t, t.uplo, in<1>(a));
  }
};

/// L L^H or U^H U in long double, on the pattern.
template <class T>
std::vector<PreciseSum> product_of_factors(const Pattern& pattern, Uplo uplo, const Dense<T>& stored) {
  const Dense<T> factor = in_full(pattern, stored);
  const index_t k = pattern.below + pattern.above;
  std::vector<PreciseSum> sums(stored.values.size());
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    for (index_t l = std::max<index_t>(0, std::max(i, j) - k); l <= std::min(i, j); ++l) {
      uplo == Uplo::Lower ? sums[at].add(factor(i, l), Precise(factor(j, l)).conjugate_if(true))
                          : sums[at].add(Precise(factor(l, i)).conjugate_if(true), factor(l, j));
    }
  });
  return sums;
}

template <class T>
T rounded(const Precise& value) {
  T result(static_cast<RealOf<T>>(value.re));
  if constexpr (is_complex<T>) result.imag(static_cast<RealOf<T>>(value.im));
  return result;
}

/// A factor's product. Some of its pivots are so small that the least eigenvalue is about 10 epsilon of the greatest,
/// and a shift of that size keeps it positive. Some matrices are scaled as LAPACK's tests scale them.
template <class Exec, class T>
Dense<T> positive_definite(Trial<Exec, T>& t, const Pattern& pattern) {
  using Limits = std::numeric_limits<RealOf<T>>;
  const auto terms = static_cast<RealOf<T>>(std::min(pattern.rows, pattern.below + pattern.above) + 1);
  const bool is_ill_conditioned = t.dice.flip();
  Dense<T> a = t.rounded(pattern, 1 / (4 * terms));
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    if (i == j) a.values[at] = is_ill_conditioned && t.dice.roll(0, 9) == 0 ? Limits::epsilon() : RealOf<T>{1};
  });
  const std::vector<PreciseSum> sums = product_of_factors(pattern, t.uplo, a);
  const RealOf<T> tiny = Limits::min() / Limits::epsilon() / 4;
  const auto scale = t.dice.template pick<RealOf<T>>({1, 1, tiny, 1 / tiny});
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    a.values[at] = scale * (i == j ? T(Kokkos::real(rounded<T>(sums[at].value)) + 10 * Limits::epsilon())
                                   : rounded<T>(sums[at].value));
  });
  return a;
}

/// The greatest sum of sizes down a column of a Hermitian matrix, whose stored elements `size(at)` gives.
template <class Size>
long double norm_of(const Pattern& pattern, const Size& size) {
  std::vector<long double> columns(pattern.cols);
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    columns[j] += size(at);
    if (i != j) columns[i] += size(at);
  });
  // A NaN must win.
  return *std::max_element(columns.begin(), columns.end(),
                           [](long double a, long double b) { return a < b || std::isnan(b); });
}

long double distance(const Precise& a, const Precise& b) { return Precise(a.re - b.re, a.im - b.im, false).size(); }

template <class Exec, class T>
void check_solve(Trial<Exec, T>& t, const Factored<Exec, T>& factored, const Dense<T>& a, long double norm,
                 index_t columns) {
  const Pattern& pattern = factored.pattern;
  const index_t n = pattern.rows;
  const auto product_with = [&](const std::vector<T>& x) {
    std::vector<PreciseSum> sums(x.size());
    for_each_mirrored(pattern, a, true, [&](index_t i, index_t j, const Precise& element) {
      for (std::size_t at = 0; at < x.size(); at += n) sums[at + i].add(element, x[at + j]);
    });
    return sums;
  };
  const Pattern block = general(n, columns);
  Dense<T> b = t.rounded(block, 1);
  const std::vector<PreciseSum> exact = product_with(b.values);
  for (std::size_t at = 0; at < exact.size(); ++at) b.values[at] = rounded<T>(exact[at].value);
  const auto out = t.output(b, block);
  block.cols == 1 && t.dice.flip() ? factored.solve(test::out<1>(out)) : factored.solve(test::out<2>(out));

  const std::vector<T> x = out.values();
  const std::vector<PreciseSum> products = product_with(x);
  for (std::size_t first = 0; first < x.size(); first += n) {
    long double residual = 0;
    long double size = 0;
    for (std::size_t at = first; at < first + n; ++at) {
      residual += distance(products[at].value, b.values[at]);
      size += Precise(x[at]).size();
    }
    EXPECT_LT(residual / norm / size / std::numeric_limits<RealOf<T>>::epsilon(), largest_ratio) << t.story();
  }
}

template <class Exec, class T>
void check_factor(Trial<Exec, T>& t, const Pattern& pattern, index_t columns = 0) {
  constexpr long double epsilon = std::numeric_limits<RealOf<T>>::epsilon();
  const Dense<T> a = positive_definite(t, pattern);
  const Factored<Exec, T> factored{t, pattern, t.output(a, pattern)};
  ASSERT_EQ(factored.factor(), 0) << t.story();
  Dense<T> factor = a;
  factor.values = factored.a.values();
  t.expect(factored.a, factor, pattern);  // nothing outside has changed

  long double logarithms = 0;
  long double sizes = 0;
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    const long double term = i == j ? 2 * std::log(Precise(factor.values[at]).re) : 0;
    logarithms += term;
    sizes += std::abs(term);
  });
  EXPECT_LE(std::abs(factored.log_determinant() - logarithms), largest_ratio * epsilon * sizes) << t.story();
  if (pattern.rows == 0) return;

  const std::vector<PreciseSum> products = product_of_factors(pattern, t.uplo, factor);
  const long double norm = norm_of(pattern, [&](index_t at) { return Precise(a.values[at]).size(); });
  const long double residual = norm_of(pattern, [&](index_t at) { return distance(products[at].value, a.values[at]); });
  // LAPACK divides by n too, which would pass a factor with three digits lost.
  EXPECT_LT(residual / norm / epsilon, largest_ratio) << t.story();
  check_solve(t, factored, a, norm, columns != 0 ? columns : t.columns(12));
}

/// By the ratio of LAPACK's test: the norm of I - A inverse(A), over the norms of the two and epsilon.
template <class Exec, class T>
void check_inverse(Trial<Exec, T>& t, const Pattern& pattern) {
  const index_t n = pattern.rows;
  const Dense<T> a = positive_definite(t, pattern);
  const Factored<Exec, T> factored{t, pattern, t.output(a, pattern)};
  ASSERT_EQ(factored.factor(), 0);
  ASSERT_EQ(factored.invert(), 0) << t.story();
  if (n == 0) return;
  Dense<T> inverse = a;
  inverse.values = factored.a.values();
  // Scaled near underflow, a matrix with a large condition has no finite inverse.
  const long double norm = norm_of(pattern, [&](index_t at) { return Precise(a.values[at]).size(); });
  if (norm < std::sqrt(std::numeric_limits<RealOf<T>>::min())) return;
  t.expect(factored.a, inverse, pattern);

  std::vector<Precise> whole(n * n);
  for_each_mirrored(pattern, inverse, true,
                    [&](index_t i, index_t j, const Precise& element) { whole[i + j * n] = element; });
  std::vector<PreciseSum> products(n * n);
  for_each_mirrored(pattern, a, true, [&](index_t i, index_t l, const Precise& element) {
    for (index_t j = 0; j < n; ++j) products[i + j * n].add(element, whole[l + j * n]);
  });
  const long double bound = largest_ratio * std::numeric_limits<RealOf<T>>::epsilon() * norm *
                            norm_of(pattern, [&](index_t at) { return Precise(inverse.values[at]).size(); });
  for (index_t at = 0; at < n * n; ++at)
    ASSERT_LT(distance(products[at].value, T(at % (n + 1) == 0 ? 1 : 0)), bound) << t.story();
}

/// Against the columns of the inverse that substitution gives in long double, from the same factor. One time in four
/// that factor has a zero on its diagonal.
template <class Exec, class T>
void check_inverse_in_pattern(Trial<Exec, T>& t, const Pattern& pattern) {
  using Wide = std::complex<long double>;
  const index_t n = pattern.rows;
  const index_t k = std::min(n, pattern.below + pattern.above);
  const index_t singular = n > 0 && t.dice.roll(0, 3) == 0 ? t.dice.roll(1, n) : 0;
  Dense<T> factor = t.rounded(pattern, 1 / static_cast<RealOf<T>>(2 * k + 1));
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    if (i == j) factor.values[at] = i + 1 == singular ? 0 : 2 + Kokkos::real(factor.values[at]);
  });
  const Factored<Exec, T> factored{t, pattern, t.output(factor, pattern)};
  ASSERT_EQ(factored.invert(), singular) << t.story();
  Dense<T> inverse = factor;
  inverse.values = factored.a.values();
  const auto is_nan = [](const T& z) { return z != z; };
  EXPECT_TRUE(singular == 0 || std::ranges::any_of(inverse.values, is_nan)) << t.story();
  if (singular != 0) return;
  t.expect(factored.a, inverse, pattern);

  const Dense<T> stored = in_full(pattern, factor), actual = in_full(pattern, inverse);
  const auto element = [&](const Dense<T>& a, index_t i, index_t j) {
    const T z = t.uplo == Uplo::Lower ? a(i, j) : a(j, i);
    return Wide(Kokkos::real(z), Kokkos::imag(z));
  };
  for (index_t j = 0; j < n; j += 1 + t.dice.roll(0, n / 16)) {
    std::vector<Wide> z(n);
    z[j] = 1;
    for (index_t i = j; i < n; z[i] /= element(stored, i, i), ++i) {
      for (index_t l = std::max(j, i - k); l < i; ++l) z[i] -= element(stored, i, l) * z[l];
    }
    for (index_t i = n - 1; i >= j; z[i] /= element(stored, i, i), --i) {
      for (index_t l = i + 1; l <= std::min(n - 1, i + k); ++l) z[i] -= std::conj(element(stored, l, i)) * z[l];
    }
    for (index_t i = j; i <= std::min(n - 1, j + k); ++i)
      ASSERT_LT(std::abs(element(actual, i, j) - z[i]), 8 * std::numeric_limits<RealOf<T>>::epsilon())
          << i << ", " << j << ", " << t.story();
  }
}

/// One row of a matrix with a dominant diagonal is spoilt, and perhaps a later one.
template <class Exec, class T>
void check_failure(Trial<Exec, T>& t, const Pattern& pattern) {
  using Limits = std::numeric_limits<RealOf<T>>;
  const index_t n = pattern.rows;
  const index_t k = std::min(n, pattern.below + pattern.above);
  if (n == 0) return;
  Dense<T> a = t.rounded(pattern, 1 / static_cast<RealOf<T>>(4 * (k + 1)));
  const index_t row = std::min(n - 1, t.dice.pick({t.dice.roll(0, n - 1), t.size(n), n - 1}));
  const index_t later = t.dice.roll(row + 1, 2 * n);
  const index_t col = t.dice.flip() ? row : t.dice.roll(std::max<index_t>(0, row - k), row);
  const auto spoilt = col == row ? t.dice.template pick<RealOf<T>>({0, -1, Limits::quiet_NaN(), -Limits::infinity()})
                                 : t.dice.template pick<RealOf<T>>({3, Limits::quiet_NaN(), Limits::infinity()});
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    if (i == j) a.values[at] = i == later ? -1 : 1;
    if (std::max(i, j) == row && std::min(i, j) == col) a.values[at] = spoilt;
  });
  const Factored<Exec, T> factored{t, pattern, t.output(a, pattern)};
  EXPECT_EQ(factored.factor(), row + 1) << "column " << col << " is " << spoilt << ", " << t.story();
}

#define SWEEP_FACTORS(name, storage, trials, most, check) \
  SWEEP(Cholesky, name, trials, check(t, t.small_triangle(Storage::storage, Diagonal::RealPartRead, most)))

SWEEP_FACTORS(FullStorage, Full, 12, 280, check_factor)
SWEEP_FACTORS(PackedStorage, Packed, 12, 280, check_factor)
SWEEP_FACTORS(BandStorage, Band, 16, 330, check_factor)
SWEEP_FACTORS(InverseInFullStorage, Full, 2, 70, check_inverse)
SWEEP_FACTORS(InverseInPackedStorage, Packed, 2, 70, check_inverse)
SWEEP_FACTORS(InverseInBandStorage, Band, 8, 700, check_inverse_in_pattern)
SWEEP_FACTORS(InverseOfManyBlocks, Full, 3, 700, check_inverse_in_pattern)
SWEEP_FACTORS(PackedInverseOfManyBlocks, Packed, 3, 700, check_inverse_in_pattern)
SWEEP_FACTORS(InfoInFullStorage, Full, 16, 700, check_failure)
SWEEP_FACTORS(InfoInPackedStorage, Packed, 16, 700, check_failure)
SWEEP_FACTORS(InfoInBandStorage, Band, 32, 1100, check_failure)

/// On a GPU a warp takes each, unless they interleave. The order decides how many a team holds.
TYPED_TEST(Cholesky, BatchesOfOrders33To64) {
  const auto check = [](auto& t) {
    for (const Storage storage : {Storage::Full, Storage::Packed, Storage::Band}) {
      const index_t n = t.dice.flip() ? 64 : t.dice.roll(33, 63);
      check_factor(t, t.triangle_of(storage, Diagonal::RealPartRead, n, n), 1);
      check_failure(t, t.triangle_of(storage, Diagonal::RealPartRead, n, n));
    }
  };
  sweep<TypeParam>(4, check, Form::Batched);
}

TYPED_TEST(Cholesky, SmallInversesByEachKernel) {
  for (const std::string_view kernel : {"staged", "warps", "generic"}) {
    const weft::detail::ForcedPaths forced([=](std::string_view /*algorithm*/, std::string_view path) {
      return path == kernel || path == "one kernel" ? 1 : 0;
    });
    const auto check = [&](auto& t) {
      for (const index_t most : {8, 21, kernel == "warps" ? 64 : 2}) {
        const index_t n = t.dice.roll(most / 2 + 1, most);
        const Storage storage = t.dice.pick({Storage::Full, Storage::Packed});
        check_inverse_in_pattern(t, t.triangle_of(storage, Diagonal::RealPartRead, n, n));
      }
    };
    sweep<TypeParam>(4, check, Form::Batched);
  }
}

TYPED_TEST(Cholesky, OrdersPastTheLeavesAndALongBand) {
  int seed = 0;
  for (const Storage storage : {Storage::Full, Storage::Packed, Storage::Band}) {
    for (int layout = 0; layout < 3; ++layout) {
      Trial<TypeParam, double> t(++seed);
      if (quick_sweeps && layout != static_cast<int>(storage) % 3) continue;
      check_factor(
          t, t.triangle_of(storage, Diagonal::RealPartRead, 620, storage == Storage::Band && layout > 0 ? 550 : 620),
          5);
    }
  }
  Trial<TypeParam, Built<float>> t(7);
  check_factor(t, t.triangle_of(Storage::Band, Diagonal::RealPartRead, 1500, 3));
}

TYPED_TEST(Cholesky, WithSplitProducts) {
  const auto forced = split_paths();
  sweep<TypeParam>(runs_on_cpu<TypeParam>() ? 1 : 4, []<class T>(Trial<TypeParam, T>& t) {
    const index_t n = sizeof(RealOf<T>) == 4 ? t.dice.roll(520, 560) : t.dice.roll(100, 300);
    const Pattern pattern = t.triangle_of(t.dice.pick({Storage::Full, Storage::Packed}), Diagonal::RealPartRead, n, n);
    check_factor(t, pattern, 17);
    check_failure(t, pattern);

    // Scaling the rows and the columns by powers of two scales the factor's rows, to the bit.
    Dense<T> a = t.rounded(pattern, 1 / static_cast<RealOf<T>>(n));
    pattern.for_each([&](index_t i, index_t j, index_t at) { a.values[at] += i == j ? 2 : 0; });
    const auto factor_of = [&](const Dense<T>& given) {
      const Extents extents{given.rows, given.cols};
      const Sample<T, TypeParam> stored(Placement::compact(extents), given.values, T(0));
      const Factored<TypeParam, T> factored{t, pattern, stored};
      EXPECT_EQ(factored.factor(), 0);
      return factored.a.values();
    };
    std::vector<T> expected = factor_of(a);
    const auto scale = [](index_t i) { return std::ldexp(RealOf<T>{1}, static_cast<int>(i * 7 % 41 - 20)); };
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      a.values[at] *= scale(i) * scale(j);
      expected[at] *= scale(std::max(i, j));
    });
    EXPECT_TRUE(same_values(factor_of(a), expected)) << t.story();
  });
}

/// With a factor of small integers each step is exact, so a large case needs no reference in long double.
template <class Exec>
void check_integer_factor(std::uint64_t seed, Storage storage, index_t n, index_t k, index_t columns) {
  Trial<Exec, double> t(seed);
  const Pattern pattern = t.triangle_of(storage, Diagonal::Read, n, storage == Storage::Band ? k : n);
  Dense<double> factor = t.random(pattern);
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    if (i == j) factor.values[at] = t.dice.pick({1.0, 2.0, 4.0});
  });
  using T = double;
  Dense<T> full = in_full(pattern, factor);
  Dense<T> a(n, n);
  HOST_BLAS(syrk, syrk, t.uplo, t.uplo == Uplo::Lower ? Op::NoTrans : Op::Trans, n, n, 1.0, mat(full), 0.0, mat(a));
  const Factored<Exec, T> factored{t, pattern, t.output(stored_as(pattern, a), pattern)};
  ASSERT_EQ(factored.factor(), 0) << t.story();
  t.expect(factored.a, factor, pattern);

  const Pattern block = general(n, columns);
  Dense<T> x = t.random(block);
  Dense<T> b = x;
  HOST_BLAS(symm, symm, Side::Left, t.uplo, n, columns, 1.0, mat(a), mat(x), 0.0, mat(b));
  const auto out = t.output(b, block);
  factored.solve(test::out<2>(out));
  t.expect(out, x, block);
}

TYPED_TEST(Cholesky, LargeOrdersAndManyColumns) {
  const bool on_cpu = runs_on_cpu<TypeParam>();
  const index_t n = on_cpu ? 500 : 4200;
  const index_t columns = on_cpu ? 100 : 2400;
  std::uint64_t seed = 0;
  for (const Storage storage : {Storage::Full, Storage::Packed, Storage::Band}) {
    check_integer_factor<TypeParam>(++seed, storage, n, n / 2, columns);
    check_integer_factor<TypeParam>(++seed, storage, 12, 5, columns);
  }
  check_integer_factor<TypeParam>(++seed, Storage::Band, 300, 5, columns);
}

}  // namespace
}  // namespace test
