#pragma once

// The sizes at which the choosers of weft::algorithms change from one path to another.

#include <weft/index.hpp>

namespace weft::detail {

struct ScatterThresholds {
  /// scatter_add: a table of more bins takes longer to clear and to read than the indices take to sort.
  static constexpr index_t max_bins_for_term = 1;
  static constexpr index_t few_bins = 1024;
  /// scatter_add: each column is a pass over the table, and all of them share one sort.
  static constexpr index_t max_table_columns = 4;
};

struct HostThresholds {
  /// transfer: a longer row has cache lines of its own, and streams as fast as it is transposed.
  static constexpr index_t max_transposed_row_bytes = 128;
  /// table: the workspace that the threads' copies may take.
  static constexpr index_t copied_bytes_for_item = 14;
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
  /// table: with fewer terms, a pass for the bins' own levels takes less than three more launches.
  static constexpr index_t min_terms_at_common_level = 1 << 19;
  /// table: the atomics on fewer bins collide, so those get copies. A thread adds up all the copies of its bin.
  static constexpr index_t bins_without_collisions = 1 << 16;
  static constexpr index_t max_copies = 64;
};

}  // namespace weft::detail
