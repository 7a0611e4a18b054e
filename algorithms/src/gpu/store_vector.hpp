#pragma once

#include <weft/detail/exec/spaces.hpp>
#include <weft/detail/gpu/cache_hints.hpp>

namespace weft::detail {

/// The output leaves the cache first, so that an input which repeats stays in it.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void store_vector(OnGpu /*schedule*/, std::byte* address, const Value& access) {
  store_streaming(*reinterpret_cast<Value*>(address), access);
}

}  // namespace weft::detail
