#pragma once

// A triangle applied in place. A team takes a few columns of B down it, a strip of A's columns at a time. Each row of a
// window that starts at the strip has a thread, which keeps the row's sums in its registers.

#include <weft/detail/exec/device_teams.hpp>

#include "blas/src/device/pivot.hpp"
#include "blas/src/generic/matmul.hpp"
#include "blas/src/generic/reversed.hpp"

namespace weft::blas::detail {

template <class T, int Height, int ColumnsForThread>
struct Windows {
  static constexpr int height = Height;
  static constexpr int columns_for_thread = ColumnsForThread;
  static constexpr int columns = team_size / Height * ColumnsForThread;
  /// Of a strip. One thread solves with its diagonal block, between two barriers.
  static constexpr int width = 8;

  /// Whether the window holds all the rows that a strip reaches.
  static bool fits(const Matrix<const T>& a) { return a.rows <= Height || a.diagonals() + width <= Height; }
};

/// A team for each column.
template <class T>
using TallWindows = Windows<T, team_size, 1>;
template <class T>
using WideWindows = Windows<T, 64, 4>;

/// In a block of `rows` by `cols`, so that neighbouring threads take neighbours in memory.
struct PlaceInBlock {
  int i;
  int j;

  KOKKOS_FORCEINLINE_FUNCTION PlaceInBlock(unsigned number, bool down, unsigned rows, unsigned cols)
      : i(static_cast<int>(down ? number % rows : number / cols)),
        j(static_cast<int>(down ? number / rows : number % cols)) {}
};

/// One thread's share of each strip in turn, and of the rows of B beside it. A solve's time is its instructions, so
/// each address follows from the last by additions.
template <class T, class Window>
class StripLoader {
 public:
  static constexpr int count = Window::height * Window::width / team_size;
  struct Share {
    T a[count];
    T input;
    T* output;  // or null
  };

  KOKKOS_FORCEINLINE_FUNCTION static PlaceInBlock in_strip(const Matrix<const T>& a, int rank, int k) {
    return PlaceInBlock(k * team_size + rank, a.runs_down_columns(), Window::height, Window::width);
  }
  KOKKOS_FORCEINLINE_FUNCTION static PlaceInBlock in_b(const Matrix<T>& b, int rank) {
    return PlaceInBlock(rank, b.runs_down_columns(), Window::width, Window::columns);
  }

  /// It loads the elements of A that `is_term` names, and zeros for the others.
  template <class IsTerm>
  KOKKOS_FORCEINLINE_FUNCTION StripLoader(const Matrix<const T>& a, const Matrix<T>& b, int rank, const IsTerm& is_term)
      : m_rows(a.rows) {
    constexpr int width = Window::width;
    const PlaceInBlock first = in_strip(a, rank, 0);
    const Spacing::Walk down = a.row.walk(first.i, width);
    const Spacing::Walk across = a.col.walk(first.j, width);
    const auto within = [&](int top) {
      return a.runs_down_columns() ? a.col.walk(top + first.j, team_size / Window::height)
                                   : a.row.walk(top + first.i, team_size / width);
    };
    m_a = a.data + a.row(first.i) + a.col(first.j);
    m_to_next_strip = {down.change + across.change, down.growth + across.growth};
    m_within_strip = within(0);
    m_drift = within(width).change - m_within_strip.change;
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) {
      const PlaceInBlock at = in_strip(a, rank, k);
      m_row_of_a[k] = is_term(at.i, at.j) ? at.i : Window::height;
    }
    const PlaceInBlock at = in_b(b, rank);
    m_b = b.data + b.row(at.i) + b.col(at.j);
    m_down_b = b.row.walk(at.i, width);
    m_row_of_b = at.i < width && at.j < b.cols ? at.i : Window::height;
  }

  KOKKOS_FORCEINLINE_FUNCTION Share next() {
    const auto rows = static_cast<int>(min(Window::height, m_rows));
    Share share;
    const T* element = m_a;
    Spacing::Walk walk = m_within_strip;
    WEFT_UNROLL
    for (int k = 0; k < count; ++k, element += walk.next()) share.a[k] = m_row_of_a[k] < rows ? *element : T(0);
    share.output = m_row_of_b < rows ? m_b : nullptr;
    share.input = m_row_of_b < rows ? *m_b : T(0);
    m_a += m_to_next_strip.next();
    m_within_strip.change += m_drift;
    m_b += m_down_b.next();
    m_rows -= Window::width;
    return share;
  }

 private:
  index_t m_rows;  // that are left
  const T* m_a;
  Spacing::Walk m_to_next_strip;
  Spacing::Walk m_within_strip;
  index_t m_drift;  // of that walk, from strip to strip
  T* m_b;
  Spacing::Walk m_down_b;
  int m_row_of_a[count];
  int m_row_of_b;
};

template <class T, class Window, bool Solves>
class ApplyInWindows {
  static constexpr int height = Window::height;
  static constexpr int width = Window::width;
  static constexpr int columns = Window::columns;
  static constexpr int pivots_at_once = sizeof(T) == 16 ? min(height, 128) : height;
  /// The strips in flight. A tall window's team is alone on its multiprocessor, with no other to hide its loads.
  static constexpr int ahead = height == team_size ? 2 : 1;
  using Loader = StripLoader<T, Window>;
  using Sums = T[Window::columns_for_thread];
  using Rows = T[columns][width + 1];

 public:
  struct Scratch {
    T strip[width][height + 4];
    Rows inputs;
    Rows sums;
    Rows results;
    Pivot<T> pivots[Solves ? pivots_at_once : 1];
  };

  explicit ApplyInWindows(const Triangular<T>& t)
      : m_t(as_lower(t)),
        m_teams_for_member(ceil_div(t.b.cols, columns)),
        m_below(static_cast<int>(min(height, m_t.a.stored.below))),
        m_is_unit(t.a.structure == Structure::UnitDiagonal) {}

  void launch(const Device& exec) const {
    launch_teams("weft::blas::leaf::windows", exec, m_t.b.stack.members * m_teams_for_member.value(), *this);
  }

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    const int rank = team.team_rank();
    const index_t member = m_teams_for_member.quotient(team.league_rank());
    const index_t left = index_t{m_teams_for_member.remainder(team.league_rank())} * columns;
    const Matrix<T> b = m_t.b.member(member).block(0, left, m_t.b.rows, min(columns, m_t.b.cols - left));
    const Operand<T> a = m_t.a.member(member);
    Sums sums;
    WEFT_UNROLL
    for (T& sum : sums) sum = -T(0);
    Loader loader(a.stored, b, rank, [&](int i, int j) { return is_term(i, j); });
    typename Loader::Share shares[ahead];
    WEFT_UNROLL
    for (auto& share : shares) share = loader.next();
    WEFT_UNROLL_BY(1)
    for (index_t top = 0; top < b.rows; top += ahead * width) {
      if (Solves && top % pivots_at_once == 0 && rank < pivots_at_once)
        team.scratch<Scratch>().pivots[rank] = Pivot<T>(top + rank < b.rows ? a.diagonal(top + rank) : T(1));
      WEFT_UNROLL
      for (int k = 0; k < ahead; ++k) step(team, a.stored, b, top + k * width, loader, shares[k], sums);
    }
  }

 private:
  /// Whether element (i, j), counted from one on the diagonal, is a term of row i's sum.
  KOKKOS_FORCEINLINE_FUNCTION bool is_term(int i, int j) const {
    return i - j >= (Solves || m_is_unit ? 1 : 0) && i - j <= m_below;
  }

  /// Only `results` is written between its barriers, and nothing else is read outside them.
  KOKKOS_FORCEINLINE_FUNCTION void step(const DeviceTeam& team, const Matrix<const T>& a, const Matrix<T>& b,
                                        index_t top, Loader& loader, typename Loader::Share& share, Sums& sums) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const auto row = static_cast<int>((rank - top) & (height - 1));
    const int left = rank / height * Window::columns_for_thread;
    T elements[width];
    const auto add_terms = [&](const Rows& x) {
      if (top + row >= a.rows) return;
      WEFT_UNROLL
      for (int j = 0; j < width; ++j) {
        if (!is_term(row, j)) continue;
        WEFT_UNROLL
        for (int c = 0; c < Window::columns_for_thread; ++c)
          add_product(sums[c], Solves ? -elements[j] : elements[j], x[left + c][j]);
      }
    };
    const auto hand_over = [&](Rows& to) {
      if (row >= width) return;
      WEFT_UNROLL
      for (int c = 0; c < Window::columns_for_thread; ++c) to[left + c][row] = sums[c], sums[c] = -T(0);
    };

    WEFT_UNROLL
    for (int k = 0; k < Loader::count; ++k) {
      const PlaceInBlock at = Loader::in_strip(a, rank, k);
      scratch.strip[at.j][at.i] = conjugate_if(m_t.a.conjugated, share.a[k]);
    }
    const PlaceInBlock in_b = Loader::in_b(b, rank);
    const T input = share.input;
    T* const output = share.output;
    if (rank < width * columns) scratch.inputs[in_b.j][in_b.i] = Solves ? scaled(m_t.alpha, input) : input;
    if constexpr (Solves) hand_over(scratch.sums);
    share = loader.next();
    team.team_barrier();

    WEFT_UNROLL
    for (int j = 0; j < width; ++j) elements[j] = scratch.strip[j][row];
    if constexpr (Solves) {
      if (rank < columns) solve(scratch, rank, static_cast<int>(top % pivots_at_once));
    } else {
      add_terms(scratch.inputs);
      hand_over(scratch.results);
    }
    team.team_barrier();

    if (Solves && row >= width) add_terms(scratch.results);
    if (output == nullptr) return;
    const T result = scratch.results[in_b.j][in_b.i];
    *output = Solves ? result : scaled(m_t.alpha, select(m_is_unit, result + input, result));
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(Scratch& scratch, int column, int first_pivot) const {
    T x[width];
    const auto substitute = [&](auto divides, int below) {
      bool finite = true;
      WEFT_UNROLL
      for (int i = 0; i < width; ++i) {
        T rest = scratch.inputs[column][i] + scratch.sums[column][i];
        WEFT_UNROLL
        for (int j = 0; j < i; ++j) {
          if (i - j <= below) add_product(rest, -scratch.strip[j][i], x[j]);
        }
        x[i] =
            select(m_is_unit, rest, scratch.pivots[first_pivot + i].template quotient<decltype(divides)::value>(rest));
        finite &= is_finite(x[i]);
      }
      return finite;
    };
    // A constant spares each term its test.
    if (!(m_below >= width ? substitute(std::false_type{}, width) : substitute(std::false_type{}, m_below)))
      substitute(std::true_type{}, m_below);
    WEFT_UNROLL
    for (int i = 0; i < width; ++i) scratch.results[column][i] = x[i];
  }

  Triangular<T> m_t;
  Divisor m_teams_for_member;
  int m_below;
  bool m_is_unit;
};

/// Where B is C.
template <class Window, class T>
struct WindowsLeaf {
  const Matmul<T>& matmul;
  Action action;

  PerOperand<index_t> workspace() const { return {}; }
  void run(const char* /*routine*/, const Device& exec, const Buffers<T>& /*buffer*/) const {
    const Triangular<T> t{action, matmul.alpha, matmul.a, matmul.c};
    action == Action::Solve ? ApplyInWindows<T, Window, true>(t).launch(exec)
                            : ApplyInWindows<T, Window, false>(t).launch(exec);
  }
};

}  // namespace weft::blas::detail
