#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/gpu/cache_hints.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>

namespace weft::blas::detail {

/// By a team: starts to fetch the old values of the tile at (top, left). Few of their loads overlap once it is stored.
template <int Rows, int Threads, class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_tile(const Output<T>& out, index_t top, index_t left, unsigned cols,
                                               int rank) {
  constexpr int in_cache_line = 128 / sizeof(T);
  if (!out.scaling.reads_old()) return;
  WEFT_UNROLL_BY(1)
  for (unsigned k = rank * in_cache_line; k < Rows * cols; k += Threads * in_cache_line) {
    if (out.stores(top + k % Rows, left + k / Rows)) prefetch(&out.c(top + k % Rows, left + k / Rows));
  }
}

/// Stores the sums of rows `first_row + rows_apart * k` of column j. All loads go before the first store, so they
/// overlap.
template <class T, int N>
KOKKOS_FORCEINLINE_FUNCTION void store_column(const Output<T>& out, int first_row, int rows_apart, int j,
                                              const T (&sums)[N]) {
  const Matrix<T>& c = out.c;
  if (j >= c.cols) return;
  const int first_stored = static_cast<int>(c.first_row(j)) - first_row;
  const int end_stored = static_cast<int>(c.end_row(j)) - first_row;
  const auto is_stored = [&](int k) { return k * rows_apart >= first_stored && k * rows_apart < end_stored; };
  const Cursor<T> column(c.data + first_row * c.row.step + c.col(j));
  const index_t bytes_apart = bytes_of<T>(rows_apart * c.row.step);
  T old[N];
  WEFT_UNROLL
  for (int k = 0; k < N; ++k) old[k] = is_stored(k) ? out.scaling.old(*column.at(k * bytes_apart)) : T(0);
  WEFT_UNROLL
  for (int k = 0; k < N; ++k) {
    const T value = out.scaling(sums[k], old[k], out.real_diagonal && first_row + k * rows_apart == j);
    if (is_stored(k)) *column.at(k * bytes_apart) = value;
  }
}

}  // namespace weft::blas::detail
