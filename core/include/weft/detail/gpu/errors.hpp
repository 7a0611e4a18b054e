#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace weft::detail {

inline void check_cuda(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next call would report it again
  throw std::runtime_error(std::string("weft: CUDA failed: ") + cudaGetErrorString(status));
}

}  // namespace weft::detail
