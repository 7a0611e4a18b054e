#pragma once

// The host's transpose of short rows that lie whole on both sides, such as the pixels of an image.

#include <bit>

#include "algorithms/src/host/transpose.hpp"

namespace weft::detail {

class RowTranspose {
  /// A tile takes this many runs of the input, and so many bytes of each. Fewer runs are longer.
  static constexpr index_t max_written = 64;
  static constexpr index_t read_bytes = 1024;

 public:
  static bool is_valid(const TransferNest& nest, index_t word_bytes) {
    const Axis<transfer_streams>& row = nest.axis[0];
    const bool is_whole = row.stride[to_stream] == word_bytes && row.stride[from_stream] == word_bytes;
    if (nest.rank < 3 || !is_whole || row.extent * word_bytes > read_bytes) return false;
    TransferNest of_rows = nest;
    of_rows.remove(0);
    return input_axis(of_rows) != 0;
  }

  RowTranspose(TransferNest nest, index_t word_bytes) : m_row_bytes(nest.remove(0).extent * word_bytes) {
    TransposeAxes axes{nest};
    m_written_run = join_axes(axes.written, to_stream, m_row_bytes, axes.others);
    m_read_run = join_axes(axes.read, from_stream, m_row_bytes, axes.others);
    // The runs give the offsets on the other side.
    axes.written.stride[from_stream] = axes.read.stride[to_stream] = 0;
    m_written = axes.written;
    m_read = axes.read;
    m_tile_written = min(m_written.extent, max_written);
    m_tile_read = min(m_read.extent, read_bytes / m_row_bytes * (max_written / m_tile_written));
    m_tiles = axes.tiles(m_tile_written, m_tile_read);
  }

  const Nest<tile_streams>& tiles() const { return m_tiles; }
  index_t tile_bytes() const { return m_tile_written * m_tile_read * m_row_bytes; }

  void operator()(const Offsets<tile_streams>& at, const std::byte* src, std::byte* dst) const {
    with_word(static_cast<index_t>(std::bit_floor(static_cast<std::size_t>(m_row_bytes))),
              [&](auto piece) { move_tile<decltype(piece)>(at, src + at[from_stream], dst + at[to_stream]); });
  }

 private:
  /// A row moves in the widest pieces that it holds, of which the last overlaps the one before.
  template <class Piece>
  void move_tile(const Offsets<tile_streams>& at, const std::byte* from, std::byte* to) const {
    constexpr index_t piece_bytes = sizeof(Piece);
    constexpr index_t lines_ahead = 4;
    const index_t last = m_row_bytes - piece_bytes;
    const index_t count = min(m_tile_written, m_written.extent - at[written_start]);
    const index_t lines = min(m_tile_read, m_read.extent - at[read_start]);  // of the output
    const index_t to_stride = m_written.stride[to_stream];
    const index_t from_stride = m_read.stride[from_stream];

    const std::byte* starts[max_written];
    Odometer<transfer_streams> start(m_written_run, at[written_start]);
    for (index_t w = 0; w < count; ++w, start.advance()) {
      starts[w] = from + start.offsets()[from_stream];
      prefetch_lines(starts[w], min(read_bytes, lines * m_row_bytes));
    }
    Odometer<transfer_streams> line(m_read_run, at[read_start]);
    const index_t ahead = lines_ahead * m_read_run.axis[0].stride[to_stream];
    for (index_t r = 0; r < lines; ++r, line.advance()) {
      std::byte* out = to + line.offsets()[to_stream];
      prefetch_lines(out + ahead, count * m_row_bytes);
      for (index_t w = 0; w < count; ++w, out += to_stride) {
        const std::byte* in = starts[w] + r * from_stride;
        store_word(out, load_word<Piece>(in));
        if constexpr (piece_bytes == vector_access_bytes) {
          for (index_t k = piece_bytes; k < last; k += piece_bytes) store_word(out + k, load_word<Piece>(in + k));
        }
        store_word(out + last, load_word<Piece>(in + last));
      }
    }
  }

  index_t m_row_bytes;
  TransferNest m_written_run;
  TransferNest m_read_run;
  Axis<transfer_streams> m_written;
  Axis<transfer_streams> m_read;
  index_t m_tile_written;
  index_t m_tile_read;
  Nest<tile_streams> m_tiles;
};

template <class Exec>
void transpose_rows(const Exec& exec, const RowTranspose& transposer, const std::byte* src, std::byte* dst) {
  for_each_piece(transposer.tiles(), [&](const Nest<tile_streams>& piece) {
    const Decoder<tile_streams> decode(piece);
    host_ranges("weft::transpose", exec, piece.size(), ceil_div(transposer.tile_bytes(), bytes_of<double>(1)),
                [&](index_t first, index_t last) {
                  for (index_t tile = first; tile < last; ++tile)
                    transposer(decode(static_cast<std::uint32_t>(tile)), src, dst);
                });
  });
}

}  // namespace weft::detail
