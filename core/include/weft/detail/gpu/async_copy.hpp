#pragma once

// Copies from global memory to scratch, past the registers. Only the tuned schedules have them, from sm_80 on.
// Elsewhere each waits for its load.

#include <cstdint>
#include <weft/config.hpp>

namespace weft::detail {

/// Starts to copy a value. If it does not `exist`, writes zeros and reads nothing. With `Prefetches`, the L2 cache also
/// fetches the rest of its line.
template <class Value, bool Prefetches = false>
KOKKOS_FORCEINLINE_FUNCTION void start_copy(void* to, const void* from, bool exists = true) {
#if defined(WEFT_TUNED_GPU) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  constexpr int piece = alignof(Value);
  const int bytes = exists ? piece : 0;
  for (int at = 0; at < static_cast<int>(sizeof(Value)); at += piece) {
    const auto offset = static_cast<std::uint32_t>(__cvta_generic_to_shared(to)) + at;
    const char* source = static_cast<const char*>(from) + at;
    // Through the L1 cache, or a sector that two copies share would be fetched twice.
    if constexpr (Prefetches) {
      asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %3, %2;" ::"r"(offset), "l"(source), "r"(bytes),
                   "n"(piece));
    } else {
      asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(offset), "l"(source), "r"(bytes), "n"(piece));
    }
  }
#else
  *static_cast<Value*>(to) = exists ? *static_cast<const Value*>(from) : Value{};
#endif
}

/// Ends a group of this thread's copies.
KOKKOS_FORCEINLINE_FUNCTION void commit_copies() {
#if defined(WEFT_TUNED_GPU) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for all but the last `Pending` groups of this thread.
template <int Pending>
KOKKOS_FORCEINLINE_FUNCTION void await_copies() {
#if defined(WEFT_TUNED_GPU) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

KOKKOS_FORCEINLINE_FUNCTION void finish_copies() {
  detail::commit_copies();
  detail::await_copies<0>();
}

}  // namespace weft::detail
