#pragma once

// A triangle applied in place on a device. A team takes a few columns down the triangle, a window of rows at a time,
// and solves within the window in its scratch.

#include <weft/blas/detail/generic/tasks.hpp>

namespace weft::blas::detail {

template <class T>
struct ApplyInWindows {
  static constexpr int height = 32;
  static constexpr int lines = usual_team / height;
  struct Scratch {
    T a[height][height + 1];
    T x[lines][height];
  };

  Triangular<T> t;
  /// The lines that share the sums of one column, where a solve has too few columns for all.
  int shares = t.action == Action::Solve && t.b.cols == 1 ? lines : 1;

  KOKKOS_FUNCTION index_t teams_for_member() const { return ceil_div(t.b.cols * shares, lines); }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const index_t member = team.league_rank() / teams_for_member();
    const index_t left = team.league_rank() % teams_for_member() * (lines / shares);
    const Operand<T> a = t.a.member(member);
    const Matrix<T> b = t.b.member(member).block(0, left, t.b.rows, min(lines / shares, t.b.cols - left));
    const bool solves = t.action == Action::Solve;
    const index_t windows = ceil_div(b.rows, height);
    for (index_t done = 0; done < windows; ++done) {
      const Span rows = part_of(b.rows, height, runs_forward(a) == solves ? done : windows - 1 - done);
      solves ? solve(team, scratch, a, b, rows) : multiply(team, scratch, a, b, rows);
    }
  }

 private:
  /// Calls `body(line, i)` for so many lines of a window's rows, and ends with a barrier.
  template <class Team, class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_place(const Team& team, index_t count, Span rows, const Body& body) {
    for (int k = team.team_rank(); k < static_cast<int>(count) * height; k += team.team_size()) {
      if (k % height < rows.size()) body(k / height, k % height);
    }
    team.team_barrier();
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Team& team, Scratch& scratch, const Operand<T>& a, const Matrix<T>& b,
                                            Span rows) const {
    for_each_place(team, b.cols, rows, [&](int c, int i) {
      scratch.x[c][i] = row_sum(Sequential{}, a, rows.first + i, {0, b.rows}, ColumnOf<T>{b, c});
    });
    for_each_place(team, b.cols, rows, [&](int c, int i) { b(rows.first + i, c) = scaled(t.alpha, scratch.x[c][i]); });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const Team& team, Scratch& scratch, const Operand<T>& a, const Matrix<T>& b,
                                         Span rows) const {
    const bool is_forward = runs_forward(a);
    const bool divides = a.structure != Structure::UnitDiagonal;
    const Matrix<const T> strict = a.stored.strict();
    const Span solved =
        is_forward ? Span{strict.first_col(rows.first), rows.first} : Span{rows.end, strict.end_col(rows.end - 1)};
    const index_t share = ceil_div(max(0, solved.size()), shares);
    for_each_place(team, b.cols * shares, rows, [&](int line, int i) {
      const index_t first = solved.first + line % shares * share;
      scratch.x[line][i] = stored_sum(Sequential{}, strict, a.conjugated, rows.first + i,
                                      solved.within({first, first + share}), ColumnOf<T>{b, line / shares});
    });
    for_each_place(team, rows.size(), rows, [&](int j, int i) {
      const bool is_read = i == j ? divides : strict.stores(rows.first + i, rows.first + j);
      if (is_read) scratch.a[j][i] = conjugate_if(a.conjugated, a.stored(rows.first + i, rows.first + j));
    });
    for_each_place(team, b.cols, rows, [&](int c, int i) {
      T rest = scaled<T>(t.alpha, b(rows.first + i, c));
      for (int k = 0; k < shares; ++k) rest -= scratch.x[c * shares + k][i];
      scratch.x[c][i] = rest;
    });
    const auto size = static_cast<int>(rows.size());
    const auto reach = static_cast<int>(min(height, a.stored.diagonals()));
    for (int done = 0; done < size; ++done) {
      const int j = is_forward ? done : size - 1 - done;
      // Each thread divides for itself, which spares a barrier.
      for_each_place(team, b.cols, rows, [&](int c, int i) {
        const int ahead = is_forward ? i - j : j - i;
        if (ahead < 0 || ahead >= reach) return;
        const T solution = divides ? divide(scratch.x[c][j], scratch.a[j][j]) : scratch.x[c][j];
        if (ahead == 0) b(rows.first + j, c) = solution;
        if (ahead != 0) add_product<T>(scratch.x[c][i], -scratch.a[j][i], solution);
      });
    }
  }
};

template <class Exec, class T>
void apply_in_windows(const Exec& exec, const Triangular<T>& t) {
  const ApplyInWindows<T> kernel{t};
  for_each_team<usual_team>(Generic{}, "weft::blas::leaf::windows", exec, t.b.stack.members * kernel.teams_for_member(),
                            kernel);
}

}  // namespace weft::blas::detail
