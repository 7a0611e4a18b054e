#pragma once

#include "blas/src/frame/thresholds.hpp"
#include "blas/src/host/solve.hpp"

namespace weft::blas::detail {

/// For one host thread, in a lone solve or in a batch.
template <class T>
SolveOrder choose_solve_order(const Matrix<const T>& a) {
  using Limits = HostThresholds;
  const bool down = a.runs_down_columns();
  const bool is_strided = !a.is_packed();
  const bool is_short =
      a.diagonals() < (down ? Limits::min_in_vector_column : Limits::min_in_vector_row)[is_complex<T>];
  const bool wants_rows =
      a.runs_along_diagonals() || (is_short && (!down || a.diagonals() <= Limits::max_in_strided_row));
  // Columns that share pages are fastest one after the other.
  const bool share_pages = down ? bytes_of<T>(a.diagonals()) < page_bytes : columns_ahead(a.transposed()) != 0;
  const bool has_far_diagonals = is_strided && a.diagonals() > 2 * HostSolve<T>::rows_together;
  return choose<SolveOrder>("solve order", {{SolveOrder::Diagonals, a.runs_along_diagonals(), has_far_diagonals},
                                            {SolveOrder::Rows, wants_rows, is_strided},
                                            {SolveOrder::ShortColumns, is_short, is_strided},
                                            {SolveOrder::Columns, share_pages},
                                            {SolveOrder::Groups}});
}

}  // namespace weft::blas::detail
