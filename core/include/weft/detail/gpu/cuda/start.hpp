#pragma once

#include <weft/detail/exec/condition.hpp>
#include <weft/detail/gpu/runtime.hpp>
#include <weft/detail/gpu/team.hpp>

#ifdef __CUDA_ARCH__
#define WEFT_ARCHITECTURE __CUDA_ARCH__
#else
#define WEFT_ARCHITECTURE 0
#endif

namespace weft::detail::native {

inline constexpr index_t max_argument_bytes = 32764 - 2 * sizeof(int*);

inline GpuLimits limits_of(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& card = exec.cuda_device_prop();
  return {card.multiProcessorCount,
          {card.maxThreadsPerMultiProcessor, static_cast<index_t>(card.sharedMemPerMultiprocessor)},
          card.l2CacheSize};
}

template <int Occupancy, int Threads, class Kernel>
inline constexpr int occupancy_here =
    multiprocessor_of(WEFT_ARCHITECTURE).holds(Occupancy, Threads, scratch_bytes_of<Kernel>);

template <int Occupancy, int Threads, class Kernel>
__global__ __launch_bounds__(Threads, (occupancy_here<Occupancy, Threads, Kernel>)) void run_teams(
    const __grid_constant__ Kernel kernel, const int* condition) {
  if (detail::is_called_off(condition)) return;
  __builtin_assume(threadIdx.x < Threads);
  void* scratch = nullptr;
  if constexpr (scratch_bytes_of<Kernel> != 0) {
    __shared__ __align__(scratch_alignment_of<Kernel>) std::byte bytes[scratch_bytes_of<Kernel>];
    // Left to itself, nvcc works the address out again at each access.
    auto offset = static_cast<std::uint32_t>(__cvta_generic_to_shared(bytes));
    asm volatile("" : "+r"(offset));
    scratch = __cvta_shared_to_generic(offset);
  }
  kernel(GpuTeam(static_cast<int>(gridDim.x), static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), scratch));
}

template <int Occupancy, int Threads, class Kernel>
void start_teams(const Kokkos::Cuda& exec, int league, const Kernel& kernel, const int* condition) {
  void* arguments[] = {const_cast<Kernel*>(&kernel), &condition};
  check_runtime(cudaSetDevice(exec.cuda_device()));
  check_runtime(cudaLaunchKernel(run_teams<Occupancy, Threads, Kernel>, static_cast<unsigned>(league), Threads,
                                 arguments, 0, exec.cuda_stream()));
}

template <class Exec>
void upload_locks(const Exec& /*exec*/) {
  desul::ensure_cuda_lock_arrays_on_device();
}

}  // namespace weft::detail::native
