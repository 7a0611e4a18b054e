#pragma once

// The arithmetic that all schedules share, so that special values come out alike on each path.

#include <cmath>
#include <weft/blas/detail/matrix.hpp>
#include <weft/detail/base/pragmas.hpp>

namespace weft::blas::detail {

/// sum += a b. A complex product and sum would be six operations; this contracts to four.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void add_product(Scalar& sum, const Scalar& a, const Scalar& b) {
  if constexpr (is_complex<Scalar>) {
    sum = Scalar(sum.real() + a.real() * b.real() - a.imag() * b.imag(),
                 sum.imag() + a.real() * b.imag() + a.imag() * b.real());
  } else {
    sum += a * b;
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const Scalar& value) {
  return Kokkos::isfinite(Kokkos::real(value)) && (!is_complex<Scalar> || Kokkos::isfinite(Kokkos::imag(value)));
}

/// `?:` on a complex would choose between two addresses, and so move both out of registers.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar select(bool first, Scalar a, Scalar b) {
  if constexpr (is_complex<Scalar>) {
    return Scalar(select<typename Scalar::value_type>(first, a.real(), b.real()),
                  select<typename Scalar::value_type>(first, a.imag(), b.imag()));
  } else {
    return first ? a : b;
  }
}

/// factor * value, where a factor of 1 keeps each bit, also of a complex infinity or a NaN.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar scaled(const Scalar& factor, const Scalar& value) {
  return factor == Scalar(1) ? value : factor * value;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION auto larger_part(const Scalar& value) {
  return Kokkos::fmax(Kokkos::abs(Kokkos::real(value)), Kokkos::abs(Kokkos::imag(value)));
}

/// The BLAS's cheap absolute value, by which pivots are compared.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION auto abs1(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return Kokkos::abs(value.real()) + Kokkos::abs(value.imag());
  } else {
    return Kokkos::abs(value);
  }
}

template <class Real>
inline constexpr auto largest_moderate = static_cast<Real>(std::is_same_v<Real, float> ? 0x1p48 : 0x1p480);

/// Whether the product or the quotient of two such numbers is far from overflow and from underflow.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_moderate(const Scalar& value) {
  using Real = typename RealOf<Scalar>::type;
  constexpr Real largest = largest_moderate<Real>;
  const Real size = abs1(value);  // not `larger_part`, whose fmax is a call on the host
  return size >= 1 / largest && size <= largest;
}

#ifdef __SYCL_DEVICE_ONLY__
// Intel's runtime for the CPU lacks `ilogb` and `scalbn` under a branch, in its widest vectors. These loops are rare.
template <class Real>
int exponent_of(Real positive) {
  int exponent = 0;
  for (; positive >= 2; ++exponent) positive /= 2;
  for (; positive < 1; --exponent) positive *= 2;
  return exponent;
}

/// The halves come last and together, so that a subnormal result is rounded once.
template <class Real>
Real times_power_of_two(Real value, int exponent) {
  for (; exponent > 0; --exponent) value *= 2;
  for (; exponent < 0 && Kokkos::abs(value) >= 1; ++exponent) value /= 2;
  Real rest = 1;
  for (; exponent < 0 && rest != 0; ++exponent) rest /= 2;
  return value * rest;
}
#else
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION int exponent_of(Real positive) {
  return std::ilogb(positive);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real times_power_of_two(Real value, int exponent) {
  return std::scalbn(value, exponent);
}
#endif

/// a / b, which overflows or underflows only where the quotient does.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar divide(const Scalar& a, const Scalar& b) {
  if constexpr (is_complex<Scalar>) {
    const auto plain = [](const Scalar& u, const Scalar& v) {
      const auto norm = v.real() * v.real() + v.imag() * v.imag();
      return Scalar((u.real() * v.real() + u.imag() * v.imag()) / norm,
                    (u.imag() * v.real() - u.real() * v.imag()) / norm);
    };
    const auto exponent = [](const Scalar& z) {
      return is_finite(z) && z != Scalar(0) ? detail::exponent_of(larger_part(z)) : 0;
    };
    const auto shifted = [](const Scalar& z, int by) {
      return Scalar(detail::times_power_of_two(z.real(), by), detail::times_power_of_two(z.imag(), by));
    };
    if (b.imag() == 0) return Scalar(a.real() / b.real(), a.imag() / b.real());
    if (b.real() == 0) return Scalar(a.imag() / b.imag(), -a.real() / b.imag());
    if (is_moderate(a) && is_moderate(b)) return plain(a, b);
    if (is_finite(a) && Kokkos::isinf(larger_part(b))) return Scalar(0);
    return shifted(plain(shifted(a, -exponent(a)), shifted(b, -exponent(b))), exponent(a) - exponent(b));
  } else {
    return a / b;
  }
}

/// The one way in which a sum becomes a result: alpha sum + beta old. Where beta is 0 the old value is never read.
template <class Scalar>
struct Scaling {
  Scalar alpha = 1;
  Scalar beta = 0;

  KOKKOS_FORCEINLINE_FUNCTION bool reads_old() const { return beta != Scalar(0); }
  /// Apart from the sum, so that a kernel can start this load early.
  KOKKOS_FORCEINLINE_FUNCTION Scalar old(const Scalar& target) const { return reads_old() ? target : Scalar(0); }

  /// `is_real` is for a Hermitian diagonal.
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(const Scalar& sum, const Scalar& old_value,
                                                bool is_real = false) const {
    Scalar value = scaled(alpha, sum);
    if (reads_old()) value += scaled(beta, select(is_real, real_part(old_value), old_value));
    return select(is_real, real_part(value), value);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Scalar& target, const Scalar& sum, bool is_real = false) const {
    target = (*this)(sum, old(target), is_real);
  }
};

/// A matrix that takes sums.
template <class Scalar>
struct Output {
  Scaling<Scalar> scaling;
  Matrix<Scalar> c;
  bool real_diagonal = false;

  KOKKOS_FORCEINLINE_FUNCTION Output member(index_t number) const { return {scaling, c.member(number), real_diagonal}; }
  KOKKOS_FORCEINLINE_FUNCTION bool stores(index_t i, index_t j) const {
    return i < c.rows && j < c.cols && c.stores(i, j);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, index_t j, const Scalar& sum) const {
    scaling.store(c(i, j), sum, real_diagonal && i == j);
  }
};

}  // namespace weft::blas::detail
