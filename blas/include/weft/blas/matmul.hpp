#pragma once

// Level 3: products with a symmetric or Hermitian factor, or with such a result.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

namespace detail {

template <class Exec, class A, class B, class C>
void multiply_structured(const char* routine, Structure structure, const Exec& exec, Side side, Uplo uplo,
                         Scalar<C> alpha, const A& a, const B& b, Scalar<C> beta, const C& c) {
  const Call call(routine, exec, c, a, b);
  call.check(side);
  const auto in = call.full(b).as_const();
  const auto out = call.full(c);
  call.require(same_extents(b, c), "B and C must have the same extents", b, c);
  const auto factor = structured(call.triangle(uplo, a, side == Side::Left ? out.rows : out.cols, c), structure);
  if (side == Side::Left) {
    multiply_matrix(routine, exec, alpha, factor, in, beta, out);
  } else {
    multiply_matrix(routine, exec, alpha, factor.transposed(), in.transposed(), beta, out.transposed());
  }
}

/// `b` is one View or none.
template <class Exec, class C, class A, class... B>
void update_structured(const char* routine, Structure structure, const Exec& exec, Uplo uplo, Op op, Scalar<C> alpha,
                       Scalar<C> beta, const C& c, const A& a, const B&... b) {
  const Call call(routine, exec, c, a, b...);
  if constexpr (is_complex<Scalar<C>>) {
    const bool hermitian = structure == Structure::Hermitian;
    call.require(op != (hermitian ? Op::Trans : Op::ConjTrans),
                 hermitian ? "op must be NoTrans or ConjTrans" : "op must be NoTrans or Trans", a, c);
  }
  (call.require(same_extents(a, b), "A and B must have the same extents", a, b), ...);
  const Operand<Scalar<C>> factors[] = {call.applied(op, call.full(a)), call.applied(op, call.full(b))...};
  update_rank_k(routine, exec, structure, alpha, factors[0], sizeof...(B) == 0 ? nullptr : factors + 1, beta,
                call.triangle(uplo, c, factors[0].stored.rows, a));
}

}  // namespace detail

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a symmetric A.
template <class Exec, class A, class B, class C>
void symm(const Exec& exec, Side side, Uplo uplo, detail::Scalar<C> alpha, const A& a, const B& b,
          detail::Scalar<C> beta, const C& c) {
  detail::multiply_structured("blas::symm", detail::Structure::Symmetric, exec, side, uplo, alpha, a, b, beta, c);
}

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a Hermitian A.
template <class Exec, class A, class B, class C>
void hemm(const Exec& exec, Side side, Uplo uplo, detail::Scalar<C> alpha, const A& a, const B& b,
          detail::Scalar<C> beta, const C& c) {
  detail::multiply_structured("blas::hemm", detail::Structure::Hermitian, exec, side, uplo, alpha, a, b, beta, c);
}

/// C = alpha op(A) op(A)^T + beta C, on triangle `uplo` of C.
template <class Exec, class A, class C>
void syrk(const Exec& exec, Uplo uplo, Op op, detail::Scalar<C> alpha, const A& a, detail::Scalar<C> beta, const C& c) {
  detail::update_structured("blas::syrk", detail::Structure::Symmetric, exec, uplo, op, alpha, beta, c, a);
}

/// C = alpha op(A) op(A)^H + beta C, on triangle `uplo` of C.
template <class Exec, class A, class C>
void herk(const Exec& exec, Uplo uplo, Op op, detail::Real<C> alpha, const A& a, detail::Real<C> beta, const C& c) {
  detail::update_structured("blas::herk", detail::Structure::Hermitian, exec, uplo, op, alpha, beta, c, a);
}

/// C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, on triangle `uplo` of C.
template <class Exec, class A, class B, class C>
void syr2k(const Exec& exec, Uplo uplo, Op op, detail::Scalar<C> alpha, const A& a, const B& b, detail::Scalar<C> beta,
           const C& c) {
  detail::update_structured("blas::syr2k", detail::Structure::Symmetric, exec, uplo, op, alpha, beta, c, a, b);
}

/// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, on triangle `uplo` of C.
template <class Exec, class A, class B, class C>
void her2k(const Exec& exec, Uplo uplo, Op op, detail::Scalar<C> alpha, const A& a, const B& b, detail::Real<C> beta,
           const C& c) {
  detail::update_structured("blas::her2k", detail::Structure::Hermitian, exec, uplo, op, alpha, beta, c, a, b);
}

}  // namespace weft::blas
