#pragma once

// For an input and an output whose memory runs along different axes: moves tiles that are long on both.

#include "words.hpp"

namespace weft::detail {

/// The streams of the nest of tiles: a transfer's, and where the tile starts on the two axes.
enum : int { written_start = transfer_streams, read_start, tile_streams };

template <class Word>
struct TransposeTiles {
  /// Up to 64 bytes in flight for each thread, within a register budget that keeps an SM full.
  static constexpr int per_thread = least(8, 64 / sizeof(Word));
  static constexpr int capacity = team_size * per_thread;
  struct Scratch {
    Word tile[capacity + capacity / 2];  // lines are padded to an odd length, at worst from 2 to 3
  };

  const std::byte* src;
  std::byte* dst;
  Decoder<tile_streams> decode;
  Axis<transfer_streams> written;  // along which the output's memory runs
  Axis<transfer_streams> read;     // along which the input's does
  Divisor tile_written;
  Divisor tile_read;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Word* tile = team_scratch<Scratch>(team).tile;
    const Offsets<tile_streams> at = decode(team.league_rank());
    const auto written_count = static_cast<std::uint32_t>(least(tile_written.value(), written.extent - at[written_start]));
    const auto read_count = static_cast<std::uint32_t>(least(tile_read.value(), read.extent - at[read_start]));
    const std::uint32_t pitch = tile_written.value() | 1U;

    const std::byte* from = src + at[from_stream];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const std::uint32_t slot = k * team_size + team.team_rank();
      const std::uint32_t w = tile_read.quotient(slot);
      const std::uint32_t r = slot - w * tile_read.value();
      if (w < written_count && r < read_count) {
        tile[r * pitch + w] = load_word<Word>(from + w * written.stride[from_stream] + r * read.stride[from_stream]);
      }
    }
    team.team_barrier();
    std::byte* to = dst + at[to_stream];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const std::uint32_t slot = k * team_size + team.team_rank();
      const std::uint32_t r = tile_written.quotient(slot);
      const std::uint32_t w = slot - r * tile_written.value();
      if (w < written_count && r < read_count) {
        store_word(to + w * written.stride[to_stream] + r * read.stride[to_stream], tile[r * pitch + w]);
      }
    }
  }

  /// The L1 cache takes the place of scratch.
  void on_host(index_t position) const {
    const Offsets<tile_streams> at = decode(static_cast<std::uint32_t>(position));
    Axis<transfer_streams> inner{least(tile_written.value(), written.extent - at[written_start]), written.stride};
    Axis<transfer_streams> outer{least(tile_read.value(), read.extent - at[read_start]), read.stride};
    if (inner.extent < outer.extent / 4) std::swap(inner, outer);
    for (index_t o = 0; o < outer.extent; ++o) {
      const std::byte* from = src + at[from_stream] + o * outer.stride[from_stream];
      std::byte* to = dst + at[to_stream] + o * outer.stride[to_stream];
      for (index_t i = 0; i < inner.extent; ++i) {
        store_word(to + i * inner.stride[to_stream], load_word<Word>(from + i * inner.stride[from_stream]));
      }
    }
  }
};

/// The axis along which the input's memory runs, or 0 where streaming reads well enough.
inline int input_axis(const TransferNest& nest) {
  int best = 0;
  for (int r = 1; r < nest.rank; ++r) {
    const index_t stride = nest.axis[r].stride[from_stream];
    if (stride > 0 && stride < nest.axis[best].stride[from_stream]) best = r;
  }
  return nest.axis[0].extent * nest.axis[best].extent < team_size ? 0 : best;
}

template <class Word, class Exec>
void transpose_tiles(const char* label, const Exec& exec, TransferNest nest, const std::byte* src, std::byte* dst) {
  using Kernel = TransposeTiles<Word>;
  const Axis<transfer_streams> read = nest.remove(input_axis(nest));
  const Axis<transfer_streams> written = nest.remove(0);

  // Near square, but where one axis is short the other takes the rest, in whole warps.
  const auto rest_after = [](index_t taken) { return Kernel::capacity / taken / warp_size * warp_size; };
  const index_t tile_written = least(written.extent, rest_after(least(read.extent, warp_size)));
  const index_t tile_read = least(read.extent, greatest(rest_after(tile_written), least(read.extent, warp_size)));

  Nest<tile_streams> tiles;
  tiles.add({ceil_div(written.extent, tile_written),
             {tile_written * written.stride[to_stream], tile_written * written.stride[from_stream], tile_written, 0}});
  tiles.add({ceil_div(read.extent, tile_read),
             {tile_read * read.stride[to_stream], tile_read * read.stride[from_stream], 0, tile_read}});
  for (int r = 0; r < nest.rank; ++r) {
    tiles.add({nest.axis[r].extent, {nest.axis[r].stride[to_stream], nest.axis[r].stride[from_stream], 0, 0}});
  }
  for_each_piece(tiles, [&](const Nest<tile_streams>& piece) {
    const Kernel kernel{src, dst, Decoder<tile_streams>(piece), written, read, Divisor(tile_written), Divisor(tile_read)};
    if constexpr (is_gpu<Exec>) {
      launch_teams(label, exec, piece.size(), kernel);
    } else {
      host_ranges(label, exec, piece.size(), tile_written * tile_read, [&](index_t first, index_t last) {
        for (index_t tile = first; tile < last; ++tile) kernel.on_host(tile);
      });
    }
  });
}

}  // namespace weft::detail
