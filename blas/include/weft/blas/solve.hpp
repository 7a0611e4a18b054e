#pragma once

// Triangular solves, in place. A zero on the diagonal gives Inf or NaN, as in the reference BLAS.

#include <weft/blas/detail/families.hpp>

namespace weft::blas {

/// Solves op(A) z = x and stores z in x, for a triangular A.
template <class Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void trsv(const Where& where, Uplo uplo, Op op, Diag diag, const auto& a, VectorX&& x) {
  detail::triangular_routine<1>("blas::trsv", detail::Action::Solve, detail::InFull{}, where, Side::Left, uplo, op,
                                diag, 1, a, x);
}
WEFT_FORMS(blas, trsv, "uplo, op, diag, A, x");

/// Solves op(A) z = x and stores z in x, for a packed triangular A.
template <class Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tpsv(const Where& where, Uplo uplo, Op op, Diag diag, const auto& ap, VectorX&& x) {
  detail::triangular_routine<1>("blas::tpsv", detail::Action::Solve, detail::InPacked{}, where, Side::Left, uplo, op,
                                diag, 1, ap, x);
}
WEFT_FORMS(blas, tpsv, "uplo, op, diag, AP, x");

/// Solves op(A) z = x and stores z in x, for a triangular A with k diagonals beside the main one.
template <class Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tbsv(const Where& where, Uplo uplo, Op op, Diag diag, index_t k, const auto& ab,
                                      VectorX&& x) {
  detail::triangular_routine<1>("blas::tbsv", detail::Action::Solve, detail::InBand{k}, where, Side::Left, uplo, op,
                                diag, 1, ab, x);
}
WEFT_FORMS(blas, tbsv, "uplo, op, diag, k, AB, x");

}  // namespace weft::blas
