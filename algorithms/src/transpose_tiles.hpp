#pragma once

// For an input and an output whose memory runs along different axes: moves tiles that are long on both.

#include <weft/detail/cursor.hpp>

#include "words.hpp"

namespace weft::detail {

/// The streams of the nest of tiles: a transfer's, and where the tile starts on the two axes.
enum : int { written_start = transfer_streams, read_start, tile_streams };

/// How a team covers a tile in `Passes` passes, with its threads side by side on the axis along which memory runs.
template <int Passes>
class TileSweep {
 public:
  TileSweep(index_t length, index_t stride_along, index_t stride_across)
      : m_threads_along(least(length, team_size)),
        m_lines(static_cast<int>(team_size / m_threads_along.value())),
        m_stride_along(stride_along),
        m_stride_across(stride_across) {
    const auto pieces = static_cast<int>(ceil_div(length, team_size));
    for (int k = 0; k < Passes; ++k) {
      const int along = k % pieces * team_size;
      const int across = k / pieces * m_lines;
      m_pass[k] = {along, across, along * stride_along + across * stride_across};
    }
  }

  /// Calls `visit(pass, along, across, address)` for each of this thread's words in a tile of the given size.
  template <class Byte, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int rank, int length, int lines, Byte* tile, const Visit& visit) const {
    const int along = m_threads_along.remainder(rank);
    const int across = m_threads_along.quotient(rank);
    const int lines_left = across < m_lines ? lines - across : 0;
    const Cursor<Byte> first(tile + along * m_stride_along + across * m_stride_across);
    WEFT_UNROLL
    for (int k = 0; k < Passes; ++k) {
      const Pass& pass = m_pass[k];
      if (pass.along < length - along && pass.across < lines_left)
        visit(k, along + pass.along, across + pass.across, first.at(pass.bytes));
    }
  }

 private:
  struct Pass {
    int along;
    int across;
    index_t bytes;
  };

  Divisor m_threads_along;
  int m_lines;  // in one pass
  index_t m_stride_along;
  index_t m_stride_across;
  Pass m_pass[Passes]{};
};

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
  int tile_written;
  int tile_read;
  TileSweep<per_thread> load{tile_read, read.stride[from_stream], written.stride[from_stream]};
  TileSweep<per_thread> store{tile_written, written.stride[to_stream], read.stride[to_stream]};

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Word* tile = team_scratch<Scratch>(team).tile;
    const Offsets<tile_streams> at = decode(team.league_rank());
    const int written_count = static_cast<int>(least(tile_written, written.extent - at[written_start]));
    const int read_count = static_cast<int>(least(tile_read, read.extent - at[read_start]));
    const int pitch = tile_written | 1;
    const int rank = team.team_rank();

    Word loaded[per_thread];
    const std::byte* from = src + at[from_stream];
    load(rank, read_count, written_count, from,
         [&](int k, int, int, const std::byte* word) { loaded[k] = load_word<Word>(word); });
    load(rank, read_count, written_count, from,
         [&](int k, int r, int w, const std::byte*) { tile[r * pitch + w] = loaded[k]; });
    team.team_barrier();
    store(rank, written_count, read_count, dst + at[to_stream],
          [&](int, int w, int r, std::byte* word) { store_word(word, tile[r * pitch + w]); });
  }

  /// The L1 cache takes the place of scratch.
  void on_host(index_t position) const {
    const Offsets<tile_streams> at = decode(static_cast<std::uint32_t>(position));
    Axis<transfer_streams> inner{least(tile_written, written.extent - at[written_start]), written.stride};
    Axis<transfer_streams> outer{least(tile_read, read.extent - at[read_start]), read.stride};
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

  // Near square, but where one axis is short the other takes the rest.
  const auto rest_after = [](index_t taken) {
    const index_t lines_per_pass = team_size / least(taken, team_size);
    return index_t{
        std::bit_floor(static_cast<unsigned>(lines_per_pass * Kernel::per_thread / ceil_div(taken, team_size)))};
  };
  const index_t tile_written = least(written.extent, rest_after(least(read.extent, warp_size)));
  const index_t tile_read = least(read.extent, rest_after(tile_written));

  Nest<tile_streams> tiles;
  tiles.add({ceil_div(written.extent, tile_written),
             {tile_written * written.stride[to_stream], tile_written * written.stride[from_stream], tile_written, 0}});
  tiles.add({ceil_div(read.extent, tile_read),
             {tile_read * read.stride[to_stream], tile_read * read.stride[from_stream], 0, tile_read}});
  for (int r = 0; r < nest.rank; ++r) {
    tiles.add({nest.axis[r].extent, {nest.axis[r].stride[to_stream], nest.axis[r].stride[from_stream], 0, 0}});
  }
  for_each_piece(tiles, [&](const Nest<tile_streams>& piece) {
    const Kernel kernel{src,
                        dst,
                        Decoder<tile_streams>(piece),
                        written,
                        read,
                        static_cast<int>(tile_written),
                        static_cast<int>(tile_read)};
    if constexpr (is_gpu<Exec>) {
      launch_teams<6>(label, exec, piece.size(), kernel);
    } else {
      host_ranges(label, exec, piece.size(), tile_written * tile_read, [&](index_t first, index_t last) {
        for (index_t tile = first; tile < last; ++tile) kernel.on_host(tile);
      });
    }
  });
}

}  // namespace weft::detail
