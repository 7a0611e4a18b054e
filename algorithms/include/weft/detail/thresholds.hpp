#pragma once

// The sizes at which the choosers of weft::algorithms change from one path to another.

#include <weft/index.hpp>

namespace weft::detail {

struct HostThresholds {
  /// transfer: a longer row has cache lines of its own, and streams as fast as it is transposed.
  static constexpr index_t max_transposed_row_bytes = 128;
  /// scatter_add: wider values would take more workspace than a sort of their indices.
  static constexpr index_t max_binned_value_bytes = 16;
};

struct GpuThresholds {
  /// transfer: a smaller output is written in the time that it takes to plan tiles and fill the first.
  static constexpr index_t min_tiled_bytes = 1 << 20;
  /// transfer: narrower words take too many loads for each store, of one axis and of several.
  static constexpr index_t min_streamed_word_bytes[] = {2, 4};
  /// transfer: a vector that lies in two planes holds up its whole warp, which matters in shorter planes.
  static constexpr index_t min_streamed_plane_bytes = 2048;
  /// remove_if: where under one item in so many stays, staging them costs less than visiting each item again.
  static constexpr index_t compacted_one_in = 4;
  /// select: where under one item in so many is selected, most lanes of a group would have none to move.
  static constexpr index_t sparse_one_in = 48;
};

}  // namespace weft::detail
