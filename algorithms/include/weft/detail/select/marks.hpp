#pragma once

// A selection is a bit for each item, and for each group of items the number selected before it. Knowing the count
// before anything moves lets a routine refuse a short destination untouched.

#include <Kokkos_BitManipulation.hpp>
#include <cstdint>
#include <weft/detail/base/items.hpp>

namespace weft::detail {

struct Marks {
  static constexpr int word_bits = 32;
  /// The loads that a GPU thread has in flight while it marks.
  static constexpr int words_per_group = 8;
  static constexpr int group = words_per_group * word_bits;

  index_t items;
  index_t* offsets;
  std::uint32_t* words;

  KOKKOS_FUNCTION index_t groups() const { return ceil_div(items, group); }
};

KOKKOS_FORCEINLINE_FUNCTION int ones_in(std::uint32_t word) { return Kokkos::Experimental::popcount_builtin(word); }

/// Replaces each count by the sum of those before it, and stores the sum of all in `total`.
template <class Exec>
void counts_to_offsets(const Exec& exec, index_t* counts, index_t n, index_t* total);

template <class Src, class Predicate>
struct Selector {
  Src src;
  Predicate predicate;
  bool wanted;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const {
    return detail::satisfies(predicate, detail::element(src, i)) == wanted;
  }
};

}  // namespace weft::detail
