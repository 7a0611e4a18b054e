#pragma once

#include <weft/detail/gpu/cache_hints.hpp>

#include "generic/transpose.hpp"
#include "gpu/lines.hpp"
#include "gpu/transpose.hpp"

namespace weft::detail {

/// The output leaves the cache first, so that an input which repeats stays in it.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void store_packet(OnGpu /*schedule*/, std::byte* address, const Value& packet) {
  store_streaming(*reinterpret_cast<Value*>(address), packet);
}

/// Whether the input of an output without gaps comes fastest word by word, with no tile in between.
inline bool reads_plainly(const TransferNest& nest, index_t word_bytes, const std::byte* dst, index_t cache_bytes) {
  /// Narrower words take too many loads for each store.
  const index_t narrowest_word = nest.rank <= 1 ? 2 : 4;
  /// A packet that lies in two planes holds up its whole warp.
  constexpr index_t long_plane_bytes = 2048;
  const index_t plane_bytes = word_bytes * nest.axis[0].extent * nest.axis[1].extent;
  const bool splits_packets = plane_bytes % packet_bytes != 0 || misalignment(dst, packet_bytes) != 0;
  if (word_bytes < narrowest_word || (splits_packets && plane_bytes < long_plane_bytes)) return false;

  index_t read_bytes = word_bytes;
  index_t last_stride = 0;
  for (int r = 0; r < nest.rank; ++r) {
    const index_t stride = nest.axis[r].stride[from_stream];
    // What repeats must stay in the cache, and the rest must come in the order of its memory.
    if (stride == 0 ? read_bytes > cache_bytes / 4 : stride < last_stride) return false;
    if (stride != 0) read_bytes *= nest.axis[r].extent;
    last_stride = greatest(last_stride, stride);
  }
  return true;
}

template <class Word, class Exec, class Source>
void move_words(OnGpu /*schedule*/, const char* routine, const Exec& exec, const TransferNest& nest,
                const Source& source, std::byte* dst) {
  constexpr bool is_fill = std::is_same_v<Source, FromConstant<Word>>;
  /// A smaller output is written in the time that it takes to plan tiles and fill the first.
  constexpr index_t fewest_bytes = 1 << 20;
  const bool is_plain = output_has_no_gaps(nest, sizeof(Word))
                            ? is_fill || reads_plainly(nest, sizeof(Word), dst, limits_of(exec).cache_bytes)
                            : !is_fill && sizeof(Word) == packet_bytes && nest.rank <= 1;
  if (bytes_of<Word>(nest.size()) >= fewest_bytes && !is_plain) {
    if (const std::optional<LinePlan> plan = plan_lines<Word>(nest)) {
      const Region region(exec, routine, "lines");
      return store_lines<Word>(exec, *plan, source, dst);
    }
    if constexpr (!is_fill) return transpose<Word>(OnGpu{}, routine, exec, nest, source.data, dst);
  }
  stream<Word>(Generic{}, routine, exec, nest, source, dst);
}

}  // namespace weft::detail
