#pragma once

#include <bit>
#include <tuple>
#include <weft/detail/host/vector.hpp>
#include <weft/detail/host/writer.hpp>

namespace weft::detail {

/// The rows of the input that `transpose_block` reads at once, and the words of each. A CPU prefetches only so many
/// streams.
inline constexpr index_t transpose_side = 8;

template <int Lanes, int First>
struct Interleave {
  constexpr int operator()(int lane) const { return First + lane / 2 + lane % 2 * Lanes; }
};

/// Of two vectors, the even or the odd blocks of lanes, in turn.
template <int Lanes, int Block, int Odd>
struct Alternate {
  constexpr int operator()(int lane) const { return (lane & ~Block) + Odd * Block + (lane & Block) / Block * Lanes; }
};

/// The side of the square that `transpose_square` takes.
template <class Word>
inline constexpr int square_side = (sizeof(Word) == 8 && host_vector_bytes >= 32 ? 32 : vector_access_bytes) /
                                   sizeof(Word);

/// Transposes a square of as many words as a small vector holds, by shuffling its two halves together again and again.
template <class Word, class RowAt, class OutputAt>
[[gnu::always_inline]] inline void transpose_square(const RowAt& row_at, const OutputAt& output_at) {
  using Lane = std::tuple_element_t<std::countr_zero(sizeof(Word)),
                                    std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, double>>;
  constexpr int side = square_side<Word>;
  using Vectors = HostVector<Lane, side * sizeof(Word)>;
  using Line = typename Vectors::type;
  if constexpr (sizeof(Line) > vector_access_bytes) {
    // Interleaving would cross the halves of a wide vector, which takes three instructions.
    const auto load = [&](int k) { return detail::in_register(detail::load_unaligned<Line>(row_at(k))); };
    const Line a = load(0), b = load(1), c = load(2), d = load(3);
    const auto store_two = [&]<int Odd>(std::integral_constant<int, Odd> /*column*/) {
      const Line top = Vectors::template shuffled<Alternate<side, 1, Odd>>(a, b);
      const Line bottom = Vectors::template shuffled<Alternate<side, 1, Odd>>(c, d);
      detail::store_unaligned(output_at(Odd), Vectors::template shuffled<Alternate<side, 2, 0>>(top, bottom));
      detail::store_unaligned(output_at(Odd + 2), Vectors::template shuffled<Alternate<side, 2, 1>>(top, bottom));
    };
    store_two(std::integral_constant<int, 0>{});
    store_two(std::integral_constant<int, 1>{});
  } else {
    Line line[side];
    for (int k = 0; k < side; ++k) line[k] = detail::load_unaligned<Line>(row_at(k));
    for (int done = 1; done < side; done *= 2) {
      Line next[side];
      for (int k = 0; k < side / 2; ++k) {
        next[2 * k] = Vectors::template shuffled<Interleave<side, 0>>(line[k], line[k + side / 2]);
        next[2 * k + 1] = Vectors::template shuffled<Interleave<side, side / 2>>(line[k], line[k + side / 2]);
      }
      for (int k = 0; k < side; ++k) line[k] = next[k];
    }
    for (int k = 0; k < side; ++k) detail::store_unaligned(output_at(k), line[k]);
  }
}

/// Transposes `length` words of each of `rows` rows. Row w starts at `row_at(w)`. Distances are in bytes.
template <class Word, class RowAt, class Step>
[[gnu::noinline]] void transpose_block(RowAt row_at, index_t along_row, index_t rows, index_t length, std::byte* to,
                                       Step along_output, index_t between_outputs) {
  if constexpr (constexpr index_t side = square_side<Word>; side >= 4) {
    if (along_row == sizeof(Word) && along_output == sizeof(Word) && rows >= side && length >= side) {
      constexpr index_t in_line = cache_line / sizeof(Word) / side;
      // The last square each way overlaps the one before.
      for (index_t top = 0; top < rows; top += side) {
        const index_t w = min(top, rows - side);
        for (index_t left = 0; left < length; left += side) {
          const index_t r = min(left, length - side);
          for (index_t k = left / side % in_line; k < side && w + side + k < rows; k += in_line)
            detail::prefetch_lines(row_at(w + side + k) + r * along_row);
          detail::transpose_square<Word>([&](index_t k) { return row_at(w + k) + r * along_row; },
                                         [&](index_t k) { return to + (r + k) * between_outputs + w * along_output; });
        }
      }
      return;
    }
  }
  const auto move = [=](index_t w, index_t r) {
    detail::store_unaligned(to + r * between_outputs + w * along_output,
                            detail::load_unaligned<Word>(row_at(w) + r * along_row));
  };
  const index_t whole_rows = length < transpose_side ? 0 : rows / transpose_side * transpose_side;
  for (index_t w = 0; w < whole_rows; w += transpose_side) {
    std::byte* out = to + w * along_output;
    for (index_t r = 0, at = 0; r < length; ++r, at += along_row, out += between_outputs) {
      detail::prefetch_lines(row_at(w + transpose_side + r % transpose_side) + at);  // the next rows, each in turn
      Word column[transpose_side];
      for (index_t k = 0; k < transpose_side; ++k) column[k] = detail::load_unaligned<Word>(row_at(w + k) + at);
      for (index_t k = 0; k < transpose_side; ++k) detail::store_unaligned(out + k * along_output, column[k]);
    }
  }
  if (length < transpose_side) {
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
