#pragma once

// Substitution in steps: one team solves a diagonal block, and then all teams take it to the rows that follow.

#include "blas/src/generic/matvec.hpp"
#include "blas/src/generic/windows.hpp"

namespace weft::blas::detail {

template <class Exec, class T>
void run_solve(Generic /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x) {
  /// Its steps outlast its two launches.
  constexpr index_t block = 256;
  const Region region(exec, routine, "generic");
  const index_t n = x.extent(0);
  const index_t size = a.stored.diagonals() <= block ? n : block;
  const index_t blocks = ceil_div(n, size);
  const Operand<T> off_diagonal{a.stored, Structure::General, a.conjugated};
  for (index_t done = 0; done < blocks; ++done) {
    const Span solved = part_of(n, size, runs_forward(a) ? done : blocks - 1 - done);
    if constexpr (is_host<Exec>) {
      host_tasks("weft::blas::solve::diagonal", exec, 1,
                 [&](index_t /*only*/) { solve_block(Sequential{}, a, solved, x); });
    } else {
      const index_t order = solved.size();
      const Operand<T> diagonal{a.stored.block(solved.first, solved.first, order, order), a.structure, a.conjugated};
      const Matrix<T> column = full_matrix(x.data() + solved.first * x.stride(0), order, 1, x.stride(0), 0);
      apply_in_windows(exec, Triangular<T>{Action::Solve, T(1), diagonal, column});
    }
    const Span later = runs_forward(a) ? Span{solved.end, a.stored.end_row(solved.end - 1)}
                                       : Span{a.stored.first_row(solved.first), solved.first};
    multiply_rows(exec, off_diagonal, later, solved, {x.data(), x.extents, x.strides}, {T(-1), T(1)}, x);
  }
}

}  // namespace weft::blas::detail
