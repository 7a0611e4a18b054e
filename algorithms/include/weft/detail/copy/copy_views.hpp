#pragma once

// Copies between Views, on one side or between the host and a device. Only whole blocks cross, so whatever has gaps is
// packed on its own side first.

#include <weft/detail/copy/repeat.hpp>
#include <weft/detail/exec/lease.hpp>

namespace weft::detail {

template <class Operand>
index_t bytes_of_elements(const Operand& view) {
  index_t bytes = sizeof(typename Operand::value_type);
  for (int r = 0; r < rank_of<Operand>; ++r) bytes *= detail::extent_of(view, r);
  return bytes;
}

/// The extents of `view`, with no gaps, at `buffer`. A strided view keeps its order of axes.
template <class Operand>
auto packed_like(const Operand& view, void* buffer) {
  using Value = value_of<Operand>;
  Strided<Value, rank_of<Operand>> packed{static_cast<Value*>(buffer), {}, {}};
  if constexpr (rank_of<Operand> != 0) {
    index_t inner_size = 1;
    for (int r = 0; r < rank_of<Operand>; ++r) {
      packed.extents[r] = detail::extent_of(view, r);
      if constexpr (is_strided<Operand>) {
        packed.strides[r] = compacted(detail::box_of(view), nullptr).stride[r] / bytes_of<Value>(1);
      } else {
        packed.strides[r] = std::exchange(inner_size, inner_size * packed.extents[r]);
      }
    }
  }
  return packed;
}

/// The address of `view` if it is laid out as `packed` is, else null.
template <class Operand, class Packed>
void* block_like(const Operand& view, [[maybe_unused]] const Packed& packed) {
  if constexpr (is_strided<Operand>) {
    for (int r = 0; r < rank_of<Operand>; ++r) {
      if (view.extent(r) > 1 && view.stride(r) != packed.stride(r)) return nullptr;
    }
    return detail::bytes_at(view.data());
  } else {
    return nullptr;
  }
}

template <Direction To, class Exec, class Src, class Dst>
void send_view(const Exec& exec, const Src& src, const Dst& dst) {
  constexpr bool upload = To == Direction::ToDevice;
  const Region region(exec, "copy", upload ? "to device" : "to host");
  const index_t bytes = detail::bytes_of_elements(dst);
  if (bytes == 0) return;

  // The block crosses in the host operand's order, so that the device does any reordering.
  const auto block_at = [&](void* buffer) {
    return upload ? detail::packed_like(src, buffer) : detail::packed_like(dst, buffer);
  };
  void* from = detail::block_like(src, block_at(nullptr));
  void* to = detail::block_like(dst, block_at(nullptr));
  if ((upload ? from : to) == nullptr) detail::require_no_capture("copy", exec);
  const Lease src_stage(exec, from == nullptr ? bytes : 0, upload ? Memory::HostVisible : Memory::Own);
  const Lease dst_stage(exec, to == nullptr ? bytes : 0, upload ? Memory::Own : Memory::HostVisible);
  const auto reorder = [&](bool on_host, const auto& in, const auto& out) {
    if (!on_host) return detail::repeat_into("copy", exec, in, out);
    detail::finish("weft::copy: before the host stages a strided View", exec);
    detail::repeat_into("copy", Kokkos::DefaultHostExecutionSpace(), in, out);
  };

  if (from == nullptr) {
    from = src_stage.as<std::byte>();
    reorder(upload, src, block_at(from));
  }
  detail::send_bytes(exec, To, from, to == nullptr ? dst_stage.as<std::byte>() : to, bytes);
  if (to == nullptr) reorder(!upload, block_at(dst_stage.as<std::byte>()), dst);
}

}  // namespace weft::detail
