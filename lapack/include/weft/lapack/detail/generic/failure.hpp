#pragma once

#include <weft/blas/detail/generic/tasks.hpp>

namespace weft::lapack::detail {

using namespace weft::blas::detail;  // NOLINT(google-build-using-namespace): both are weft's own private names

/// What a failure leaves at its pivot or in its result, so that all that follows from it has a NaN too.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value not_a_number() {
  return Value(float{Kokkos::Experimental::quiet_NaN_v<float>});
}

}  // namespace weft::lapack::detail
