#include <numeric>
#include <weft/detail/copy/transfer.hpp>
#include <weft/detail/thresholds.hpp>

#include "algorithms/src/generic/transpose.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "algorithms/src/host/stream.hpp"
#include "algorithms/src/host/transpose_rows.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "algorithms/src/gpu/lines.hpp"
#include "algorithms/src/gpu/store_vector.hpp"
#include "algorithms/src/gpu/transpose.hpp"
#endif

namespace weft::detail {
namespace {

/// The nest of a transfer, over the widest words that its addresses and strides allow.
struct Plan {
  TransferNest nest;
  index_t word_bytes = vector_access_bytes;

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
    narrow_to(misalignment(src.data, vector_access_bytes));
    narrow_to(misalignment(dst.data, vector_access_bytes));
    for (int r = 1; r < nest.rank; ++r) {
      narrow_to(nest.axis[r].stride[to_stream]);
      narrow_to(nest.axis[r].stride[from_stream]);
    }
    inner = {inner.extent / word_bytes, {word_bytes, word_bytes}};
    if (inner.extent == 1) nest.remove(0);
  }

  void narrow_to(index_t bytes) { word_bytes = std::gcd(word_bytes, bytes); }
};

enum class TransferPath { Generic, GenericTranspose, Stream, Transpose, TransposeRows, Lines };
constexpr auto labels_of(TransferPath /*any*/) {
  return std::array{"generic", "generic transpose", "stream", "transpose", "transpose of rows", "lines"};
}

template <class Word, class Source>
constexpr bool is_copy = std::is_same_v<Source, FromMemory<Word>>;

template <class Word, class Exec, class Source>
void move_words(Generic /*schedule*/, const char* routine, const Exec& exec, const TransferNest& nest,
                const Source& source, std::byte* dst) {
  using Path = TransferPath;
  const Path path = choose<Path>(
      "transfer", {{Path::GenericTranspose, true, is_copy<Word, Source> && input_axis(nest) != 0}, {Path::Generic}});
  const Region region(exec, routine, path);
  if constexpr (is_copy<Word, Source>) {
    if (path == Path::GenericTranspose) return stream_in_tiles<Word>(exec, nest, source.data, dst);
  }
  launch_stream<Word>(exec, nest, source, dst);
}

#ifdef WEFT_ENABLE_TUNED
template <class Word, class Exec, class Source>
void move_words(OnHost /*schedule*/, const char* routine, const Exec& exec, const TransferNest& nest,
                const Source& source, std::byte* dst) {
  using Path = TransferPath;
  const bool has_short_rows = bytes_of<Word>(nest.axis[0].extent) <= HostThresholds::max_transposed_row_bytes;
  const Path path = choose<Path>("transfer", {{Path::Transpose, true, is_copy<Word, Source> && input_axis(nest) != 0},
                                              {Path::TransposeRows, has_short_rows,
                                               is_copy<Word, Source> && RowTranspose::is_valid(nest, sizeof(Word))},
                                              {Path::Stream}});
  const Region region(exec, routine, path);
  if constexpr (is_copy<Word, Source>) {
    if (path == Path::Transpose) return transpose_on_host<Word>(exec, nest, source.data, dst);
    if (path == Path::TransposeRows) return transpose_rows(exec, RowTranspose(nest, sizeof(Word)), source.data, dst);
  }
  for_each_piece(nest, [&](const TransferNest& piece) { stream_on_host<Word>(exec, piece, source, dst); });
}
#endif

#ifdef WEFT_TUNED_GPU
/// Whether the input of an output without gaps comes fastest word by word, with no tile in between.
bool reads_plainly(const TransferNest& nest, index_t word_bytes, const std::byte* dst, index_t cache_bytes) {
  const index_t plane_bytes = word_bytes * nest.axis[0].extent * nest.axis[1].extent;
  const bool splits_vectors = plane_bytes % vector_access_bytes != 0 || misalignment(dst, vector_access_bytes) != 0;
  if (word_bytes < GpuThresholds::min_streamed_word_bytes[nest.rank <= 1 ? 0 : 1]) return false;
  if (splits_vectors && plane_bytes < GpuThresholds::min_streamed_plane_bytes) return false;

  index_t read_bytes = word_bytes;
  index_t last_stride = 0;
  for (int r = 0; r < nest.rank; ++r) {
    const index_t stride = nest.axis[r].stride[from_stream];
    // What repeats must stay in the cache, and the rest must come in the order of its memory.
    if (stride == 0 ? read_bytes > cache_bytes / 4 : stride < last_stride) return false;
    if (stride != 0) read_bytes *= nest.axis[r].extent;
    last_stride = max(last_stride, stride);
  }
  return true;
}

template <class Word, class Exec, class Source>
void move_words(OnGpu /*schedule*/, const char* routine, const Exec& exec, const TransferNest& nest,
                const Source& source, std::byte* dst) {
  using Path = TransferPath;
  constexpr bool copies = is_copy<Word, Source>;
  const bool is_plain = output_has_no_gaps(nest, sizeof(Word))
                            ? !copies || reads_plainly(nest, sizeof(Word), dst, limits_of(exec).cache_bytes)
                            : copies && sizeof(Word) == vector_access_bytes && nest.rank <= 1;
  const bool wants_tiles = bytes_of<Word>(nest.size()) >= GpuThresholds::min_tiled_bytes && !is_plain;
  // Planning takes as long as a small call.
  const bool may_tile = wants_tiles || (paths_are_forced() && nest.rank > 0);
  const std::optional<LinePlan> lines = may_tile ? plan_lines<Word>(nest) : std::nullopt;
  const Path path = choose<Path>("transfer", {{Path::Lines, wants_tiles, lines.has_value()},
                                              {Path::Transpose, wants_tiles, may_tile && copies},
                                              {Path::Generic}});
  const Region region(exec, routine, path);
  if (path == Path::Lines) return store_lines<Word>(exec, *lines, source, dst);
  if constexpr (copies) {
    if (path == Path::Transpose) return transpose_on_gpu<Word>(exec, nest, source.data, dst);
  }
  launch_stream<Word>(exec, nest, source, dst);
}
#endif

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
  std::byte pattern[vector_access_bytes];
  for (index_t at = 0; at < vector_access_bytes; at += dst.element_bytes)
    std::memcpy(pattern + at, value, dst.element_bytes);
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
