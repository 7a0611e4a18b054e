#pragma once

// Level 3 with a triangular matrix, in place. A zero on the diagonal of a solve gives Inf or NaN.

#include <weft/blas/detail/families.hpp>

namespace weft::blas {

/// B = alpha op(A) B, or on the right B = alpha B op(A), for a triangular A.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void trmm(const Where& where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& a, MatrixB&& b) {
  detail::triangular_routine<2>("blas::trmm", detail::Action::Multiply, detail::InFull{}, where, side, uplo, op, diag,
                                alpha, a, b);
}
WEFT_FORMS(blas, trmm, "side, uplo, op, diag, alpha, A, B");

/// B = alpha op(A) B, or on the right B = alpha B op(A), for a packed triangular A.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tpmm(const Where& where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ap, MatrixB&& b) {
  detail::triangular_routine<2>("blas::tpmm", detail::Action::Multiply, detail::InPacked{}, where, side, uplo, op, diag,
                                alpha, ap, b);
}
WEFT_FORMS(blas, tpmm, "side, uplo, op, diag, alpha, AP, B");

/// B = alpha op(A) B, or on the right B = alpha B op(A), for a triangular A with k diagonals beside the main one.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tbmm(const Where& where, Side side, Uplo uplo, Op op, Diag diag, index_t k,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ab, MatrixB&& b) {
  detail::triangular_routine<2>("blas::tbmm", detail::Action::Multiply, detail::InBand{k}, where, side, uplo, op, diag,
                                alpha, ab, b);
}
WEFT_FORMS(blas, tbmm, "side, uplo, op, diag, k, alpha, AB, B");

/// Solves op(A) Z = alpha B, or on the right Z op(A) = alpha B, and stores Z in B, for a triangular A.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void trsm(const Where& where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& a, MatrixB&& b) {
  detail::triangular_routine<2>("blas::trsm", detail::Action::Solve, detail::InFull{}, where, side, uplo, op, diag,
                                alpha, a, b);
}
WEFT_FORMS(blas, trsm, "side, uplo, op, diag, alpha, A, B");

/// Solves op(A) Z = alpha B, or on the right Z op(A) = alpha B, and stores Z in B, for a packed triangular A.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tpsm(const Where& where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ap, MatrixB&& b) {
  detail::triangular_routine<2>("blas::tpsm", detail::Action::Solve, detail::InPacked{}, where, side, uplo, op, diag,
                                alpha, ap, b);
}
WEFT_FORMS(blas, tpsm, "side, uplo, op, diag, alpha, AP, B");

/// Solves op(A) Z = alpha B, or on the right Z op(A) = alpha B, and stores Z in B, for a triangular A with k diagonals
/// beside the main one.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tbsm(const Where& where, Side side, Uplo uplo, Op op, Diag diag, index_t k,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ab, MatrixB&& b) {
  detail::triangular_routine<2>("blas::tbsm", detail::Action::Solve, detail::InBand{k}, where, side, uplo, op, diag,
                                alpha, ab, b);
}
WEFT_FORMS(blas, tbsm, "side, uplo, op, diag, k, alpha, AB, B");

}  // namespace weft::blas
