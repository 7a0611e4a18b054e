#pragma once

// The defining formulas in long double, with a bound on the rounding error of each result.

#include <cmath>

#include "blas/trial.hpp"

namespace test {

/// Complex by the schoolbook formula, which std::complex leaves for infinities.
struct Precise {
  long double re = 0;
  long double im = 0;
  bool is_real = true;  ///< then no infinity meets the zero of `im`

  Precise() = default;
  Precise(long double real, long double imaginary, bool only_real) : re(real), im(imaginary), is_real(only_real) {}
  template <class T>
  Precise(const T& value) : re(Kokkos::real(value)), im(Kokkos::imag(value)), is_real(!is_complex<T>) {}

  long double size() const { return std::abs(re) + std::abs(im); }
  bool is_finite() const { return std::isfinite(re) && std::isfinite(im); }
  Precise conjugate_if(bool conjugate) const { return {re, conjugate ? -im : im, is_real}; }

  Precise operator*(const Precise& other) const {
    if (is_real) return {re * other.re, 0, true};
    return {re * other.re - im * other.im, re * other.im + im * other.re, false};
  }
};

/// A sum, and that of its terms' sizes.
struct PreciseSum {
  Precise value;
  long double size = 0;
  index_t terms = 0;

  void add(const Precise& a, const Precise& b) {
    const Precise term = a * b;
    value = {value.re + term.re, value.im + term.im, term.is_real};
    size += a.size() * b.size();
    ++terms;
  }

  /// Within the bound that holds for any order of the sum. A real result that is not finite must be the same NaN or
  /// infinity, and a complex one must only not be finite.
  template <class T>
  bool admits(const T& result) const {
    using Real = decltype(Kokkos::abs(T()));
    const Precise actual(result);
    if (!value.is_finite()) {
      return is_complex<T> ? !actual.is_finite() : std::isnan(value.re) ? std::isnan(actual.re) : actual.re == value.re;
    }
    constexpr index_t roundings_of_factors = 4;
    const long double bound = static_cast<long double>(terms + roundings_of_factors) * (is_complex<T> ? 2 : 1) *
                              std::numeric_limits<Real>::epsilon() * size;
    return Precise(actual.re - value.re, actual.im - value.im, false).size() <= bound;
  }
};

/// Calls `visit(i, j, element)` for each element of op(A) that the pattern holds.
template <class T, class Visit>
void for_each_applied(const Pattern& pattern, const Dense<T>& a, Op op, const Visit& visit) {
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    const Precise element(i == j && pattern.diagonal == Diagonal::Unread ? T(1) : a.values[at]);
    op == Op::NoTrans ? visit(i, j, element) : visit(j, i, element.conjugate_if(op == Op::ConjTrans));
  });
}

/// The same for both triangles of a symmetric or Hermitian matrix.
template <class T, class Visit>
void for_each_mirrored(const Pattern& pattern, const Dense<T>& a, bool hermitian, const Visit& visit) {
  for_each_applied(pattern, a, Op::NoTrans, [&](index_t i, index_t j, const Precise& element) {
    visit(i, j, element);
    if (i != j) visit(j, i, element.conjugate_if(hermitian));
  });
}

}  // namespace test
