#include <numeric>
#include <weft/detail/transfer.hpp>

#include "stream_rows.hpp"
#include "stream_words.hpp"
#include "transpose_blocks.hpp"
#include "transpose_tiles.hpp"

namespace weft::detail {
namespace {

/// The nest of a transfer, over the widest words that its addresses and strides allow.
struct Plan {
  TransferNest nest;
  index_t word_bytes = packet_bytes;

  Plan(const Box& src, const Box& dst) {
    nest.add({dst.element_bytes, {1, 1}});
    for (int r = 0; r < dst.rank; ++r) {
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
void stream(const char* label, const Exec& exec, const TransferNest& nest, const Source& source, std::byte* dst) {
  const Region region(std::string(label) + "[stream]");
  for_each_piece(nest, [&](const TransferNest& piece) {
    if constexpr (is_gpu<Exec>) {
      stream_on_gpu<Word>(label, exec, piece, source, dst);
    } else {
      stream_on_host<Word>(label, exec, piece, source, dst);
    }
  });
}

}  // namespace

template <class Exec>
void transfer(const char* label, const Exec& exec, const Box& src, const Box& dst) {
  if (dst.size() == 0) return;
  const Plan plan(src, dst);
  with_word(plan.word_bytes, [&](auto word) {
    using Word = decltype(word);
    if (input_axis(plan.nest) == 0) return stream<Word>(label, exec, plan.nest, FromMemory<Word>{src.data}, dst.data);
    const Region region(std::string(label) + "[transpose]");
    if constexpr (is_gpu<Exec>) {
      transpose_on_gpu<Word>(label, exec, plan.nest, src.data, dst.data);
    } else {
      transpose_on_host<Word>(label, exec, plan.nest, src.data, dst.data);
    }
  });
}

template <class Exec>
void fill_words(const Exec& exec, const void* value, const Box& dst) {
  if (dst.size() == 0) return;
  std::byte pattern[packet_bytes];
  for (index_t at = 0; at < packet_bytes; at += dst.element_bytes) std::memcpy(pattern + at, value, dst.element_bytes);
  const Plan plan(dst, dst);
  with_word(plan.word_bytes, [&](auto word) {
    using Word = decltype(word);
    std::memcpy(&word, pattern, sizeof(Word));
    stream<Word>("weft::fill", exec, plan.nest, FromConstant<Word>{word}, dst.data);
  });
}

template <class Exec>
void send_bytes(const Exec& exec, Direction direction, const void* src, void* dst, index_t bytes) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  using OnDevice = Kokkos::View<char*, Kokkos::LayoutLeft, typename Exec::memory_space, Unmanaged>;
  using OnHost = Kokkos::View<char*, Kokkos::LayoutLeft, Kokkos::HostSpace, Unmanaged>;
  if (bytes == 0) return;
  auto* from = reinterpret_cast<char*>(bytes_at(src));
  auto* to = static_cast<char*>(dst);
  if (direction == Direction::ToDevice) {
    Kokkos::deep_copy(exec, OnDevice(to, bytes), OnHost(from, bytes));
  } else {
    Kokkos::deep_copy(exec, OnHost(to, bytes), OnDevice(from, bytes));
  }
}

#define WEFT_INSTANTIATE(Exec)                                              \
  template void transfer(const char*, const Exec&, const Box&, const Box&); \
  template void fill_words(const Exec&, const void*, const Box&);
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE)
WEFT_WITH_CUDA(template void send_bytes(const Kokkos::Cuda&, Direction, const void*, void*, index_t);)

}  // namespace weft::detail
