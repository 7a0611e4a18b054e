#pragma once

// What a kernel under `device/` may use: a team of a fixed size, with ranks, barriers and scratch. The tuned schedules
// take it from the device layer, and the generic ones from Kokkos.

#include <weft/detail/exec/loops.hpp>
#include <weft/detail/gpu/async_copy.hpp>
#include <weft/detail/gpu/compute_here.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/limits.hpp>

namespace weft::detail {

template <class Exec>
concept DeviceSpace = !is_host<Exec>;

#ifdef WEFT_TUNED_GPU
using DeviceTeam = GpuTeam;

inline constexpr index_t device_scratch_bytes = max_scratch_bytes;
/// The fewest neighbouring threads that have a barrier of their own.
inline constexpr int barrier_threads = warp_size;

/// For aligned groups of so many threads. All within `barrier_threads` must meet it too.
KOKKOS_FORCEINLINE_FUNCTION void barrier_among(const DeviceTeam& team, int threads) {
  threads > warp_size ? team.team_barrier() : team.sub_group().barrier();
}

/// Calls `visit(k, value)` with the `own` of each of `Count` aligned neighbours. They share scratch for as many values.
template <int Count, class Value, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_neighbour(const DeviceTeam& team, Value own, void* /*scratch*/,
                                                    const Visit& visit) {
  WEFT_UNROLL
  for (int k = 0; k < Count; ++k) visit(k, team.sub_group().shuffle(own, (team.team_rank() & -Count) + k));
}
#else
class DeviceTeam {
 public:
  using Member = Kokkos::TeamPolicy<Device>::member_type;

  KOKKOS_FUNCTION DeviceTeam(const Member& member, void* scratch) : m_member(member), m_scratch(scratch) {}

  KOKKOS_FUNCTION int league_size() const { return m_member.league_size(); }
  KOKKOS_FUNCTION int league_rank() const { return m_member.league_rank(); }
  KOKKOS_FUNCTION int team_rank() const { return m_member.team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION void team_barrier() const { m_member.team_barrier(); }

  template <class Scratch>
  KOKKOS_FORCEINLINE_FUNCTION Scratch& scratch() const {
    return *static_cast<Scratch*>(m_scratch);
  }

 private:
  const Member& m_member;
  void* m_scratch;
};

/// Kokkos keeps some of a team's shared memory for itself.
inline constexpr index_t device_scratch_bytes = max_scratch_bytes - (4 << 10);
inline constexpr int barrier_threads = team_size;

KOKKOS_FORCEINLINE_FUNCTION void barrier_among(const DeviceTeam& team, int /*threads*/) { team.team_barrier(); }

template <int Count, class Value, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_neighbour(const DeviceTeam& team, Value own, void* scratch,
                                                    const Visit& visit) {
  auto* const values = static_cast<Value*>(scratch);
  team.team_barrier();
  values[team.team_rank() % Count] = own;
  team.team_barrier();
  WEFT_UNROLL
  for (int k = 0; k < Count; ++k) visit(k, values[k]);
}

/// Kokkos tells only how many threads a device holds, so this takes its multiprocessors to be of a usual size.
inline GpuLimits limits_of(const Device& exec) {
  constexpr Multiprocessor usual = multiprocessor_of(800);
  return {static_cast<int>(ceil_div(exec.concurrency(), usual.threads)), usual, 0};
}

template <class Kernel>
struct OnKokkosTeam {
  using Scratch = typename Kernel::Scratch;
  static constexpr std::size_t alignment = std::max<std::size_t>(16, alignof(Scratch));
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(const DeviceTeam::Member& member) const {
    kernel(DeviceTeam(member, member.team_shmem().get_shmem_aligned(sizeof(Scratch), alignment)));
  }
};

/// As the device layer's, but the compiler chooses the registers.
template <int Occupancy = 0, int Threads = team_size, class Kernel>
void launch_teams(std::string_view label, const Device& exec, index_t teams, const Kernel& kernel) {
  using Body = OnKokkosTeam<Kernel>;
  constexpr index_t bytes = sizeof(typename Body::Scratch);
  static_assert(Threads <= team_size && bytes <= device_scratch_bytes);
  if (teams <= 0) return;
  BoundedTeams<Device, Threads> policy(exec, detail::league_size(label, teams), Threads);
  detail::launch(label, policy.set_scratch_size(0, Kokkos::PerTeam(bytes + Body::alignment)),
                 Conditional<Body>{{kernel}});
}
#endif

}  // namespace weft::detail
