#pragma once

#include <weft/config.hpp>

namespace weft::detail {

/// Ends a step of an unrolled chain. For AMD, clang would load the operands of all steps before it computes any, and
/// spill them.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void compute_here([[maybe_unused]] Real value) {
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile("" : : "v"(value) : "memory");
#endif
}

}  // namespace weft::detail
