#pragma once

// A triangle applied to one column in place, by one thread.

#include <weft/blas/detail/generic/matvec.hpp>
#include <weft/blas/detail/generic/solve.hpp>

namespace weft::blas::detail {

template <class Scalar>
struct ColumnOf {
  const Matrix<Scalar>& matrix;
  index_t j;
  KOKKOS_FUNCTION Scalar& operator()(index_t i) const { return matrix(i, j); }
};

/// x = alpha A x. A row is overwritten once no other needs it.
template <class Scalar, class Column>
KOKKOS_FUNCTION void multiply_column(const Scalar& alpha, const Operand<Scalar>& a, const Column& x) {
  const index_t n = a.stored.rows;
  for (index_t done = 0; done < n; ++done) {
    const index_t i = runs_forward(a) ? n - 1 - done : done;
    x(i) = scaled(alpha, row_sum(Sequential{}, a, i, {0, n}, x));
  }
}

/// x = alpha inverse(A) x.
template <class Scalar, class Column>
KOKKOS_FUNCTION void solve_column(const Scalar& alpha, const Operand<Scalar>& a, const Column& x) {
  const index_t n = a.stored.rows;
  const Matrix<const Scalar> strict = a.stored.strict();
  for (index_t done = 0; done < n; ++done) {
    const index_t i = runs_forward(a) ? done : n - 1 - done;
    const Scalar rest = scaled<Scalar>(alpha, x(i)) - held_sum(Sequential{}, strict, a.conjugated, i, {0, n}, x);
    x(i) = a.structure == Structure::UnitDiagonal ? rest : divide(rest, a.diagonal(i));
  }
}

}  // namespace weft::blas::detail
