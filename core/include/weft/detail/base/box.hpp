#pragma once

#include <array>
#include <cstddef>
#include <weft/detail/base/arithmetic.hpp>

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

  template <class Predicate>
  Box without_axes_of(const Predicate& is_dropped) const {
    Box kept{data, element_bytes};
    for (int r = 0; r < rank; ++r) {
      if (!is_dropped(r)) kept.add_axis(extent[r], stride[r]);
    }
    return kept;
  }

  bool operator==(const Box&) const = default;
};

/// A field of records that lie in blocks of `width` lanes. Its components are `step` elements apart.
struct BlockedField {
  std::byte* origin;  // lane 0 of block 0
  index_t element_bytes;
  index_t components;
  index_t step;
  index_t width;
  index_t block_bytes;

  /// Of the records [first, end): the lanes before the first whole block, the whole blocks, and the lanes after.
  template <class Visit>
  void for_each_box(index_t first, index_t end, const Visit& visit) const {
    const auto visit_part = [&](index_t position, index_t blocks, index_t lanes) {
      if (blocks == 0 || lanes == 0) return;
      Box box{origin + position / width * block_bytes + position % width * element_bytes, element_bytes};
      box.add_axis(blocks, block_bytes);
      box.add_axis(lanes, element_bytes);
      box.add_axis(components, step * element_bytes);
      visit(box);
    };
    const index_t whole_first = min(round_up(first, width), end);
    const index_t whole_blocks = (end - whole_first) / width;
    const index_t whole_end = whole_first + whole_blocks * width;
    visit_part(first, 1, whole_first - first);
    visit_part(whole_first, whole_blocks, width);
    visit_part(whole_end, 1, end - whole_end);
  }
};

/// True only if the two share a byte. Says false where a short search cannot decide.
bool surely_overlap(const Box& a, const Box& b);

/// True only if two of its elements share a byte.
bool overlaps_itself(const Box& box);

/// The same extents and order of axes, with no gaps, at `data`.
Box compacted(const Box& box, std::byte* data);

}  // namespace weft::detail
