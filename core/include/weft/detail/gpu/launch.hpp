#pragma once

// Starts the tuned GPU kernels. Kokkos's launch of teams takes a microsecond or two longer, allocates, and cannot lower
// a kernel's launch bounds to what the card holds.

#include <cstring>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/exec/queue.hpp>

#if defined(KOKKOS_ENABLE_HIP)
#include <weft/detail/gpu/hip/start.hpp>
#elif defined(KOKKOS_ENABLE_SYCL)
#include <weft/detail/gpu/sycl/start.hpp>
#else
#include <weft/detail/gpu/cuda/start.hpp>
#endif

namespace weft::detail {

using native::limits_of;

/// A piece of a kernel that is too large for an argument. It travels as one, so a graph keeps its own copy.
struct StorePiece {
  static constexpr index_t max_bytes = std::bit_floor(static_cast<std::uint64_t>(native::max_argument_bytes) - 64);
  std::byte* to;
  index_t count;
  std::byte bytes[max_bytes];

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    for (index_t k = team.team_rank(); k < count; k += team_size) to[k] = bytes[k];
  }
};

/// A kernel that those pieces have put in the device's memory.
template <class Kernel>
struct StoredKernel {
  const Kernel* kernel;
  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const { (*kernel)(team); }
};
template <class Kernel>
inline constexpr index_t scratch_bytes_of<StoredKernel<Kernel>> = scratch_bytes_of<Kernel>;
template <class Kernel>
inline constexpr std::size_t scratch_alignment_of<StoredKernel<Kernel>> = scratch_alignment_of<Kernel>;

/// Runs `kernel(team)` on `teams` teams. Its registers are capped so that `Occupancy` teams fit on a multiprocessor, or
/// as many as the card's threads and scratch allow; 0 leaves that to the compiler.
template <int Occupancy = 0, int Threads = team_size, class Kernel>
void launch_teams(std::string_view label, const Device& exec, index_t teams, const Kernel& kernel) {
  static_assert(Threads <= largest_team && scratch_bytes_of<Kernel> <= max_scratch_bytes);
  constexpr index_t kernel_bytes = sizeof(Kernel);
  if (teams <= 0) return;
  const int league = detail::league_size(label, teams);
  if constexpr (kernel_bytes <= native::max_argument_bytes) {
    const KernelEvent event(label, exec);
    native::start_teams<Occupancy, Threads>(exec, league, kernel, LaunchCondition::current());
  } else {
    const Lease lease(exec, kernel_bytes);
    for (index_t done = 0; done < kernel_bytes; done += StorePiece::max_bytes) {
      StorePiece piece{lease.as<std::byte>(done), min(StorePiece::max_bytes, kernel_bytes - done), {}};
      std::memcpy(piece.bytes, reinterpret_cast<const std::byte*>(&kernel) + done, piece.count);
      detail::launch_teams(label, exec, 1, piece);
    }
    detail::launch_teams<0, Threads>(label, exec, teams, StoredKernel<Kernel>{lease.as<Kernel>()});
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
  if (!detail::is_capturing(exec)) native::upload_locks(exec);
}

}  // namespace weft::detail
