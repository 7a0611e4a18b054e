#pragma once

// Atomics that Kokkos, in some of its releases, makes of a loop or of a slower instruction.

#include <Kokkos_Macros.hpp>
#include <cstdint>

namespace weft::detail {

/// A relaxed atomic load at the device's scope, of what another team may have just published.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_published([[maybe_unused]] const Word* address) {
  static_assert(std::is_integral_v<Word> && (sizeof(Word) == 4 || sizeof(Word) == 8));
  Word word = 0;
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) == 4) {
    asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
  } else {
    asm volatile("ld.relaxed.gpu.b64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
  }
#endif
  return word;
}

/// The store that goes with it. Where the word stands for other data, a `Kokkos::memory_fence` comes first.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void publish([[maybe_unused]] Word* address, [[maybe_unused]] Word word) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) == 4) {
    asm volatile("st.relaxed.gpu.b32 [%0], %1;" ::"l"(address), "r"(word) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.b64 [%0], %1;" ::"l"(address), "l"(word) : "memory");
  }
#endif
}

/// Between two loads of a flag that is far from ready.
KOKKOS_FORCEINLINE_FUNCTION void sleep_nanoseconds([[maybe_unused]] unsigned count) {
  KOKKOS_IF_ON_DEVICE((__nanosleep(count);))
}

KOKKOS_FORCEINLINE_FUNCTION void increment_in_scratch([[maybe_unused]] std::uint32_t* count) {
  KOKKOS_IF_ON_DEVICE((atomicAdd(count, 1U);))
}

}  // namespace weft::detail
