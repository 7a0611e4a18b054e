#pragma once

#include <hip/hip_runtime.h>

#include <Kokkos_Core.hpp>

#define WEFT_RUNTIME(name) hip##name

namespace weft::detail {

inline constexpr const char* runtime_name = "HIP";

inline hipStream_t stream_of(const Kokkos::HIP& exec) { return exec.hip_stream(); }
inline int device_of(const Kokkos::HIP& exec) { return exec.hip_device(); }
inline const hipDeviceProp_t& card_of(const Kokkos::HIP& exec) { return exec.hip_device_prop(); }

inline hipError_t get_capture(const Kokkos::HIP& exec, hipStreamCaptureStatus* status, unsigned long long* id,
                              hipGraph_t* graph) {
  return hipStreamGetCaptureInfo_v2(exec.hip_stream(), status, id, graph);
}

/// ROCm 6 does not number its streams, but an instance's number is not used again either.
inline hipError_t get_queue_id(const Kokkos::HIP& exec, unsigned long long* id) {
  *id = exec.impl_instance_id();
  return hipSuccess;
}

}  // namespace weft::detail
