#pragma once

// The matrix of one member of a batch, in 32-bit arithmetic. Its offsets count in the greatest common divisor of its
// steps, so they stay small however far apart the batch's size puts its elements.

#include <numeric>
#include "blas/src/generic/batch.hpp"

namespace weft::blas::detail {

/// The elements that a matrix holds.
struct Shape {
  int rows;
  int cols;
  int below;
  int above;

  /// Bit c tells whether it holds (i, j + c), for c below `count`.
  KOKKOS_FORCEINLINE_FUNCTION unsigned in_row(int i, int j, int count) const {
    const int first = Kokkos::min(Kokkos::max(i - below - j, 0), count);
    const int end = Kokkos::min(Kokkos::max(Kokkos::min(cols, i + above + 1) - j, 0), count);
    return i < rows ? ((1U << end) - 1) & (~0U << first) : 0;
  }

  KOKKOS_FUNCTION Shape transposed() const { return {cols, rows, above, below}; }
};

template <class Element>
class MemberMatrix {
 public:
  /// Offsets wrap, but those of stored elements are right.
  struct Steps {
    unsigned step;
    unsigned curve;

    KOKKOS_FORCEINLINE_FUNCTION unsigned operator()(unsigned index) const {
      return index * step + curve * (index * (index + 1) / 2);
    }
  };

  Element* data;
  Shape shape;
  /// Whether memory runs along the rows, so that neighbouring lanes should.
  bool is_transposed;

  static bool fits(const Matrix<Element>& a) {
    constexpr index_t most = index_t{1} << 30;
    const index_t unit = unit_of(a);
    const auto reach = [&](const Spacing& spacing, index_t n) {
      return Kokkos::abs(spacing.step / unit) * n + Kokkos::abs(spacing.curve / unit) * triangle_number(n);
    };
    return min(a.rows, a.cols) > 0 && max(a.rows, a.cols) < most / 2 && bytes_of<Element>(unit) < 2 * most &&
           reach(a.row, a.rows) + reach(a.col, a.cols) < 2 * most;
  }

  MemberMatrix(const Matrix<Element>& a, bool may_transpose)
      : data(a.data),
        shape{static_cast<int>(a.rows), static_cast<int>(a.cols), static_cast<int>(min(a.below, a.rows)),
              static_cast<int>(min(a.above, a.cols))},
        is_transposed(may_transpose && !a.runs_down_columns()),
        m_unit_bytes(static_cast<int>(bytes_of<Element>(unit_of(a)))),
        m_shape(is_transposed ? shape.transposed() : shape),
        m_lanes(steps_of(is_transposed ? a.col : a.row, unit_of(a))),
        m_line(steps_of(is_transposed ? a.row : a.col, unit_of(a))) {}

  /// Of the member whose (0, 0) is at `first`. Only the diagonal may be asked of one that is transposed.
  KOKKOS_FORCEINLINE_FUNCTION Element& at(Element* first, int i, int j) const {
    return *address(first, m_lanes(i) + m_line(j));
  }

  /// Calls `visit(c, is_stored, address)` for `Count` elements from (i, j) on: along a row, or if it is transposed,
  /// along a row of the transpose.
  template <int Count, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_in_line(Element* first, int i, int j, const Visit& visit) const {
    const unsigned bits = m_shape.in_row(i, j, Count);
    unsigned offset = m_lanes(i) + m_line(j);
    unsigned step = m_line.step + m_line.curve * j;
    WEFT_UNROLL
    for (int c = 0; c < Count; ++c, step += m_line.curve, offset += step)
      visit(c, (bits >> c & 1) != 0, address(first, offset));
  }

 private:
  static index_t unit_of(const Matrix<Element>& a) {
    return max(1, std::gcd(std::gcd(a.rows > 1 ? a.row.step : 0, a.row.curve),
                           std::gcd(a.cols > 1 ? a.col.step : 0, a.col.curve)));
  }
  static Steps steps_of(const Spacing& spacing, index_t unit) {
    return {static_cast<unsigned>(spacing.step / unit), static_cast<unsigned>(spacing.curve / unit)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Element* address(Element* first, unsigned offset) const {
    return moved(first, index_t{static_cast<int>(offset)} * m_unit_bytes);
  }

  int m_unit_bytes;
  Shape m_shape;
  Steps m_lanes;
  Steps m_line;
};

}  // namespace weft::blas::detail
