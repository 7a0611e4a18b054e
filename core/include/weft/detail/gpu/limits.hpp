#pragma once

// What a GPU holds at once, and the launch sizes that follow. Plain arithmetic, so that tests can try any card.

#include <weft/detail/base/arithmetic.hpp>

namespace weft::detail {

inline constexpr int warp_size = 32;
/// Small enough that a multiprocessor holds several teams, so that one's barrier hides behind another's loads.
inline constexpr int team_size = 256;

// What each GPU that weft knows gives one team.
inline constexpr int largest_team = 1024;
inline constexpr index_t max_scratch_bytes = index_t{48} << 10;

struct Multiprocessor {
  int threads;
  index_t scratch_bytes;

  /// How many of `wanted` teams fit at once.
  KOKKOS_FUNCTION constexpr int holds(int wanted, int team_threads, index_t team_scratch_bytes) const {
    const index_t by_scratch = scratch_bytes / max(team_scratch_bytes, 1);
    return static_cast<int>(min(wanted, min(threads / team_threads, by_scratch)));
  }
};

/// For the compiler, which cannot ask a device. `architecture` is 900 for sm_90. One that is not listed gets the least
/// that any has.
KOKKOS_INLINE_FUNCTION constexpr Multiprocessor multiprocessor_of(int architecture) {
  switch (architecture) {
    case 700:
    case 720:
      return {2048, 96 << 10};
    case 800:
      return {2048, 164 << 10};
    case 860:
    case 870:
    case 890:
    case 1200:
    case 1210:
      return {1536, 100 << 10};
    case 900:
    case 1000:
    case 1030:
      return {2048, 228 << 10};
    default:
      return {1024, 64 << 10};
  }
}

struct GpuLimits {
  int multiprocessors;
  Multiprocessor each;
  index_t cache_bytes;  ///< of the L2

  /// The teams of a kernel that all run at once, if it wants `occupancy` on each multiprocessor.
  constexpr index_t teams_at_once(int occupancy, int team_threads, index_t team_scratch_bytes) const {
    return index_t{multiprocessors} * each.holds(occupancy, team_threads, team_scratch_bytes);
  }
};

}  // namespace weft::detail
