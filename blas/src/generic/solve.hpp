#pragma once

// Substitution in steps: one team solves a diagonal block, and then all teams take it to the rows that follow.

#include <weft/blas/detail/generic/solve.hpp>

#include "blas/src/generic/matvec.hpp"

namespace weft::blas::detail {

template <class T>
struct SolveDiagonalBlock {
  Operand<T> a;
  Span span;
  Vector<T> x;

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t /*only*/) const {
    solve_block(where, a, span, x);
  }
};

template <class Exec, class T>
void run_solve(Generic /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  /// A column of the block is one step for a team, and a block's steps outlast its two launches.
  constexpr TeamWish team{128, 1};
  const Region region(exec, routine, "generic");
  const index_t n = x.extent(0);
  const index_t size = a.stored.diagonals() <= team.threads ? n : team.threads;
  const index_t blocks = ceil_div(n, size);
  const Operand<T> off_diagonal{a.stored, Structure::General, a.conjugated};
  for (index_t done = 0; done < blocks; ++done) {
    const Span solved = part_of(n, size, runs_forward(a) ? done : blocks - 1 - done);
    for_each_block("weft::blas::solve::diagonal", exec, 1, 1, team, SolveDiagonalBlock<T>{a, solved, x});
    const Span later = runs_forward(a) ? Span{solved.end, a.stored.end_row(solved.end - 1)}
                                       : Span{a.stored.first_row(solved.first), solved.first};
    multiply_rows(exec, off_diagonal, later, solved, {x.data(), x.extents, x.strides}, {T(-1), T(1)}, x);
  }
}

}  // namespace weft::blas::detail
