#pragma once

// A thread solves for one column, and U never reaches memory. On the way down it saves only the row that each run
// starts from. On the way up it eliminates each run again in its registers, and substitutes.

#include <weft/lapack/detail/generic/tridiagonal.hpp>

#include "lapack/src/device/runs.hpp"

namespace weft::lapack::detail {

template <class T, bool Pivots>
struct TridiagonalRuns {
  using Group = RunGroup<T>;
  using Line = typename Group::Line;
  using Row = GeneralRow<T>;
  using Diagonal = std::conditional_t<Pivots, T, typename RealOf<T>::type>;
  static constexpr int run = Line::size();
  static constexpr int saved_values = Pivots ? 3 : 2;
  using Scratch = typename Group::Tile[run_threads / run];

  GroupPlan plan;
  PieceVectors<const T> lower;  // element i is under pivot i
  PieceVectors<const Diagonal> diagonal;
  PieceVectors<const T> upper;
  PieceVectors<T> b;
  int n;
  index_t teams;
  T* saved;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    const Group group(team, 0, team.scratch<Scratch>());
    T* own_saved = saved + index_t{team.league_rank()} * run_threads + team.team_rank();
    WEFT_UNROLL_BY(1)
    for (index_t number = team.league_rank(); number < teams; number += team.league_size()) {
      const GroupPiece piece(plan.order, static_cast<std::uint32_t>(number * run_threads + team.team_rank()));
      const index_t info = solve(group, piece, own_saved, index_t{team.league_size()} * run_threads);
      if (piece.j == 0 && !piece.is_idle) store_result(plan.batch, piece.member, info);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int solve(const Group& group, const GroupPiece& piece, T* own_saved,
                                        index_t slots) const {
    const T* dl = lower.of(piece);
    const Diagonal* d = diagonal.of(piece);
    const T* du = upper.of(piece);
    T* x = b.of(piece);
    const int last = (n - 1) / run;
    const auto saved_at = [&](int number, int k) -> T& { return own_saved[(number * saved_values + k) * slots]; };

    // The rows after each of a run's pivots. They are in flight during the run before, also before its store.
    Line firsts, seconds, thirds{}, rights;
    const auto start = [&](int top) {
      firsts = lower.start(group, dl, top, n - 1);
      seconds = diagonal.start(group, d, top + 1, n);
      if constexpr (Pivots) thirds = upper.start(group, du, top + 1, n - 1);
      rights = b.start(group, x, top + 1, n);
    };
    start(0);
    Row rest{T(*d), Pivots && n > 1 ? *du : T(0), T(0), *x};
    Row resumed = rest;
    T next(0);
    T after(0);
    int info = 0;
    WEFT_UNROLL_BY(1)
    for (int step = 0; step <= 2 * last; ++step) {
      const int number = step <= last ? step : 2 * last - step;
      const int top = number * run;
      Line first = lower.finish(group, firsts), second = diagonal.finish(group, seconds);
      Line third = Pivots ? upper.finish(group, thirds) : thirds, right = b.finish(group, rights);
      if (step > last) rest = resumed;
      if (step < last) {
        saved_at(number, 0) = rest.first, saved_at(number, 1) = rest.right;
        if constexpr (Pivots) saved_at(number, 2) = rest.second;
      } else if (number > 0) {
        resumed.first = saved_at(number - 1, 0), resumed.right = saved_at(number - 1, 1);
        if constexpr (Pivots) resumed.second = saved_at(number - 1, 2);
      }
      if (step < 2 * last) start(step < last ? top + run : top - run);

      WEFT_UNROLL
      for (int k = 0; k < run; ++k) {
        if (top + k >= n) break;
        const Row kept = top + k + 1 < n ? eliminate(rest, {first[k], second[k], third[k], right[k]}) : rest;
        first[k] = kept.first, second[k] = kept.second, third[k] = kept.third, right[k] = kept.right;
        if (info == 0 && (Pivots ? Row::fails(kept.first) : !(Kokkos::real(kept.first) > 0))) info = top + k + 1;
      }
      if (step < last) continue;
      if (info != 0) next = not_a_number<T>();  // as in `down_and_up`
      WEFT_UNROLL
      for (int k = run - 1; k >= 0; --k) {
        if (top + k >= n) continue;
        right[k] = substitute({first[k], second[k], third[k], right[k]}, next, after);
        after = next;
        next = right[k];
      }
      b.store(group, piece.is_idle ? nullptr : x, top, n, right);
    }
    return info;
  }

  /// Without pivoting, `second` of a row of U is the element under its pivot.
  KOKKOS_FORCEINLINE_FUNCTION static Row eliminate(Row& rest, const Row& next) {
    if constexpr (Pivots) {
      return rest.eliminate(next);
    } else {
      const Row kept{rest.first, next.first, T(0), rest.right};
      const auto row = definite(rest.first, rest.right).eliminate(next.first, definite(next.second, next.right));
      rest = {T(row.pivot), T(0), T(0), row.right};
      return kept;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static T substitute(const Row& row, const T& next, const T& after) {
    if constexpr (Pivots) {
      return row.solve(next, after);
    } else {
      return definite(row.first, row.right).solve(row.second, next);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static DefiniteRow<T> definite(const T& pivot, const T& right) {
    return {Kokkos::real(pivot), right};
  }
};

/// Of the rows that a team saves.
template <bool Pivots, class T>
index_t saved_bytes(index_t n) {
  using Kernel = TridiagonalRuns<T, Pivots>;
  return bytes_of<T>((n - 1) / Kernel::run * Kernel::saved_values * run_threads);
}

template <template <class> class Task, class T>
bool fits_runs(const Task<T>& task, const BatchPlan& plan) {
  const index_t bytes = saved_bytes<std::is_same_v<Task<T>, GeneralTridiagonal<T>>, T>(task.b.rows);
  return task.b.rows != 0 && bytes <= max_work_bytes && GroupPlan::fits(plan, 1, task.b.cols);
}

template <bool Pivots, class Exec, class T, class Diagonal>
void launch_runs(const Exec& exec, const Matrix<T>& b, const BatchPlan& plan, const PieceVectors<const T>& lower,
                 const PieceVectors<Diagonal>& diagonal, const PieceVectors<const T>& upper, const Stepping& of_b) {
  using Kernel = TridiagonalRuns<T, Pivots>;
  /// As many as the registers hold.
  constexpr int occupancy = sizeof(T) == 4 ? 8 : 4;
  const index_t team_bytes = saved_bytes<Pivots, T>(b.rows);
  const GroupPlan groups(plan, 1, b.cols);
  const index_t teams = ceil_div(groups.order.count(), run_threads);
  const index_t at_once = min(limits_of(exec).teams_at_once(occupancy, run_threads, sizeof(typename Kernel::Scratch)),
                              min(teams, max_work_bytes / max(1, team_bytes)));
  const Lease lease(exec, at_once * team_bytes);
  launch_teams<occupancy, run_threads>(
      "weft::lapack::batch::tridiagonal", exec, at_once,
      Kernel{groups, lower, diagonal, upper, {b, of_b}, static_cast<int>(b.rows), teams, lease.as<T>()});
}

template <class Exec, class T>
void solve_by_runs(const Exec& exec, const GeneralTridiagonal<T>& task, const BatchPlan& plan) {
  PieceVectors<const T> lower(task.lower, plan.of_pointer[0]);
  if (task.b.rows > 1) lower.data += lower.step;
  launch_runs<true>(exec, task.b, plan, lower, PieceVectors(task.diagonal, plan.of_pointer[1]),
                    PieceVectors(task.upper, plan.of_pointer[2]), plan.of_pointer[3]);
}

template <class Exec, class T>
void solve_by_runs(const Exec& exec, const DefiniteTridiagonal<T>& task, const BatchPlan& plan) {
  const PieceVectors<const T> lower(task.lower, plan.of_pointer[1]);
  launch_runs<false>(exec, task.b, plan, lower, PieceVectors(task.diagonal, plan.of_pointer[0]), lower,
                     plan.of_pointer[2]);
}

}  // namespace weft::lapack::detail
