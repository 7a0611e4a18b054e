#pragma once

// The solve with one narrow band's LU for all members. A thread passes down its column and up again, with the last few
// runs in its registers. The team loads each run's part of the matrix together.

#include <weft/lapack/detail/generic/band_lu.hpp>

#include "lapack/src/device/runs.hpp"

namespace weft::lapack::detail {

template <class T, bool IsTransposed>
struct BandRuns {
  using Group = RunGroup<T>;
  using Line = typename Group::Line;
  static constexpr int run = Line::size();
  /// U has twice as many diagonals as L.
  static constexpr int max_terms = 2 * run;
  static constexpr int terms_for_thread = ceil_div(run * max_terms, run_threads);
  struct Scratch {
    typename Group::Tile tiles[run_threads / run];
    alignas(vector_access_bytes) T terms[run][max_terms];  // of each step, from the diagonal outwards
    T diagonal[run];
    int exchanged[run];  // how far under the step's own row
  };

  GroupPlan plan;
  Operand<T> factors;
  Vector<const index_t> pivots;
  PieceVectors<T> b;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    const Group group(team, 0, team.scratch<Scratch>().tiles);
    const GroupPiece piece(plan.order, team.league_rank() * run_threads + team.team_rank());
    pass<true>(team, group, piece);
    pass<false>(team, group, piece);
  }

 private:
  /// A step with L writes to the rows under its own, so there the stores lag by a run.
  template <bool RunsDown>
  KOKKOS_FORCEINLINE_FUNCTION void pass(const DeviceTeam& team, const Group& group, const GroupPiece& piece) const {
    constexpr bool has_l = RunsDown != IsTransposed;
    constexpr int lag = has_l ? 1 : 0;
    Scratch& scratch = team.scratch<Scratch>();
    const Matrix<const T>& a = factors.stored;
    const int rank = team.team_rank();
    const auto n = static_cast<int>(a.rows);
    const auto reach = static_cast<int>(has_l ? a.below : a.above);
    const int runs = (n + run - 1) / run;
    const auto top_of = [&](int done) { return (RunsDown ? done : runs - 1 - done) * run; };
    const auto first_step = [&](int done) { return top_of(has_l && RunsDown ? done - 1 : done); };
    T* const x = b.of(piece);

    // What is in flight. A term outside the matrix is a zero that meets a zero.
    Line loaded;
    T term[terms_for_thread];
    T diagonal(1);
    int exchanged = 0;
    const auto start = [&](int done) {
      loaded = b.start(group, x, done < runs ? top_of(done) : n, n);
      const auto element = [&](int i, int j) { return conjugate_if(factors.conjugated, a(i, j)); };
      WEFT_UNROLL
      for (int number = 0; number < terms_for_thread; ++number) {
        const int k = first_step(done) + (number * run_threads + rank) / max_terms;
        const int away = 1 + rank % max_terms;
        const int other = RunsDown && !has_l ? k - away : k + away;
        const bool exists = away <= reach && Kokkos::min(k, other) >= 0 && Kokkos::max(k, other) < n;
        term[number] = !exists ? T(0) : has_l || IsTransposed ? element(other, k) : element(k, other);
      }
      const int k = first_step(done) + rank;
      const bool has_step = rank < run && k >= 0 && k < n;
      if (has_l) exchanged = has_step ? static_cast<int>(checked_pivot(a, pivots, k)) - k : 0;
      if (!has_l) diagonal = has_step ? element(k, k) : T(1);
    };

    T window[3 * run] = {};  // in the order of the rows
    start(0);
    WEFT_UNROLL_BY(1)
    for (int done = 0; done < runs + lag; ++done) {
      team.team_barrier();
      WEFT_UNROLL
      for (int number = 0; number < terms_for_thread; ++number) {
        if (number * run_threads + rank < run * max_terms)
          (&scratch.terms[0][0])[number * run_threads + rank] = term[number];
      }
      if (rank < run) scratch.diagonal[rank] = diagonal, scratch.exchanged[rank] = exchanged;
      team.team_barrier();
      constexpr int kept = has_l ? run : 2 * run;
      const Line newest = b.finish(group, loaded);
      WEFT_UNROLL
      for (int k = 0; k < kept + run; ++k) {
        const int at = RunsDown ? k : kept + run - 1 - k;
        window[at] = k < kept ? window[RunsDown ? at + run : at - run] : newest[at % run];
      }
      if (done + 1 < runs + lag) start(done + 1);

      constexpr int worked = RunsDown && !has_l ? kept : 0;
      WEFT_UNROLL
      for (int count = 0; count < run; ++count) {
        const int k = RunsDown ? count : run - 1 - count;
        if (first_step(done) + k >= 0 && first_step(done) + k < n)
          step<RunsDown>(scratch, k, reach, window + worked + k);
      }
      if (done < lag) continue;
      Line finished;
      WEFT_UNROLL
      for (int k = 0; k < run; ++k) finished[k] = window[(has_l && !RunsDown ? run : worked) + k];
      b.store(group, piece.is_idle ? nullptr : x, top_of(done - lag), n, finished);
    }
    team.team_barrier();
  }

  /// Step k of a run, whose own row is `x[0]`.
  template <bool RunsDown>
  KOKKOS_FORCEINLINE_FUNCTION static void step(const Scratch& scratch, int k, int reach, T* x) {
    constexpr bool has_l = RunsDown != IsTransposed;
    // The nearest term comes last, since it waits for the step before. A branch for each would keep their loads apart.
    const auto for_each_term = [&](const auto& visit) {
      constexpr int together = 4;
      WEFT_UNROLL
      for (int farthest = has_l ? run : max_terms; farthest > 0; farthest -= together) {
        if (farthest - together >= reach) continue;
        T terms[together];
        WEFT_UNROLL
        for (int t = 0; t < together; ++t) terms[t] = scratch.terms[k][farthest - 1 - t];
        WEFT_UNROLL
        for (int t = 0, away = farthest; t < together; ++t, --away) {
          T& other = x[RunsDown && !has_l ? -away : away];
          if (away <= reach) visit(away, -terms[t], other);
        }
      }
    };
    const auto exchange = [&] {
      const int exchanged = scratch.exchanged[k];
      if (exchanged == 0) return;
      const T own = x[0];
      for_each_term([&](int away, const T& /*term*/, T& other) {
        x[0] = select(away == exchanged, other, x[0]);
        other = select(away == exchanged, own, other);
      });
    };
    if constexpr (has_l && RunsDown) {
      exchange();
      for_each_term([&](int /*away*/, const T& term, T& other) { add_product(other, term, x[0]); });
    } else {
      for_each_term([&](int /*away*/, const T& term, const T& other) { add_product(x[0], term, other); });
      if constexpr (has_l) exchange();
      if constexpr (!has_l) x[0] = divide(x[0], scratch.diagonal[k]);
    }
  }
};

template <class T>
bool fits_runs(const BandSolve<T>& task, const BatchPlan& plan) {
  using Kernel = BandRuns<T, false>;
  const Matrix<const T>& a = task.factors.stored;
  return a.rows != 0 && a.rows <= Divisor::limit / 2 && a.below <= Kernel::run && a.above <= Kernel::max_terms &&
         GroupPlan::fits(plan, 1, task.b.cols);
}

template <class Exec, class T>
void solve_by_runs(const Exec& exec, const BandSolve<T>& task, const BatchPlan& plan) {
  const GroupPlan groups(plan, 1, task.b.cols);
  const auto launch = [&](const auto& kernel) {
    launch_teams<8, run_threads>("weft::lapack::batch::band", exec, ceil_div(groups.order.count(), run_threads),
                                 kernel);
  };
  const PieceVectors<T> b(task.b, plan.of_pointer[2]);
  task.is_transposed ? launch(BandRuns<T, true>{groups, task.factors, task.pivots, b})
                     : launch(BandRuns<T, false>{groups, task.factors, task.pivots, b});
}

}  // namespace weft::lapack::detail
