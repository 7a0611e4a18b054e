#pragma once

#include <array>
#include <cstddef>
#include <weft/index.hpp>

namespace weft::detail {

/// Where a strided array lies, without its types. Strides are in bytes.
struct Box {
  static constexpr int max_rank = 9;  // a View's 8, and the blocks of an AoSoA

  std::byte* data = nullptr;
  index_t element_bytes = 0;
  int rank = 0;
  std::array<index_t, max_rank> extent{};
  std::array<index_t, max_rank> stride{};

  void add_axis(index_t axis_extent, index_t axis_stride) {
    extent[rank] = axis_extent;
    stride[rank++] = axis_stride;
  }

  index_t size() const {
    index_t count = 1;
    for (int r = 0; r < rank; ++r) count *= extent[r];
    return count;
  }

  /// From the first byte of the first element to the last byte of the last. The box must not be empty.
  index_t span_bytes() const {
    index_t bytes = element_bytes;
    for (int r = 0; r < rank; ++r) bytes += (extent[r] - 1) * stride[r];
    return bytes;
  }

  bool operator==(const Box&) const = default;
};

/// True only if the two share a byte. Says false where a short search cannot decide.
bool surely_overlap(const Box& a, const Box& b);

/// The same extents and order of axes, with no gaps, at `data`.
Box compacted(const Box& box, std::byte* data);

}  // namespace weft::detail
