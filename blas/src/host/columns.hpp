#pragma once

// The host's inner loop for level 2: a pass down a few columns at once.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/host/vector.hpp>
#include <weft/detail/host/writer.hpp>

#ifdef WEFT_DEVICE_PASS
#define WEFT_SIMD_SUM(...)
#else
#define WEFT_SIMD_SUM(...) WEFT_PRAGMA(omp simd reduction(+ : __VA_ARGS__))
#endif

namespace weft::blas::detail {

/// How far ahead to prefetch the columns of a band, or 0. The CPU's own prefetcher follows long columns only.
template <class T>
index_t columns_ahead(const Matrix<T>& a) {
  constexpr index_t longest_bytes = page_bytes / 4 * 3;
  /// A smaller band stays in the L2 cache.
  constexpr index_t cached_bytes = index_t{1} << 20;
  /// About the latency of memory.
  constexpr index_t ahead = 6;
  const index_t bytes = bytes_of<T>(a.diagonals());
  const bool is_band = a.diagonals() < a.rows;
  return is_band && a.row.step == 1 && bytes <= longest_bytes && bytes * a.cols > cached_bytes ? ahead : 0;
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

  [[gnu::always_inline]] void prefetch_for(index_t j) const {
    const index_t later = j + ahead;
    if (ahead == 0 || later < 0 || later >= a.cols) return;
    prefetch_lines(a.data + a.col(later) + a.first_row(later), bytes_of<T>(a.diagonals()));
  }

 private:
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
    if (first >= end) return;
    const T* column = a.data + a.col(j);
    const T factor = ByRows ? factors[j] : T(0);
    T sum(0);
    for (index_t k = 0, i = first; k < group - 1 && i < end; ++k, ++i) {
      const T element = column[i * step];
      if constexpr (ByRows) add_product(row_sums[i], conjugate_if(conjugate_by_rows, element), factor);
      if constexpr (ByColumns) add_product(sum, conjugate_if(conjugate_by_columns, element), x[i]);
    }
    if constexpr (ByColumns) column_sums[j] += sum;
  }

  template <int Count>
  struct Columns {
    const T* data[Count];
    T factor[Count];
    T sum[Count];
  };

  template <int Count, class Step>
  [[gnu::always_inline]] void add(index_t j, index_t first, index_t end, Step step) const {
    if (first >= end) return;  // adding a zero would lose the sign of a -0
    Columns<Count> columns{};
    for (int c = 0; c < Count; ++c) {
      columns.data[c] = a.data + a.col(j + c);
      if constexpr (ByRows) columns.factor[c] = factors[j + c];
    }
    if constexpr (is_complex<T>) {
      add_complex(columns, first, end, step);
    } else if constexpr (std::is_same_v<Step, index_t>) {
      for (index_t i = first; i < end; ++i) add_at(columns, i, step, columns.sum);
    } else {
      add_vectors(columns, first, end);
    }
    for (int c = 0; c < Count && ByColumns; ++c) column_sums[j + c] += columns.sum[c];
  }

  /// Real row i, or a vector of rows from i on.
  template <int Count, class Step, class Value>
  [[gnu::always_inline]] void add_at(const Columns<Count>& columns, index_t i, Step step, Value (&sums)[Count]) const {
    Value row_sum = ByRows ? load_unaligned<Value>(row_sums + i) : Value{};
    for (int c = 0; c < Count; ++c) {
      const auto element = load_unaligned<Value>(columns.data[c] + i * step);
      if constexpr (ByRows) row_sum += element * columns.factor[c];
      if constexpr (ByColumns) sums[c] += element * load_unaligned<Value>(x + i);
    }
    if constexpr (ByRows) store_unaligned(row_sums + i, row_sum);
  }

  /// A compiler's own reduction takes longer to start and end than a short column does to add.
  template <int Count>
  [[gnu::always_inline]] void add_vectors(Columns<Count>& columns, index_t i, index_t end) const {
    constexpr int widest_bytes = 32;  // wider vectors leave more rows over
    using Vectors = HostVector<T, least(widest_bytes, host_vector_bytes)>;
    typename Vectors::type sums[Count]{};
    for (; i + Vectors::lanes <= end; i += Vectors::lanes) add_at(columns, i, 1, sums);
    for (int c = 0; c < Count; ++c) columns.sum[c] = Vectors::sum(sums[c]);
    for (int k = 1; k < Vectors::lanes && i < end; ++k, ++i) add_at(columns, i, 1, columns.sum);
  }

  template <int Count, class Step>
  [[gnu::always_inline]] void add_complex(Columns<Count>& columns, index_t first, index_t end, Step step) const {
    using Real = typename RealOf<T>::type;
    [[maybe_unused]] const Real row_sign = conjugate_by_rows ? -1 : 1;
    [[maybe_unused]] const Real column_sign = conjugate_by_columns ? -1 : 1;
    // Only a plain variable can be reduced in vectors.
    [[maybe_unused]] Real re0 = 0, im0 = 0, re1 = 0, im1 = 0;
    WEFT_SIMD_SUM(re0, im0, re1, im1)
    for (index_t i = first; i < end; ++i) {
      Real re = ByRows ? row_sums[i].real() : 0;
      Real im = ByRows ? row_sums[i].imag() : 0;
      const auto visit = [&](int c, Real& sum_re, Real& sum_im) {
        const Real a_re = columns.data[c][i * step].real();
        const Real a_im = columns.data[c][i * step].imag();
        if constexpr (ByRows) {
          re += a_re * columns.factor[c].real() - a_im * (row_sign * columns.factor[c].imag());
          im += a_re * columns.factor[c].imag() + a_im * (row_sign * columns.factor[c].real());
        }
        if constexpr (ByColumns) {
          sum_re += a_re * x[i].real() - a_im * (column_sign * x[i].imag());
          sum_im += a_re * x[i].imag() + a_im * (column_sign * x[i].real());
        }
      };
      visit(0, re0, im0);
      if constexpr (Count > 1) visit(1, re1, im1);
      if constexpr (ByRows) row_sums[i].real(re), row_sums[i].imag(im);
    }
    columns.sum[0] = T(re0, im0);
    if constexpr (Count > 1) columns.sum[1] = T(re1, im1);
  }
};

inline constexpr index_t usual_parts_per_thread = 8;

/// Up to `most_each` parts for each thread, so that a core which is held up costs little. Small work gets one.
inline index_t parts_for(index_t threads, index_t work, index_t most_each) {
  /// Each part starts with cold prefetchers.
  constexpr index_t smallest_part = 16 * host_grain;
  return threads == 1 ? 1 : threads * greatest(1, least(most_each, work / threads / smallest_part));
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
