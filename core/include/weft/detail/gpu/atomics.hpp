#pragma once

// Flags between teams.

#include <type_traits>
#include <weft/detail/gpu/native.hpp>

namespace weft::detail {

/// A relaxed atomic load at the device's scope, of what another team may have just published.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word load_published(const Word* address) {
  static_assert(std::is_integral_v<Word> && (sizeof(Word) == 4 || sizeof(Word) == 8));
  return native::load_relaxed(address);
}

/// The store that goes with it. Where the word stands for other data, a `Kokkos::memory_fence` comes first.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION void publish(Word* address, Word word) {
  native::store_relaxed(address, word);
}

using native::increment_in_scratch;
/// Between two loads of a flag that is far from ready.
using native::sleep_nanoseconds;

}  // namespace weft::detail
