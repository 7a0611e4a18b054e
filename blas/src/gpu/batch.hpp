#pragma once

// Products and triangles of a batch, by crews. A thread sums along one row.

#include <weft/blas/detail/gpu/block_crew.hpp>
#include <weft/blas/detail/gpu/staging.hpp>
#include <weft/detail/gpu/cursor.hpp>

#include "generic/reversed.hpp"
#include "generic/staged.hpp"
#include "gpu/pivot.hpp"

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

  KOKKOS_FORCEINLINE_FUNCTION MemberColumn(const Matrix<Element>& b, const Stepping& stepping, const CrewPiece& piece)
      : first(moved(b.data + piece.j * b.col.step, stepping(piece.member))), step(b.row.step) {}
  KOKKOS_FORCEINLINE_FUNCTION Element& operator()(int i) const { return first[i * step]; }
};

/// Adds the terms that this thread's row of the block at (top, left) holds.
template <class T, int Order, class Element>
KOKKOS_FORCEINLINE_FUNCTION void add_block(const BlockCrew<T, Order>& crew, const MemberPart<T>& a, const T* first,
                                           int top, int left, const MemberColumn<Element>& x, bool conjugates_x,
                                           T& sum) {
  auto row = crew.start(a.matrix, first, top, left);
  const unsigned held = a.matrix.held.in_row(top + crew.rank, left, Order);
  T input[Order];
  Cursor<Element> cursor(&x(left));
  WEFT_UNROLL
  for (int c = 0; c < Order; ++c, cursor.advance(bytes_of<T>(x.step)))
    input[c] = (held >> c & 1) != 0 ? *cursor.at(0) : T(0);
  crew.finish(a.matrix, row);
  WEFT_UNROLL
  for (int c = 0; c < Order; ++c) {
    const bool is_real = a.real_diagonal && left + c == top + crew.rank;
    const T element = select(is_real, real_part(row[c]), conjugate_if(a.conjugated, row[c]));
    if ((held >> c & 1) != 0) add_product(sum, element, conjugate_if(conjugates_x, input[c]));
  }
}

/// A piece is some rows of a column of C.
template <class T, int Order>
struct ProductCrews {
  using Crew = BlockCrew<T, Order>;
  using Scratch = typename Crew::Tile[Crew::in_team];

  CrewPlan plan;
  MemberPart<T> parts[2];
  int part_count;
  Operand<T> b;
  Output<T> out;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Crew crew(team, plan.abreast_bits, team.scratch<Scratch>());
    const CrewPiece piece(plan.order, team.league_rank() * Crew::in_team + crew.number);
    const T* a = moved(parts[0].matrix.data, plan.batch.of_pointer[0](piece.member));
    const MemberColumn<const T> x(b.stored, plan.batch.of_pointer[1], piece);
    const int top = static_cast<int>(piece.i) * Order;
    T& target = MemberColumn<T>(out.c, plan.batch.of_pointer[2], piece)(top + crew.rank);
    const bool stores = !piece.is_idle && top + crew.rank < parts[0].matrix.held.rows;
    const T old = stores ? out.scaling.old(target) : T(0);
    T sum = -T(0);
    WEFT_UNROLL
    for (int p = 0; p < 2; ++p) {
      if (p == part_count) break;
      const Held& held = parts[p].matrix.held;
      WEFT_UNROLL_BY(1)
      for (int left = Crew::first_block(held, top); left < Crew::end_of_blocks(held, top); left += Order)
        add_block(crew, parts[p], a, top, left, x, b.conjugated, sum);
    }
    if (stores) target = out.scaling(sum, old);
  }
};

template <class Exec, class T>
void run_members(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Product<T>& task,
                 const BatchPlan& plan) {
  if (GpuStaging<T> staging(routine, exec, plan); stage(staging, task)) return;
  const Operand<T>& a = task.a;
  const Matrix<T>& c = task.out.c;
  const bool is_plain = c.rows > 1 && c.holds_all() && task.out.scaling.alpha != T(0);
  /// The blocks of a narrower band would be mostly empty.
  constexpr index_t fewest_diagonals = 8;
  if (!is_plain || a.stored.diagonals() < least(fewest_diagonals, c.rows) || !MemberMatrix<const T>::fits(a.stored) ||
      !CrewPlan::fits(plan, c.rows, c.cols))
    return run_members(Generic{}, routine, exec, task, plan);

  const Region region(exec, routine, "crews");
  const MemberPart<T> stored{{a.stored, !plan.interleaves}, a.conjugated, a.structure == Structure::Hermitian};
  const MemberPart<T> mirror{{a.stored.strict().transposed(), !plan.interleaves}, a.mirror_is_conjugated()};
  with_block_order(a.stored.rows, [&](auto order) {
    using Kernel = ProductCrews<T, order>;
    // The crews of a warp take the same rows, and so the same steps.
    const CrewPlan crews(plan, ceil_div(c.rows, order), c.cols, warp_size / order);
    launch_teams("weft::blas::batch::product", exec, ceil_div(crews.order.count(), Kernel::Crew::in_team),
                 Kernel{crews, {stored, mirror}, a.is_mirrored() ? 2 : 1, task.b, task.out});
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
struct TriangleCrews {
  using Crew = BlockCrew<T, Order>;
  using Scratch = typename Crew::Tile[Crew::in_team];

  CrewPlan plan;
  MemberTriangle<T> turns[2];
  int turn_count;
  T alpha;
  bool solves;
  bool is_unit;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Crew crew(team, plan.abreast_bits, team.scratch<Scratch>());
    const CrewPiece piece(plan.order, team.league_rank() * Crew::in_team + crew.number);
    WEFT_UNROLL_BY(1)
    for (int turn = 0; turn < turn_count; ++turn) {
      const MemberPart<T>& a = turns[turn].off_diagonal;
      const T* first = moved(a.matrix.data, plan.batch.of_pointer[0](piece.member));
      const MemberColumn<T> x(turns[turn].b, plan.batch.of_pointer[1], piece);
      const int last = (a.matrix.held.rows - 1) & -Order;
      const bool by_columns = turns[turn].goes_by_columns;
      WEFT_UNROLL_BY(1)
      for (int done = 0; done <= last; done += Order) {
        const int top = solves ? done : last - done;
        const int i = top + crew.rank;
        const bool has_row = i < a.matrix.held.rows && !piece.is_idle;
        if (by_columns && !solves) add_below(crew, a, first, top, x, piece.is_idle);
        const T given = has_row ? x(i) : T(1);
        const T diagonal = has_row && !is_unit ? conjugate_if(a.conjugated, a.matrix.at(first, i, i)) : T(1);
        T sum = -T(0);
        WEFT_UNROLL_BY(1)
        for (int left = by_columns ? top : Crew::first_block(a.matrix.held, top); left < (solves ? top : top + 1);
             left += Order)
          add_block(crew, a, first, top, left, x, false, sum);
        T result;
        if (solves) {
          result = substitute(crew, a, first, top, diagonal, -scaled(alpha, given) + sum);
        } else {
          result = scaled(alpha, sum + select(is_unit, given, diagonal * given));
          crew.barrier();
        }
        if (has_row) x(i) = result;
        crew.barrier();
        if (by_columns && solves) add_below(crew, a, first, top, x, piece.is_idle);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add_below(const Crew& crew, const MemberPart<T>& a, const T* first, int left,
                                             const MemberColumn<T>& x, bool is_idle) const {
    WEFT_UNROLL_BY(1)
    for (int top = left + Order; top < Crew::end_of_blocks(a.matrix.held.transposed(), left); top += Order) {
      const bool has_row = top + crew.rank < a.matrix.held.rows && !is_idle;
      const T old = has_row ? x(top + crew.rank) : T(0);
      T sum = -T(0);
      add_block(crew, a, first, top, left, x, false, sum);
      if (has_row) x(top + crew.rank) = solves ? -(sum - old) : old + sum;
    }
  }

  /// Within the diagonal block. `excess` is by how much the earlier terms exceed the right-hand side.
  KOKKOS_FORCEINLINE_FUNCTION T substitute(const Crew& crew, const MemberPart<T>& a, const T* first, int top,
                                           const T& diagonal, T excess) const {
    auto row = crew.start(a.matrix, first, top, top);
    const Pivot<T> pivot(diagonal);
    const unsigned held = a.matrix.held.in_row(top + crew.rank, top, Order);
    crew.finish(a.matrix, row);
    crew.barrier();
    T* solved = crew.column(0);
    WEFT_UNROLL
    for (int k = 0; k < Order; ++k) {
      if (top + k >= a.matrix.held.rows) break;
      if (crew.rank == k) {
        T value = select(is_unit, -excess, pivot.template quotient<false>(-excess));
        if (!is_finite(value) && !is_unit) value = pivot.template quotient<true>(-excess);
        solved[k] = value;
      }
      crew.barrier();
      if ((held >> k & 1) != 0) add_product(excess, conjugate_if(a.conjugated, row[k]), solved[k]);
    }
    return solved[crew.rank];
  }
};

template <class Exec, class T>
void run_members(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Triangles<T>& task,
                 const BatchPlan& plan) {
  if (GpuStaging<T> staging(routine, exec, plan); stage(staging, task)) return;
  const Matrix<const T>& a = task.a.stored;
  if (task.alpha == T(0) || a.diagonals() > most_diagonals_for_crew || !MemberMatrix<const T>::fits(a) ||
      !MemberMatrix<const T>::fits(reversed(a)) || !CrewPlan::fits(plan, 1, task.b.cols))
    return run_members(Generic{}, routine, exec, task, plan);

  const Region region(exec, routine, "crews");
  const auto turn_of = [&](const Operand<T>& triangle) {
    const Triangular<T> t = as_lower<T>({task.action, task.alpha, triangle, task.b});
    return MemberTriangle<T>{{{t.a.stored.strict(), !plan.interleaves}, t.a.conjugated},
                             t.b,
                             !plan.interleaves && t.a.stored.runs_down_columns() && t.alpha == T(1)};
  };
  const CrewPlan crews(plan, 1, task.b.cols);
  with_block_order(a.diagonals(), [&](auto order) {
    using Kernel = TriangleCrews<T, order>;
    launch_teams("weft::blas::batch::triangle", exec, ceil_div(crews.order.count(), Kernel::Crew::in_team),
                 Kernel{crews,
                        {turn_of(task.a), turn_of(task.a.adjoint())},
                        task.is_factor ? 2 : 1,
                        task.alpha,
                        task.action == Action::Solve,
                        task.a.structure == Structure::UnitDiagonal});
  });
}

}  // namespace weft::blas::detail
