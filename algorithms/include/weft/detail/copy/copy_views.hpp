#pragma once

// Copies between Views, on one side or between the host and a device. Only whole blocks cross, so whatever has gaps is
// packed on its own side first.

#include <weft/detail/copy/repeat.hpp>
#include <weft/detail/exec/lease.hpp>

namespace weft::detail {

template <class V>
index_t bytes_of_elements(const V& view) {
  index_t bytes = sizeof(typename V::value_type);
  for (int r = 0; r < rank_of<V>; ++r) bytes *= extent_of(view, r);
  return bytes;
}

/// The extents of `view`, with no gaps, at `buffer`. A strided view keeps its order of axes.
template <class V>
auto packed_like(const V& view, void* buffer) {
  using T = value_of<V>;
  Strided<T, rank_of<V>> packed{static_cast<T*>(buffer), {}, {}};
  if constexpr (rank_of<V> != 0) {
    index_t inner_size = 1;
    for (int r = 0; r < rank_of<V>; ++r) {
      packed.extents[r] = extent_of(view, r);
      if constexpr (is_strided<V>) {
        packed.strides[r] = compacted(box_of(view), nullptr).stride[r] / bytes_of<T>(1);
      } else {
        packed.strides[r] = std::exchange(inner_size, inner_size * packed.extents[r]);
      }
    }
  }
  return packed;
}

/// The address of `view` if it is laid out as `packed` is, else null.
template <class V, class Packed>
void* block_like(const V& view, [[maybe_unused]] const Packed& packed) {
  if constexpr (is_strided<V>) {
    for (int r = 0; r < rank_of<V>; ++r) {
      if (view.extent(r) > 1 && view.stride(r) != packed.stride(r)) return nullptr;
    }
    return bytes_at(view.data());
  } else {
    return nullptr;
  }
}

template <Direction To, class Exec, class Src, class Dst>
void send_view(const Exec& exec, const Src& src, const Dst& dst) {
  constexpr bool upload = To == Direction::ToDevice;
  const Region region("copy", upload ? "to device" : "to host");
  const index_t bytes = bytes_of_elements(dst);
  if (bytes == 0) return;

  // The block crosses in the host operand's order, so that the device does any reordering.
  const auto block_at = [&](void* buffer) { return upload ? packed_like(src, buffer) : packed_like(dst, buffer); };
  void* from = block_like(src, block_at(nullptr));
  void* to = block_like(dst, block_at(nullptr));
  if ((upload ? from : to) == nullptr) require_no_capture("copy", exec);
  const Lease src_stage(exec, from == nullptr ? bytes : 0, upload ? Memory::HostVisible : Memory::Own);
  const Lease dst_stage(exec, to == nullptr ? bytes : 0, upload ? Memory::Own : Memory::HostVisible);
  const auto reorder = [&](bool on_host, const auto& in, const auto& out) {
    if (!on_host) return repeat_into("copy", exec, in, out);
    finish("weft::copy: before the host stages a strided View", exec);
    repeat_into("copy", Kokkos::DefaultHostExecutionSpace(), in, out);
  };

  if (from == nullptr) {
    from = src_stage.as<std::byte>();
    reorder(upload, src, block_at(from));
  }
  send_bytes(exec, To, from, to == nullptr ? dst_stage.as<std::byte>() : to, bytes);
  if (to == nullptr) reorder(!upload, block_at(dst_stage.as<std::byte>()), dst);
}

}  // namespace weft::detail
