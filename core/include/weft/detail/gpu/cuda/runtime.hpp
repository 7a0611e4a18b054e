#pragma once

#include <cuda_runtime.h>

#include <Kokkos_Core.hpp>

#define WEFT_RUNTIME(name) cuda##name

namespace weft::detail {

inline constexpr const char* runtime_name = "CUDA";

inline cudaStream_t stream_of(const Kokkos::Cuda& exec) { return exec.cuda_stream(); }
inline int device_of(const Kokkos::Cuda& exec) { return exec.cuda_device(); }
inline const cudaDeviceProp& card_of(const Kokkos::Cuda& exec) { return exec.cuda_device_prop(); }

inline cudaError_t get_capture(const Kokkos::Cuda& exec, cudaStreamCaptureStatus* status, unsigned long long* id,
                               cudaGraph_t* graph) {
  return cudaStreamGetCaptureInfo(exec.cuda_stream(), status, id, graph);
}

/// A stream's id, unlike its handle, is never used again.
inline cudaError_t get_queue_id(const Kokkos::Cuda& exec, unsigned long long* id) {
  return cudaStreamGetId(exec.cuda_stream(), id);
}

}  // namespace weft::detail
