#pragma once

// Moves the elements of strided arrays as plain bytes, so one compiled set of kernels serves every type, rank and
// layout.

#include <weft/detail/base/box.hpp>
#include <weft/detail/base/operands.hpp>
#include <weft/detail/exec/spaces.hpp>

namespace weft::detail {

/// Copies `src` to `dst`, repeating it along each axis on which `dst` is a multiple of it.
template <class Exec>
void transfer(const char* routine, const Exec& exec, const Box& src, const Box& dst);

/// Sets each element to the bytes at `value`, on the host. Elements have 1, 2, 4, 8 or 16 bytes and are aligned to
/// that.
template <class Exec>
void fill_words(const Exec& exec, const void* value, const Box& dst);

enum class Direction { ToDevice, ToHost };

/// Queues a copy of one block between host memory and the device's.
void send_bytes(const Device& exec, Direction direction, const void* src, void* dst, index_t bytes);

inline Box byte_box(const void* data, index_t bytes) {
  Box box{detail::bytes_at(data), 1};
  box.add_axis(bytes, 1);
  return box;
}

}  // namespace weft::detail
