#pragma once

// What a kernel for an NVIDIA GPU can do that Kokkos does not expose. Its host pass only has to compile.

#include <Kokkos_Macros.hpp>
#include <cstdint>
#include <weft/detail/base/pragmas.hpp>
#include <weft/detail/gpu/limits.hpp>

namespace weft::detail {

/// A thread of a team of whole warps.
class GpuTeam {
 public:
  KOKKOS_FUNCTION GpuTeam(int league_size, int league_rank, int team_rank, void* scratch)
      : m_league_size(league_size), m_league_rank(league_rank), m_team_rank(team_rank), m_scratch(scratch) {}

  KOKKOS_FUNCTION int league_size() const { return m_league_size; }
  KOKKOS_FUNCTION int league_rank() const { return m_league_rank; }
  KOKKOS_FUNCTION int team_rank() const { return m_team_rank; }

  KOKKOS_FORCEINLINE_FUNCTION void team_barrier() const { KOKKOS_IF_ON_DEVICE((__syncthreads();)) }

  /// A barrier that also tells whether any member's `flag` is set.
  KOKKOS_FORCEINLINE_FUNCTION bool any(bool flag) const {
    KOKKOS_IF_ON_DEVICE((flag = __syncthreads_or(flag) != 0;))
    return flag;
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

/// The `value` of the warp's lane `source`. All lanes must call.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value from_lane(Value value, [[maybe_unused]] int source) {
  KOKKOS_IF_ON_DEVICE((value = __shfl_sync(~0U, value, source);))
  return value;
}

/// One bit for each lane of the warp, set where `flag` is. All lanes must call.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t warp_ballot(bool flag) {
  std::uint32_t bits = flag ? 1 : 0;
  KOKKOS_IF_ON_DEVICE((bits = __ballot_sync(~0U, flag);))
  return bits;
}

/// Orders the accesses of the warp's lanes to memory. All lanes must call.
KOKKOS_FORCEINLINE_FUNCTION void warp_barrier() { KOKKOS_IF_ON_DEVICE((__syncwarp();)) }

/// Reads what another team may have just written, past this multiprocessor's cache.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value load_fresh(const Value* address) {
  return *static_cast<const volatile Value*>(address);
}

KOKKOS_FORCEINLINE_FUNCTION void sleep_nanoseconds([[maybe_unused]] unsigned count) {
  KOKKOS_IF_ON_DEVICE((__nanosleep(count);))
}

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void store_fresh(Value* address, Value value) {
  *static_cast<volatile Value*>(address) = value;
}

}  // namespace weft::detail
