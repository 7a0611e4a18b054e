#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>
#include <weft/index.hpp>

namespace weft::detail {

/// Elements that a device's thread moves with one instruction.
template <class Value, int Count>
struct alignas(sizeof(Value) * Count) Packet {
  Value at[Count];
};

/// The widest load or store of such a thread.
inline constexpr int packet_bytes = 16;

KOKKOS_INLINE_FUNCTION index_t misalignment(const void* address, index_t unit) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % static_cast<std::uintptr_t>(unit));
}

}  // namespace weft::detail
