#pragma once

#include <weft/blas/detail/scalars.hpp>

namespace weft::blas::detail {

/// Kept out of the loops that only fall back on it.
template <class T>
[[gnu::noinline]] KOKKOS_FUNCTION T divide_slowly(T a, T b) {
  return divide(a, b);
}

/// A divisor that is prepared for a substitution, whose time is the chain of its quotients. The reciprocal has twice
/// the precision, so a quotient is as accurate as a division's. Each value that defeats it gives a result that is not
/// finite, and the caller then divides.
template <class T>
class Pivot {
  using Real = typename RealOf<T>::type;

 public:
  Pivot() = default;
  KOKKOS_FUNCTION explicit Pivot(const T& divisor) : m_divisor(divisor) {
    Real real = Kokkos::real(divisor);
    if constexpr (is_complex<T>) {
      // Near 1, so that it does not take a product out of range.
      m_rotation =
          divisor.imag() == 0 ? T(1) : Kokkos::conj(divisor) * Kokkos::exp2(-Kokkos::logb(larger_part(divisor)));
      real = (divisor * m_rotation).real();
    }
    m_high = is_moderate(divisor) ? 1 / real : Real(NAN);
    // With both parts of one sign, a zero keeps its own.
    if (Kokkos::fma(-m_high, real, Real(1)) < 0) m_high = Kokkos::nextafter(m_high, Real(0));
    m_low = Kokkos::fma(-m_high, real, Real(1)) * m_high;
  }

  KOKKOS_FORCEINLINE_FUNCTION const T& divisor() const { return m_divisor; }

  template <bool Divides>
  KOKKOS_FORCEINLINE_FUNCTION T quotient(const T& value) const {
    if constexpr (Divides) {
      return divide_slowly(value, m_divisor);
    } else if constexpr (is_complex<T>) {
      const T rotated = value * m_rotation;
      return T(of_real(rotated.real()), of_real(rotated.imag()));
    } else {
      return of_real(value);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Real of_real(Real value) const { return Kokkos::fma(value, m_high, value * m_low); }

  alignas(2 * sizeof(Real)) Real m_high;
  Real m_low;
  T m_rotation;  // makes a complex divisor real
  T m_divisor;
};

}  // namespace weft::blas::detail
