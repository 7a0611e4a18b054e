#pragma once

// Updates of rank 1 and 2 to a packed matrix.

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

}  // namespace detail

/// A += alpha x x^T, for a packed symmetric A.
template <class Exec, class VectorX, class PackedA>
void spr(const Exec& exec, Uplo uplo, detail::ScalarOf<PackedA> alpha, const VectorX& x, const PackedA& ap) {
  detail::update_rank_1("blas::spr", detail::Structure::Symmetric, exec, uplo, alpha, x, ap);
}

/// A += alpha x x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <class Exec, class VectorX, class PackedA>
void hpr(const Exec& exec, Uplo uplo, detail::Real<PackedA> alpha, const VectorX& x, const PackedA& ap) {
  detail::update_rank_1("blas::hpr", detail::Structure::Hermitian, exec, uplo, alpha, x, ap);
}

/// A += alpha x y^T + alpha y x^T, for a packed symmetric A.
template <class Exec, class VectorX, class VectorY, class PackedA>
void spr2(const Exec& exec, Uplo uplo, detail::ScalarOf<PackedA> alpha, const VectorX& x, const VectorY& y,
          const PackedA& ap) {
  detail::update_rank_2("blas::spr2", detail::Structure::Symmetric, exec, uplo, alpha, x, y, ap);
}

/// A += alpha x y^H + conj(alpha) y x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <class Exec, class VectorX, class VectorY, class PackedA>
void hpr2(const Exec& exec, Uplo uplo, detail::ScalarOf<PackedA> alpha, const VectorX& x, const VectorY& y,
          const PackedA& ap) {
  detail::update_rank_2("blas::hpr2", detail::Structure::Hermitian, exec, uplo, alpha, x, y, ap);
}

WEFT_USAGE(spr, "(exec, uplo, alpha, x, AP), of Views and weft's enums");
WEFT_USAGE(hpr, "(exec, uplo, alpha, x, AP), of Views and weft's enums");
WEFT_USAGE(spr2, "(exec, uplo, alpha, x, y, AP), of Views and weft's enums");
WEFT_USAGE(hpr2, "(exec, uplo, alpha, x, y, AP), of Views and weft's enums");

}  // namespace weft::blas
