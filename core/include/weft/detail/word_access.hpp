#pragma once

#include <Kokkos_Macros.hpp>
#include <cstring>

namespace weft::detail {

// A host compiler may assume that different types never share bytes, and memcpy costs it nothing. Device code needs the
// typed access to know the alignment.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_word(const void* address) {
#ifdef __CUDA_ARCH__
  return *static_cast<const Word*>(address);
#else
  Word word;
  std::memcpy(&word, address, sizeof(Word));
  return word;
#endif
}

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void store_word(void* address, const Word& word) {
#ifdef __CUDA_ARCH__
  *static_cast<Word*>(address) = word;
#else
  std::memcpy(address, &word, sizeof(Word));
#endif
}

}  // namespace weft::detail
