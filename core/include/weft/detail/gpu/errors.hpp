#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>
#include <weft/detail/exec/lease.hpp>

namespace weft::detail {

inline void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next call would report it again
  const std::string message = std::string("weft: CUDA failed: ") + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

}  // namespace weft::detail
