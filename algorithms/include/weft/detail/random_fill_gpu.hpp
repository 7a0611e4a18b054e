#pragma once

// Writes a random sequence in row-major order to storage of any order, wasting few of the values that each block gives.

#include <weft/detail/random_nest.hpp>
#include <weft/detail/samplers.hpp>

namespace weft::detail {

/// Storage with one stride, in the sequence's own order: a thread for each block.
template <class Sequence>
struct RandomLine {
  using T = typename Sequence::T;
  static constexpr int width = Sequence::width;
  Sequence sequence;
  T* out;
  index_t size;
  index_t stride;
  index_t first_index;  // of block 0, which may start before the output does
  bool takes_packets;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t block) const {
    const index_t first = first_index + block * width;
    const RandomBlock<T> values = sequence.block_of(first);
    if (takes_packets && first >= 0 && first + width <= size) {
      *reinterpret_cast<RandomBlock<T>*>(out + first) = values;
    } else {
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) {
        if (first + k >= 0 && first + k < size) out[(first + k) * stride] = values.at[k];
      }
    }
  }
};

/// Teams that meet no edge skip the checks, which cost a third as much as Philox does.
template <class Sequence>
struct RandomLineTeams {
  /// Blocks for a thread: with fewer, preparing Philox's round keys shows in the time.
  static constexpr int per_thread = 8;
  static constexpr int width = Sequence::width;
  RandomLine<Sequence> line;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const index_t team_block = index_t{team.league_rank()} * (team_size * per_thread);
    const index_t team_first = line.first_index + team_block * width;
    if (line.takes_packets && team_first >= 0 && team_first + team_size * per_thread * width <= line.size) {
      auto* out = reinterpret_cast<RandomBlock<typename Sequence::T>*>(line.out + team_first) + team.team_rank();
      const std::uint64_t block = line.sequence.place(team_first) / width + team.team_rank();
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) out[k * team_size] = line.sequence.block(block + k * team_size);
    } else {
      WEFT_UNROLL_BY(1)
      for (int k = 0; k < per_thread; ++k) line(team_block + team.team_rank() + k * team_size);
    }
  }
};

/// For a few long columns: a team makes whole rows in scratch, and stores them column by column.
template <class Sequence>
struct RandomColumns {
  using T = typename Sequence::T;
  static constexpr int width = Sequence::width;
  static constexpr int per_thread = 4;
  static constexpr int capacity = (team_size * per_thread - 1) * width;  // the rows may start inside a block
  /// With more, the loads from scratch meet in the same banks, and RandomRuns wastes little.
  static constexpr int most_columns = 8;
  struct Scratch {
    RandomBlock<T> blocks[team_size * per_thread];
  };
  Sequence sequence;
  Strided<T, 2> out;
  int rows_per_team;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    RandomBlock<T>* blocks = team_scratch<Scratch>(team).blocks;
    const int rank = team.team_rank();
    const int columns = static_cast<int>(out.extent(1));
    const index_t first_row = index_t{team.league_rank()} * rows_per_team;
    const std::uint64_t block = sequence.place(first_row * columns) / width + rank;
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) blocks[rank + k * team_size] = sequence.block(block + k * team_size);
    team.team_barrier();

    const T* values = blocks[0].at + sequence.lane_of(first_row * columns);
    const int rows = static_cast<int>(least(rows_per_team, out.extent(0) - first_row));
    WEFT_UNROLL_BY(1)
    for (int row = rank; row < rows; row += team_size) {
      T* to = &out(first_row + row, 0);
      WEFT_UNROLL
      for (int column = 0; column < most_columns && column < columns; ++column, to += out.stride(1))
        *to = values[row * columns + column];
    }
  }
};

/// Any storage: a thread for each short run of the last axis. Neighbouring threads write neighbouring elements at the
/// same time, whichever lane of a block their runs start in.
template <class Sequence>
struct RandomRuns {
  using T = typename Sequence::T;
  static constexpr int width = Sequence::width;
  Sequence sequence;
  T* out;
  Decoder<run_streams> decode;
  index_t axis_extent;
  index_t stride;
  int run_length;

  KOKKOS_FUNCTION void operator()(index_t run) const {
    const Offsets<run_streams> at = decode(static_cast<std::uint32_t>(run));
    const int length = static_cast<int>(least(run_length, axis_extent - at[run_start]));
    const int lane = sequence.lane_of(at[run_index]);
    RandomBlock<T> current = sequence.block_of(at[run_index]);
    for (int done = 0; done < length; done += width) {
      RandomBlock<T> next = current;
      if (done + width - lane < length) next = sequence.block_of(at[run_index] + done + width);
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) {
        const T value = lane + k < width ? pick(current, lane + k) : pick(next, lane + k - width);
        if (done + k < length) out[at[run_address] + (done + k) * stride] = value;
      }
      current = next;
    }
  }
};

template <class Exec, class Sequence, class T>
void fill_random_on_gpu(const Exec& exec, const Sequence& sequence, T* out, const RandomNest& nest) {
  constexpr int width = Sequence::width;
  if (nest.rank <= 1) {
    using Kernel = RandomLineTeams<Sequence>;
    const Region region("weft::fill_random[line]");
    const index_t size = nest.axis[0].extent;
    const index_t stride = nest.axis[0].stride[run_address];
    const index_t lead = sequence.lane_of(0);
    const bool takes_packets = stride == 1 && misalignment(out, sizeof(RandomBlock<T>)) == bytes_of<T>(lead);
    const index_t blocks = ceil_div(lead + size, width);
    return launch_teams("weft::fill_random", exec, ceil_div(blocks, team_size * Kernel::per_thread),
                        Kernel{{sequence, out, size, stride, -lead, takes_packets}});
  }

  const int last = last_axis(nest);
  using Columns = RandomColumns<Sequence>;
  if (const auto matrix = as_columns(nest, out, Columns::most_columns); matrix && last == 1) {
    const Region region("weft::fill_random[columns]");
    const int rows_per_team = static_cast<int>(Columns::capacity / matrix->extent(1) / warp_size * warp_size);
    return launch_teams("weft::fill_random", exec, ceil_div(matrix->extent(0), rows_per_team),
                        Columns{sequence, *matrix, rows_per_team});
  }

  const Region region("weft::fill_random[runs]");
  const Axis<run_streams> along = nest.axis[last];
  // A run that starts inside a block costs one block more, so runs are long unless that would scatter a warp's stores.
  const int length = last == 0 && along.extent > 2 * width ? width : 8 * width;
  for_each_piece(cut_into_runs(nest, length), [&](const RandomNest& piece) {
    for_each_index("weft::fill_random", exec, piece.size(),
                   RandomRuns<Sequence>{sequence, out, Decoder<run_streams>(piece), along.extent,
                                        along.stride[run_address], length});
  });
}

}  // namespace weft::detail
