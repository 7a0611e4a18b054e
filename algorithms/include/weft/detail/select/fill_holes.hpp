#pragma once

// Removes the marked items with the fewest moves: the k-th unmarked item past the new end goes to the k-th mark.

#include <weft/detail/select/generic.hpp>

namespace weft::detail {

KOKKOS_INLINE_FUNCTION index_t marks_before(const Marks& marks, index_t item) {
  const index_t word = item / Marks::word_bits;
  index_t count = marks.offsets[item / Marks::group];
  for (index_t w = word - word % Marks::words_per_group; w < word; ++w) count += ones_in(marks.words[w]);
  return count + ones_in(marks.words[word] & ((1U << item % Marks::word_bits) - 1));
}

KOKKOS_INLINE_FUNCTION index_t place_of_mark(const Marks& marks, index_t number) {
  const index_t group = detail::first_not_below(marks.offsets, 0, marks.groups(), number + 1) - 1;
  index_t skipped = number - marks.offsets[group];
  index_t w = group * Marks::words_per_group;
  for (; skipped >= ones_in(marks.words[w]); ++w) skipped -= ones_in(marks.words[w]);
  std::uint32_t word = marks.words[w];
  for (; skipped > 0; --skipped) word &= word - 1;
  return w * Marks::word_bits + Kokkos::Experimental::countr_zero_builtin(word);
}

template <class Items>
struct FillHole {
  Marks marks;
  Items items;
  index_t kept;

  KOKKOS_FUNCTION void operator()(index_t past_end) const {
    const index_t from = kept + past_end;
    if ((marks.words[from / Marks::word_bits] >> from % Marks::word_bits & 1U) != 0) return;
    detail::copy_item(items, from, items,
                      place_of_mark(marks, past_end - (marks_before(marks, from) - marks_before(marks, kept))));
  }
};

}  // namespace weft::detail
