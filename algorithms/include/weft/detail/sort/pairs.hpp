#pragma once

// The one sort that weft compiles: of unsigned words, each with the index that it came from.

#include <cstdint>
#include <weft/detail/exec/spaces.hpp>
#include <weft/index.hpp>

namespace weft::detail {

/// Half as wide as index_t, since moving them is much of a sort's time.
using Place = std::uint32_t;
inline constexpr index_t max_sorted = ~Place{0};

template <class Word>
struct Pairs {
  Word* words;
  Place* places;
};

/// The words to sort, as the sort itself can make them of an array of integers.
template <class Word>
struct GivenWords {
  const Word* keys;
  Word flipped = 0;
  Word greatest = ~Word{0};

  KOKKOS_FORCEINLINE_FUNCTION Word of(Word key) const { return Kokkos::min<Word>(key ^ flipped, greatest); }
};

template <class Word>
struct SortJob {
  index_t size;
  int bits;  ///< each word's higher ones are 0
  /// If not, only the result's places mean anything, and the given words may lie in `pairs`.
  bool keeps_words;
  GivenWords<Word> given;
  Pairs<Word> pairs;
  Pairs<Word> spare;
  void* scratch;
};

template <class Exec, class Word>
struct PairSort {
  static const char* path();
  static index_t scratch_bytes(const Exec& exec, index_t size, int bits);
  /// Sorts stably, and returns whichever of `pairs` and `spare` holds the result. Does not fence.
  static Pairs<Word> run(const Exec& exec, const SortJob<Word>& job);
};

}  // namespace weft::detail
