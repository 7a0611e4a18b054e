#pragma once

// The host's transpose. A thread transposes a tile in a buffer that its cache holds, and then writes it out row by row.

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/host/transpose.hpp>

#include "algorithms/src/generic/transpose.hpp"

namespace weft::detail {

/// Where one side's memory runs through a short axis and on through others, takes those too, and returns them all.
/// `first` then stands for them, with no stride on the other side.
inline TransferNest join_axes(Axis<transfer_streams>& first, int side, index_t word, TransferNest& others) {
  constexpr index_t long_enough = 2 * cache_line;
  TransferNest run;
  run.add(first);
  for (int r = 0; r < others.rank && first.stride[side] == word && run.size() * word < long_enough; ++r) {
    if (others.axis[r].stride[side] != run.size() * word) continue;
    run.add(others.remove(std::exchange(r, -1)));
  }
  if (run.rank > 1) {
    first = {run.size(), {}};
    first.stride[side] = word;
  }
  return run;
}

template <class Word>
class HostTranspose {
  static constexpr index_t word = sizeof(Word);
  /// Both sides want long runs: a page of the input, and several lines of the output.
  static constexpr index_t short_run = 8 * cache_line / word;
  static constexpr index_t max_lines = 1024;  // of the buffer, which the L2 cache must hold
  static constexpr index_t long_run = min(max_lines, page_bytes / word);

 public:
  HostTranspose(TransposeAxes axes, bool past_cache)
      : m_written_run(join_axes(axes.written, to_stream, word, axes.others)), m_past_cache(past_cache) {
    const bool writes_lines = axes.written.stride[to_stream] == word && axes.written.extent * word >= cache_line;
    if (writes_lines) m_read_run = join_axes(axes.read, from_stream, word, axes.others);
    m_read = axes.read;
    m_written = axes.written;
    // Where one axis is short its runs join up, and a small tile lets the loads overlap the stores.
    const bool is_thin = min(m_read.extent, m_written.extent) < transpose_side;
    m_tile_written = min(m_written.extent, short_run);
    m_tile_read = min(m_read.extent, is_thin ? short_run : long_run);
    const bool outputs_join = m_read.stride[to_stream] == m_tile_written * word;
    m_pitch =
        is_thin || outputs_join ? m_tile_written * word : round_up(m_tile_written * word, cache_line) | cache_line;
    m_tiles = axes.tiles(m_tile_written, m_tile_read);
  }

  const Nest<tile_streams>& tiles() const { return m_tiles; }
  index_t buffer_bytes() const { return round_up(m_tile_read * m_pitch, cache_line); }

  void operator()(const Decoder<tile_streams>& decode, index_t first, index_t last, const std::byte* src,
                  std::byte* dst, std::byte* buffer) const {
    const HostWriter write(m_past_cache);
    const index_t between_outputs = m_read.stride[to_stream];
    for (index_t tile = first; tile < last; ++tile) {
      const Offsets<tile_streams> at = decode(static_cast<std::uint32_t>(tile));
      const index_t rows = min(m_tile_written, m_written.extent - at[written_start]);
      const index_t length = min(m_tile_read, m_read.extent - at[read_start]);
      const std::byte* from = src + at[from_stream];
      std::byte* to = dst + at[to_stream];
      // A buffer gains nothing for runs with gaps, or for a few words that do not join up.
      if (m_written.stride[to_stream] != word ||
          (m_written.extent * word < cache_line && between_outputs != m_pitch && m_written_run.rank == 1)) {
        transpose_tile(from, rows, length, to, m_written.stride[to_stream], between_outputs);
        continue;
      }
      if (m_written_run.rank > 1) {
        transpose_joined(at[written_start], from, rows, length, buffer);
      } else if (!transpose_thin<2>(from, rows, length, buffer) && !transpose_thin<3>(from, rows, length, buffer) &&
                 !transpose_thin<4>(from, rows, length, buffer)) {
        transpose_tile(from, rows, length, buffer, constant<word>, m_pitch);
      }
      if (m_read_run.rank > 1) {
        Odometer<transfer_streams> line(m_read_run, at[read_start]);
        for (index_t r = 0; r < length; ++r, line.advance())
          write(to + line.offsets()[to_stream], buffer + r * m_pitch, rows * word);
      } else if (between_outputs == m_pitch && m_pitch == rows * word) {
        write(to, buffer, length * m_pitch);
      } else {
        for (index_t r = 0; r < length; ++r, to += between_outputs) {
          if (r + transpose_side < length) write.expect(to + transpose_side * between_outputs, rows * word);
          write(to, buffer + r * m_pitch, rows * word);
        }
      }
    }
  }

 private:
  /// `transpose_block` where one side has `N` words to a record and no gaps, which the compiler turns into shuffles.
  template <index_t N>
  bool transpose_thin(const std::byte* __restrict from, index_t rows, index_t length, std::byte* __restrict to) const {
    const index_t between_rows = m_written.stride[from_stream];
    const index_t pitch = m_pitch;
    constexpr index_t tiles_ahead = 2;
    if (m_read.stride[from_stream] != word) return false;
    if (rows == N && pitch == N * word) {
      for (index_t w = 0; w < N; ++w)
        prefetch_lines(from + w * between_rows + tiles_ahead * length * word, length * word);
      for (index_t r = 0; r < length; ++r) {
        for (index_t w = 0; w < N; ++w)
          store_word(to + (r * N + w) * word, load_word<Word>(from + w * between_rows + r * word));
      }
    } else if (length == N && between_rows == N * word) {
      prefetch_lines(from + tiles_ahead * rows * between_rows, rows * between_rows);
      for (index_t w = 0; w < rows; ++w) {
        for (index_t r = 0; r < N; ++r)
          store_word(to + r * pitch + w * word, load_word<Word>(from + (w * N + r) * word));
      }
    } else {
      return false;
    }
    return true;
  }

  void transpose_joined(index_t first_row, const std::byte* from, index_t rows, index_t length,
                        std::byte* buffer) const {
    const std::byte* starts[short_run + 2 * transpose_side];  // `transpose_block` prefetches further rows
    Odometer<transfer_streams> row(m_written_run, first_row);
    for (index_t w = 0; w < rows + 2 * transpose_side; ++w, row.advance())
      starts[w] = from + row.offsets()[from_stream];
    transpose_block<Word>([&](index_t w) { return starts[w]; }, m_read.stride[from_stream], rows, length, buffer,
                          constant<word>, m_pitch);
  }

  template <class Step>
  void transpose_tile(const std::byte* from, index_t rows, index_t length, std::byte* to, Step along_output,
                      index_t between_outputs) const {
    const auto row_at = [from, between_rows = m_written.stride[from_stream]](index_t w) {
      return from + w * between_rows;
    };
    transpose_block<Word>(row_at, m_read.stride[from_stream], rows, length, to, along_output, between_outputs);
  }

  TransferNest m_written_run;
  TransferNest m_read_run;
  Axis<transfer_streams> m_read;
  Axis<transfer_streams> m_written;
  bool m_past_cache;
  index_t m_tile_written;
  index_t m_tile_read;
  index_t m_pitch;  // in the buffer; an odd number of lines keeps its rows out of each other's cache sets
  Nest<tile_streams> m_tiles;
};

template <class Word, class Exec>
void transpose_on_host(const Exec& exec, const TransferNest& nest, const std::byte* src, std::byte* dst) {
  const HostTranspose<Word> transposer({nest}, outgrows_cache(bytes_of<Word>(nest.size())));
  const Nest<tile_streams>& tiles = transposer.tiles();
  const index_t threads = min(tiles.size(), host_threads(exec, nest.size()));
  const Lease lease(exec, threads * transposer.buffer_bytes());
  for_each_piece(tiles, [&](const Nest<tile_streams>& piece) {
    const Decoder<tile_streams> decode(piece);
    host_tasks("weft::transpose", exec, threads, [&](index_t t) {
      transposer(decode, piece.size() * t / threads, piece.size() * (t + 1) / threads, src, dst,
                 lease.as<std::byte>(t * transposer.buffer_bytes()));
    });
  });
}

}  // namespace weft::detail
