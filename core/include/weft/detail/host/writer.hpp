#pragma once

// A CPU reads a cache line before it lets a plain store change it. For a large output that is wasted, and can halve the
// rate. So host kernels make a small block in the L1 cache, and send it past the caches in whole lines.

#include <cstddef>
#include <cstring>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/exec/loops.hpp>

#if defined(__SSE2__) && !defined(WEFT_DEVICE_PASS)
#include <emmintrin.h>
#define WEFT_HAS_STREAMING_STORES
#endif

namespace weft::detail {

inline constexpr index_t cache_line = 64;
/// The CPU's own prefetcher stops at the end of each page.
inline constexpr index_t page_bytes = 4096;

/// A smaller output may still be in a cache when the next kernel reads it.
bool outgrows_cache(index_t output_bytes);

/// Asks for memory that this thread will soon use.
inline void prefetch_lines(const void* first, index_t bytes = 1) {
  constexpr int into_l2 = 2;
  asm volatile("");  // else GCC finds that the function has no effect, and drops its calls
  for (index_t at = 0; at < bytes; at += cache_line)
    __builtin_prefetch(static_cast<const std::byte*>(first) + at, 0, into_l2);
}

/// One thread's copies of blocks to an output. Other threads see them once it is destroyed.
class HostWriter {
 public:
  explicit HostWriter(bool past_cache = true) : m_past_cache(past_cache) {}
  HostWriter(const HostWriter&) = delete;
  HostWriter& operator=(const HostWriter&) = delete;

#ifdef WEFT_HAS_STREAMING_STORES
  ~HostWriter() {
    if (m_past_cache) _mm_sfence();
  }

  void operator()(void* output, const void* block, index_t bytes) const {
    auto* to = static_cast<std::byte*>(output);
    const auto* from = static_cast<const std::byte*>(block);
    index_t done = m_past_cache ? min(bytes, (cache_line - detail::misalignment(to, cache_line)) % cache_line) : bytes;
    if (done != 0) std::memcpy(to, from, done);
    for (; done + cache_line <= bytes; done += cache_line) {
      for (int k = 0; k < 4; ++k) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done) + k,
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done) + k));
      }
    }
    if (done == bytes) return;
    std::memcpy(to + done, from + done, bytes - done);
    // A line that two blocks share must be read. If more such blocks follow, this is one that they share.
    detail::prefetch_lines(to + 3 * bytes);
  }
#else
  void operator()(void* output, const void* block, index_t bytes) const { std::memcpy(output, block, bytes); }
#endif

  /// Announces a block, so that the lines which it covers only in part are read in time.
  void expect(const void* output, index_t bytes) const {
    for (const std::byte* edge :
         {static_cast<const std::byte*>(output), static_cast<const std::byte*>(output) + bytes}) {
      if (m_past_cache && detail::misalignment(edge, cache_line) != 0) detail::prefetch_lines(edge);
    }
  }

 private:
  bool m_past_cache;
};

}  // namespace weft::detail
