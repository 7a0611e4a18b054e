#pragma once

// A sub-group is a wavefront of 32 lanes, or half of one of 64.

#include <hip/hip_runtime.h>

#include <Kokkos_Macros.hpp>
#include <cstdint>

namespace weft::detail::native {

template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number shuffle(Number value, [[maybe_unused]] int source) {
  KOKKOS_IF_ON_DEVICE((value = __shfl(value, source & 31, 32);))
  return value;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t ballot(bool flag) {
  std::uint32_t bits = flag ? 1 : 0;
  KOKKOS_IF_ON_DEVICE((bits = static_cast<std::uint32_t>(__ballot(flag) >> (__lane_id() & 32));))
  return bits;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t agreeing(unsigned word, unsigned mask) {
  return ballot((word & mask) != 0) ^ ((word & mask) != 0 ? 0 : ~0U);
}

/// A wavefront runs in lockstep, so only the compiler must be held back.
KOKKOS_FORCEINLINE_FUNCTION void sub_group_barrier() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
}
KOKKOS_FORCEINLINE_FUNCTION void team_barrier() { KOKKOS_IF_ON_DEVICE((__syncthreads();)) }

KOKKOS_FORCEINLINE_FUNCTION bool any_in_team(bool flag) {
  KOKKOS_IF_ON_DEVICE((flag = __syncthreads_or(flag) != 0;))
  return flag;
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_relaxed(const Word* address) {
  return __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_relaxed(Word* address, Word word) {
  __hip_atomic_store(address, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

KOKKOS_FORCEINLINE_FUNCTION void increment_in_scratch(std::uint32_t* count) {
  __hip_atomic_fetch_add(count, 1U, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}

/// The instruction takes a constant, in units of 64 cycles.
KOKKOS_FORCEINLINE_FUNCTION void sleep_nanoseconds([[maybe_unused]] unsigned count) {
#ifdef __HIP_DEVICE_COMPILE__
  for (unsigned slept = 0; slept < count; slept += 40) __builtin_amdgcn_s_sleep(1);
#endif
}

}  // namespace weft::detail::native
