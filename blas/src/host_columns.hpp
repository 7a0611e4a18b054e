#pragma once

// The host's inner loop for level 2: a pass down a few columns at once.

#include <weft/detail/host_writer.hpp>

#include "scalars.hpp"

namespace weft::blas::detail {

/// A shorter column is too short for a vector loop.
inline constexpr index_t shortest_column = 12;

/// How far ahead to prefetch the columns of a band, or 0. The CPU's own prefetcher follows long columns only.
template <class T>
index_t columns_ahead(const Matrix<T>& a) {
  constexpr index_t longest_bytes = 3072;
  constexpr index_t cached_bytes = index_t{1} << 20;
  const index_t bytes = bytes_of<T>(a.diagonals());
  const bool is_band = a.diagonals() < a.rows;
  return is_band && a.row.step == 1 && bytes <= longest_bytes && bytes * a.cols > cached_bytes ? 6 : 0;
}

/// Adds a(i, j) factor(j) to `row_sums[i]`, and a(i, j) x[i] to `column_sums[j]`, over the held elements of a block.
template <class T, bool ByRows, bool ByColumns>
struct ColumnPass {
  /// Enough to load each row's sum and input seldom, and few enough for 16 vector registers.
  static constexpr int group = is_complex<T> ? 2 : 4;

  Matrix<const T> a;  // its rows have no curve
  bool conjugate_by_rows;
  bool conjugate_by_columns;
  const T* factors;  // by column
  const T* x;        // by row
  T* row_sums;
  T* column_sums;
  index_t ahead;  // from a column to the one that it prefetches

  void operator()(index_t first_col, index_t end_col, index_t first_row, index_t end_row) const {
    if (a.row.step == 1) return run(first_col, end_col, first_row, end_row, constant<1>);
    run(first_col, end_col, first_row, end_row, a.row.step);
  }

  /// Rows [first, end) of one column, which holds them all.
  [[gnu::always_inline]] void add_column(index_t j, index_t first, index_t end) const {
    prefetch_for(j);
    a.row.step == 1 ? add<1>(j, first, end, constant<1>) : add<1>(j, first, end, a.row.step);
  }

 private:
  [[gnu::always_inline]] void prefetch_for(index_t j) const {
    const index_t later = j + ahead;
    if (ahead == 0 || later < 0 || later >= a.cols) return;
    prefetch_lines(a.data + a.col(later) + a.first_row(later), bytes_of<T>(a.diagonals()));
  }

  template <class Step>
  void run(index_t first_col, index_t end_col, index_t first_row, index_t end_row, Step step) const {
    const ColumnPass local = *this;
    const auto top = [&](index_t j) { return greatest(first_row, local.a.first_row(j)); };
    const auto bottom = [&](index_t j) { return least(end_row, local.a.end_row(j)); };
    for (index_t j = first_col; j < end_col;) {
      const index_t shared_top = top(j + group - 1);
      const index_t shared_bottom = bottom(j);
      if (j + group > end_col || shared_bottom <= shared_top) {
        local.add<1>(j, top(j), bottom(j), step);
        ++j;
        continue;
      }
      for (int c = 0; c < group; ++c) local.prefetch_for(j + c);
      for (int c = 0; c < group - 1; ++c) local.add_few(j + c, top(j + c), shared_top, step);
      local.add<group>(j, shared_top, shared_bottom, step);
      for (int c = 1; c < group; ++c) local.add_few(j + c, shared_bottom, bottom(j + c), step);
      j += group;
    }
  }

  /// The ends of a group's columns, which are too short for a vector loop.
  template <class Step>
  [[gnu::always_inline]] void add_few(index_t j, index_t first, index_t end, Step step) const {
    const T* column = a.data + a.col(j);
    for (int k = 0; k < group - 1; ++k) {
      const index_t i = first + k;
      if (i >= end) break;
      if constexpr (ByRows) add_product(row_sums[i], conjugate_if(conjugate_by_rows, column[i * step]), factors[j]);
      if constexpr (ByColumns) add_product(column_sums[j], conjugate_if(conjugate_by_columns, column[i * step]), x[i]);
    }
  }

  template <int Columns, class Step>
  [[gnu::always_inline]] void add(index_t j, index_t first, index_t end, Step step) const {
    using Real = typename RealOf<T>::type;
    const T* column[Columns];
    T factor[Columns];
    for (int c = 0; c < Columns; ++c) {
      column[c] = a.data + a.col(j + c);
      factor[c] = ByRows ? factors[j + c] : T(0);
    }
    [[maybe_unused]] const Real row_sign = conjugate_by_rows ? -1 : 1;
    [[maybe_unused]] const Real column_sign = conjugate_by_columns ? -1 : 1;
    // Four real sums, since only a plain variable can be reduced in vectors.
    [[maybe_unused]] Real s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    WEFT_SIMD_SUM(s0, s1, s2, s3)
    for (index_t i = first; i < end; ++i) {
      if constexpr (is_complex<T>) {
        Real re = ByRows ? row_sums[i].real() : 0;
        Real im = ByRows ? row_sums[i].imag() : 0;
        const auto visit = [&](int c, Real& sum_re, Real& sum_im) {
          const Real a_re = column[c][i * step].real();
          const Real a_im = column[c][i * step].imag();
          if constexpr (ByRows) {
            re += a_re * factor[c].real() - a_im * (row_sign * factor[c].imag());
            im += a_re * factor[c].imag() + a_im * (row_sign * factor[c].real());
          }
          if constexpr (ByColumns) {
            sum_re += a_re * x[i].real() - a_im * (column_sign * x[i].imag());
            sum_im += a_re * x[i].imag() + a_im * (column_sign * x[i].real());
          }
        };
        visit(0, s0, s1);
        if constexpr (Columns > 1) visit(1, s2, s3);
        if constexpr (ByRows) row_sums[i].real(re), row_sums[i].imag(im);
      } else {
        T row_sum = ByRows ? row_sums[i] : 0;
        const auto visit = [&](int c, Real& sum) {
          if constexpr (ByRows) row_sum += column[c][i * step] * factor[c];
          if constexpr (ByColumns) sum += column[c][i * step] * x[i];
        };
        visit(0, s0);
        if constexpr (Columns > 1) visit(1, s1), visit(2, s2), visit(3, s3);
        if constexpr (ByRows) row_sums[i] = row_sum;
      }
    }
    const Real sums[] = {s0, s1, s2, s3};
    for (int c = 0; c < Columns && ByColumns; ++c) {
      if constexpr (is_complex<T>) {
        column_sums[j + c] += T(sums[2 * c], sums[2 * c + 1]);
      } else {
        column_sums[j + c] += sums[c];
      }
    }
  }
};

/// Up to `most_each` parts for each thread, so that a core which is held up costs little. Small work gets one.
inline index_t parts_for(index_t threads, index_t work, index_t most_each) {
  return threads == 1 ? 1 : threads * greatest(1, least(most_each, work / threads / (16 * host_grain)));
}

/// Splits the columns into `parts` ranges that hold about the same number of elements.
template <class T>
index_t balanced_split(const Matrix<T>& a, index_t part, index_t parts) {
  if (part == 0 || part == parts) return part == 0 ? 0 : a.cols;
  // The work before column `end`: that of a whole band, less its corners above and below the matrix.
  const auto work = [&](index_t end) {
    const auto triangle = [](index_t side) {
      return side > 0 ? 0.5 * static_cast<double>(side) * static_cast<double>(side + 1) : 0;
    };
    const index_t j = least(end, a.rows + a.above);
    return static_cast<double>(end) + static_cast<double>(j) * static_cast<double>(a.diagonals()) -
           (triangle(a.above) - triangle(a.above - j)) - triangle(j + a.below - a.rows);
  };
  const double wanted = work(a.cols) * static_cast<double>(part) / static_cast<double>(parts);
  index_t low = 0;
  for (index_t high = a.cols; low < high;) {
    const index_t middle = (low + high) / 2;
    work(middle) < wanted ? low = middle + 1 : high = middle;
  }
  return low;
}

}  // namespace weft::blas::detail
