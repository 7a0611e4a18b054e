#pragma once

#include <weft/detail/base/operands.hpp>

namespace weft::detail {

/// How far each member of a batch lies from the first. They come in blocks, and within one they are neighbours.
struct Stepping {
  index_t block_bytes = 0;
  index_t width = 1;
  index_t first_lane = 0;
  index_t element_bytes = 0;

  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(index_t member) const {
    if (width == 1) return member * block_bytes;
    const auto block = static_cast<index_t>(static_cast<std::uint64_t>(first_lane + member) / width);
    return block * block_bytes + (member - block * width) * element_bytes;
  }

  /// For members that count from `first`.
  Stepping from(index_t first) const { return {block_bytes, width, (first_lane + first) % width, element_bytes}; }

  bool is_shared() const { return block_bytes == 0 && width == 1; }
  bool interleaves() const { return width != 1 || block_bytes == element_bytes; }
};

/// An operand whose first axis counts the members of a batch.
template <class Value, int Rank>
struct Members {
  Strided<Value, Rank> first;
  Stepping stepping;
};

template <class Operand>
auto members_of(const Operand& operand) {
  constexpr int rank = rank_of<Operand> - 1;
  Members<typename Operand::value_type, rank> members{};
  if constexpr (KokkosView<Operand>) {
    const auto all = detail::writer(operand);
    members.first.first = all.first;
    if constexpr (rank > 0) {
      for (int r = 0; r < rank; ++r) {
        members.first.extents[r] = all.extent(r + 1);
        members.first.strides[r] = all.stride(r + 1);
      }
    }
    members.stepping = {all.stride(0) * index_t{sizeof(*all.first)}, 1, 0, sizeof(*all.first)};
  } else {
    members = weft_members_of(operand);
  }
  if (detail::extent_of(operand, 0) == 1) members.stepping = {};
  return members;
}

}  // namespace weft::detail
