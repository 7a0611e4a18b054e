#pragma once

// For an input and an output whose memory runs along different axes: cuts both into tiles.

#include "algorithms/src/generic/stream.hpp"

namespace weft::detail {

/// The streams of the nest of tiles: a transfer's, and where the tile starts on the two axes.
enum : int { written_start = transfer_streams, read_start, tile_streams };

/// The axis along which the input's memory runs, or 0 where streaming reads well enough.
inline int input_axis(const TransferNest& nest) {
  /// Where the output passes that axis within fewer distinct words, they lie in a few cache lines of the input.
  constexpr index_t min_words = 256;
  int best = 0;
  for (int r = 1; r < nest.rank; ++r) {
    const index_t stride = nest.axis[r].stride[from_stream];
    if (stride > 0 && stride < nest.axis[best].stride[from_stream]) best = r;
  }
  index_t words = 1;
  for (int r = 0; r <= best; ++r) words *= nest.axis[r].stride[from_stream] == 0 ? 1 : nest.axis[r].extent;
  return words < min_words ? 0 : best;
}

struct TransposeAxes {
  TransferNest others;
  Axis<transfer_streams> read = others.remove(input_axis(others));  // along which the input's memory runs
  Axis<transfer_streams> written = others.remove(0);                // along which the output's does

  Nest<tile_streams> tiles(index_t tile_written, index_t tile_read) const {
    Nest<tile_streams> nest;
    nest.add({ceil_div(written.extent, tile_written),
              {tile_written * written.stride[to_stream], tile_written * written.stride[from_stream], tile_written, 0}});
    nest.add({ceil_div(read.extent, tile_read),
              {tile_read * read.stride[to_stream], tile_read * read.stride[from_stream], 0, tile_read}});
    for (int r = 0; r < others.rank; ++r) {
      nest.add({others.axis[r].extent, {others.axis[r].stride[to_stream], others.axis[r].stride[from_stream], 0, 0}});
    }
    return nest;
  }
};

/// Streams in the order of small tiles, so that neighbouring threads use whole sectors of both operands.
template <class Word, class Exec>
void stream_in_tiles(const Exec& exec, const TransferNest& nest, const std::byte* src, std::byte* dst) {
  constexpr index_t side = 32;
  /// Thirty-two neighbours take this many words along the output, of four lines.
  constexpr index_t written_together = 8;
  const TransposeAxes axes{nest};

  /// The whole tiles along an axis, or the rest.
  struct Part {
    Axis<transfer_streams> inner, middle, outer;
    index_t first;
  };
  const auto parts_of = [](const Axis<transfer_streams>& axis, index_t together) {
    const auto steps = [&](index_t count, index_t length) {
      return Axis<transfer_streams>{count, {length * axis.stride[to_stream], length * axis.stride[from_stream]}};
    };
    return std::array{Part{steps(together, 1), steps(side / together, together), steps(axis.extent / side, side), 0},
                      Part{steps(axis.extent % side, 1), {}, {}, axis.extent / side * side}};
  };
  for (const Part& written : parts_of(axes.written, written_together)) {
    for (const Part& read : parts_of(axes.read, side / written_together)) {
      TransferNest tiles;
      for (const auto& axis : {written.inner, read.inner, written.middle, read.middle, written.outer, read.outer})
        tiles.add(axis);
      for (int r = 0; r < axes.others.rank; ++r) tiles.add(axes.others.axis[r]);
      for (const int s : {to_stream, from_stream})
        tiles.origin[s] = written.first * axes.written.stride[s] + read.first * axes.read.stride[s];
      if (tiles.size() != 0) launch_stream<Word>(exec, tiles, FromMemory<Word>{src}, dst);
    }
  }
}

}  // namespace weft::detail
