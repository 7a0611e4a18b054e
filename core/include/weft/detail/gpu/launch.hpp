#pragma once

// Starts the kernels for NVIDIA GPUs. Kokkos's launch of teams takes a microsecond or two longer, allocates, and cannot
// lower a kernel's launch bounds to what the card holds.

#include <cstring>
#include <weft/detail/exec/condition.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/exec/queue.hpp>
#include <weft/detail/gpu/errors.hpp>
#include <weft/detail/gpu/team.hpp>

#ifdef __CUDA_ARCH__
#define WEFT_ARCHITECTURE __CUDA_ARCH__
#else
#define WEFT_ARCHITECTURE 0
#endif

namespace weft::detail {

inline GpuLimits limits_of(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& card = exec.cuda_device_prop();
  return {card.multiProcessorCount,
          {card.maxThreadsPerMultiProcessor, static_cast<index_t>(card.sharedMemPerMultiprocessor)},
          card.l2CacheSize};
}

template <class Kernel>
inline constexpr index_t scratch_bytes_of = 0;
template <class Kernel>
requires requires { typename Kernel::Scratch; }
inline constexpr index_t scratch_bytes_of<Kernel> = sizeof(typename Kernel::Scratch);

template <int Threads, class Kernel>
__device__ __forceinline__ void run_team(const Kernel& kernel, const int* condition) {
  if (detail::is_called_off(condition)) return;
  __builtin_assume(threadIdx.x < Threads);
  void* scratch = nullptr;
  if constexpr (scratch_bytes_of<Kernel> != 0) {
    __shared__ __align__(alignof(typename Kernel::Scratch) < 16 ? 16 : alignof(typename Kernel::Scratch))
        std::byte bytes[scratch_bytes_of<Kernel>];
    // Left to itself, nvcc works the address out again at each access.
    auto offset = static_cast<std::uint32_t>(__cvta_generic_to_shared(bytes));
    asm volatile("" : "+r"(offset));
    scratch = __cvta_shared_to_generic(offset);
  }
  kernel(GpuTeam(static_cast<int>(gridDim.x), static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), scratch));
}

template <int Occupancy, int Threads, class Kernel>
inline constexpr int occupancy_here =
    multiprocessor_of(WEFT_ARCHITECTURE).holds(Occupancy, Threads, scratch_bytes_of<Kernel>);

template <int Occupancy, int Threads, class Kernel>
__global__ __launch_bounds__(Threads, (occupancy_here<Occupancy, Threads, Kernel>)) void run_teams(
    const __grid_constant__ Kernel kernel, const int* condition) {
  detail::run_team<Threads>(kernel, condition);
}

template <int Threads, class Kernel>
__global__ __launch_bounds__(Threads) void run_teams_of(const Kernel* kernel, const int* condition) {
  detail::run_team<Threads>(*kernel, condition);
}

/// A piece of a kernel that is too large for an argument. It travels as one, so a graph keeps its own copy.
struct StorePiece {
  static constexpr index_t max_bytes = 16384;
  std::byte* to;
  index_t count;
  std::byte bytes[max_bytes];

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    for (index_t k = team.team_rank(); k < count; k += team_size) to[k] = bytes[k];
  }
};

/// Runs `kernel(team)` on `teams` teams. Its registers are capped so that `Occupancy` teams fit on a multiprocessor, or
/// as many as the card's threads and scratch allow; 0 leaves that to the compiler.
template <int Occupancy = 0, int Threads = team_size, class Kernel>
void launch_teams(std::string_view label, const Kokkos::Cuda& exec, index_t teams, const Kernel& kernel) {
  static_assert(Threads <= largest_team && scratch_bytes_of<Kernel> <= max_scratch_bytes);
  constexpr index_t max_argument_bytes = 32764 - 2 * sizeof(int*);
  constexpr index_t kernel_bytes = sizeof(Kernel);
  if (teams <= 0) return;
  const int league = detail::league_size(label, teams);
  const auto start = [&](auto* function, const void* argument) {
    const KernelEvent event(label, exec);
    const int* condition = LaunchCondition::current();
    void* arguments[] = {const_cast<void*>(argument), &condition};
    check_cuda(cudaSetDevice(exec.cuda_device()));
    check_cuda(cudaLaunchKernel(function, static_cast<unsigned>(league), Threads, arguments, 0, exec.cuda_stream()));
  };
  if constexpr (kernel_bytes <= max_argument_bytes) {
    start(run_teams<Occupancy, Threads, Kernel>, &kernel);
  } else {
    const Lease lease(exec, kernel_bytes);
    for (index_t done = 0; done < kernel_bytes; done += StorePiece::max_bytes) {
      StorePiece piece{lease.as<std::byte>(done), min(StorePiece::max_bytes, kernel_bytes - done), {}};
      std::memcpy(piece.bytes, reinterpret_cast<const std::byte*>(&kernel) + done, piece.count);
      detail::launch_teams(label, exec, 1, piece);
    }
    const Kernel* staged = lease.as<Kernel>();
    start(run_teams_of<Threads, Kernel>, &staged);
  }
}

template <class Body>
struct EachIndex {
  index_t n;
  Body body;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const index_t i = index_t{team.league_rank()} * team_size + team.team_rank();
    if (i < n) body(i);
  }
};

template <class Exec, class Body>
void launch_indices(OnGpu /*schedule*/, std::string_view label, const Exec& exec, index_t n, const Body& body) {
  detail::launch_teams(label, exec, ceil_div(n, team_size), EachIndex<Body>{n, body});
}

/// A generic kernel that asks its team only for ranks, its size and barriers.
template <int Threads, class Kernel>
struct AsKokkosTeam {
  using Scratch = typename Kernel::Scratch;
  struct Team : GpuTeam {
    KOKKOS_FUNCTION static int team_size() { return Threads; }
  };
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const { kernel(Team{team}, team.scratch<Scratch>()); }
};

template <int Threads, class Exec, class Kernel>
void for_each_team(OnGpu /*schedule*/, std::string_view label, const Exec& exec, index_t teams, const Kernel& kernel) {
  detail::launch_teams<0, Threads>(label, exec, teams, AsKokkosTeam<Threads, Kernel>{kernel});
}

/// A user's atomics on wide types need Kokkos's locks in this file's device code. Their upload cannot be captured.
template <class Exec>
void prepare_for_user_code(OnGpu /*schedule*/, const Exec& exec) {
  if (!detail::is_capturing(exec)) desul::ensure_cuda_lock_arrays_on_device();
}

}  // namespace weft::detail
