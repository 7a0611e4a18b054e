#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>

namespace weft::detail::native {

template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number shuffle(Number value, [[maybe_unused]] int source) {
  KOKKOS_IF_ON_DEVICE((value = __shfl_sync(~0U, value, source);))
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t ballot(bool flag) {
  std::uint32_t bits = flag ? 1 : 0;
  KOKKOS_IF_ON_DEVICE((bits = __ballot_sync(~0U, flag);))
  return bits;
}

/// The lanes that agree with this one on the bit of `word` that `mask` has. From C++, nvcc makes twice as many
/// instructions.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t agreeing([[maybe_unused]] unsigned word, [[maybe_unused]] unsigned mask) {
  std::uint32_t agree = 0;
#ifdef __CUDA_ARCH__
  asm volatile(
      "{.reg .pred is_set; and.b32 %0, %1, %2; setp.ne.u32 is_set, %0, 0;"
      "vote.sync.ballot.b32 %0, is_set, -1; @!is_set not.b32 %0, %0;}"
      : "=r"(agree)
      : "r"(word), "r"(mask));
#endif
  return agree;
}

KOKKOS_FORCEINLINE_FUNCTION void sub_group_barrier() { KOKKOS_IF_ON_DEVICE((__syncwarp();)) }
KOKKOS_FORCEINLINE_FUNCTION void team_barrier() { KOKKOS_IF_ON_DEVICE((__syncthreads();)) }

KOKKOS_FORCEINLINE_FUNCTION bool any_in_team(bool flag) {
  KOKKOS_IF_ON_DEVICE((flag = __syncthreads_or(flag) != 0;))
  return flag;
}

// Kokkos, in some of its releases, makes these of a loop or of a slower instruction.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_relaxed([[maybe_unused]] const Word* address) {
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

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_relaxed([[maybe_unused]] Word* address, [[maybe_unused]] Word word) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Word) == 4) {
    asm volatile("st.relaxed.gpu.b32 [%0], %1;" ::"l"(address), "r"(word) : "memory");
  } else {
    asm volatile("st.relaxed.gpu.b64 [%0], %1;" ::"l"(address), "l"(word) : "memory");
  }
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void increment_in_scratch([[maybe_unused]] std::uint32_t* count) {
  KOKKOS_IF_ON_DEVICE((atomicAdd(count, 1U);))
}

KOKKOS_FORCEINLINE_FUNCTION void sleep_nanoseconds([[maybe_unused]] unsigned count) {
  KOKKOS_IF_ON_DEVICE((__nanosleep(count);))
}

}  // namespace weft::detail::native
