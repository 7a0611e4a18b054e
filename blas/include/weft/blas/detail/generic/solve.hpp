#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// Whether a triangle is solved from its first row on.
template <class Scalar>
KOKKOS_FUNCTION bool runs_forward(const Operand<Scalar>& a) {
  return a.stored.above <= 0;
}

/// Substitution within the diagonal block `span`, by a team or one thread. It ends with a barrier.
template <class Where, class Scalar, class Unknowns>
KOKKOS_FUNCTION void solve_block(const Where& where, const Operand<Scalar>& a, Span span, const Unknowns& x) {
  const Matrix<const Scalar> strict = a.stored.strict();
  for (index_t done = 0; done < span.size(); ++done) {
    const index_t j = runs_forward(a) ? span.first + done : span.end - 1 - done;
    if (a.structure != Structure::UnitDiagonal) {
      on_one_member(where, [&] { x(j) = divide<Scalar>(x(j), a.diagonal(j)); });
      barrier(where);
    }
    for_each_member(where, span.within({strict.first_row(j), strict.end_row(j)}),
                    [&](index_t i) { add_product<Scalar>(x(i), -conjugate_if(a.conjugated, strict(i, j)), x(j)); });
    barrier(where);
  }
}

}  // namespace weft::blas::detail
