#pragma once

#include <cstdint>
#include <cstring>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/base/nest.hpp>

namespace weft::detail {

/// The streams of a transfer's nest, in bytes.
enum : int { to_stream, from_stream, transfer_streams };
using TransferNest = Nest<transfer_streams>;

using Word16 = AlignedVector<std::uint64_t, 2>;

// A host compiler may assume that different types never share bytes, and memcpy costs it nothing. Device code needs the
// typed access to know the alignment.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_word(const std::byte* address) {
#ifdef WEFT_DEVICE_PASS
  return *reinterpret_cast<const Word*>(address);
#else
  Word word;
  std::memcpy(&word, address, sizeof(Word));
  return word;
#endif
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_word(std::byte* address, const Word& word) {
#ifdef WEFT_DEVICE_PASS
  *reinterpret_cast<Word*>(address) = word;
#else
  std::memcpy(address, &word, sizeof(Word));
#endif
}

template <class Word>
struct FromMemory {
  const std::byte* data;
  KOKKOS_FORCEINLINE_FUNCTION Word operator()(index_t offset) const { return load_word<Word>(data + offset); }
};

template <class Word>
struct FromConstant {
  Word word;
  KOKKOS_FORCEINLINE_FUNCTION Word operator()(index_t /*offset*/) const { return word; }
};

/// Calls `visit(Word{})` with the word type of that size.
template <class Visit>
void with_word(index_t bytes, const Visit& visit) {
  switch (bytes) {
    case 1:
      return visit(std::uint8_t{});
    case 2:
      return visit(std::uint16_t{});
    case 4:
      return visit(std::uint32_t{});
    case 8:
      return visit(std::uint64_t{});
    default:
      return visit(Word16{});
  }
}

}  // namespace weft::detail
