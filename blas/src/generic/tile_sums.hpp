#pragma once

// A tile of a matrix times a vector, in one pass, by the lanes of one thread. Memory runs down the columns, and the
// lanes lie along it. Each keeps to the same few rows.

#include <weft/blas/detail/generic/matvec.hpp>

namespace weft::blas::detail {

inline constexpr int tile_lanes = 32;

/// The sums of the columns that a lane reads together. More would leave a device too few threads.
template <class T>
struct ColumnSums {
  static constexpr int count = sizeof(T) == 4 ? 2 * terms_in_flight : terms_in_flight;
  T of[count] = {};

  KOKKOS_FORCEINLINE_FUNCTION ColumnSums& operator+=(const ColumnSums& other) {
    WEFT_UNROLL
    for (int c = 0; c < count; ++c) of[c] += other.of[c];
    return *this;
  }
};

/// Where a tile's sums go, from its first row and column on. Null for those that are not wanted.
template <class T>
struct TileSums {
  T* of_rows;
  T* of_columns;
  bool conjugate_by_rows;
  bool conjugate_by_columns;
};

/// Those columns of a tile, from `first` on.
template <class T, int Lanes>
class ColumnGroup {
 public:
  using Sums = ColumnSums<T>;

  KOKKOS_FORCEINLINE_FUNCTION ColumnGroup(const Matrix<const T>& a, Span rows, index_t first, int count,
                                          const Vector<const T>& x, const TileSums<T>& to)
      : m_a(a),
        m_x(x),
        m_to(to),
        m_top(rows.first),
        m_first(first),
        m_corner(&a(rows.first, first)),
        m_height(static_cast<int>(rows.size())),
        m_count(count),
        m_lowest(clamped(rows.first - a.below - first)),
        m_highest(clamped(rows.first + a.above - first)),
        m_first_whole(count == width && a.row.step == 1 ? width - 1 - m_highest : m_height),
        m_end_whole(Kokkos::min(m_height, 1 - m_lowest)) {
    WEFT_UNROLL
    for (int c = 0; c < width; ++c) m_factor[c] = to.of_rows != nullptr && c < count ? x(first + c) : T(0);
  }

  /// Adds the lane's rows to their sums, and to its `own` sums of the columns.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int lane, Sums& own) const {
    WEFT_UNROLL_BY(1)
    for (int k = lane; k < m_end_whole; k += rows_together * Lanes) add_whole_rows(k, own);
    if (m_first_whole <= 0 && m_end_whole == m_height) return;
    WEFT_UNROLL_BY(1)
    for (int k = lane; k < m_height; k += Lanes) {
      if (!is_whole(k) && k + m_highest >= 0 && k + m_lowest < m_count) add_row(k, own);
    }
  }

 private:
  static constexpr int width = Sums::count;
  /// A lane then has 128 bytes in flight, or 256 of complex floats, whose arithmetic takes longest.
  static constexpr int rows_together = !is_complex<T> ? 2 : sizeof(T) == 8 ? 4 : 1;

  KOKKOS_FORCEINLINE_FUNCTION int clamped(index_t c) const { return static_cast<int>(max(-m_height, min(c, width))); }

  /// Such a row holds all the columns, and so needs no test for each.
  KOKKOS_FORCEINLINE_FUNCTION bool is_whole(int k) const { return k >= m_first_whole && k < m_end_whole; }

  KOKKOS_FORCEINLINE_FUNCTION void add_term(const T& element, int c, const T& input, T& of_row, Sums& own) const {
    add_product(of_row, conjugate_if(m_to.conjugate_by_rows, element), m_factor[c]);
    add_product(own.of[c], conjugate_if(m_to.conjugate_by_columns, element), input);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_whole_rows(int first_row, Sums& own) const {
    T element[rows_together][width] = {};
    T sum[rows_together] = {};
    T input[rows_together] = {};
    WEFT_UNROLL
    for (int r = 0, k = first_row; r < rows_together; ++r, k += Lanes) {
      if (is_whole(k) && m_to.of_rows != nullptr) sum[r] = m_to.of_rows[k];
      if (is_whole(k) && m_to.of_columns != nullptr) input[r] = m_x(m_top + k);
    }
    const T* address = m_corner + first_row;
    Spacing::Walk walk = m_a.col.walk(m_first, 1);
    WEFT_UNROLL
    for (int c = 0; c < width; ++c, address += walk.next()) {
      WEFT_UNROLL
      for (int r = 0; r < rows_together; ++r) {
        if (is_whole(first_row + r * Lanes)) element[r][c] = address[index_t{r} * Lanes];
      }
    }
    WEFT_UNROLL
    for (int r = 0, k = first_row; r < rows_together; ++r, k += Lanes) {
      WEFT_UNROLL
      for (int c = 0; c < width; ++c) add_term(element[r][c], c, input[r], sum[r], own);
      if (is_whole(k) && m_to.of_rows != nullptr) m_to.of_rows[k] = sum[r];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_row(int k, Sums& own) const {
    const auto is_stored = [&](int c) { return c < m_count && c >= k + m_lowest && c <= k + m_highest; };
    const T* address = m_corner + k * m_a.row.step;
    Spacing::Walk walk = m_a.col.walk(m_first, 1);
    T element[width];
    WEFT_UNROLL
    for (int c = 0; c < width; ++c, address += walk.next()) element[c] = is_stored(c) ? *address : T(0);
    T sum = m_to.of_rows != nullptr ? m_to.of_rows[k] : T(0);
    const T input = m_to.of_columns != nullptr ? m_x(m_top + k) : T(0);
    WEFT_UNROLL
    for (int c = 0; c < width; ++c) {
      if (is_stored(c)) add_term(element[c], c, input, sum, own);
    }
    if (m_to.of_rows != nullptr) m_to.of_rows[k] = sum;
  }

  const Matrix<const T>& m_a;
  const Vector<const T>& m_x;
  const TileSums<T>& m_to;
  index_t m_top;
  index_t m_first;
  const T* m_corner;
  int m_height;
  int m_count;
  int m_lowest;  // row k holds the columns from k + m_lowest to k + m_highest
  int m_highest;
  int m_first_whole;
  int m_end_whole;
  T m_factor[width];
};

/// Inside `for_each_thread`: sums a(i, j) x(j) along each row of a tile, and a(i, j) x(i) down each column.
template <class Where, class T>
KOKKOS_FORCEINLINE_FUNCTION void sum_tile(const Where& where, const Matrix<const T>& a, Span rows, Span cols,
                                          const Vector<const T>& x, const TileSums<T>& to) {
  using Sums = ColumnSums<T>;
  constexpr int lanes = is_alone<Where> ? 1 : tile_lanes;
  if (to.of_rows != nullptr) {
    for_each_lane(where, {0, lanes}, [&](index_t lane) {
      for (index_t k = lane; k < rows.size(); k += lanes) to.of_rows[k] = T(0);
    });
  }
  WEFT_UNROLL_BY(1)
  for (index_t first = cols.first; first < cols.end; first += Sums::count) {
    const int count = static_cast<int>(min(Sums::count, cols.end - first));
    const ColumnGroup<T, lanes> group(a, rows, first, count, x, to);
    if (to.of_columns == nullptr) {
      Sums unused;
      for_each_lane(where, {0, lanes}, [&](index_t lane) { group(static_cast<int>(lane), unused); });
      continue;
    }
    const Sums sums = lane_sum<Sums>(where, lanes, [&](int lane, Sums& own) { group(lane, own); });
    on_one_lane(where, [&] {
      WEFT_UNROLL
      for (int c = 0; c < Sums::count; ++c) {
        if (c < count) to.of_columns[first - cols.first + c] = sums.of[c];
      }
    });
  }
}

}  // namespace weft::blas::detail

template <class T>
struct Kokkos::reduction_identity<weft::blas::detail::ColumnSums<T>> {
  KOKKOS_FUNCTION static weft::blas::detail::ColumnSums<T> sum() { return {}; }
};
