#pragma once

// Products and triangles of a batch, by thread groups. A thread sums along one row.

#include "blas/src/device/block_group.hpp"

#include "blas/src/device/pivot.hpp"
#include "blas/src/generic/reversed.hpp"

namespace weft::blas::detail {

/// The stored part of an operand, or its mirror.
template <class T>
struct MemberPart {
  MemberMatrix<const T> matrix;
  bool conjugated;
  bool real_diagonal = false;
};

/// A column of a member's full matrix.
template <class Element>
struct MemberColumn {
  Element* first;
  index_t step;

  KOKKOS_FORCEINLINE_FUNCTION MemberColumn(const Matrix<Element>& b, const Stepping& stepping, const GroupPiece& piece)
      : first(moved(b.data + piece.j * b.col.step, stepping(piece.member))), step(b.row.step) {}
  KOKKOS_FORCEINLINE_FUNCTION Element& operator()(int i) const { return first[i * step]; }
};

/// Adds the terms that this thread's row of the block at (top, left) holds.
template <class T, int Order, class Element>
KOKKOS_FORCEINLINE_FUNCTION void add_block(const BlockGroup<T, Order>& group, const MemberPart<T>& a, const T* first,
                                           int top, int left, const MemberColumn<Element>& x, bool conjugates_x,
                                           T& sum) {
  auto row = group.start(a.matrix, first, top, left);
  const unsigned held = a.matrix.shape.in_row(top + group.rank, left, Order);
  T input[Order];
  Cursor<Element> cursor(&x(left));
  WEFT_UNROLL
  for (int c = 0; c < Order; ++c, cursor.advance(bytes_of<T>(x.step)))
    input[c] = (held >> c & 1) != 0 ? *cursor.at(0) : T(0);
  group.finish(a.matrix, row);
  WEFT_UNROLL
  for (int c = 0; c < Order; ++c) {
    const bool is_real = a.real_diagonal && left + c == top + group.rank;
    const T element = select(is_real, real_part(row[c]), conjugate_if(a.conjugated, row[c]));
    if ((held >> c & 1) != 0) add_product(sum, element, conjugate_if(conjugates_x, input[c]));
  }
}

/// A piece is some rows of a column of C.
template <class T, int Order>
struct ProductGroups {
  using Group = BlockGroup<T, Order>;
  using Scratch = typename Group::Tile[Group::in_team];

  GroupPlan plan;
  MemberPart<T> parts[2];
  int part_count;
  Operand<T> b;
  Output<T> out;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    const Group group(team, plan.interleaved_bits, team.scratch<Scratch>());
    const GroupPiece piece(plan.order, team.league_rank() * Group::in_team + group.number);
    const T* a = moved(parts[0].matrix.data, plan.batch.of_pointer[0](piece.member));
    const MemberColumn<const T> x(b.stored, plan.batch.of_pointer[1], piece);
    const int top = static_cast<int>(piece.i) * Order;
    T& target = MemberColumn<T>(out.c, plan.batch.of_pointer[2], piece)(top + group.rank);
    const bool stores = !piece.is_idle && top + group.rank < parts[0].matrix.shape.rows;
    const T old = stores ? out.scaling.old(target) : T(0);
    T sum = -T(0);
    WEFT_UNROLL
    for (int p = 0; p < 2; ++p) {
      if (p == part_count) break;
      const Shape& held = parts[p].matrix.shape;
      WEFT_UNROLL_BY(1)
      for (int left = Group::first_block(held, top); left < Group::end_of_blocks(held, top); left += Order)
        add_block(group, parts[p], a, top, left, x, b.conjugated, sum);
    }
    if (stores) target = out.scaling(sum, old);
  }
};

/// For a general C, and an alpha that is not 0.
template <class Exec, class T>
void run_by_groups(const Exec& exec, const Product<T>& task, const BatchPlan& plan) {
  const Operand<T>& a = task.a;
  const Matrix<T>& c = task.out.c;
  const MemberPart<T> stored{{a.stored, !plan.interleaves}, a.conjugated, a.structure == Structure::Hermitian};
  const MemberPart<T> mirror{{a.stored.strict().transposed(), !plan.interleaves}, a.mirror_is_conjugated()};
  with_block_order(a.stored.rows, [&](auto order) {
    using Kernel = ProductGroups<T, order>;
    // The thread groups that share a barrier take the same rows, and so the same steps.
    const GroupPlan groups(plan, ceil_div(c.rows, order), c.cols, barrier_threads / order);
    launch_teams("weft::blas::batch::product", exec, ceil_div(groups.order.count(), Kernel::Group::in_team),
                 Kernel{groups, {stored, mirror}, a.is_symmetric() ? 2 : 1, task.b, task.out});
  });
}

/// A lower triangle and its columns.
template <class T>
struct MemberTriangle {
  MemberPart<T> off_diagonal;
  Matrix<T> b;
  /// Whether the blocks under the diagonal follow it, and not those to its left. Memory is then read in order.
  bool goes_by_columns;
};

/// A piece is a column of B. A solve runs down it, and a product up.
template <class T, int Order>
struct TriangleGroups {
  using Group = BlockGroup<T, Order>;
  using Scratch = typename Group::Tile[Group::in_team];

  GroupPlan plan;
  MemberTriangle<T> passes[2];
  int pass_count;
  T alpha;
  bool solves;
  bool is_unit;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    const Group group(team, plan.interleaved_bits, team.scratch<Scratch>());
    const GroupPiece piece(plan.order, team.league_rank() * Group::in_team + group.number);
    WEFT_UNROLL_BY(1)
    for (int pass = 0; pass < pass_count; ++pass) {
      const MemberPart<T>& a = passes[pass].off_diagonal;
      const T* first = moved(a.matrix.data, plan.batch.of_pointer[0](piece.member));
      const MemberColumn<T> x(passes[pass].b, plan.batch.of_pointer[1], piece);
      const int last = (a.matrix.shape.rows - 1) & -Order;
      const bool by_columns = passes[pass].goes_by_columns;
      WEFT_UNROLL_BY(1)
      for (int done = 0; done <= last; done += Order) {
        const int top = solves ? done : last - done;
        const int i = top + group.rank;
        const bool has_row = i < a.matrix.shape.rows && !piece.is_idle;
        if (by_columns && !solves) add_below(group, a, first, top, x, piece.is_idle);
        const T given = has_row ? x(i) : T(1);
        const T diagonal = has_row && !is_unit ? conjugate_if(a.conjugated, a.matrix.at(first, i, i)) : T(1);
        T sum = -T(0);
        WEFT_UNROLL_BY(1)
        for (int left = by_columns ? top : Group::first_block(a.matrix.shape, top); left < (solves ? top : top + 1);
             left += Order)
          add_block(group, a, first, top, left, x, false, sum);
        T result;
        if (solves) {
          result = substitute(group, a, first, top, diagonal, -scaled(alpha, given) + sum);
        } else {
          result = scaled(alpha, sum + select(is_unit, given, diagonal * given));
          group.barrier();
        }
        if (has_row) x(i) = result;
        group.barrier();
        if (by_columns && solves) add_below(group, a, first, top, x, piece.is_idle);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add_below(const Group& group, const MemberPart<T>& a, const T* first, int left,
                                             const MemberColumn<T>& x, bool is_idle) const {
    WEFT_UNROLL_BY(1)
    for (int top = left + Order; top < Group::end_of_blocks(a.matrix.shape.transposed(), left); top += Order) {
      const bool has_row = top + group.rank < a.matrix.shape.rows && !is_idle;
      const T old = has_row ? x(top + group.rank) : T(0);
      T sum = -T(0);
      add_block(group, a, first, top, left, x, false, sum);
      if (has_row) x(top + group.rank) = solves ? -(sum - old) : old + sum;
    }
  }

  /// Within the diagonal block. `excess` is by how much the earlier terms exceed the right-hand side.
  KOKKOS_FORCEINLINE_FUNCTION T substitute(const Group& group, const MemberPart<T>& a, const T* first, int top,
                                           const T& diagonal, T excess) const {
    auto row = group.start(a.matrix, first, top, top);
    const Pivot<T> pivot(diagonal);
    const unsigned held = a.matrix.shape.in_row(top + group.rank, top, Order);
    group.finish(a.matrix, row);
    group.barrier();
    T* solved = group.column(0);
    WEFT_UNROLL
    for (int k = 0; k < Order; ++k) {
      if (top + k >= a.matrix.shape.rows) break;
      if (group.rank == k) {
        T value = select(is_unit, -excess, pivot.template quotient<false>(-excess));
        if (!is_finite(value) && !is_unit) value = pivot.template quotient<true>(-excess);
        solved[k] = value;
      }
      group.barrier();
      if ((held >> k & 1) != 0) add_product(excess, conjugate_if(a.conjugated, row[k]), solved[k]);
    }
    return solved[group.rank];
  }
};

template <class Exec, class T>
void run_by_groups(const Exec& exec, const Triangles<T>& task, const BatchPlan& plan) {
  const Matrix<const T>& a = task.a.stored;
  const auto pass_of = [&](const Operand<T>& triangle) {
    const Triangular<T> t = as_lower<T>({task.action, task.alpha, triangle, task.b});
    return MemberTriangle<T>{{{t.a.stored.strict(), !plan.interleaves}, t.a.conjugated},
                             t.b,
                             !plan.interleaves && t.a.stored.runs_down_columns() && t.alpha == T(1)};
  };
  const GroupPlan groups(plan, 1, task.b.cols);
  with_block_order(a.diagonals(), [&](auto order) {
    using Kernel = TriangleGroups<T, order>;
    launch_teams("weft::blas::batch::triangle", exec, ceil_div(groups.order.count(), Kernel::Group::in_team),
                 Kernel{groups,
                        {pass_of(task.a), pass_of(task.a.adjoint())},
                        task.is_factor ? 2 : 1,
                        task.alpha,
                        task.action == Action::Solve,
                        task.a.structure == Structure::UnitDiagonal});
  });
}

}  // namespace weft::blas::detail
