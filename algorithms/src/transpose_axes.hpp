#pragma once

// For an input and an output whose memory runs along different axes: cuts both into tiles.

#include "words.hpp"

namespace weft::detail {

/// The streams of the nest of tiles: a transfer's, and where the tile starts on the two axes.
enum : int { written_start = transfer_streams, read_start, tile_streams };

/// The axis along which the input's memory runs, or 0 where streaming reads well enough.
inline int input_axis(const TransferNest& nest) {
  int best = 0;
  for (int r = 1; r < nest.rank; ++r) {
    const index_t stride = nest.axis[r].stride[from_stream];
    if (stride > 0 && stride < nest.axis[best].stride[from_stream]) best = r;
  }
  return nest.axis[0].extent * nest.axis[best].extent < team_size ? 0 : best;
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

}  // namespace weft::detail
