#pragma once

// A thread solves for one column, and U never reaches memory. On the way down it saves only the row that each run
// starts from. On the way up it eliminates each run again in its registers, and substitutes.

#include <weft/blas/detail/gpu/staging.hpp>
#include <weft/lapack/detail/generic/tridiagonal.hpp>

#include "generic/staged.hpp"
#include "gpu/runs.hpp"

namespace weft::lapack::detail {

template <class T, bool Exchanges>
struct TridiagonalRuns {
  using Crew = RunCrew<T>;
  using Line = typename Crew::Line;
  using Row = GeneralRow<T>;
  using Diagonal = std::conditional_t<Exchanges, T, typename RealOf<T>::type>;
  static constexpr int run = Line::size();
  static constexpr int saved_values = Exchanges ? 3 : 2;
  using Scratch = typename Crew::Tile[run_threads / run];

  CrewPlan plan;
  PieceVectors<const T> lower;  // element i is under pivot i
  PieceVectors<const Diagonal> diagonal;
  PieceVectors<const T> upper;
  PieceVectors<T> b;
  int n;
  index_t teams;
  T* saved;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Crew crew(team, 0, team.scratch<Scratch>());
    T* own_saved = saved + index_t{team.league_rank()} * run_threads + team.team_rank();
    WEFT_UNROLL_BY(1)
    for (index_t number = team.league_rank(); number < teams; number += team.league_size()) {
      const CrewPiece piece(plan.order, static_cast<std::uint32_t>(number * run_threads + team.team_rank()));
      const index_t info = solve(crew, piece, own_saved, index_t{team.league_size()} * run_threads);
      if (piece.j == 0 && !piece.is_idle) store_result(plan.batch, piece.member, info);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int solve(const Crew& crew, const CrewPiece& piece, T* own_saved, index_t slots) const {
    const T* dl = lower.of(piece);
    const Diagonal* d = diagonal.of(piece);
    const T* du = upper.of(piece);
    T* x = b.of(piece);
    const int last = (n - 1) / run;
    const auto saved_at = [&](int number, int k) -> T& { return own_saved[(number * saved_values + k) * slots]; };

    // The rows after each of a run's pivots. They are in flight during the run before, also before its store.
    Line firsts, seconds, thirds{}, rights;
    const auto start = [&](int top) {
      firsts = lower.start(crew, dl, top, n - 1);
      seconds = diagonal.start(crew, d, top + 1, n);
      if constexpr (Exchanges) thirds = upper.start(crew, du, top + 1, n - 1);
      rights = b.start(crew, x, top + 1, n);
    };
    start(0);
    Row rest{T(*d), Exchanges && n > 1 ? *du : T(0), T(0), *x};
    Row resumed = rest;
    T next(0);
    T after(0);
    int info = 0;
    WEFT_UNROLL_BY(1)
    for (int step = 0; step <= 2 * last; ++step) {
      const int number = step <= last ? step : 2 * last - step;
      const int top = number * run;
      Line first = lower.finish(crew, firsts), second = diagonal.finish(crew, seconds);
      Line third = Exchanges ? upper.finish(crew, thirds) : thirds, right = b.finish(crew, rights);
      if (step > last) rest = resumed;
      if (step < last) {
        saved_at(number, 0) = rest.first, saved_at(number, 1) = rest.right;
        if constexpr (Exchanges) saved_at(number, 2) = rest.second;
      } else if (number > 0) {
        resumed.first = saved_at(number - 1, 0), resumed.right = saved_at(number - 1, 1);
        if constexpr (Exchanges) resumed.second = saved_at(number - 1, 2);
      }
      if (step < 2 * last) start(step < last ? top + run : top - run);

      WEFT_UNROLL
      for (int k = 0; k < run; ++k) {
        if (top + k >= n) break;
        const Row kept = top + k + 1 < n ? eliminate(rest, {first[k], second[k], third[k], right[k]}) : rest;
        first[k] = kept.first, second[k] = kept.second, third[k] = kept.third, right[k] = kept.right;
        if (info == 0 && (Exchanges ? Row::fails(kept.first) : !(Kokkos::real(kept.first) > 0))) info = top + k + 1;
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
      b.store(crew, piece.is_idle ? nullptr : x, top, n, right);
    }
    return info;
  }

  /// Without exchanges, `second` of a row of U is the element under its pivot.
  KOKKOS_FORCEINLINE_FUNCTION static Row eliminate(Row& rest, const Row& next) {
    if constexpr (Exchanges) {
      return rest.eliminate(next);
    } else {
      const Row kept{rest.first, next.first, T(0), rest.right};
      const auto row = definite(rest.first, rest.right).eliminate(next.first, definite(next.second, next.right));
      rest = {T(row.pivot), T(0), T(0), row.right};
      return kept;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static T substitute(const Row& row, const T& next, const T& after) {
    if constexpr (Exchanges) {
      return row.solve(next, after);
    } else {
      return definite(row.first, row.right).solve(row.second, next);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static DefiniteRow<T> definite(const T& pivot, const T& right) {
    return {Kokkos::real(pivot), right};
  }
};

template <bool Exchanges, class Exec, class Task, class T, class Diagonal>
void solve_by_runs(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan,
                   const PieceVectors<const T>& lower, const PieceVectors<Diagonal>& diagonal,
                   const PieceVectors<const T>& upper, const Stepping& of_b) {
  using Kernel = TridiagonalRuns<T, Exchanges>;
  /// As many as the registers hold.
  constexpr int resident = sizeof(T) == 4 ? 8 : 4;
  const index_t n = task.b.rows;
  const index_t team_bytes = bytes_of<T>((n - 1) / Kernel::run * Kernel::saved_values * run_threads);
  if (n == 0 || team_bytes > most_work_bytes || !CrewPlan::fits(plan, 1, task.b.cols))
    return run_members(Generic{}, routine, exec, task, plan);

  const Region region(exec, routine, "runs");
  const CrewPlan crews(plan, 1, task.b.cols);
  const index_t teams = ceil_div(crews.order.count(), run_threads);
  const index_t at_once = least(limits_of(exec).teams_at_once(resident, run_threads, scratch_bytes_of<Kernel>),
                                least(teams, most_work_bytes / greatest(1, team_bytes)));
  const Lease lease(exec, at_once * team_bytes);
  launch_teams<resident, run_threads>(
      "weft::lapack::batch::tridiagonal", exec, at_once,
      Kernel{crews, lower, diagonal, upper, {task.b, of_b}, static_cast<int>(n), teams, lease.as<T>()});
}

template <class Exec, class T>
void run_members(OnGpu /*schedule*/, const char* routine, const Exec& exec, const GeneralTridiagonal<T>& task,
                 const BatchPlan& plan) {
  if (GpuStaging<T> staging(routine, exec, plan); stage(staging, task)) return;
  PieceVectors<const T> lower(task.lower, plan.of_pointer[0]);
  if (task.b.rows > 1) lower.data += lower.step;
  solve_by_runs<true>(routine, exec, task, plan, lower, PieceVectors(task.diagonal, plan.of_pointer[1]),
                      PieceVectors(task.upper, plan.of_pointer[2]), plan.of_pointer[3]);
}

template <class Exec, class T>
void run_members(OnGpu /*schedule*/, const char* routine, const Exec& exec, const DefiniteTridiagonal<T>& task,
                 const BatchPlan& plan) {
  if (GpuStaging<T> staging(routine, exec, plan); stage(staging, task)) return;
  const PieceVectors<const T> lower(task.lower, plan.of_pointer[1]);
  solve_by_runs<false>(routine, exec, task, plan, lower, PieceVectors(task.diagonal, plan.of_pointer[0]), lower,
                       plan.of_pointer[2]);
}

}  // namespace weft::lapack::detail
