#pragma once

#include <weft/blas/detail/matrix.hpp>

namespace weft::blas::detail {

/// In a block of `rows` by `cols`, so that neighbouring threads take neighbours in memory.
struct PlaceInBlock {
  int i;
  int j;

  KOKKOS_FORCEINLINE_FUNCTION PlaceInBlock(unsigned number, bool down, unsigned rows, unsigned cols)
      : i(static_cast<int>(down ? number % rows : number / cols)),
        j(static_cast<int>(down ? number / rows : number % cols)) {}
};

/// One thread's share of each other strip of a lower triangle, and of the rows of B beside it. A strip starts at the
/// diagonal. A solve's time is its instructions, so each address follows from the last by additions.
template <class T, class Window>
class StripLoader {
  static constexpr int width = Window::width;
  /// A share of A is every so many elements of one column.
  static constexpr int stride = Window::loaders / width;
  static constexpr int count = Window::height / stride;
  static_assert(stride >= width, "only a share's first element may lie above the diagonal");
  static_assert(width * Window::columns <= Window::loaders);

 public:
  PlaceInBlock in_b;
  T input;
  T* output;  // where that came from, or null

  /// Starts to load the strip at row `top`.
  KOKKOS_FORCEINLINE_FUNCTION StripLoader(const Matrix<const T>& a, const Matrix<T>& b, int top, int rank,
                                          bool wants_diagonal)
      : in_b(rank, b.runs_down_columns(), width, Window::columns),
        m_in_a(rank, a.runs_down_columns(), stride, width),
        m_rows(a.rows - top),
        m_end(static_cast<int>(min(Window::height, a.below)) + m_in_a.j + 1),
        m_has_first(m_in_a.i > m_in_a.j || (m_in_a.i == m_in_a.j && wants_diagonal)),
        m_has_input(in_b.i < width && in_b.j < b.cols),
        m_a(a.data + a.row(top + m_in_a.i) + a.col(top + m_in_a.j)),
        m_down_strip(a.row.walk(top + m_in_a.i, stride)),
        m_drift(a.row.curve * stride * 2 * width),
        m_b(b.data + b.row(top + in_b.i) + b.col(in_b.j)),
        m_down_b(b.row.walk(top + in_b.i, 2 * width)) {
    const Spacing::Walk down = a.row.walk(top + m_in_a.i, 2 * width);
    const Spacing::Walk across = a.col.walk(top + m_in_a.j, 2 * width);
    m_to_next_strip = {down.change + across.change, down.growth + across.growth};
    load();
  }

  /// Calls `visit(i, j, element)`. The element is zero where A stores nothing, and on the diagonal unless that is
  /// wanted.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(const Visit& visit) const {
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) visit(m_in_a.i + k * stride, m_in_a.j, m_elements[k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_next() {
    m_a += m_to_next_strip.next();
    m_down_strip.change += m_drift;
    m_b += m_down_b.next();
    m_rows -= 2 * width;
    load();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void load() {
    const int end = static_cast<int>(min(m_end, m_rows)) - m_in_a.i;
    const bool has_input = m_has_input && in_b.i < m_rows;
    input = has_input ? *m_b : T(0);
    output = has_input ? m_b : nullptr;
    const T* element = m_a;
    Spacing::Walk walk = m_down_strip;
    WEFT_UNROLL
    for (int k = 0; k < count; ++k, element += walk.next())
      m_elements[k] = k * stride < end && (k > 0 || m_has_first) ? *element : T(0);
  }

  PlaceInBlock m_in_a;
  index_t m_rows;  // from this strip on
  int m_end;       // of the band in this column
  bool m_has_first;
  bool m_has_input;
  const T* m_a;
  Spacing::Walk m_to_next_strip{};
  Spacing::Walk m_down_strip;
  index_t m_drift;  // of that walk, from strip to strip
  T* m_b;
  Spacing::Walk m_down_b;
  T m_elements[count];
};

}  // namespace weft::blas::detail
