#pragma once

// The shape of weft's GPU kernels: Kokkos teams of whole warps, and the few warp operations that Kokkos does not
// expose.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string>
#include <weft/detail/spaces.hpp>
#include <weft/index.hpp>

namespace weft::detail {

/// Whether a space takes the GPU schedule of a kernel, or the host's.
template <class Exec>
inline constexpr bool is_gpu = is_cuda<Exec>;

inline constexpr int warp_size = 32;
/// Small enough that an SM holds several teams, so that one's barrier hides behind another's loads.
inline constexpr int team_size = 256;

/// The `value` of the warp's lane `source`. All lanes must call.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T from_lane(T value, [[maybe_unused]] int source) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(~0U, value, source);
#else
  return value;
#endif
}

/// One bit for each lane of the warp, set where `flag` is. All lanes must call.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t warp_ballot(bool flag) {
#ifdef __CUDA_ARCH__
  return __ballot_sync(~0U, flag);
#else
  return flag ? 1 : 0;
#endif
}

/// `team_barrier()` without its branch on the team's shape, across which the compiler cannot move work.
KOKKOS_FORCEINLINE_FUNCTION void team_sync() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

/// A team barrier that also tells whether any member's `flag` is set.
KOKKOS_FORCEINLINE_FUNCTION bool team_any(bool flag) {
#ifdef __CUDA_ARCH__
  return __syncthreads_or(flag) != 0;
#else
  return flag;
#endif
}

/// Reads what another team may have just written, past this SM's cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_fresh(const T* address) {
  return *static_cast<const volatile T*>(address);
}

/// The team's instance of `Kernel::Scratch`, not initialised.
template <class Scratch, class Team>
KOKKOS_FORCEINLINE_FUNCTION Scratch& team_scratch(const Team& team) {
  void* memory = team.team_shmem().get_shmem_aligned(sizeof(Scratch), alignof(Scratch));
#ifdef __CUDA_ARCH__
  // Left to itself, nvcc forgets that this is shared memory, or works the address out again at each access.
  auto offset = static_cast<std::uint32_t>(__cvta_generic_to_shared(memory));
  asm volatile("" : "+r"(offset));
  memory = __cvta_shared_to_generic(offset);
#endif
  return *static_cast<Scratch*>(memory);
}

/// Without the hint Kokkos sends a large functor through constant memory, which blocks the host.
template <class Policy, class Kernel>
void launch(const std::string& label, const Policy& policy, const Kernel& kernel) {
  Kokkos::parallel_for(
      label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight), kernel);
}

/// Runs `kernel(team)` on `teams` teams. `Resident` teams fit on an SM at once, which caps the kernel's registers.
template <int Resident = 0, int Threads = team_size, class Exec, class Kernel>
void launch_teams(const std::string& label, const Exec& exec, index_t teams, const Kernel& kernel) {
  if (teams <= 0) return;
  if (teams > std::numeric_limits<int>::max()) throw std::invalid_argument(label + ": too large for one kernel");
  Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Threads, Resident>> policy(exec, static_cast<int>(teams), Threads);
  if constexpr (requires { typename Kernel::Scratch; }) {
    using Scratch = typename Kernel::Scratch;
    policy.set_scratch_size(0, Kokkos::PerTeam(sizeof(Scratch) + alignof(Scratch)));
  }
  launch(label, policy, kernel);
}

}  // namespace weft::detail
