#pragma once

#include <Kokkos_Core.hpp>

namespace weft::detail {

/// `Kokkos::abort`, which in a release build for SYCL would only print, and go on.
KOKKOS_FORCEINLINE_FUNCTION void abort_with(const char* text) {
#ifdef __SYCL_DEVICE_ONLY__
  __assert_fail(text, " ", 0, " ");
#else
  Kokkos::abort(text);
#endif
}

}  // namespace weft::detail
