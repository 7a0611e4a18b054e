#pragma once

#include <weft/detail/gpu/cache_hints.hpp>
#include <weft/detail/gpu/launch.hpp>

#include "generic/stream.hpp"

namespace weft::detail {

/// Stores a word, and again `distance` bytes on unless that is 0. Streaming keeps the input in the L2 cache for longer.
struct Twin {
  index_t distance = 0;

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::byte* address, const Word& word) const {
    store_streaming(*reinterpret_cast<Word*>(address), word);
    if (distance != 0) store_streaming(*reinterpret_cast<Word*>(address + distance), word);
  }
};

/// Where the outermost axis repeats, a thread stores each word in both halves of the output. That halves the decoding
/// and the reads; more copies would scatter the stores too widely.
template <class Word, class Exec, class Source>
void stream(OnGpu /*schedule*/, const char* routine, const Exec& exec, TransferNest nest, const Source& source,
            std::byte* dst) {
  const Region region(exec, routine, "stream");
  const Axis<transfer_streams> outer = nest.axis[greatest(nest.rank - 1, 0)];
  const index_t stride = outer.stride[to_stream];
  // An output that the cache holds is soon written, and needs all of its threads to fill the device.
  const bool is_small = bytes_of<Word>(nest.size()) < limits_of(exec).cache_bytes;
  if (is_small || outer.stride[from_stream] != 0 || stride % packet_bytes != 0) {
    return launch_stream<Word>(exec, nest, source, dst, Twin{});
  }
  nest.remove(nest.rank - 1);
  if (outer.extent % 2 != 0) launch_stream<Word>(exec, nest, source, dst + (outer.extent - 1) * stride, Twin{});
  nest.add({outer.extent / 2, outer.stride});
  launch_stream<Word>(exec, nest, source, dst, Twin{outer.extent / 2 * stride});
}

}  // namespace weft::detail
