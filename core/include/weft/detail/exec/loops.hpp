#pragma once

// A parallel loop over a range of indices on any execution space, or over a device's teams.

#include <bit>
#include <weft/detail/base/pragmas.hpp>
#include <weft/detail/exec/condition.hpp>
#include <weft/detail/exec/host_tasks.hpp>

#ifdef WEFT_TUNED_GPU
#include <weft/detail/gpu/launch.hpp>
#endif

namespace weft::detail {

/// Unless it knows that a team is no larger, a compiler for HIP spills registers to make room for 1,024 threads.
inline constexpr int usual_team = 256;
template <int Threads>
#ifdef KOKKOS_ENABLE_HIP
using Bounded = Kokkos::LaunchBounds<Threads>;
#else  // Kokkos's back end for NVIDIA cannot compile bounds for a functor that passes 32 KiB
using Bounded = Kokkos::LaunchBounds<>;
#endif
template <class Exec, int Threads>
using BoundedTeams = Kokkos::TeamPolicy<Exec, Bounded<Threads>>;

/// Kokkos's launch. Without the hint it sends a large functor through constant memory, which blocks the host.
template <class Policy, class Kernel>
void launch(std::string_view label, const Policy& policy, const Kernel& kernel) {
  const OutsideCapture outside;  // Kokkos allocates at each launch of teams
  Kokkos::parallel_for(for_tools(label),
                       Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                       kernel);
}

template <class Exec, class Body>
void launch_indices(Generic /*schedule*/, std::string_view label, const Exec& exec, index_t n, const Body& body) {
  if (n <= 0) return;
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>, Bounded<usual_team>>;
  detail::launch(label, Policy(exec, 0, n), Conditional<Body>{body});
}

template <class Kernel>
struct WithScratch {
  using Scratch = typename Kernel::Scratch;
  Kernel kernel;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    kernel(team, *static_cast<Scratch*>(team.team_shmem().get_shmem_aligned(sizeof(Scratch), alignof(Scratch))));
  }
};

/// Runs `kernel(team, scratch)` on a device's teams, each with a `Kernel::Scratch` that is not initialised. A team has
/// `Threads` threads, or else the largest power of two that the device allows.
template <int Threads, class Exec, class Kernel>
void for_each_team(Generic /*schedule*/, std::string_view label, const Exec& exec, index_t teams,
                   const Kernel& kernel) {
  if (teams <= 0) return;
  const int league = detail::league_size(label, teams);
  const Conditional<WithScratch<Kernel>> body{{kernel}};
  const auto policy_for = [&](int size) {
    const auto bytes = sizeof(typename Kernel::Scratch) + alignof(typename Kernel::Scratch);
    return BoundedTeams<Exec, Threads>(exec, league, size).set_scratch_size(0, Kokkos::PerTeam(bytes));
  };
  const auto most = static_cast<unsigned>(policy_for(1).team_size_max(body, Kokkos::ParallelForTag{}));
  detail::launch(label, policy_for(std::min(Threads, static_cast<int>(std::bit_floor(most)))), body);
}

/// The weight of a user's function, whose cost is unknown: any two calls are worth two threads.
inline constexpr index_t unknown_weight = host_grain;

/// Runs `body(i)` for each i in [0, n), in no order. A call costs about `weight` elements, and may run a user's code.
template <class Exec, class Body>
void for_each_index(std::string_view label, const Exec& exec, index_t n, const Body& body,
                    [[maybe_unused]] index_t weight) {
  if constexpr (is_host<Exec>) {
    detail::host_ranges(label, exec, n, weight, [&](index_t first, index_t last) {
      const Body local = body;  // no store can alias a local copy, so its members stay in registers
      for (index_t i = first; i < last; ++i) local(i);
    });
  } else {
    detail::launch_indices(Schedule<Exec>{}, label, exec, n, body);
  }
}

/// The same for weft's own work on one element. It promises a host's compiler that no call depends on another, which
/// weft cannot do for a user's function.
template <class Exec, class Body>
void for_each_index(std::string_view label, const Exec& exec, index_t n, const Body& body) {
  if constexpr (is_host<Exec>) {
    detail::host_ranges(label, exec, n, 1, [&](index_t first, index_t last) {
      const Body local = body;
      WEFT_SIMD
      for (index_t i = first; i < last; ++i) local(i);
    });
  } else {
    detail::launch_indices(Schedule<Exec>{}, label, exec, n, body);
  }
}

/// Where each call of a body takes several items, they should be this far apart. Then a device's neighbouring threads
/// take neighbouring items, and a host's thread takes its own in order.
template <class Exec>
inline constexpr int side_by_side = is_host<Exec> ? 1 : 256;

/// The first of the `count` items of call `index`.
template <class Exec>
KOKKOS_FORCEINLINE_FUNCTION index_t first_item(index_t index, index_t count) {
  const auto lane = static_cast<index_t>(static_cast<std::uint64_t>(index) % side_by_side<Exec>);
  return (index - lane) * count + lane;
}

/// The calls that cover n items in that way.
template <class Exec>
index_t calls_for(index_t n, index_t count) {
  return ceil_div(n, count * side_by_side<Exec>) * side_by_side<Exec>;
}

/// Kokkos's own launch needs no preparation for a kernel that calls a user's function.
template <class Exec>
void prepare_for_user_code(Generic /*schedule*/, const Exec& /*exec*/) {}

}  // namespace weft::detail
