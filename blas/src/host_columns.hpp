#pragma once

// The host's inner loop for level 2: a pass down a few columns at once.

#include "scalars.hpp"

namespace weft::blas::detail {

/// Adds a(i, j) factor(j) to `row_sums[i]`, and a(i, j) x[i] to `column_sums[j]`, over the held elements of a block.
template <class T, bool ByRows, bool ByColumns>
struct ColumnPass {
  /// Enough to load each row's sum and input seldom, and few enough for 16 vector registers.
  static constexpr int group = is_complex<T> ? 2 : 4;
  /// Each column's sum is this many separate ones, which the compiler may keep in one vector.
  static constexpr int lanes = 64 / sizeof(T);

  Matrix<const T> a;  // its rows have no curve
  bool conjugate_by_rows;
  bool conjugate_by_columns;
  const T* factors;  // by column
  const T* x;        // by row
  T* row_sums;
  T* column_sums;

  void operator()(index_t first_col, index_t end_col, index_t first_row, index_t end_row) const {
    const auto top = [&](index_t j) { return greatest(first_row, a.first_row(j)); };
    const auto bottom = [&](index_t j) { return least(end_row, a.end_row(j)); };
    for (index_t j = first_col; j < end_col;) {
      const index_t shared_top = top(j + group - 1);
      const index_t shared_bottom = bottom(j);
      if (j + group > end_col || shared_bottom - shared_top < lanes) {
        add_one(j, top(j), bottom(j));
        ++j;
        continue;
      }
      const index_t shared_end = shared_bottom - (shared_bottom - shared_top) % lanes;
      if (a.row.step == 1) {
        add_group(j, shared_top, shared_end, std::integral_constant<index_t, 1>{});
      } else {
        add_group(j, shared_top, shared_end, a.row.step);
      }
      for (const index_t end = j + group; j < end; ++j) {
        add_one(j, top(j), shared_top);
        add_one(j, shared_end, bottom(j));
      }
    }
  }

 private:
  void add_one(index_t j, index_t first, index_t end) const {
    const T* column = a.data + a.col(j);
    const T factor = ByRows ? factors[j] : T(0);
    T sum(0);
    for (index_t i = first; i < end; ++i) {
      const T element = column[i * a.row.step];
      if constexpr (ByRows) add_product(row_sums[i], conjugate_if(conjugate_by_rows, element), factor);
      if constexpr (ByColumns) add_product(sum, conjugate_if(conjugate_by_columns, element), x[i]);
    }
    if constexpr (ByColumns) column_sums[j] += sum;
  }

  template <class Step>
  void add_group(index_t j, index_t first, index_t end, Step step) const {
    const T* column[group];
    T factor[group];
    T sum[group][lanes] = {};
    for (int c = 0; c < group; ++c) {
      column[c] = a.data + a.col(j + c);
      factor[c] = ByRows ? factors[j + c] : T(0);
    }
    const ColumnPass local = *this;
    for (index_t block = first; block < end; block += lanes) {
      WEFT_SIMD
      for (int lane = 0; lane < lanes; ++lane) local.add_row(column, factor, sum, block + lane, lane, step);
    }
    if constexpr (ByColumns) {
      for (int c = 0; c < group; ++c) {
        for (int lane = 0; lane < lanes; ++lane) column_sums[j + c] += sum[c][lane];
      }
    }
  }

  template <class Step>
  [[gnu::always_inline]] void add_row(const T* const* column, const T* factor, T (*sum)[lanes], index_t i, int lane,
                                      Step step) const {
    T row_sum = ByRows ? row_sums[i] : T(0);
    for (int c = 0; c < group; ++c) {
      const T element = column[c][i * step];
      if constexpr (ByRows) add_product(row_sum, conjugate_if(conjugate_by_rows, element), factor[c]);
      if constexpr (ByColumns) add_product(sum[c][lane], conjugate_if(conjugate_by_columns, element), x[i]);
    }
    if constexpr (ByRows) row_sums[i] = row_sum;
  }
};

/// Splits the columns into `parts` ranges that hold about the same number of elements.
template <class T>
index_t balanced_split(const Matrix<T>& a, index_t part, index_t parts) {
  if (part == 0 || part == parts) return part == 0 ? 0 : a.cols;
  // Samples of the columns' lengths, fine enough for a share to be right to a few per cent.
  const index_t width = ceil_div(a.cols, 32 * parts);
  const auto weight = [&](index_t j) { return 1 + greatest(0, a.end_row(j) - a.first_row(j)); };
  index_t total = 0;
  for (index_t j = 0; j < a.cols; j += width) total += weight(j);
  index_t j = 0;
  for (index_t before = 0; before * parts < total * part; j += width) before += weight(j);
  return least(j, a.cols);
}

}  // namespace weft::blas::detail
