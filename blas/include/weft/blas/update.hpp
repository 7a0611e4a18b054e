#pragma once

// Updates of rank 1 and 2 to a packed matrix.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

namespace detail {

template <class Exec, class X, class AP>
void update_rank_1(const char* routine, Structure structure, const Exec& exec, Uplo uplo, Scalar<AP> alpha, const X& x,
                   const AP& ap) {
  const Call call(routine, exec, ap, x);
  update_packed<Exec, Scalar<AP>>(routine, exec, structure, alpha, call.input(x), nullptr,
                                  call.packed(uplo, ap, call.length(x), x));
}

template <class Exec, class X, class Y, class AP>
void update_rank_2(const char* routine, Structure structure, const Exec& exec, Uplo uplo, Scalar<AP> alpha, const X& x,
                   const Y& y, const AP& ap) {
  const Call call(routine, exec, ap, x, y);
  call.require(call.length(x) == call.length(y), "x and y must have the same length", x, y);
  const auto second = call.input(y);
  update_packed(routine, exec, structure, alpha, call.input(x), &second, call.packed(uplo, ap, call.length(x), x));
}

}  // namespace detail

/// A += alpha x x^T, for a packed symmetric A.
template <class Exec, class X, class AP>
void spr(const Exec& exec, Uplo uplo, detail::Scalar<AP> alpha, const X& x, const AP& ap) {
  detail::update_rank_1("blas::spr", detail::Structure::Symmetric, exec, uplo, alpha, x, ap);
}

/// A += alpha x x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <class Exec, class X, class AP>
void hpr(const Exec& exec, Uplo uplo, detail::Real<AP> alpha, const X& x, const AP& ap) {
  detail::update_rank_1("blas::hpr", detail::Structure::Hermitian, exec, uplo, alpha, x, ap);
}

/// A += alpha x y^T + alpha y x^T, for a packed symmetric A.
template <class Exec, class X, class Y, class AP>
void spr2(const Exec& exec, Uplo uplo, detail::Scalar<AP> alpha, const X& x, const Y& y, const AP& ap) {
  detail::update_rank_2("blas::spr2", detail::Structure::Symmetric, exec, uplo, alpha, x, y, ap);
}

/// A += alpha x y^H + conj(alpha) y x^H, for a packed Hermitian A. The diagonal's imaginary parts become zero.
template <class Exec, class X, class Y, class AP>
void hpr2(const Exec& exec, Uplo uplo, detail::Scalar<AP> alpha, const X& x, const Y& y, const AP& ap) {
  detail::update_rank_2("blas::hpr2", detail::Structure::Hermitian, exec, uplo, alpha, x, y, ap);
}

}  // namespace weft::blas
