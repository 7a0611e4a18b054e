#pragma once

// Streams on the host: whole rows at a time, or blocks of them that are built in the L1 cache.

#include <weft/detail/host/vector.hpp>
#include <weft/detail/host/writer.hpp>

#include "algorithms/src/generic/words.hpp"

namespace weft::detail {

template <class Word>
void write_row(const FromConstant<Word>& source, index_t /*from*/, std::byte* to, index_t count,
               const Axis<transfer_streams>& axis) {
  const Word word = source.word;
  const index_t stride = axis.stride[to_stream];
  if (stride == sizeof(Word)) {
    for (index_t w = 0; w < count; ++w) store_word(to + w * index_t{sizeof(Word)}, word);
  } else {
    for (index_t w = 0; w < count; ++w) store_word(to + w * stride, word);
  }
}

template <class Word>
void write_row(const FromMemory<Word>& source, index_t from, std::byte* to, index_t count,
               const Axis<transfer_streams>& axis) {
  const index_t to_stride = axis.stride[to_stream];
  const index_t from_stride = axis.stride[from_stream];
  /// A call of memcpy takes as long as this many words.
  constexpr index_t few = 8;
  if (from_stride == 0) {
    write_row(FromConstant<Word>{source(from)}, 0, to, count, axis);
  } else if (count > few && to_stride == sizeof(Word) && from_stride == sizeof(Word)) {
    std::memcpy(to, source.data + from, count * sizeof(Word));
  } else {
    for (index_t w = 0; w < count; ++w) store_word(to + w * to_stride, source(from + w * from_stride));
  }
}

/// For an output with short runs of memory, or none.
template <class Exec, class Source>
void stream_rows(const Exec& exec, const TransferNest& nest, const Source& source, std::byte* dst) {
  const Decoder<transfer_streams> decode(nest);
  const Axis<transfer_streams>& inner = nest.axis[0];
  const Axis<transfer_streams>& outer = nest.axis[1];
  host_ranges("weft::stream", exec, nest.size(), 1, [&](index_t position, index_t last) {
    while (position < last) {
      const Offsets<transfer_streams> at = decode(static_cast<std::uint32_t>(position));
      const index_t column = position % inner.extent;
      const index_t count = min(inner.extent - column, last - position);
      const index_t rows_left = outer.extent - position / inner.extent % outer.extent;
      const index_t rows = count == inner.extent ? min(rows_left, (last - position) / count) : 1;
      for (index_t r = 0; r < rows; ++r) {
        write_row(source, at[from_stream] + r * outer.stride[from_stream],
                  dst + at[to_stream] + r * outer.stride[to_stream], count, inner);
      }
      position += rows * count;
    }
  });
}

/// Extends the `period` bytes at `start` to `bytes`. It may write up to two lines more.
inline void extend_period(std::byte* start, index_t period, index_t bytes) {
  using Vector = HostVector<std::uint64_t>::type;
  constexpr index_t step = sizeof(Vector);
  const auto load = [start](index_t at) { return load_unaligned<Vector>(start + at); };
  const auto store = [start](index_t at, const Vector& vector) { store_unaligned(start + at, vector); };
  for (; period < step && period < bytes; period *= 2) store(period, load(0));
  if (period <= 2 * step) {
    const Vector low = load(0);
    const Vector high = load(step);
    for (index_t at = period; at < bytes; at += period) {
      store(at, low);
      store(at + step, high);
    }
    return;
  }
  for (index_t at = period; at < bytes; at += period) {
    for (index_t k = 0; k < min(period, bytes - at); k += step) store(at + k, load(k));
  }
}

/// Writes `count` steps of an axis, and all the axes inside it, to a buffer with two lines to spare.
template <class Source>
// NOLINTNEXTLINE(misc-no-recursion): once for each axis
void build_block(const Axis<transfer_streams>* axis, int inside, const Source& source, index_t from, std::byte* to,
                 index_t count) {
  if (inside == 0) return write_row(source, from, to, count, *axis);
  const auto [to_stride, from_stride] = std::pair(axis->stride[to_stream], axis->stride[from_stream]);
  if (inside == 2 && axis[-1].stride[from_stream] == 0 && from_stride != 0) {
    // Short rows that repeat cannot afford a call each.
    const Axis<transfer_streams> row = axis[-2];
    const index_t period = axis[-1].stride[to_stream];
    for (index_t k = 0; k < count; ++k) {
      write_row(source, from + k * from_stride, to + k * to_stride, row.extent, row);
      extend_period(to + k * to_stride, period, to_stride);
    }
    return;
  }
  for (index_t k = 0; k < (from_stride == 0 ? 1 : count); ++k)
    build_block(axis - 1, inside - 1, source, from + k * from_stride, to + k * to_stride, axis[-1].extent);
  if (from_stride == 0) extend_period(to, to_stride, count * to_stride);
}

/// The streams of the nest of blocks: a transfer's, and where the block starts on the axis that it cuts.
enum : int { cut_start = transfer_streams, block_streams };
/// A block that repeats is built once, and may then lie in the L2 cache. Others are kept within the L1 cache.
inline constexpr index_t max_block_bytes = 65536;
inline constexpr index_t usual_block_bytes = 4096;

template <class Word, class Exec, class Source>
void stream_on_host(const Exec& exec, TransferNest nest, const Source& source, std::byte* dst) {
  /// A shorter run does not repay building it in a buffer.
  constexpr index_t shortest_run = 2048;
  constexpr bool from_memory = std::is_same_v<Source, FromMemory<Word>>;
  if (nest.axis[0].stride[to_stream] != sizeof(Word)) return stream_rows(exec, nest, source, dst);

  // A block is some steps of the axis `cut`, and all inside it. Its output has no gaps.
  const auto bytes_through = [&](int r) { return nest.axis[r].extent * nest.axis[r].stride[to_stream]; };
  int cut = 0;
  while (cut + 1 < nest.rank && nest.axis[cut + 1].stride[to_stream] == bytes_through(cut) &&
         bytes_through(cut) <= max_block_bytes)
    ++cut;
  if (bytes_through(cut) < shortest_run) return stream_rows(exec, nest, source, dst);
  const Axis<transfer_streams>& axis = nest.axis[cut];
  const index_t steps = min(axis.extent, ceil_div(usual_block_bytes, axis.stride[to_stream]));
  Nest<block_streams> blocks;
  blocks.origin = {nest.origin[to_stream], nest.origin[from_stream], 0};
  blocks.add({ceil_div(axis.extent, steps), {steps * axis.stride[to_stream], steps * axis.stride[from_stream], steps}});
  for (int r = cut + 1; r < nest.rank; ++r)
    blocks.add({nest.axis[r].extent, {nest.axis[r].stride[to_stream], nest.axis[r].stride[from_stream], 0}});
  const Decoder<block_streams> decode(blocks);

  host_ranges("weft::stream", exec, blocks.size(), steps * axis.stride[to_stream] / bytes_of<double>(1),
              [&](index_t first, index_t last) {
                const HostWriter write(outgrows_cache(bytes_of<Word>(nest.size())));
                alignas(cache_line) std::byte buffer[max_block_bytes + 3 * cache_line];
                index_t built_from = 0;
                index_t built_steps = 0;
                for (index_t block = first; block < last; ++block) {
                  const auto at = decode(static_cast<std::uint32_t>(block));
                  const index_t count = min(steps, axis.extent - at[cut_start]);
                  const std::byte* ready = buffer;
                  if constexpr (from_memory) {
                    if (cut == 0 && axis.stride[from_stream] == sizeof(Word)) ready = source.data + at[from_stream];
                  }
                  if (ready == buffer && (at[from_stream] != built_from || count > built_steps)) {
                    build_block(&axis, cut, source, at[from_stream], buffer, count);
                    std::tie(built_from, built_steps) = std::tie(at[from_stream], count);
                  }
                  write(dst + at[to_stream], ready, count * axis.stride[to_stream]);
                }
              });
}

}  // namespace weft::detail
