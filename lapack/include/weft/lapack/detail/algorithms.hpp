#pragma once

// The algorithms behind every routine. weft::lapack holds each compiled for each scalar and execution space.

#include <weft/blas/detail/algorithms.hpp>

namespace weft::lapack::detail {

using namespace weft::blas::detail;  // NOLINT(google-build-using-namespace): both are weft's own private names

/// What a failure leaves at its pivot or in its result, so that all that follows from it has a NaN too.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value not_a_number() {
  return Value(float{Kokkos::Experimental::quiet_NaN_v<float>});
}

/// A = L L^H in place, for a lower triangle or band. `info` becomes 0, or the order of the first leading minor that is
/// not positive definite.
template <class Exec, class Scalar>
void factor(const char* routine, const Exec& exec, const Matrix<Scalar>& a, index_t* info);

/// Twice the sum of the logarithms of the diagonal.
template <class Exec, class Scalar>
void log_determinant(const char* routine, const Exec& exec, const Matrix<const Scalar>& a,
                     typename RealOf<Scalar>::type* result);

}  // namespace weft::lapack::detail
