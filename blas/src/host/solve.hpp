#pragma once

#include <weft/blas/detail/generic/solve.hpp>
#include <weft/detail/exec/lease.hpp>

#include "blas/src/host/columns.hpp"

namespace weft::blas::detail {

/// The order in which a host's thread takes a triangle's elements.
enum class SolveOrder { Rows, Diagonals, ShortColumns, Columns, Groups };
constexpr auto labels_of(SolveOrder /*any*/) {
  return std::array{"rows", "diagonals", "short columns", "columns", "groups of columns"};
}

/// Substitution by one host thread. It holds -x in the unknowns' place, so that ColumnPass's sums subtract.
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

  /// Of a band whose memory runs along its diagonals: a line or two of each.
  static constexpr index_t rows_together = 8;

  /// Each order runs on a copy of its own, which no store can alias, so that the members stay in registers. The first
  /// three need storage that is not packed.
  void operator()(SolveOrder order) const {
    const Matrix<const T> a = m_a.stored;
    const auto stored = [a](index_t i, index_t j) { return a.data[i * a.row.step + j * a.col.step]; };
    switch (order) {
      case SolveOrder::Rows:
        // With no chain the time is that of the instructions, and a known width saves many.
        if (a.diagonals() == 1) return HostSolve(*this).by_rows(0, a.rows, stored, 0, 0);
        return HostSolve(*this).by_rows(0, a.rows, stored, a.diagonals() - 1, 0);
      case SolveOrder::Diagonals:
        return HostSolve(*this).by_diagonals(stored);
      case SolveOrder::ShortColumns:
        return HostSolve(*this).by_short_columns();
      case SolveOrder::Columns:
        return HostSolve(*this).by_columns();
      case SolveOrder::Groups:
        return HostSolve(*this).by_groups();
    }
  }

  /// Takes the solved unknowns `cols` to the `rows`, which come later.
  void pass_on(Span cols, Span rows) const {
    m_pushes ? m_push(cols.first, cols.end, rows.first, rows.end) : m_pull(rows.first, rows.end, cols.first, cols.end);
  }

 private:
  /// Half of the vector registers.
  static constexpr index_t max_sum_bytes = 256;

  index_t direction() const { return m_forward ? 1 : -1; }
  index_t ahead_in(const Matrix<const T>& a) const { return direction() * columns_ahead(a); }

  /// Solves the diagonal block [first, end), term by term. Its time is that of the chain from one unknown to the next,
  /// so the last stays in a register. A row reaches back over `width` unknowns, and `before` lie before the block.
  template <class Stored>
  [[gnu::always_inline]] void by_rows(index_t first, index_t end, const Stored& stored, index_t width,
                                      index_t before) const {
    const index_t step = direction();
    index_t i = m_forward ? first : end - 1;
    T last = before > 0 ? m_x[i - step] : T(0);
    for (index_t done = before; done < before + end - first; ++done, i += step) {
      const auto element = [&](index_t back) { return conjugate_if(m_a.conjugated, stored(i, i - back * step)); };
      T sum = m_x[i];
      for (index_t back = min(done, width); back > 1; --back) add_product(sum, element(back), m_x[i - back * step]);
      if (min(done, width) > 0) add_product(sum, element(1), last);
      m_x[i] = last = m_a.structure == Structure::UnitDiagonal ? -sum : divide(-sum, element(0));
    }
  }

  /// A diagonal that lies d rows back meets only known unknowns in the next d rows, and so goes in vectors.
  template <class Stored>
  [[gnu::always_inline]] void by_diagonals(const Stored& stored) const {
    const index_t n = m_a.stored.rows;
    for (index_t done = 0; done < n; done += rows_together) {
      if (done > 0) add_diagonals<rows_together>(done);
      const index_t count = min(rows_together, n - done);
      const index_t first = m_forward ? done : n - done - count;
      by_rows(first, first + count, stored, rows_together - 1, done);
    }
  }

  /// To the `Rows` rows after the `done` ones, from the diagonals that are too near for twice as many.
  template <index_t Rows>
  void add_diagonals(index_t done) const {
    constexpr bool is_widest = bytes_of<T>(Rows * parts_of<T>) >= max_sum_bytes;
    const Matrix<const T>& a = m_a.stored;
    if constexpr (!is_widest) {
      if (done % (2 * Rows) == 0 && a.diagonals() > 2 * Rows) add_diagonals<2 * Rows>(done);
    }
    const index_t along = a.row.step + a.col.step;
    const index_t count = min(Rows, a.rows - done);
    const index_t first = m_forward ? done : a.rows - done - count;
    const index_t end = min(is_widest ? a.rows : 2 * Rows, min(a.diagonals(), done + count));
    const index_t end_of_whole = count == Rows && along == 1 ? max(Rows, min(end, done + 1)) : Rows;
    add_whole_diagonals<Rows>(first, end_of_whole);
    for (index_t back = end_of_whole; back < end; ++back) {
      const index_t j = first - back * direction();
      const T* diagonal = a.data + first * a.row.step + j * a.col.step;
      for (index_t r = max(0, -j); r < min(count, a.rows - j); ++r)
        add_product(m_x[first + r], conjugate_if(m_a.conjugated, diagonal[r * along]), m_x[j + r]);
    }
  }

  /// A complex product is two real ones, as in ColumnPass.
  template <index_t Rows>
  [[gnu::always_inline]] void add_whole_diagonals(index_t first, index_t end) const {
    using Real = typename RealOf<T>::type;
    using Vectors = HostVector<Real, min(32, host_vector_bytes)>;
    using Lanes = typename Vectors::type;
    constexpr index_t in_vector = sizeof(Lanes) / sizeof(T);
    /// There are too many diagonals for the CPU's own prefetcher.
    constexpr index_t bytes_ahead = 256;
    const Matrix<const T>& a = m_a.stored;
    const index_t ahead = max(Rows, bytes_ahead / bytes_of<T>(1)) * direction();
    Lanes sums[Rows / in_vector]{};
    Lanes cross_sums[Rows / in_vector]{};
    for (index_t back = Rows; back < end; ++back) {
      const index_t j = first - back * direction();
      const T* diagonal = a.data + first * a.row.step + j * a.col.step;
      prefetch_lines(diagonal + ahead, bytes_of<T>(Rows));
      for (index_t v = 0; v < Rows / in_vector; ++v) {
        const auto element = load_unaligned<Lanes>(diagonal + v * in_vector);
        const auto known = load_unaligned<Lanes>(m_x + j + v * in_vector);
        sums[v] += element * known;
        if constexpr (is_complex<T>) cross_sums[v] += element * Vectors::exchanged(known);
      }
    }
    for (index_t v = 0; v < Rows / in_vector; ++v) {
      T* rows = m_x + first + v * in_vector;
      if constexpr (is_complex<T>) {
        const Real sign = m_a.conjugated ? -1 : 1;
        for (index_t r = 0; r < in_vector; ++r)
          rows[r] +=
              T(sums[v][2 * r] - sign * sums[v][2 * r + 1], cross_sums[v][2 * r] + sign * cross_sums[v][2 * r + 1]);
      } else {
        store_unaligned(rows, load_unaligned<Lanes>(rows) + sums[v]);
      }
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
      const index_t count = min(later, a.diagonals() - 1);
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
      by_rows(j, j + 1, a, 0, 0);
      if (m_pushes) m_push.add_column(j, m_forward ? j + 1 : a.first_row(j), m_forward ? a.end_row(j) : j);
    }
  }

  void by_groups() const {
    constexpr index_t group = ColumnPass<T, true, false>::group;
    const Matrix<const T>& a = m_a.stored;
    const index_t n = a.rows;
    for (index_t done = 0; done < n; done += group) {
      const index_t first = m_forward ? done : max(0, n - done - group);
      const index_t end = m_forward ? min(n, done + group) : n - done;
      if (!m_pushes) m_pull(first, end, m_forward ? 0 : end, m_forward ? first : n);
      by_rows(first, end, a, a.diagonals() - 1, 0);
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

/// One thread solves each diagonal block of that `size`, and then all take it to the rows that follow.
template <class Exec, class T>
void solve_on_host(const Exec& exec, const Operand<T>& a, const Vector<T>& x, index_t size, SolveOrder order) {
  const index_t n = x.extent(0);
  const bool strided = x.stride(0) != 1;
  const Lease lease(exec, strided ? bytes_of<T>(n) : 0);
  T* work = strided ? lease.as<T>() : x.data();
  const index_t blocks = ceil_div(n, size);
  for (index_t done = 0; done < blocks; ++done) {
    const Span own = part_of(n, size, runs_forward(a) ? done : blocks - 1 - done);
    host_tasks("weft::blas::solve", exec, 1, [&](index_t /*only*/) {
      for (index_t i = 0; done == 0 && strided && i < n; ++i) work[i] = x(i);
      HostSolve<T>({a.stored.block(own.first, own.first, own.size(), own.size()), a.structure, a.conjugated},
                   work + own.first)(order);
      for (index_t i = 0; done == blocks - 1 && i < n; ++i) x(i) = -work[i];
    });
    const Span later =
        runs_forward(a) ? Span{own.end, a.stored.end_row(own.end - 1)} : Span{a.stored.first_row(own.first), own.first};
    host_ranges("weft::blas::solve::rows", exec, later.size(), own.size(), [&](index_t first, index_t end) {
      HostSolve<T>(a, work).pass_on(own, {later.first + first, later.first + end});
    });
  }
}

}  // namespace weft::blas::detail
