#pragma once

#include "scalars.hpp"

namespace weft::blas::detail {

/// c = alpha sum + beta c, where C holds the element, for weft's own level-3 kernels.
template <class T>
struct ProductResult {
  T alpha;
  T beta;
  Matrix<T> c;
  bool real_diagonal;

  /// For rows `first_row + rows_apart * k` of column j. All loads go before the first store, so they overlap.
  template <int N>
  KOKKOS_FORCEINLINE_FUNCTION void store(int first_row, int rows_apart, int j, const T (&sums)[N]) const {
    if (j >= c.cols) return;
    const int first_held = static_cast<int>(c.first_row(j)) - first_row;
    const int end_held = static_cast<int>(c.end_row(j)) - first_row;
    const auto is_held = [&](int k) { return k * rows_apart >= first_held && k * rows_apart < end_held; };
    const Cursor<T> column(c.data + first_row * c.row.step + j * c.col.step);
    const index_t bytes_apart = bytes_of<T>(rows_apart * c.row.step);
    T old[N];
    WEFT_UNROLL
    for (int k = 0; k < N; ++k) old[k] = beta != T(0) && is_held(k) ? *column.at(k * bytes_apart) : T(0);
    WEFT_UNROLL
    for (int k = 0; k < N; ++k) {
      const bool real = real_diagonal && first_row + k * rows_apart == j;
      const T value = scaled(alpha, sums[k]) + scaled(beta, select(real, real_part(old[k]), old[k]));
      if (is_held(k)) *column.at(k * bytes_apart) = select(real, real_part(value), value);
    }
  }
};

}  // namespace weft::blas::detail
