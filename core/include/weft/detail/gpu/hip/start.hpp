#pragma once

#include <weft/detail/exec/condition.hpp>
#include <weft/detail/gpu/runtime.hpp>
#include <weft/detail/gpu/team.hpp>

namespace weft::detail::native {

/// Of 4 KiB, less what the runtime adds.
inline constexpr index_t max_argument_bytes = 3584;

inline GpuLimits limits_of(const Kokkos::HIP& exec) {
  const hipDeviceProp_t& card = card_of(exec);
  return {card.multiProcessorCount,
          {card.maxThreadsPerMultiProcessor, static_cast<index_t>(card.maxSharedMemoryPerMultiProcessor)},
          card.l2CacheSize};
}

/// The kernels' occupancies count NVIDIA's registers, so here the compiler chooses.
template <int Threads, class Kernel>
__global__ __launch_bounds__(Threads) void run_teams(const Kernel kernel, const int* condition) {
  if (detail::is_called_off(condition)) return;
  void* scratch = nullptr;
  if constexpr (scratch_bytes_of<Kernel> != 0) {
    alignas(scratch_alignment_of<Kernel>) __shared__ std::byte bytes[scratch_bytes_of<Kernel>];
    scratch = bytes;
  }
  kernel(GpuTeam(static_cast<int>(gridDim.x), static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), scratch));
}

template <int Occupancy, int Threads, class Kernel>
void start_teams(const Kokkos::HIP& exec, int league, const Kernel& kernel, const int* condition) {
  // HIP counts a launch's threads in 32 bits.
  if (index_t{league} * Threads > std::numeric_limits<std::uint32_t>::max())
    throw std::invalid_argument("weft: too many threads for one launch on HIP");
  void* arguments[] = {const_cast<Kernel*>(&kernel), &condition};
  check_runtime(hipSetDevice(device_of(exec)));
  check_runtime(hipLaunchKernel(reinterpret_cast<const void*>(run_teams<Threads, Kernel>),
                                static_cast<unsigned>(league), Threads, arguments, 0, stream_of(exec)));
}

template <class Exec>
void upload_locks(const Exec& /*exec*/) {
  desul::ensure_hip_lock_arrays_on_device();
}

}  // namespace weft::detail::native
