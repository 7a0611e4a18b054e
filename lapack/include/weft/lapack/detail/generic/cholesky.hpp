#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>
#include <weft/lapack/detail/algorithms.hpp>

namespace weft::lapack::detail {

/// Factors a lower triangle or band column by column, by a team or one thread. Each member gets `info`.
template <class Where, class Scalar>
KOKKOS_FUNCTION index_t factor_block(const Where& where, const Matrix<Scalar>& a) {
  for (index_t j = 0; j < a.cols; ++j) {
    const Span column{j, a.end_row(j)};
    for_each_member(where, column, [&](index_t i) {
      Scalar rest = select(i == j, real_part(a(i, j)), a(i, j));
      for (index_t l = a.first_col(i); l < j; ++l) add_product<Scalar>(rest, -a(i, l), conjugate_if(true, a(j, l)));
      a(i, j) = rest;
    });
    barrier(where);
    const auto pivot = Kokkos::real(a(j, j));
    barrier(where);
    if (!(pivot > 0)) return j + 1;
    const auto root = Kokkos::sqrt(pivot);
    for_each_member(where, column, [&](index_t i) { a(i, j) = i == j ? Scalar(root) : a(i, j) / root; });
    barrier(where);
  }
  return 0;
}

}  // namespace weft::lapack::detail
