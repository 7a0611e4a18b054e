#pragma once

// Hints to a GPU's L2 cache. On the host they are a plain store, and nothing.

#include <Kokkos_Macros.hpp>
#include <type_traits>

namespace weft::detail {

/// Starts to bring in the sector at `address`.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.L2 [%0];" ::"l"(address));
#endif
}

/// Stores a value that is the first to leave the cache.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void store_streaming(Value& to, const Value& value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<Value>) {
    __stcs(&to, value);
  } else if constexpr (sizeof(Value) == sizeof(int4) && alignof(Value) == alignof(int4)) {
    __stcs(reinterpret_cast<int4*>(&to), reinterpret_cast<const int4&>(value));
  } else
#endif
    to = value;
}

}  // namespace weft::detail
