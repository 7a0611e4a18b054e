#pragma once

// The host's inner loop for level 2: a pass down a few columns at once.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/host/vector.hpp>
#include <weft/detail/host/writer.hpp>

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

/// Adds a(i, j) factor(j) to `row_sums[i]`, and a(i, j) x[i] to `column_sums[j]`, over the stored elements of a block.
template <class T, bool ByRows, bool ByColumns>
struct ColumnPass {
  /// Enough to load each row's sum and input seldom, and few enough for the vector registers.
  static constexpr int group = is_complex<T> && host_vector_bytes < 64 ? 2 : 4;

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
    const auto top = [&](index_t j) { return max(first_row, local.a.first_row(j)); };
    const auto bottom = [&](index_t j) { return min(end_row, local.a.end_row(j)); };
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
    if constexpr (!std::is_same_v<Step, index_t>) first = add_vectors(columns, first, end);
    for (index_t i = first; i < end; ++i) add_row(columns, i, step);
    for (int c = 0; c < Count && ByColumns; ++c) column_sums[j + c] += columns.sum[c];
  }

  template <int Count, class Step>
  [[gnu::always_inline]] void add_row(Columns<Count>& columns, index_t i, Step step) const {
    T row_sum = ByRows ? row_sums[i] : T(0);
    for (int c = 0; c < Count; ++c) {
      const T element = columns.data[c][i * step];
      if constexpr (ByRows) add_product(row_sum, conjugate_if(conjugate_by_rows, element), columns.factor[c]);
      if constexpr (ByColumns) add_product(columns.sum[c], conjugate_if(conjugate_by_columns, element), x[i]);
    }
    if constexpr (ByRows) row_sums[i] = row_sum;
    asm volatile("");  // too few are left for the compiler's vectors
  }

  /// Returns the first row that is left. A compiler's own reduction takes longer to start and end than a short column
  /// does to add. A complex product is two real ones: of the parts as they lie, and with one side's parts exchanged.
  template <int Count>
  [[gnu::always_inline]] index_t add_vectors(Columns<Count>& columns, index_t i, index_t end) const {
    using Real = typename RealOf<T>::type;
    constexpr int widest_bytes = is_complex<T> && Count > 1 ? 64 : 32;  // wider vectors leave more rows over
    using Vectors = HostVector<Real, min(widest_bytes, host_vector_bytes)>;
    using Lanes = typename Vectors::type;
    constexpr index_t rows = sizeof(Lanes) / sizeof(T);
    if (i + rows > end) return i;
    const Real row_sign = is_complex<T> && conjugate_by_rows ? -1 : 1;
    Lanes factor[Count];
    Lanes cross_factor[Count];
    for (int c = 0; c < Count; ++c) {
      const Real re = Kokkos::real(columns.factor[c]);
      const Real im = Kokkos::imag(columns.factor[c]);
      factor[c] = Vectors::pairs_of(re, row_sign * re);
      cross_factor[c] = Vectors::pairs_of(-row_sign * im, im);
    }
    Lanes sums[Count]{};
    Lanes cross_sums[Count]{};
    for (; i + rows <= end; i += rows) {
      Lanes row_sum = ByRows ? load_unaligned<Lanes>(row_sums + i) : Lanes{};
      const Lanes input = ByColumns ? load_unaligned<Lanes>(x + i) : Lanes{};
      for (int c = 0; c < Count; ++c) {
        const auto element = load_unaligned<Lanes>(columns.data[c] + i);
        if constexpr (ByRows) row_sum += element * factor[c];
        if constexpr (ByRows && is_complex<T>) row_sum += Vectors::exchanged(element) * cross_factor[c];
        if constexpr (ByColumns) sums[c] += element * input;
        if constexpr (ByColumns && is_complex<T>) cross_sums[c] += element * Vectors::exchanged(input);
      }
      if constexpr (ByRows) store_unaligned(row_sums + i, row_sum);
    }
    for (int c = 0; c < Count && ByColumns; ++c) {
      if constexpr (is_complex<T>) {
        const Real sign = conjugate_by_columns ? -1 : 1;
        columns.sum[c] = T(Vectors::sum(sums[c] * Vectors::pairs_of(1, -sign)),
                           Vectors::sum(cross_sums[c] * Vectors::pairs_of(1, sign)));
      } else {
        columns.sum[c] = Vectors::sum(sums[c]);
      }
    }
    return i;
  }
};

inline constexpr index_t usual_parts_per_thread = 8;

/// Up to `max_each` parts for each thread, so that a core which is stored up costs little. Small work gets one.
inline index_t parts_for(index_t threads, index_t work, index_t max_each) {
  /// Each part starts with cold prefetchers.
  constexpr index_t smallest_part = 16 * host_grain;
  return threads == 1 ? 1 : threads * max(1, min(max_each, work / threads / smallest_part));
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
    const index_t j = min(end, a.rows + a.above);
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
