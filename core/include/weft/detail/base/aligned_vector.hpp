#pragma once

#include <Kokkos_Macros.hpp>
#include <cstdint>
#include <weft/detail/base/pragmas.hpp>
#include <weft/index.hpp>

namespace weft::detail {

/// Elements that a device's thread moves with one instruction.
template <class Value, int Count>
struct alignas(sizeof(Value) * Count) AlignedVector {
  Value at[Count];
};

/// The widest load or store of such a thread.
inline constexpr int vector_access_bytes = 16;

KOKKOS_INLINE_FUNCTION index_t misalignment(const void* address, index_t unit) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % static_cast<std::uintptr_t>(unit));
}

using Words = AlignedVector<std::uint32_t, vector_access_bytes / 4>;

/// The 16 bytes that start `shift` bytes into `low` and run on into `high`.
KOKKOS_FORCEINLINE_FUNCTION Words shifted(const Words& low, const Words& high, int shift) {
  std::uint32_t word[8] = {low.at[0], low.at[1], low.at[2], low.at[3], high.at[0], high.at[1], high.at[2], high.at[3]};
  // Selects, since a run-time index would move the array out of registers.
  WEFT_UNROLL
  for (int w = 0; w < 6; ++w) word[w] = (shift & 8) != 0 ? word[w + 2] : word[w];
  WEFT_UNROLL
  for (int w = 0; w < 5; ++w) word[w] = (shift & 4) != 0 ? word[w + 1] : word[w];
  Words result;
  WEFT_UNROLL
  for (int w = 0; w < 4; ++w) {
    result.at[w] = static_cast<std::uint32_t>((std::uint64_t{word[w + 1]} << 32 | word[w]) >> (8 * (shift & 3)));
  }
  return result;
}

}  // namespace weft::detail
