#pragma once

#include "blas/src/generic/stored_matvec.hpp"
#include "blas/src/generic/strips.hpp"

namespace weft::blas::detail {

/// What each tile of a matvec adds to its rows and to its columns, for each of `XCols` columns of x.
template <class T, int XCols>
struct PartialSums {
  Strips strips;
  index_t cols;
  T* of_rows;
  T* of_columns;

  static index_t row_count(const Matvec<T>& matvec, const Strips& tiles) {
    return matvec.by_rows ? tiles.tiles() * tiles.height * XCols : 0;
  }
  static index_t count(const Matvec<T>& matvec, const Strips& tiles) {
    return row_count(matvec, tiles) + (matvec.by_columns ? tiles.tiles_in_strip.value() * matvec.a.cols * XCols : 0);
  }
  static PartialSums at(T* buffer, const Matvec<T>& matvec, const Strips& tiles) {
    return {tiles, matvec.a.cols, buffer, buffer + row_count(matvec, tiles)};
  }

  /// `row` counts from the top of the strip.
  KOKKOS_FUNCTION T& of_row(index_t strip, index_t row, int w) const {
    return of_rows[(strip * strips.tiles_in_strip.value() * strips.height + row) * XCols + w];
  }
  KOKKOS_FUNCTION T& of_column(index_t place_in_strip, index_t j, int w) const {
    return of_columns[(place_in_strip * cols + j) * XCols + w];
  }
};

}  // namespace weft::blas::detail
