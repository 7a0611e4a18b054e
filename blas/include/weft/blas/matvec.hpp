#pragma once

// Products of a structured matrix and a vector.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

namespace detail {

template <class Exec, class X>
void multiply_in_place(const Call<Exec, X>& call, const Exec& exec, const Operand<Scalar<X>>& a, const X& x) {
  multiply_vector(call.routine(), exec, Scalar<X>(1), a, call.input(x), Scalar<X>(0), call.output(x));
}

template <class Exec, class X, class Y>
void multiply_square(const Call<Exec, Y>& call, const Exec& exec, Scalar<Y> alpha, const Operand<Scalar<Y>>& a,
                     const X& x, Scalar<Y> beta, const Y& y) {
  call.require(call.length(x) == call.length(y), "x and y must have the same length", x, y);
  multiply_vector(call.routine(), exec, alpha, a, call.input(x), beta, call.output(y));
}

}  // namespace detail

/// x = op(A) x, for a triangular A.
template <class Exec, class A, class X>
void trmv(const Exec& exec, Uplo uplo, Op op, Diag diag, const A& a, const X& x) {
  const detail::Call call("blas::trmv", exec, x, a);
  detail::multiply_in_place(call, exec, call.applied(op, call.triangle(uplo, a, call.length(x), x), diag), x);
}

/// x = op(A) x, for a packed triangular A.
template <class Exec, class AP, class X>
void tpmv(const Exec& exec, Uplo uplo, Op op, Diag diag, const AP& ap, const X& x) {
  const detail::Call call("blas::tpmv", exec, x, ap);
  detail::multiply_in_place(call, exec, call.applied(op, call.packed(uplo, ap, call.length(x), x), diag), x);
}

/// x = op(A) x, for a triangular A with k diagonals beside the main one.
template <class Exec, class AB, class X>
void tbmv(const Exec& exec, Uplo uplo, Op op, Diag diag, index_t k, const AB& ab, const X& x) {
  const detail::Call call("blas::tbmv", exec, x, ab);
  detail::multiply_in_place(call, exec, call.applied(op, call.band(uplo, k, ab, call.length(x), x), diag), x);
}

/// y = alpha A x + beta y, for a symmetric A.
template <class Exec, class A, class X, class Y>
void symv(const Exec& exec, Uplo uplo, detail::Scalar<Y> alpha, const A& a, const X& x, detail::Scalar<Y> beta,
          const Y& y) {
  const detail::Call call("blas::symv", exec, y, a, x);
  const auto stored = call.triangle(uplo, a, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Symmetric), x, beta, y);
}

/// y = alpha A x + beta y, for a Hermitian A.
template <class Exec, class A, class X, class Y>
void hemv(const Exec& exec, Uplo uplo, detail::Scalar<Y> alpha, const A& a, const X& x, detail::Scalar<Y> beta,
          const Y& y) {
  const detail::Call call("blas::hemv", exec, y, a, x);
  const auto stored = call.triangle(uplo, a, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Hermitian), x, beta, y);
}

/// y = alpha A x + beta y, for a packed symmetric A.
template <class Exec, class AP, class X, class Y>
void spmv(const Exec& exec, Uplo uplo, detail::Scalar<Y> alpha, const AP& ap, const X& x, detail::Scalar<Y> beta,
          const Y& y) {
  const detail::Call call("blas::spmv", exec, y, ap, x);
  const auto stored = call.packed(uplo, ap, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Symmetric), x, beta, y);
}

/// y = alpha A x + beta y, for a packed Hermitian A.
template <class Exec, class AP, class X, class Y>
void hpmv(const Exec& exec, Uplo uplo, detail::Scalar<Y> alpha, const AP& ap, const X& x, detail::Scalar<Y> beta,
          const Y& y) {
  const detail::Call call("blas::hpmv", exec, y, ap, x);
  const auto stored = call.packed(uplo, ap, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Hermitian), x, beta, y);
}

/// y = alpha A x + beta y, for a symmetric A with k diagonals on each side of the main one.
template <class Exec, class AB, class X, class Y>
void sbmv(const Exec& exec, Uplo uplo, index_t k, detail::Scalar<Y> alpha, const AB& ab, const X& x,
          detail::Scalar<Y> beta, const Y& y) {
  const detail::Call call("blas::sbmv", exec, y, ab, x);
  const auto stored = call.band(uplo, k, ab, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Symmetric), x, beta, y);
}

/// y = alpha A x + beta y, for a Hermitian A with k diagonals on each side of the main one.
template <class Exec, class AB, class X, class Y>
void hbmv(const Exec& exec, Uplo uplo, index_t k, detail::Scalar<Y> alpha, const AB& ab, const X& x,
          detail::Scalar<Y> beta, const Y& y) {
  const detail::Call call("blas::hbmv", exec, y, ab, x);
  const auto stored = call.band(uplo, k, ab, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Hermitian), x, beta, y);
}

/// y = alpha op(A) x + beta y, for an A with kl diagonals under the main one and ku over it.
/// A has as many rows as y has elements, or as x has when it is transposed.
template <class Exec, class AB, class X, class Y>
void gbmv(const Exec& exec, Op op, index_t kl, index_t ku, detail::Scalar<Y> alpha, const AB& ab, const X& x,
          detail::Scalar<Y> beta, const Y& y) {
  const detail::Call call("blas::gbmv", exec, y, ab, x);
  call.check(op);
  const auto stored = op == Op::NoTrans ? call.band(kl, ku, ab, call.length(y), call.length(x), x)
                                        : call.band(kl, ku, ab, call.length(x), call.length(y), y);
  detail::multiply_vector(call.routine(), exec, alpha, call.applied(op, stored), call.input(x), beta, call.output(y));
}

}  // namespace weft::blas
