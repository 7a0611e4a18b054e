#pragma once

// Copies from memory to scratch, past the registers. Before sm_80 each waits for its load.

#include <cuda_pipeline_primitives.h>

#include <Kokkos_Macros.hpp>
#include <cstddef>

namespace weft::blas::detail {

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void start_to_copy([[maybe_unused]] void* to, [[maybe_unused]] const void* from) {
  for (std::size_t at = 0; at < sizeof(Value); at += alignof(Value)) {
    KOKKOS_IF_ON_DEVICE((__pipeline_memcpy_async(static_cast<std::byte*>(to) + at,
                                                 static_cast<const std::byte*>(from) + at, alignof(Value));))
  }
}

/// Waits for all of this thread's.
KOKKOS_FORCEINLINE_FUNCTION void finish_copies() {
  KOKKOS_IF_ON_DEVICE((__pipeline_commit(); __pipeline_wait_prior(0);))
}

}  // namespace weft::blas::detail
