#pragma once

// Scalars, complex ones too, between the lanes of a warp.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>

namespace weft::blas::detail {

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar scalar_from_lane(const Scalar& value, int source) {
  if constexpr (is_complex<Scalar>) {
    return Scalar(from_lane(value.real(), source), from_lane(value.imag(), source));
  } else {
    return from_lane(value, source);
  }
}

/// The sum over each aligned group of `lanes` lanes, a power of two, in each of them.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar sum_over_lanes(Scalar value, int lane, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += scalar_from_lane(value, lane ^ distance);
  return value;
}

}  // namespace weft::blas::detail
