#pragma once

// The host's form of stream_words.hpp: whole rows at a time, by memcpy where it can.

#include <algorithm>

#include "words.hpp"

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
  if (from_stride == 0) {
    write_row(FromConstant<Word>{source(from)}, 0, to, count, axis);
  } else if (to_stride == sizeof(Word) && from_stride == sizeof(Word)) {
    std::memcpy(to, source.data + from, count * sizeof(Word));
  } else {
    for (index_t w = 0; w < count; ++w) store_word(to + w * to_stride, source(from + w * from_stride));
  }
}

/// Extends the `period` bytes at `start` to `bytes`, by copies that double until they reach the size of the L1 cache.
inline void extend_period(std::byte* start, index_t period, index_t bytes) {
  constexpr index_t cached_bytes = index_t{16} * 1024;
  for (index_t done = period; done < bytes;) {
    const index_t length = least(period, bytes - done);
    std::memcpy(start + done, start, length);
    done += length;
    if (period < cached_bytes) period = done;
  }
}

template <class Word, class Exec, class Source>
void stream_on_host(const char* label, const Exec& exec, const TransferNest& nest, const Source& source,
                    std::byte* dst) {
  const Decoder<transfer_streams> decode(nest);
  const Axis<transfer_streams>& inner = nest.axis[0];
  const Axis<transfer_streams>& outer = nest.axis[1];
  const index_t row_bytes = inner.extent * index_t{sizeof(Word)};
  const bool rows_repeat =
      outer.stride[from_stream] == 0 && outer.stride[to_stream] == row_bytes && inner.stride[to_stream] == sizeof(Word);

  host_ranges(label, exec, nest.size(), 1, [&](index_t position, index_t last) {
    while (position < last) {
      const Offsets<transfer_streams> at = decode(static_cast<std::uint32_t>(position));
      const index_t column = position % inner.extent;
      const index_t count = least(inner.extent - column, last - position);
      const index_t rows_left = outer.extent - position / inner.extent % outer.extent;
      const index_t rows = count == inner.extent ? least(rows_left, (last - position) / count) : 1;
      for (index_t r = 0; r < (rows_repeat ? 1 : rows); ++r) {
        write_row(source, at[from_stream] + r * outer.stride[from_stream],
                  dst + at[to_stream] + r * outer.stride[to_stream], count, inner);
      }
      if (rows_repeat) extend_period(dst + at[to_stream], row_bytes, rows * row_bytes);
      position += rows * count;
    }
  });
}

}  // namespace weft::detail
