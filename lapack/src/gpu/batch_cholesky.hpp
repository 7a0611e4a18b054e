#pragma once

// A crew factors one member in place, a block at a time. The blocks that it needs again come back through the caches.

#include <weft/blas/detail/gpu/block_crew.hpp>
#include <weft/blas/detail/gpu/staging.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>

#include "generic/staged.hpp"
#include "gpu/batch_warps.hpp"
#include "gpu/pivot_root.hpp"

namespace weft::lapack::detail {

template <class T, int Order>
struct CholeskyCrews {
  using Crew = BlockCrew<T, Order>;
  using Line = typename Crew::Line;
  using Root = PivotRoot<typename RealOf<T>::type>;
  struct Scratch {
    typename Crew::Tile tiles[Crew::in_team];
    alignas(packet_bytes) Root roots[Order][Crew::in_team];
  };

  CrewPlan plan;
  MemberMatrix<T> a;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const Crew crew(team, plan.abreast_bits, scratch.tiles);
    const CrewPiece piece(plan.order, team.league_rank() * Crew::in_team + crew.number);
    T* first = moved(a.data, plan.batch.of_pointer[0](piece.member));
    int info = 0;
    WEFT_UNROLL_BY(1)
    for (int left = 0; left < a.held.cols; left += Order) {
      WEFT_UNROLL_BY(1)
      for (int top = left; top < Crew::end_of_blocks(a.held.transposed(), left); top += Order) {
        Line own = crew.start(a, first, top, left);
        subtract_earlier(crew, first, top, left, own);
        if (top == left) {
          factor(crew, scratch, left, own, info);
        } else {
          solve(crew, scratch, first, left, own);
        }
        crew.store(a, first, top, left, own, piece.is_idle);
      }
      crew.barrier();
    }
    if (crew.rank == 0 && !piece.is_idle) store_result<index_t>(plan.batch, piece.member, info);
  }

 private:
  /// Puts a block that this crew has stored in the tile. One that is turned arrives there by columns.
  KOKKOS_FORCEINLINE_FUNCTION void share(const Crew& crew, const Line& started) const {
    if (!a.is_turned) return crew.share(started);
    crew.barrier();
    WEFT_UNROLL
    for (int r = 0; r < Order; ++r) crew.column(crew.rank)[r] = started[r];
    crew.barrier();
  }

  /// Takes `factor` times the adjoint of the tile's column k from the elements from `first` on.
  KOKKOS_FORCEINLINE_FUNCTION static void subtract(const Crew& crew, const T& factor, int k, int first, Line& own) {
    const Line column = crew.read_column(k);
    WEFT_UNROLL
    for (int c = first; c < Order; ++c) add_product<T>(own[c], -factor, conjugate_if(true, column[c]));
  }

  KOKKOS_FORCEINLINE_FUNCTION void subtract_earlier(const Crew& crew, T* first, int top, int left, Line& own) const {
    crew.finish(a, own);
    WEFT_UNROLL_BY(1)
    for (int earlier = Crew::first_block(a.held, top); earlier < left; earlier += Order) {
      const Line above = crew.start(a, first, left, earlier);
      Line beside = top == left ? above : crew.start(a, first, top, earlier);
      crew.finish(a, beside);
      share(crew, above);
      WEFT_UNROLL
      for (int k = 0; k < Order; ++k) subtract(crew, beside[k], k, 0, own);
    }
  }

  /// After a pivot that is not positive, the rest is NaN.
  KOKKOS_FORCEINLINE_FUNCTION void factor(const Crew& crew, Scratch& scratch, int left, Line& own, int& info) const {
    WEFT_UNROLL
    for (int k = 0; k < Order; ++k) {
      if (left + k >= a.held.cols) break;
      if (crew.rank == k) scratch.roots[k][crew.number] = Root::of(Kokkos::real(own[k]));
      crew.barrier();
      const Root root = scratch.roots[k][crew.number];
      if (info == 0 && !(root.root > 0)) info = left + k + 1;
      crew.column(k)[crew.rank] = own[k] = select(crew.rank == k, T(root.root), root.under(own[k]));
      crew.barrier();
      subtract(crew, own[k], k, k + 1, own);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(const Crew& crew, const Scratch& scratch, T* first, int left,
                                         Line& own) const {
    // Without earlier blocks, or a turn, the tile still has the diagonal one.
    if (left != 0 || a.is_turned) share(crew, crew.start(a, first, left, left));
    WEFT_UNROLL
    for (int k = 0; k < Order; ++k) {
      own[k] = scratch.roots[k][crew.number].under(own[k]);
      subtract(crew, own[k], k, k + 1, own);
    }
  }
};

template <class Exec, class T>
void run_members(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Factorisation<T>& task,
                 const BatchPlan& plan) {
  if (GpuStaging<T> staging(routine, exec, plan); stage(staging, task)) return;
  using Warps = CholeskyWarps<T>;
  if (Warps::suits(plan, task.a)) {
    const Region region(exec, routine, "warps");
    const Warps kernel(plan, task.a);
    return launch_teams<Warps::resident, Warps::threads>("weft::lapack::batch::factor", exec, kernel.teams(), kernel);
  }
  if (task.a.diagonals() > most_diagonals_for_crew || !MemberMatrix<T>::fits(task.a) || !CrewPlan::fits(plan, 1, 1))
    return run_members(Generic{}, routine, exec, task, plan);

  const Region region(exec, routine, "crews");
  const CrewPlan crews(plan, 1, 1);
  with_block_order(task.a.diagonals(), [&](auto order) {
    using Kernel = CholeskyCrews<T, order>;
    launch_teams("weft::lapack::batch::factor", exec, ceil_div(crews.order.count(), Kernel::Crew::in_team),
                 Kernel{crews, {task.a, !plan.interleaves}});
  });
}

}  // namespace weft::lapack::detail
