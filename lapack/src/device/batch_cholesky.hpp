#pragma once

// A thread group factors one member in place, a block at a time. The blocks that it needs again come back through the
// caches.

#include <weft/lapack/detail/generic/cholesky.hpp>
#include "blas/src/device/block_group.hpp"

#include "lapack/src/device/pivot_root.hpp"

namespace weft::lapack::detail {

template <class T, int Order>
struct CholeskyGroups {
  using Group = BlockGroup<T, Order>;
  using Line = typename Group::Line;
  using Root = PivotRoot<typename RealOf<T>::type>;
  struct Scratch {
    typename Group::Tile tiles[Group::in_team];
    alignas(vector_access_bytes) Root roots[Order][Group::in_team];
  };

  GroupPlan plan;
  MemberMatrix<T> a;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const Group group(team, plan.interleaved_bits, scratch.tiles);
    const GroupPiece piece(plan.order, team.league_rank() * Group::in_team + group.number);
    T* first = moved(a.data, plan.batch.of_pointer[0](piece.member));
    int info = 0;
    WEFT_UNROLL_BY(1)
    for (int left = 0; left < a.shape.cols; left += Order) {
      WEFT_UNROLL_BY(1)
      for (int top = left; top < Group::end_of_blocks(a.shape.transposed(), left); top += Order) {
        Line own = group.start(a, first, top, left);
        subtract_earlier(group, first, top, left, own);
        if (top == left) {
          factor(group, scratch, left, own, info);
        } else {
          solve(group, scratch, first, left, own);
        }
        group.store(a, first, top, left, own, piece.is_idle);
      }
      group.barrier();
    }
    if (group.rank == 0 && !piece.is_idle) store_result<index_t>(plan.batch, piece.member, info);
  }

 private:
  /// Puts a block that this thread group has stored in the tile. One that is transposed arrives there by columns.
  KOKKOS_FORCEINLINE_FUNCTION void share(const Group& group, const Line& started) const {
    if (!a.is_transposed) return group.share(started);
    group.barrier();
    WEFT_UNROLL
    for (int r = 0; r < Order; ++r) group.column(group.rank)[r] = started[r];
    group.barrier();
  }

  /// Takes `factor` times the adjoint of the tile's column k from the elements from `first` on.
  KOKKOS_FORCEINLINE_FUNCTION static void subtract(const Group& group, const T& factor, int k, int first, Line& own) {
    const Line column = group.read_column(k);
    WEFT_UNROLL
    for (int c = first; c < Order; ++c) add_product<T>(own[c], -factor, conjugate_if(true, column[c]));
  }

  KOKKOS_FORCEINLINE_FUNCTION void subtract_earlier(const Group& group, T* first, int top, int left, Line& own) const {
    group.finish(a, own);
    WEFT_UNROLL_BY(1)
    for (int earlier = Group::first_block(a.shape, top); earlier < left; earlier += Order) {
      const Line above = group.start(a, first, left, earlier);
      Line beside = top == left ? above : group.start(a, first, top, earlier);
      group.finish(a, beside);
      share(group, above);
      WEFT_UNROLL
      for (int k = 0; k < Order; ++k) subtract(group, beside[k], k, 0, own);
    }
  }

  /// After a pivot that is not positive, the rest is NaN.
  KOKKOS_FORCEINLINE_FUNCTION void factor(const Group& group, Scratch& scratch, int left, Line& own, int& info) const {
    WEFT_UNROLL
    for (int k = 0; k < Order; ++k) {
      if (left + k >= a.shape.cols) break;
      if (group.rank == k) scratch.roots[k][group.number] = Root::of(Kokkos::real(own[k]));
      group.barrier();
      const Root root = scratch.roots[k][group.number];
      if (info == 0 && !(root.root > 0)) info = left + k + 1;
      group.column(k)[group.rank] = own[k] = select(group.rank == k, T(root.root), root.under(own[k]));
      group.barrier();
      subtract(group, own[k], k, k + 1, own);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve(const Group& group, const Scratch& scratch, T* first, int left,
                                         Line& own) const {
    // Without earlier blocks, or a transpose, the tile still has the diagonal one.
    if (left != 0 || a.is_transposed) share(group, group.start(a, first, left, left));
    WEFT_UNROLL
    for (int k = 0; k < Order; ++k) {
      own[k] = scratch.roots[k][group.number].under(own[k]);
      subtract(group, own[k], k, k + 1, own);
    }
  }
};

template <class Exec, class T>
void factor_by_groups(const Exec& exec, const Factorisation<T>& task, const BatchPlan& plan) {
  const GroupPlan groups(plan, 1, 1);
  with_block_order(task.a.diagonals(), [&](auto order) {
    using Kernel = CholeskyGroups<T, order>;
    launch_teams("weft::lapack::batch::factor", exec, ceil_div(groups.order.count(), Kernel::Group::in_team),
                 Kernel{groups, {task.a, !plan.interleaves}});
  });
}

}  // namespace weft::lapack::detail
