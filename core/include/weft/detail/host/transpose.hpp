#pragma once

#include <weft/detail/host/vector.hpp>
#include <weft/detail/host/writer.hpp>

namespace weft::detail {

/// The rows of the input that `turn` reads at once, and the words of each. A CPU prefetches only so many streams.
inline constexpr index_t turn_side = 8;

/// Transposes `length` words of each of `rows` rows. Row w starts at `row_at(w)`. Distances are in bytes.
template <class Word, class RowAt, class Step>
[[gnu::noinline]] void turn(RowAt row_at, index_t along_row, index_t rows, index_t length, std::byte* to,
                            Step along_output, index_t between_outputs) {
  const auto move = [=](index_t w, index_t r) {
    detail::store_unaligned(to + r * between_outputs + w * along_output,
                            detail::load_unaligned<Word>(row_at(w) + r * along_row));
  };
  const index_t whole_rows = length < turn_side ? 0 : rows / turn_side * turn_side;
  for (index_t w = 0; w < whole_rows; w += turn_side) {
    std::byte* out = to + w * along_output;
    for (index_t r = 0, at = 0; r < length; ++r, at += along_row, out += between_outputs) {
      detail::prefetch_lines(row_at(w + turn_side + r % turn_side) + at);  // the next rows, each in turn
      Word column[turn_side];
      for (index_t k = 0; k < turn_side; ++k) column[k] = detail::load_unaligned<Word>(row_at(w + k) + at);
      for (index_t k = 0; k < turn_side; ++k) detail::store_unaligned(out + k * along_output, column[k]);
    }
  }
  if (length < turn_side) {
    for (index_t r = 0; r < length; ++r) {
      for (index_t w = 0; w < rows; ++w) move(w, r);
    }
  } else {
    for (index_t w = whole_rows; w < rows; ++w) {
      for (index_t r = 0; r < length; ++r) move(w, r);
    }
  }
}

}  // namespace weft::detail
