#pragma once

#include <weft/detail/host_writer.hpp>

#include "host_columns.hpp"

namespace weft::blas::detail {

/// Substitution on one host thread. It holds -x in the unknowns' place, so that ColumnPass's sums subtract.
template <class T>
class HostSolve {
 public:
  HostSolve(const Operand<T>& a, T* x)
      : m_a(a),
        m_x(x),
        m_forward(a.stored.above <= 0),
        m_push{a.stored, a.conjugated, false, x, nullptr, x, nullptr},
        m_pull{a.stored.transposed(), false, a.conjugated, nullptr, x, nullptr, x} {}

  void operator()() const {
    /// A shorter column is too short for a vector loop.
    constexpr index_t shortest_column = 12;
    /// Shorter columns share pages, and are prefetched well only if they are read one after the other.
    constexpr index_t shortest_in_group = 4096 / sizeof(T);
    const HostSolve local = *this;
    const index_t length = m_a.stored.diagonals();
    if (!m_a.stored.is_packed() && (length < shortest_column || m_a.stored.runs_along_diagonals()))
      return local.by_rows();
    length < shortest_in_group ? local.by_columns() : local.by_groups();
  }

 private:
  /// For a narrow band, whose time is that of the chain from one unknown to the next. So the last stays in a register.
  void by_rows() const {
    const Matrix<const T>& a = m_a.stored;
    const index_t direction = m_forward ? 1 : -1;
    const index_t width = a.diagonals() - 1;
    const index_t along_row = direction * a.col.step;
    T last(0);
    for (index_t done = 0, i = m_forward ? 0 : a.rows - 1; done < a.rows; ++done, i += direction) {
      const T* diagonal = a.data + i * (a.row.step + a.col.step);
      T sum = m_x[i];
      for (index_t back = least(done, width); back > 1; --back)
        add_product(sum, conjugate_if(m_a.conjugated, diagonal[-back * along_row]), m_x[i - back * direction]);
      if (least(done, width) > 0) add_product(sum, conjugate_if(m_a.conjugated, diagonal[-along_row]), last);
      last = m_a.structure == Structure::UnitDiagonal ? -sum : -sum / conjugate_if(m_a.conjugated, *diagonal);
      m_x[i] = last;
    }
  }

  void by_columns() const {
    const Matrix<const T>& a = m_a.stored;
    const bool pushes = a.runs_down_columns();
    for (index_t done = 0; done < a.rows; ++done) {
      const index_t i = m_forward ? done : a.rows - 1 - done;
      if (!pushes) add_column(m_pull, i, m_forward ? a.first_col(i) : i + 1, m_forward ? i : a.end_col(i));
      finish(i, m_x[i]);
      if (pushes) add_column(m_push, i, m_forward ? i + 1 : a.first_row(i), m_forward ? a.end_row(i) : i);
    }
  }

  /// A column of a band prefetches, stretch by stretch, the one that comes a little later.
  template <class Pass>
  [[gnu::always_inline]] void add_column(const Pass& pass, index_t j, index_t first, index_t end) const {
    constexpr index_t stretch = 512 / sizeof(T);
    const Matrix<const T>& a = pass.a;
    const index_t ahead = m_forward ? 3 : -3;
    if (a.row.step == 1 && a.diagonals() < a.rows && j + ahead >= 0 && j + ahead < a.cols) {
      for (; end - first > stretch; first += stretch) {
        prefetch_lines(&a(first + ahead, j + ahead), bytes_of<T>(stretch));
        pass.add_column(j, first, first + stretch);
      }
      prefetch_lines(&a(first + ahead, j + ahead), bytes_of<T>(end - first));
    }
    pass.add_column(j, first, end);
  }

  void by_groups() const {
    constexpr index_t group = ColumnPass<T, true, false>::group;
    const index_t n = m_a.stored.rows;
    const bool pushes = m_a.stored.runs_down_columns();
    for (index_t done = 0; done < n; done += group) {
      const index_t first = m_forward ? done : greatest(0, n - done - group);
      const index_t end = m_forward ? least(n, done + group) : n - done;
      if (!pushes) m_pull(first, end, m_forward ? 0 : end, m_forward ? first : n);
      solve_block(first, end);
      if (pushes) m_push(first, end, m_forward ? end : 0, m_forward ? n : first);
    }
  }

  [[gnu::always_inline]] void solve_block(index_t first, index_t end) const {
    const index_t direction = m_forward ? 1 : -1;
    const index_t width = m_a.stored.diagonals() - 1;
    for (index_t done = 0; done < end - first; ++done) {
      const index_t i = m_forward ? first + done : end - 1 - done;
      T sum = m_x[i];
      for (index_t j = i - direction * least(done, width); j != i; j += direction)
        add_product(sum, conjugate_if(m_a.conjugated, m_a.stored(i, j)), m_x[j]);
      finish(i, sum);
    }
  }

  [[gnu::always_inline]] void finish(index_t i, const T& sum) const {
    m_x[i] = m_a.structure == Structure::UnitDiagonal ? -sum : -sum / m_a.diagonal(i);
  }

  Operand<T> m_a;
  T* m_x;
  bool m_forward;
  ColumnPass<T, true, false> m_push;  // a column's unknown into the rows after it
  ColumnPass<T, false, true> m_pull;  // the unknowns found so far into a row's sum
};

}  // namespace weft::blas::detail
