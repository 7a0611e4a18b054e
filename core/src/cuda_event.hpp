#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace weft::detail {

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("weft: CUDA failed: ") + cudaGetErrorString(status));
}

/// An untimed event, which can be recorded on the streams of one device.
class CudaEvent {
 public:
  explicit CudaEvent(int device) {
    check_cuda(cudaSetDevice(device));
    check_cuda(cudaEventCreateWithFlags(&m_event, cudaEventDisableTiming));
  }
  ~CudaEvent() { cudaEventDestroy(m_event); }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;

  cudaEvent_t get() const { return m_event; }

 private:
  cudaEvent_t m_event = nullptr;
};

}  // namespace weft::detail
