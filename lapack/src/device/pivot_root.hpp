#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/lapack/detail/generic/failure.hpp>

namespace weft::lapack::detail {

/// The square root of a pivot, and division by it. One correction of each gives the last bit in half the time. Both are
/// NaN for a pivot that is not positive.
template <class Real>
struct PivotRoot {
  Real root;
  Real inverse;

  KOKKOS_FORCEINLINE_FUNCTION static PivotRoot of(Real pivot) {
    const Real inverse = Kokkos::rsqrt(pivot);
    const Real estimate = pivot * inverse;
    const Real root = Kokkos::fma(Kokkos::fma(-estimate, estimate, pivot), inverse / 2, estimate);
    return {is_moderate(pivot) ? root : Kokkos::sqrt(pivot > 0 ? pivot : not_a_number<Real>()), inverse};
  }

  KOKKOS_FORCEINLINE_FUNCTION Real under(Real value) const {
    const Real estimate = value * inverse;
    return Kokkos::fma(Kokkos::fma(-estimate, inverse == 0 ? 0 : root, value), inverse, estimate);
  }
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::complex<Real> under(const Kokkos::complex<Real>& value) const {
    return {under(value.real()), under(value.imag())};
  }
};

}  // namespace weft::lapack::detail
