#pragma once

// What a tuned kernel's team can do that Kokkos does not expose.

#include <Kokkos_Core.hpp>
#include <weft/detail/gpu/atomics.hpp>
#include <weft/detail/gpu/sub_group.hpp>

namespace weft::detail {

template <class Kernel>
inline constexpr index_t scratch_bytes_of = 0;
template <class Kernel>
requires requires { typename Kernel::Scratch; }
inline constexpr index_t scratch_bytes_of<Kernel> = sizeof(typename Kernel::Scratch);

template <class Kernel>
inline constexpr std::size_t scratch_alignment_of = max(16, alignof(typename Kernel::Scratch));

/// A thread of a team of whole sub-groups.
class GpuTeam {
 public:
  KOKKOS_FUNCTION GpuTeam(int league_size, int league_rank, int team_rank, void* scratch)
      : m_league_size(league_size), m_league_rank(league_rank), m_team_rank(team_rank), m_scratch(scratch) {}

  KOKKOS_FUNCTION int league_size() const { return m_league_size; }
  KOKKOS_FUNCTION int league_rank() const { return m_league_rank; }
  KOKKOS_FUNCTION int team_rank() const { return m_team_rank; }

  KOKKOS_FORCEINLINE_FUNCTION SubGroup sub_group() const { return SubGroup(m_team_rank % warp_size); }

  KOKKOS_FORCEINLINE_FUNCTION void team_barrier() const { native::team_barrier(); }

  /// A barrier that also tells whether any member's `flag` is set.
  KOKKOS_FORCEINLINE_FUNCTION bool any(bool flag) const { return native::any_in_team(flag); }

  /// Numbers the teams in the order that they start, so that one may wait for a lower number, which is surely running.
  /// `counter` starts at 0. `shared` is in scratch, and is free again after the next barrier.
  template <class Count>
  KOKKOS_FORCEINLINE_FUNCTION Count take_ticket(Count* counter, Count& shared) const {
    if (m_team_rank == 0) shared = Kokkos::atomic_fetch_add(counter, Count{1});
    team_barrier();
    return shared;
  }

  /// The team's instance of `Kernel::Scratch`, not initialised.
  template <class Scratch>
  KOKKOS_FORCEINLINE_FUNCTION Scratch& scratch() const {
    return *static_cast<Scratch*>(m_scratch);
  }

 private:
  int m_league_size;
  int m_league_rank;
  int m_team_rank;
  void* m_scratch;
};

}  // namespace weft::detail
