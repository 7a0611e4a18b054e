#pragma once

// Substitution in steps: one team solves a diagonal block, and then all teams take it to the rows that follow.

#include "blas/src/generic/matvec.hpp"

namespace weft::blas::detail {

/// `solve_diagonal(span)` gets blocks of `size` rows.
template <class Exec, class T, class Solve>
void solve_in_steps(const Exec& exec, const Operand<T>& a, const Vector<T>& x, index_t size,
                    const Solve& solve_diagonal) {
  const index_t n = x.extent(0);
  const index_t blocks = ceil_div(n, size);
  const Operand<T> off_diagonal{a.stored, Structure::General, a.conjugated};
  for (index_t done = 0; done < blocks; ++done) {
    const Span solved = part_of(n, size, runs_forward(a) ? done : blocks - 1 - done);
    solve_diagonal(solved);
    const Span later = runs_forward(a) ? Span{solved.end, a.stored.end_row(solved.end - 1)}
                                       : Span{a.stored.first_row(solved.first), solved.first};
    multiply_rows(exec, off_diagonal, later, solved, {x.data(), x.extents, x.strides}, {T(-1), T(1)}, x);
  }
}

}  // namespace weft::blas::detail
