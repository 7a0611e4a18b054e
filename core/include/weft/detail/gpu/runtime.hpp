#pragma once

// The runtime of CUDA or of HIP, which differ in little but their prefix.

#include <stdexcept>
#include <string>
#include <weft/detail/exec/lease.hpp>

#ifdef KOKKOS_ENABLE_HIP
#include <weft/detail/gpu/hip/runtime.hpp>
#else
#include <weft/detail/gpu/cuda/runtime.hpp>
#endif

namespace weft::detail {

inline void check_runtime(WEFT_RUNTIME(Error_t) status) {
  if (status == WEFT_RUNTIME(Success)) return;
  static_cast<void>(WEFT_RUNTIME(GetLastError)());  // or the next call would report it again
  const std::string message = std::string("weft: ") + runtime_name + " failed: " + WEFT_RUNTIME(GetErrorString)(status);
  if (status == WEFT_RUNTIME(ErrorMemoryAllocation)) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

}  // namespace weft::detail
