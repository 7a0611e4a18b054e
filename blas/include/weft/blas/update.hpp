#pragma once

// Updates of rank 1 and 2.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

namespace detail {

template <class Exec, class VectorX, class PackedA>
void update_rank_1(const char* routine, Structure structure, const Exec& exec, Uplo uplo, ScalarOf<PackedA> alpha,
                   const VectorX& x, const PackedA& ap) {
  const Call call(routine, exec, ap, x);
  update_packed<Exec, ScalarOf<PackedA>>(routine, exec, structure, alpha, call.input(x), nullptr,
                                         call.packed(uplo, ap, call.length(x), x));
}

template <class Exec, class VectorX, class VectorY, class PackedA>
void update_rank_2(const char* routine, Structure structure, const Exec& exec, Uplo uplo, ScalarOf<PackedA> alpha,
                   const VectorX& x, const VectorY& y, const PackedA& ap) {
  const Call call(routine, exec, ap, x, y);
  call.require(call.length(x) == call.length(y), "x and y must have the same length", x, y);
  const auto second = call.input(y);
  update_packed(routine, exec, structure, alpha, call.input(x), &second, call.packed(uplo, ap, call.length(x), x));
}

/// As one of rank k, with k = 1. `y` is one View or none.
template <class Exec, class MatrixA, class VectorX, class... VectorY>
void update_full(const char* routine, Structure structure, const Exec& exec, Uplo uplo, ScalarOf<MatrixA> alpha,
                 const MatrixA& a, const VectorX& x, const VectorY&... y) {
  const Call call(routine, exec, a, x, y...);
  (call.require(call.length(x) == call.length(y), "x and y must have the same length", x, y), ...);
  const Operand<ScalarOf<MatrixA>> factors[] = {structured(call.column(x)), structured(call.column(y))...};
  update_rank_k(routine, exec, structure, alpha, factors[0], sizeof...(VectorY) == 0 ? nullptr : factors + 1,
                ScalarOf<MatrixA>(1), call.triangle(uplo, a, call.length(x), x));
}

}  // namespace detail

/// A += alpha x x^T, for a packed symmetric A.
template <detail::DeviceWide Exec, class VectorX, class PackedA>
void spr(const Exec& exec, Uplo uplo, detail::ScalarOf<PackedA> alpha, const VectorX& x, const PackedA& ap) {
  detail::update_rank_1("blas::spr", detail::Structure::Symmetric, exec, uplo, alpha, x, ap);
}

/// A += alpha x x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <detail::DeviceWide Exec, class VectorX, class PackedA>
void hpr(const Exec& exec, Uplo uplo, detail::Real<PackedA> alpha, const VectorX& x, const PackedA& ap) {
  detail::update_rank_1("blas::hpr", detail::Structure::Hermitian, exec, uplo, alpha, x, ap);
}

/// A += alpha x y^T + alpha y x^T, for a packed symmetric A.
template <detail::DeviceWide Exec, class VectorX, class VectorY, class PackedA>
void spr2(const Exec& exec, Uplo uplo, detail::ScalarOf<PackedA> alpha, const VectorX& x, const VectorY& y,
          const PackedA& ap) {
  detail::update_rank_2("blas::spr2", detail::Structure::Symmetric, exec, uplo, alpha, x, y, ap);
}

/// A += alpha x y^H + conj(alpha) y x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <detail::DeviceWide Exec, class VectorX, class VectorY, class PackedA>
void hpr2(const Exec& exec, Uplo uplo, detail::ScalarOf<PackedA> alpha, const VectorX& x, const VectorY& y,
          const PackedA& ap) {
  detail::update_rank_2("blas::hpr2", detail::Structure::Hermitian, exec, uplo, alpha, x, y, ap);
}

/// A += alpha x x^T, on triangle `uplo` of A.
template <detail::DeviceWide Exec, class VectorX, class MatrixA>
void syr(const Exec& exec, Uplo uplo, detail::ScalarOf<MatrixA> alpha, const VectorX& x, const MatrixA& a) {
  detail::update_full("blas::syr", detail::Structure::Symmetric, exec, uplo, alpha, a, x);
}

/// A += alpha x x^H, on triangle `uplo` of A. The diagonal's imaginary parts become zero.
template <detail::DeviceWide Exec, class VectorX, class MatrixA>
void her(const Exec& exec, Uplo uplo, detail::Real<MatrixA> alpha, const VectorX& x, const MatrixA& a) {
  detail::update_full("blas::her", detail::Structure::Hermitian, exec, uplo, alpha, a, x);
}

/// A += alpha x y^T + alpha y x^T, on triangle `uplo` of A.
template <detail::DeviceWide Exec, class VectorX, class VectorY, class MatrixA>
void syr2(const Exec& exec, Uplo uplo, detail::ScalarOf<MatrixA> alpha, const VectorX& x, const VectorY& y,
          const MatrixA& a) {
  detail::update_full("blas::syr2", detail::Structure::Symmetric, exec, uplo, alpha, a, x, y);
}

/// A += alpha x y^H + conj(alpha) y x^H, on triangle `uplo` of A. The diagonal's imaginary parts become zero.
template <detail::DeviceWide Exec, class VectorX, class VectorY, class MatrixA>
void her2(const Exec& exec, Uplo uplo, detail::ScalarOf<MatrixA> alpha, const VectorX& x, const VectorY& y,
          const MatrixA& a) {
  detail::update_full("blas::her2", detail::Structure::Hermitian, exec, uplo, alpha, a, x, y);
}

WEFT_USAGE(syr, "(exec, uplo, alpha, x, A), of Views and weft's enums");
WEFT_USAGE(her, "(exec, uplo, alpha, x, A), of Views and weft's enums");
WEFT_USAGE(syr2, "(exec, uplo, alpha, x, y, A), of Views and weft's enums");
WEFT_USAGE(her2, "(exec, uplo, alpha, x, y, A), of Views and weft's enums");
WEFT_USAGE(spr, "(exec, uplo, alpha, x, AP), of Views and weft's enums");
WEFT_USAGE(hpr, "(exec, uplo, alpha, x, AP), of Views and weft's enums");
WEFT_USAGE(spr2, "(exec, uplo, alpha, x, y, AP), of Views and weft's enums");
WEFT_USAGE(hpr2, "(exec, uplo, alpha, x, y, AP), of Views and weft's enums");

}  // namespace weft::blas
