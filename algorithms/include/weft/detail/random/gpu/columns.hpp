#pragma once

#include <weft/detail/base/operands.hpp>
#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/random/samplers.hpp>

namespace weft::detail {

/// For a few long columns: a team makes whole rows in scratch, and stores them column by column.
template <class Sequence>
struct RandomColumns {
  using Value = typename Sequence::Value;
  static constexpr int width = Sequence::width;
  static constexpr int per_thread = 4;
  static constexpr int capacity = (team_size * per_thread - 1) * width;  // the rows may start inside a block
  /// With more, the loads from scratch meet in the same banks.
  static constexpr int max_columns = 8;
  struct Scratch {
    RandomBlock<Value> blocks[team_size * per_thread];
  };
  Sequence sequence;
  Strided<Value, 2> out;
  int rows_per_team;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    RandomBlock<Value>* blocks = team.scratch<Scratch>().blocks;
    const int rank = team.team_rank();
    const int columns = static_cast<int>(out.extent(1));
    const index_t first_row = index_t{team.league_rank()} * rows_per_team;
    const std::uint64_t block = sequence.place(first_row * columns) / width + rank;
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) blocks[rank + k * team_size] = sequence.block(block + k * team_size);
    team.team_barrier();

    const Value* values = blocks[0].at + sequence.lane_of(first_row * columns);
    const int rows = static_cast<int>(min(rows_per_team, out.extent(0) - first_row));
    WEFT_UNROLL_BY(1)
    for (int row = rank; row < rows; row += team_size) {
      Value* to = &out(first_row + row, 0);
      WEFT_UNROLL
      for (int column = 0; column < max_columns && column < columns; ++column, to += out.stride(1))
        *to = values[row * columns + column];
    }
  }
};

}  // namespace weft::detail
