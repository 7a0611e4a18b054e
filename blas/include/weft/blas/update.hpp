#pragma once

// Updates of rank 1 and 2.

#include <weft/blas/detail/families.hpp>

namespace weft::blas {

/// A += alpha x x^T, for a packed symmetric A.
template <class Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void spr(const Where& where, Uplo uplo, detail::ScalarIn<PackedA> alpha, const auto& x,
                                     PackedA&& ap) {
  detail::symmetric_update<1, 1>("blas::spr", detail::Structure::Symmetric, detail::InPacked{}, where, uplo,
                                 Op::NoTrans, alpha, x, x, 1, ap);
}
WEFT_FORMS(blas, spr, "uplo, alpha, x, AP");

/// A += alpha x x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <class Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void hpr(const Where& where, Uplo uplo, detail::RealIn<PackedA> alpha, const auto& x,
                                     PackedA&& ap) {
  detail::symmetric_update<1, 1>("blas::hpr", detail::Structure::Hermitian, detail::InPacked{}, where, uplo,
                                 Op::NoTrans, alpha, x, x, 1, ap);
}
WEFT_FORMS(blas, hpr, "uplo, alpha, x, AP");

/// A += alpha x y^T + alpha y x^T, for a packed symmetric A.
template <class Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void spr2(const Where& where, Uplo uplo, detail::ScalarIn<PackedA> alpha, const auto& x,
                                      const auto& y, PackedA&& ap) {
  detail::symmetric_update<1, 2>("blas::spr2", detail::Structure::Symmetric, detail::InPacked{}, where, uplo,
                                 Op::NoTrans, alpha, x, y, 1, ap);
}
WEFT_FORMS(blas, spr2, "uplo, alpha, x, y, AP");

/// A += alpha x y^H + conj(alpha) y x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <class Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void hpr2(const Where& where, Uplo uplo, detail::ScalarIn<PackedA> alpha, const auto& x,
                                      const auto& y, PackedA&& ap) {
  detail::symmetric_update<1, 2>("blas::hpr2", detail::Structure::Hermitian, detail::InPacked{}, where, uplo,
                                 Op::NoTrans, alpha, x, y, 1, ap);
}
WEFT_FORMS(blas, hpr2, "uplo, alpha, x, y, AP");

/// A += alpha x x^T, on triangle `uplo` of A.
template <class Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void syr(const Where& where, Uplo uplo, detail::ScalarIn<MatrixA> alpha, const auto& x,
                                     MatrixA&& a) {
  detail::symmetric_update<1, 1>("blas::syr", detail::Structure::Symmetric, detail::InFull{}, where, uplo, Op::NoTrans,
                                 alpha, x, x, 1, a);
}
WEFT_FORMS(blas, syr, "uplo, alpha, x, A");

/// A += alpha x x^H, on triangle `uplo` of A. The diagonal's imaginary parts become zero.
template <class Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void her(const Where& where, Uplo uplo, detail::RealIn<MatrixA> alpha, const auto& x,
                                     MatrixA&& a) {
  detail::symmetric_update<1, 1>("blas::her", detail::Structure::Hermitian, detail::InFull{}, where, uplo, Op::NoTrans,
                                 alpha, x, x, 1, a);
}
WEFT_FORMS(blas, her, "uplo, alpha, x, A");

/// A += alpha x y^T + alpha y x^T, on triangle `uplo` of A.
template <class Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void syr2(const Where& where, Uplo uplo, detail::ScalarIn<MatrixA> alpha, const auto& x,
                                      const auto& y, MatrixA&& a) {
  detail::symmetric_update<1, 2>("blas::syr2", detail::Structure::Symmetric, detail::InFull{}, where, uplo, Op::NoTrans,
                                 alpha, x, y, 1, a);
}
WEFT_FORMS(blas, syr2, "uplo, alpha, x, y, A");

/// A += alpha x y^H + conj(alpha) y x^H, on triangle `uplo` of A. The diagonal's imaginary parts become zero.
template <class Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void her2(const Where& where, Uplo uplo, detail::ScalarIn<MatrixA> alpha, const auto& x,
                                      const auto& y, MatrixA&& a) {
  detail::symmetric_update<1, 2>("blas::her2", detail::Structure::Hermitian, detail::InFull{}, where, uplo, Op::NoTrans,
                                 alpha, x, y, 1, a);
}
WEFT_FORMS(blas, her2, "uplo, alpha, x, y, A");

}  // namespace weft::blas
