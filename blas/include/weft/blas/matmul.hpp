#pragma once

// Level 3: general products, and those with a symmetric or Hermitian factor or result.

#include <weft/blas/detail/families.hpp>

namespace weft::blas {

/// C = alpha op_a(A) op_b(B) + beta C.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void gemm(const Where& where, Op op_a, Op op_b, detail::ScalarIn<MatrixC> alpha,
                                      const auto& a, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::general_product<2>("blas::gemm", where, op_a, op_b, alpha, a, b, beta, c);
}
WEFT_FORMS(blas, gemm, "op_a, op_b, alpha, A, B, beta, C");

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a symmetric A.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void symm(const Where& where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha,
                                      const auto& a, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_product<2>("blas::symm", detail::Structure::Symmetric, detail::InFull{}, where, side, uplo, alpha,
                               a, b, beta, c);
}
WEFT_FORMS(blas, symm, "side, uplo, alpha, A, B, beta, C");

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a Hermitian A.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void hemm(const Where& where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha,
                                      const auto& a, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_product<2>("blas::hemm", detail::Structure::Hermitian, detail::InFull{}, where, side, uplo, alpha,
                               a, b, beta, c);
}
WEFT_FORMS(blas, hemm, "side, uplo, alpha, A, B, beta, C");

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a packed symmetric A.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void spmm(const Where& where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha,
                                      const auto& ap, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_product<2>("blas::spmm", detail::Structure::Symmetric, detail::InPacked{}, where, side, uplo, alpha,
                               ap, b, beta, c);
}
WEFT_FORMS(blas, spmm, "side, uplo, alpha, AP, B, beta, C");

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a packed Hermitian A.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void hpmm(const Where& where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha,
                                      const auto& ap, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_product<2>("blas::hpmm", detail::Structure::Hermitian, detail::InPacked{}, where, side, uplo, alpha,
                               ap, b, beta, c);
}
WEFT_FORMS(blas, hpmm, "side, uplo, alpha, AP, B, beta, C");

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a symmetric A with k diagonals on each side.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void sbmm(const Where& where, Side side, Uplo uplo, index_t k,
                                      detail::ScalarIn<MatrixC> alpha, const auto& ab, const auto& b,
                                      detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_product<2>("blas::sbmm", detail::Structure::Symmetric, detail::InBand{k}, where, side, uplo, alpha,
                               ab, b, beta, c);
}
WEFT_FORMS(blas, sbmm, "side, uplo, k, alpha, AB, B, beta, C");

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a Hermitian A with k diagonals on each side.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void hbmm(const Where& where, Side side, Uplo uplo, index_t k,
                                      detail::ScalarIn<MatrixC> alpha, const auto& ab, const auto& b,
                                      detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_product<2>("blas::hbmm", detail::Structure::Hermitian, detail::InBand{k}, where, side, uplo, alpha,
                               ab, b, beta, c);
}
WEFT_FORMS(blas, hbmm, "side, uplo, k, alpha, AB, B, beta, C");

/// C = alpha op(A) op(A)^T + beta C, on triangle `uplo` of C.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void syrk(const Where& where, Uplo uplo, Op op, detail::ScalarIn<MatrixC> alpha,
                                      const auto& a, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_update<2, 1>("blas::syrk", detail::Structure::Symmetric, detail::InFull{}, where, uplo, op, alpha,
                                 a, a, beta, c);
}
WEFT_FORMS(blas, syrk, "uplo, op, alpha, A, beta, C");

/// C = alpha op(A) op(A)^H + beta C, on triangle `uplo` of C.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void herk(const Where& where, Uplo uplo, Op op, detail::RealIn<MatrixC> alpha,
                                      const auto& a, detail::RealIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_update<2, 1>("blas::herk", detail::Structure::Hermitian, detail::InFull{}, where, uplo, op, alpha,
                                 a, a, beta, c);
}
WEFT_FORMS(blas, herk, "uplo, op, alpha, A, beta, C");

/// C = alpha op(A) op(A)^T + beta C, for a packed C.
template <class Where, class PackedC>
KOKKOS_FORCEINLINE_FUNCTION void sprk(const Where& where, Uplo uplo, Op op, detail::ScalarIn<PackedC> alpha,
                                      const auto& a, detail::ScalarIn<PackedC> beta, PackedC&& cp) {
  detail::symmetric_update<2, 1>("blas::sprk", detail::Structure::Symmetric, detail::InPacked{}, where, uplo, op, alpha,
                                 a, a, beta, cp);
}
WEFT_FORMS(blas, sprk, "uplo, op, alpha, A, beta, CP");

/// C = alpha op(A) op(A)^H + beta C, for a packed C.
template <class Where, class PackedC>
KOKKOS_FORCEINLINE_FUNCTION void hprk(const Where& where, Uplo uplo, Op op, detail::RealIn<PackedC> alpha,
                                      const auto& a, detail::RealIn<PackedC> beta, PackedC&& cp) {
  detail::symmetric_update<2, 1>("blas::hprk", detail::Structure::Hermitian, detail::InPacked{}, where, uplo, op, alpha,
                                 a, a, beta, cp);
}
WEFT_FORMS(blas, hprk, "uplo, op, alpha, A, beta, CP");

/// C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, on triangle `uplo` of C.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void syr2k(const Where& where, Uplo uplo, Op op, detail::ScalarIn<MatrixC> alpha,
                                       const auto& a, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_update<2, 2>("blas::syr2k", detail::Structure::Symmetric, detail::InFull{}, where, uplo, op, alpha,
                                 a, b, beta, c);
}
WEFT_FORMS(blas, syr2k, "uplo, op, alpha, A, B, beta, C");

/// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, on triangle `uplo` of C.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void her2k(const Where& where, Uplo uplo, Op op, detail::ScalarIn<MatrixC> alpha,
                                       const auto& a, const auto& b, detail::RealIn<MatrixC> beta, MatrixC&& c) {
  detail::symmetric_update<2, 2>("blas::her2k", detail::Structure::Hermitian, detail::InFull{}, where, uplo, op, alpha,
                                 a, b, beta, c);
}
WEFT_FORMS(blas, her2k, "uplo, op, alpha, A, B, beta, C");

/// C = alpha op_a(A) op_b(B) + beta C, on triangle `uplo` of C.
template <class Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void gemmt(const Where& where, Uplo uplo, Op op_a, Op op_b, detail::ScalarIn<MatrixC> alpha,
                                       const auto& a, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::general_product<2>("blas::gemmt", where, op_a, op_b, alpha, a, b, beta, c, uplo);
}
WEFT_FORMS(blas, gemmt, "uplo, op_a, op_b, alpha, A, B, beta, C");

}  // namespace weft::blas
