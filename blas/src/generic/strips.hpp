#pragma once

#include <weft/blas/detail/matrix.hpp>

namespace weft::blas::detail {

/// Covers the stored part of a matrix with tiles. A strip is `width` columns; its tiles start at its first stored row.
/// Each strip has the same number of tiles, and those past its last stored row are empty.
struct Strips {
  int width;
  int height;
  index_t count;
  Divisor tiles_in_strip;

  template <class T>
  Strips(const Matrix<T>& a, int strip_width, int tile_height)
      : width(strip_width),
        height(tile_height),
        count(ceil_div(a.cols, width)),
        tiles_in_strip(ceil_div(max(1, min(a.rows, a.diagonals() + width - 1)), height)) {}

  KOKKOS_FUNCTION index_t tiles() const { return count * tiles_in_strip.value(); }

  template <class T>
  KOKKOS_FUNCTION index_t top(const Matrix<T>& a, index_t strip) const {
    return a.first_row(strip * width);
  }
  template <class T>
  KOKKOS_FUNCTION index_t bottom(const Matrix<T>& a, index_t strip) const {
    return a.end_row(min(a.cols, (strip + 1) * width) - 1);
  }

  struct Tile {
    index_t row;
    index_t col;
    int place_in_strip;
    bool is_empty;
  };

  template <class T>
  KOKKOS_FUNCTION Tile tile(const Matrix<T>& a, std::uint32_t number) const {
    const index_t strip = tiles_in_strip.quotient(number);
    const auto place = static_cast<int>(tiles_in_strip.remainder(number));
    const index_t row = top(a, strip) + index_t{place} * height;
    return {row, strip * width, place, row >= bottom(a, strip)};
  }
};

}  // namespace weft::blas::detail
