#pragma once

// A triangle applied to one column in place, by a team or one thread. A thread goes by rows, since it can keep each
// sum to itself, and a team by columns.

#include <weft/blas/detail/generic/matvec.hpp>
#include <weft/blas/detail/generic/solve.hpp>

namespace weft::blas::detail {

template <class Scalar>
struct ColumnOf {
  const Matrix<Scalar>& matrix;
  index_t j;
  KOKKOS_FORCEINLINE_FUNCTION Scalar& operator()(index_t i) const { return matrix(i, j); }
};

/// x = alpha A x. A row is overwritten once no other needs it.
template <class Where, class Scalar, class Column>
KOKKOS_FORCEINLINE_FUNCTION void multiply_column(const Where& where, const Scalar& alpha, const Operand<Scalar>& a,
                                                 const Column& x) {
  const index_t n = a.stored.rows;
  for_each_step(where, {0, n}, [&](index_t done) {
    const index_t k = runs_forward(a) ? n - 1 - done : done;
    if constexpr (is_alone<Where>) {
      x(k) = scaled(alpha, row_sum(where, a, k, {0, n}, x));
    } else {
      const Scalar input = x(k);
      barrier(where);
      for_each_member(where, {a.stored.first_row(k), a.stored.end_row(k)}, [&](index_t i) {
        if (i != k) add_product<Scalar>(x(i), conjugate_if(a.conjugated, a.stored(i, k)), input);
        if (i == k && a.structure != Structure::UnitDiagonal) x(k) = a.diagonal(k) * input;
      });
      barrier(where);
    }
  });
  if constexpr (!is_alone<Where>)
    for_each_member(where, {0, n}, [&](index_t i) { x(i) = scaled<Scalar>(alpha, x(i)); });
}

/// x = alpha inverse(A) x.
template <class Where, class Scalar, class Column>
KOKKOS_FORCEINLINE_FUNCTION void solve_column(const Where& where, const Scalar& alpha, const Operand<Scalar>& a,
                                              const Column& x) {
  const index_t n = a.stored.rows;
  if constexpr (is_alone<Where>) {
    const Matrix<const Scalar> strict = a.stored.strict();
    for_each_step(where, {0, n}, [&](index_t done) {
      const index_t i = runs_forward(a) ? done : n - 1 - done;
      const Scalar rest = scaled<Scalar>(alpha, x(i)) - stored_sum(where, strict, a.conjugated, i, {0, n}, x);
      x(i) = a.structure == Structure::UnitDiagonal ? rest : divide(rest, a.diagonal(i));
    });
  } else {
    for_each_member(where, {0, n}, [&](index_t i) { x(i) = scaled<Scalar>(alpha, x(i)); });
    barrier(where);
    solve_block(where, a, {0, n}, x);
  }
}

}  // namespace weft::blas::detail
