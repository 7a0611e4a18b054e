#pragma once

#include <tuple>
#include "blas/src/generic/algorithms.hpp"

namespace weft::blas::detail {

/// The same matrix with its rows, or its rows and its columns, in reverse order. That makes an upper triangle a lower.
KOKKOS_INLINE_FUNCTION Spacing backwards(const Spacing& spacing, index_t n) {
  return {-spacing.step - n * spacing.curve, spacing.curve};
}
template <class T>
Matrix<T> with_rows_reversed(const Matrix<T>& b) {
  return {&b(b.rows - 1, 0), b.rows, b.cols, backwards(b.row, b.rows), b.col, b.below, b.above, b.stack};
}
template <class T>
Matrix<T> reversed(const Matrix<T>& a) {
  return {&a(a.rows - 1, a.cols - 1), a.rows,  a.cols,  backwards(a.row, a.rows),
          backwards(a.col, a.cols),   a.above, a.below, a.stack};
}

template <class T>
Triangular<T> as_lower(Triangular<T> t) {
  if (t.a.stored.above > 0) std::tie(t.a.stored, t.b) = std::pair(reversed(t.a.stored), with_rows_reversed(t.b));
  return t;
}

}  // namespace weft::blas::detail
