#pragma once

// The arithmetic that all schedules share, so that special values come out alike on each path.

#include <cmath>
#include <weft/blas/detail/matrix.hpp>
#include <weft/detail/base/pragmas.hpp>

namespace weft::blas::detail {

/// sum += a b. A complex product and sum would be six operations; this contracts to four.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_product(T& sum, const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    sum = T(sum.real() + a.real() * b.real() - a.imag() * b.imag(),
            sum.imag() + a.real() * b.imag() + a.imag() * b.real());
  } else {
    sum += a * b;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const T& value) {
  return Kokkos::isfinite(Kokkos::real(value)) && (!is_complex<T> || Kokkos::isfinite(Kokkos::imag(value)));
}

/// `?:` on a complex would choose between two addresses, and so move both out of registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T select(bool first, T a, T b) {
  if constexpr (is_complex<T>) {
    return T(select<typename T::value_type>(first, a.real(), b.real()),
             select<typename T::value_type>(first, a.imag(), b.imag()));
  } else {
    return first ? a : b;
  }
}

/// factor * value, where a factor of 1 keeps each bit, also of a complex infinity or a NaN.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scaled(const T& factor, const T& value) {
  return factor == T(1) ? value : factor * value;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto larger_part(const T& value) {
  return Kokkos::fmax(Kokkos::abs(Kokkos::real(value)), Kokkos::abs(Kokkos::imag(value)));
}

/// Whether the product or the quotient of two such numbers is far from overflow and from underflow.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_moderate(const T& value) {
  using Real = typename RealOf<T>::type;
  constexpr auto largest = static_cast<Real>(std::is_same_v<Real, float> ? 0x1p48 : 0x1p480);
  return larger_part(value) <= largest && larger_part(value) >= 1 / largest;
}

/// a / b, which overflows or underflows only where the quotient does.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T divide(const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    const auto plain = [](const T& u, const T& v) {
      const auto norm = v.real() * v.real() + v.imag() * v.imag();
      return T((u.real() * v.real() + u.imag() * v.imag()) / norm, (u.imag() * v.real() - u.real() * v.imag()) / norm);
    };
    const auto exponent = [](const T& z) { return is_finite(z) && z != T(0) ? std::ilogb(larger_part(z)) : 0; };
    const auto shifted = [](const T& z, int by) { return T(std::scalbn(z.real(), by), std::scalbn(z.imag(), by)); };
    if (b.imag() == 0) return T(a.real() / b.real(), a.imag() / b.real());
    if (b.real() == 0) return T(a.imag() / b.imag(), -a.real() / b.imag());
    if (is_moderate(a) && is_moderate(b)) return plain(a, b);
    if (is_finite(a) && Kokkos::isinf(larger_part(b))) return T(0);
    return shifted(plain(shifted(a, -exponent(a)), shifted(b, -exponent(b))), exponent(a) - exponent(b));
  } else {
    return a / b;
  }
}

/// The one way in which a sum becomes a result: alpha sum + beta old. Where beta is 0 the old value is never read.
template <class T>
struct Scaling {
  T alpha = 1;
  T beta = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool reads_old() const { return beta != T(0); }
  /// Apart from the sum, so that a kernel can start this load early.
  KOKKOS_FORCEINLINE_FUNCTION T old(const T& target) const { return reads_old() ? target : T(0); }

  /// `is_real` is for a Hermitian diagonal.
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const T& sum, const T& old_value, bool is_real = false) const {
    T value = scaled(alpha, sum);
    if (reads_old()) value += scaled(beta, select(is_real, real_part(old_value), old_value));
    return select(is_real, real_part(value), value);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(T& target, const T& sum, bool is_real = false) const {
    target = (*this)(sum, old(target), is_real);
  }
};

/// A matrix that takes sums.
template <class T>
struct Output {
  Scaling<T> scaling;
  Matrix<T> c;
  bool real_diagonal = false;

  KOKKOS_FORCEINLINE_FUNCTION bool holds(index_t i, index_t j) const {
    return i < c.rows && j < c.cols && c.holds(i, j);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, index_t j, const T& sum) const {
    scaling.store(c(i, j), sum, real_diagonal && i == j);
  }
};

}  // namespace weft::blas::detail
