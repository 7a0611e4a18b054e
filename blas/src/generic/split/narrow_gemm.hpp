#pragma once

#include <weft/blas/detail/matrix.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// For each plane, sums(i, j) gets or gains the dot product of line i of A and line j of B. The sums are column-major.
template <class Piece, class Sum>
struct NarrowGemm {
  template <class Element>
  struct Planes {
    Element* data;
    index_t leading;
    index_t plane_step;
  };

  index_t m, n, k;
  index_t planes;
  Planes<const Piece> a, b;
  Planes<Sum> sums;
  bool accumulates;
  /// C holds the elements from `below` diagonals under the main one to `above` over it.
  index_t below, above;
  index_t sums_of_element;

  bool wants(Span rows, Span cols) const {
    return rows.first - (cols.end - 1) / sums_of_element <= below &&
           cols.first / sums_of_element - (rows.end - 1) <= above;
  }

  /// Finds one sum by a plain loop, with which a host stands in for the tensor cores.
  KOKKOS_FUNCTION void operator()(index_t number) const {
    const index_t i = number % m;
    const index_t j = number / m % n;
    const index_t plane = number / (m * n);
    const Piece* row = a.data + plane * a.plane_step + i * a.leading;
    const Piece* column = b.data + plane * b.plane_step + j * b.leading;
    Sum total = 0;
    for (index_t l = 0; l < k; ++l) total += static_cast<Sum>(row[l]) * static_cast<Sum>(column[l]);
    Sum& target = sums.data[plane * sums.plane_step + j * sums.leading + i];
    target = accumulates ? target + total : total;
  }
};

/// A *multiplier* runs a list of those, as `multiplier(format, gemms)`. This is what one promises that calls a plain
/// GEMM.
struct PlainSums {
  template <class Format>
  using Sum = typename Format::Sum;
  /// So many neighbouring columns have their sums of a row together.
  template <class Format>
  static constexpr int interleaved = 1;
  /// Whether it spares the sums that are not wanted.
  static constexpr bool skips_tiles = false;
  /// Whether it takes lines of halves as low and high, and makes the three products from those.
  static constexpr bool takes_compact = false;
};

/// What a device does in a second: operations of each kind of GEMM, and bytes of its memory.
struct Rates {
  double of_floats;
  double of_doubles;
  double of_halves;
  double of_bytes;
  double of_memory;
  index_t memory_bytes;
};

}  // namespace weft::blas::detail
