#include <numeric>
#include <weft/detail/copy/transfer.hpp>

#include "generic/transpose.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "host/stream.hpp"
#include "host/transpose.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "gpu/transfer.hpp"
#endif

namespace weft::detail {
namespace {

/// The nest of a transfer, over the widest words that its addresses and strides allow.
struct Plan {
  TransferNest nest;
  index_t word_bytes = packet_bytes;

  Plan(const Box& src, const Box& dst) {
    nest.add({dst.element_bytes, {1, 1}});
    for (int r = 0; r < dst.rank; ++r) {
      if (dst.stride[r] == 0) continue;  // a fill, whose steps along this axis all write the same element
      nest.add({src.extent[r], {dst.stride[r], src.stride[r]}});
      nest.add({dst.extent[r] / src.extent[r], {src.extent[r] * dst.stride[r], 0}});
    }
    nest.simplify();

    Axis<transfer_streams>& inner = nest.axis[0];
    if (inner.stride[to_stream] != 1 || inner.stride[from_stream] != 1) {
      word_bytes = 1;
      return;
    }
    narrow_to(inner.extent);
    narrow_to(misalignment(src.data, packet_bytes));
    narrow_to(misalignment(dst.data, packet_bytes));
    for (int r = 1; r < nest.rank; ++r) {
      narrow_to(nest.axis[r].stride[to_stream]);
      narrow_to(nest.axis[r].stride[from_stream]);
    }
    inner = {inner.extent / word_bytes, {word_bytes, word_bytes}};
    if (inner.extent == 1) nest.remove(0);
  }

  void narrow_to(index_t bytes) { word_bytes = std::gcd(word_bytes, bytes); }
};

template <class Word, class Exec, class Source>
void move_words(Generic /*schedule*/, const char* routine, const Exec& exec, const TransferNest& nest,
                const Source& source, std::byte* dst) {
  if constexpr (std::is_same_v<Source, FromMemory<Word>>) {
    if (input_axis(nest) != 0) return transpose<Word>(Schedule<Exec>{}, routine, exec, nest, source.data, dst);
  }
  stream<Word>(Schedule<Exec>{}, routine, exec, nest, source, dst);
}

}  // namespace

template <class Exec>
void transfer(const char* routine, const Exec& exec, const Box& src, const Box& dst) {
  if (dst.size() == 0) return;
  const Plan plan(src, dst);
  with_word(plan.word_bytes, [&](auto word) {
    using Word = decltype(word);
    move_words<Word>(Schedule<Exec>{}, routine, exec, plan.nest, FromMemory<Word>{src.data}, dst.data);
  });
}

template <class Exec>
void fill_words(const Exec& exec, const void* value, const Box& dst) {
  if (dst.size() == 0) return;
  std::byte pattern[packet_bytes];
  for (index_t at = 0; at < packet_bytes; at += dst.element_bytes) std::memcpy(pattern + at, value, dst.element_bytes);
  Plan plan(dst, dst);
  for (Axis<transfer_streams>& axis : plan.nest.axis) axis.stride[from_stream] = 0;
  with_word(plan.word_bytes, [&](auto word) {
    using Word = decltype(word);
    std::memcpy(&word, pattern, sizeof(Word));
    move_words<Word>(Schedule<Exec>{}, "fill", exec, plan.nest, FromConstant<Word>{word}, dst.data);
  });
}

void send_bytes(const Device& exec, Direction direction, const void* src, void* dst, index_t bytes) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  using DeviceBytes = Kokkos::View<char*, Kokkos::LayoutLeft, Device::memory_space, Unmanaged>;
  using HostBytes = Kokkos::View<char*, Kokkos::LayoutLeft, Kokkos::HostSpace, Unmanaged>;
  if (bytes == 0) return;
  auto* from = reinterpret_cast<char*>(bytes_at(src));
  auto* to = static_cast<char*>(dst);
  if (direction == Direction::ToDevice) {  // NOLINT(bugprone-branch-clone): alike only where there is no device
    Kokkos::deep_copy(exec, DeviceBytes(to, bytes), HostBytes(from, bytes));
  } else {
    Kokkos::deep_copy(exec, HostBytes(to, bytes), DeviceBytes(from, bytes));
  }
}

#define WEFT_INSTANTIATE(Exec)                                              \
  template void transfer(const char*, const Exec&, const Box&, const Box&); \
  template void fill_words(const Exec&, const void*, const Box&);
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE)

}  // namespace weft::detail
