#pragma once

// Products of a structured matrix and a vector.

#include <weft/blas/detail/families.hpp>

namespace weft::blas {

/// y = alpha op(A) x + beta y.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void gemv(const Where& where, Op op, detail::ScalarIn<VectorY> alpha, const auto& a,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::general_product<1>("blas::gemv", where, op, Op::NoTrans, alpha, a, x, beta, y);
}
WEFT_FORMS(blas, gemv, "op, alpha, A, x, beta, y");

/// x = op(A) x, for a triangular A.
template <class Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void trmv(const Where& where, Uplo uplo, Op op, Diag diag, const auto& a, VectorX&& x) {
  detail::triangular_routine<1>("blas::trmv", detail::Action::Multiply, detail::InFull{}, where, Side::Left, uplo, op,
                                diag, 1, a, x);
}
WEFT_FORMS(blas, trmv, "uplo, op, diag, A, x");

/// x = op(A) x, for a packed triangular A.
template <class Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tpmv(const Where& where, Uplo uplo, Op op, Diag diag, const auto& ap, VectorX&& x) {
  detail::triangular_routine<1>("blas::tpmv", detail::Action::Multiply, detail::InPacked{}, where, Side::Left, uplo, op,
                                diag, 1, ap, x);
}
WEFT_FORMS(blas, tpmv, "uplo, op, diag, AP, x");

/// x = op(A) x, for a triangular A with k diagonals beside the main one.
template <class Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tbmv(const Where& where, Uplo uplo, Op op, Diag diag, index_t k, const auto& ab,
                                      VectorX&& x) {
  detail::triangular_routine<1>("blas::tbmv", detail::Action::Multiply, detail::InBand{k}, where, Side::Left, uplo, op,
                                diag, 1, ab, x);
}
WEFT_FORMS(blas, tbmv, "uplo, op, diag, k, AB, x");

/// y = alpha A x + beta y, for a symmetric A.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void symv(const Where& where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& a,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::symmetric_product<1>("blas::symv", detail::Structure::Symmetric, detail::InFull{}, where, Side::Left, uplo,
                               alpha, a, x, beta, y);
}
WEFT_FORMS(blas, symv, "uplo, alpha, A, x, beta, y");

/// y = alpha A x + beta y, for a Hermitian A.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void hemv(const Where& where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& a,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::symmetric_product<1>("blas::hemv", detail::Structure::Hermitian, detail::InFull{}, where, Side::Left, uplo,
                               alpha, a, x, beta, y);
}
WEFT_FORMS(blas, hemv, "uplo, alpha, A, x, beta, y");

/// y = alpha A x + beta y, for a packed symmetric A.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void spmv(const Where& where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& ap,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::symmetric_product<1>("blas::spmv", detail::Structure::Symmetric, detail::InPacked{}, where, Side::Left, uplo,
                               alpha, ap, x, beta, y);
}
WEFT_FORMS(blas, spmv, "uplo, alpha, AP, x, beta, y");

/// y = alpha A x + beta y, for a packed Hermitian A.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void hpmv(const Where& where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& ap,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::symmetric_product<1>("blas::hpmv", detail::Structure::Hermitian, detail::InPacked{}, where, Side::Left, uplo,
                               alpha, ap, x, beta, y);
}
WEFT_FORMS(blas, hpmv, "uplo, alpha, AP, x, beta, y");

/// y = alpha A x + beta y, for a symmetric A with k diagonals on each side of the main one.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void sbmv(const Where& where, Uplo uplo, index_t k, detail::ScalarIn<VectorY> alpha,
                                      const auto& ab, const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::symmetric_product<1>("blas::sbmv", detail::Structure::Symmetric, detail::InBand{k}, where, Side::Left, uplo,
                               alpha, ab, x, beta, y);
}
WEFT_FORMS(blas, sbmv, "uplo, k, alpha, AB, x, beta, y");

/// y = alpha A x + beta y, for a Hermitian A with k diagonals on each side of the main one.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void hbmv(const Where& where, Uplo uplo, index_t k, detail::ScalarIn<VectorY> alpha,
                                      const auto& ab, const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::symmetric_product<1>("blas::hbmv", detail::Structure::Hermitian, detail::InBand{k}, where, Side::Left, uplo,
                               alpha, ab, x, beta, y);
}
WEFT_FORMS(blas, hbmv, "uplo, k, alpha, AB, x, beta, y");

/// y = alpha op(A) x + beta y, for an A with kl diagonals under the main one and ku over it.
/// A has as many rows as y has elements, or as x has when it is transposed.
template <class Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void gbmv(const Where& where, Op op, index_t kl, index_t ku,
                                      detail::ScalarIn<VectorY> alpha, const auto& ab, const auto& x,
                                      detail::ScalarIn<VectorY> beta, VectorY&& y) {
  const auto call = detail::call_of("blas::gbmv", where, y, ab, x);
  const auto stored = op == Op::NoTrans ? call.band(kl, ku, ab, call.length(y), call.length(x), x)
                                        : call.band(kl, ku, ab, call.length(x), call.length(y), y);
  call.run(
      detail::Product<detail::ScalarIn<VectorY>>{
          call.applied(op, stored), detail::structured(call.column(x)), {{alpha, beta}, call.column(y)}},
      ab, x, y);
}
WEFT_FORMS(blas, gbmv, "op, kl, ku, alpha, AB, x, beta, y");

}  // namespace weft::blas
