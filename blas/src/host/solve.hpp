#pragma once

#include <weft/blas/detail/generic/solve.hpp>
#include <weft/detail/exec/lease.hpp>

#include "host/columns.hpp"

namespace weft::blas::detail {

/// Substitution on one host thread. It holds -x in the unknowns' place, so that ColumnPass's sums subtract.
template <class T>
class HostSolve {
 public:
  HostSolve(const Operand<T>& a, T* x)
      : m_a(a),
        m_x(x),
        m_forward(runs_forward(a)),
        m_pushes(a.stored.runs_down_columns()),
        m_push{a.stored, a.conjugated, false, x, nullptr, x, nullptr, ahead_in(a.stored)},
        m_pull{a.stored.transposed(), false, a.conjugated, nullptr, x, nullptr, x, ahead_in(a.stored.transposed())} {}

  /// Each schedule runs on a copy of its own, which no store can alias, so that the members stay in registers.
  void operator()() const {
    /// A column's vectors wait for the last column's stores, which they straddle. A row's must be summed up.
    constexpr index_t shortest_column_for_vectors = 22;
    constexpr index_t shortest_row_for_vectors = 32;
    const index_t shortest_for_vectors = m_pushes ? shortest_column_for_vectors : shortest_row_for_vectors;
    /// Up to here a row's terms take no longer than the division.
    constexpr index_t longest_row_of_columns = 6;
    const Matrix<const T> a = m_a.stored;
    const bool is_short = !a.is_packed() && a.diagonals() < shortest_for_vectors;
    const auto stored = [a](index_t i, index_t j) { return a.data[i * a.row.step + j * a.col.step]; };
    if (a.runs_along_diagonals() || (is_short && (!m_pushes || a.diagonals() <= longest_row_of_columns)))
      return HostSolve(*this).by_rows(0, a.rows, stored);
    if (is_short) return HostSolve(*this).by_short_columns();
    // Columns that share pages are fastest one after the other.
    if (m_pushes ? bytes_of<T>(a.diagonals()) < page_bytes : m_pull.ahead != 0) return HostSolve(*this).by_columns();
    HostSolve(*this).by_groups();
  }

 private:
  index_t direction() const { return m_forward ? 1 : -1; }
  index_t ahead_in(const Matrix<const T>& a) const { return direction() * columns_ahead(a); }

  /// Solves the diagonal block [first, end), term by term. Its time is that of the chain from one unknown to the next,
  /// so the last stays in a register.
  template <class Stored>
  [[gnu::always_inline]] void by_rows(index_t first, index_t end, const Stored& stored) const {
    const index_t step = direction();
    const index_t width = m_a.stored.diagonals() - 1;
    T last(0);
    for (index_t done = 0, i = m_forward ? first : end - 1; done < end - first; ++done, i += step) {
      const auto element = [&](index_t back) { return conjugate_if(m_a.conjugated, stored(i, i - back * step)); };
      T sum = m_x[i];
      for (index_t back = least(done, width); back > 1; --back) add_product(sum, element(back), m_x[i - back * step]);
      if (least(done, width) > 0) add_product(sum, element(1), last);
      m_x[i] = last = m_a.structure == Structure::UnitDiagonal ? -sum : divide(-sum, element(0));
    }
  }

  /// Takes each unknown to the rows after it, term by term.
  [[gnu::always_inline]] void by_short_columns() const {
    const Matrix<const T>& a = m_a.stored;
    const index_t step = direction();
    for (index_t later = a.rows - 1, j = m_forward ? 0 : later; later >= 0; --later, j += step) {
      m_push.prefetch_for(j);
      const T* diagonal = a.data + j * (a.row.step + a.col.step);
      const auto element = [&](index_t on) { return conjugate_if(m_a.conjugated, diagonal[on * step * a.row.step]); };
      const T found = m_x[j] = m_a.structure == Structure::UnitDiagonal ? -m_x[j] : divide(-m_x[j], element(0));
      const auto push = [&](index_t on) {
        add_product(m_x[j + on * step], element(on), found);
        asm volatile("");  // else GCC uses vectors
      };
      const index_t count = least(later, a.diagonals() - 1);
      index_t on = 1;
      for (; on + 3 <= count; on += 4) push(on), push(on + 1), push(on + 2), push(on + 3);
      for (; on <= count; ++on) push(on);
    }
  }

  [[gnu::always_inline]] void by_columns() const {
    const Matrix<const T>& a = m_a.stored;
    for (index_t done = 0; done < a.rows; ++done) {
      const index_t j = m_forward ? done : a.rows - 1 - done;
      if (!m_pushes) m_pull.add_column(j, m_forward ? a.first_col(j) : j + 1, m_forward ? j : a.end_col(j));
      by_rows(j, j + 1, a);
      if (m_pushes) m_push.add_column(j, m_forward ? j + 1 : a.first_row(j), m_forward ? a.end_row(j) : j);
    }
  }

  void by_groups() const {
    constexpr index_t group = ColumnPass<T, true, false>::group;
    const Matrix<const T>& a = m_a.stored;
    const index_t n = a.rows;
    for (index_t done = 0; done < n; done += group) {
      const index_t first = m_forward ? done : greatest(0, n - done - group);
      const index_t end = m_forward ? least(n, done + group) : n - done;
      if (!m_pushes) m_pull(first, end, m_forward ? 0 : end, m_forward ? first : n);
      by_rows(first, end, a);
      if (m_pushes) m_push(first, end, m_forward ? end : 0, m_forward ? n : first);
    }
  }

  Operand<T> m_a;
  T* m_x;
  bool m_forward;
  bool m_pushes;
  ColumnPass<T, true, false> m_push;  // a column's unknown into the rows after it
  ColumnPass<T, false, true> m_pull;  // the unknowns found so far into a row's sum
};

template <class Exec, class T>
void run_solve(OnHost /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  const Region region(exec, routine, "blocks");
  const index_t n = x.extent(0);
  const bool strided = x.stride(0) != 1;
  const Lease lease(exec, strided ? bytes_of<T>(n) : 0);
  T* work = strided ? lease.as<T>() : x.data();
  host_tasks("weft::blas::solve", exec, 1, [&](index_t /*only*/) {
    for (index_t i = 0; strided && i < n; ++i) work[i] = x(i);
    HostSolve<T>(a, work)();
    for (index_t i = 0; i < n; ++i) x(i) = -work[i];
  });
}

}  // namespace weft::blas::detail
