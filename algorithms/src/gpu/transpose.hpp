#pragma once

// The GPU's transpose: a team moves a tile that is long on both axes through scratch.

#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>

#include "generic/transpose.hpp"

namespace weft::detail {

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
  /// 40 registers a thread, which hold so many loads or bytes in flight.
  static constexpr int resident = 6;
  static constexpr int most_loads = 8;
  static constexpr int most_bytes = 64;
  static constexpr int per_thread = least(most_loads, most_bytes / sizeof(Word));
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

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Word* tile = team.scratch<Scratch>().tile;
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
};

template <class Word, class Exec>
void transpose(OnGpu /*schedule*/, const char* routine, const Exec& exec, const TransferNest& nest,
               const std::byte* src, std::byte* dst) {
  using Kernel = TransposeTiles<Word>;
  const Region region(exec, routine, "transpose");
  const TransposeAxes axes{nest};
  const Axis<transfer_streams>& read = axes.read;
  const Axis<transfer_streams>& written = axes.written;

  // Near square, but where one axis is short the other takes the rest.
  const auto rest_after = [](index_t taken) {
    const index_t lines_per_pass = team_size / least(taken, team_size);
    return index_t{
        std::bit_floor(static_cast<unsigned>(lines_per_pass * Kernel::per_thread / ceil_div(taken, team_size)))};
  };
  const index_t tile_written = least(written.extent, rest_after(least(read.extent, warp_size)));
  const index_t tile_read = least(read.extent, rest_after(tile_written));

  for_each_piece(axes.tiles(tile_written, tile_read), [&](const Nest<tile_streams>& piece) {
    launch_teams<Kernel::resident>("weft::transpose", exec, piece.size(),
                                   Kernel{src, dst, Decoder<tile_streams>(piece), written, read,
                                          static_cast<int>(tile_written), static_cast<int>(tile_read)});
  });
}

}  // namespace weft::detail
