#pragma once

// Triangular solves, in place. A zero on the diagonal gives Inf or NaN, as in the reference BLAS.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

/// Solves op(A) z = x and stores z in x, for a triangular A.
template <class Exec, class A, class X>
void trsv(const Exec& exec, Uplo uplo, Op op, Diag diag, const A& a, const X& x) {
  const detail::Call call("blas::trsv", exec, x, a);
  detail::solve(call.routine(), exec, call.applied(op, call.triangle(uplo, a, call.length(x), x), diag),
                call.output(x));
}

/// Solves op(A) z = x and stores z in x, for a packed triangular A.
template <class Exec, class AP, class X>
void tpsv(const Exec& exec, Uplo uplo, Op op, Diag diag, const AP& ap, const X& x) {
  const detail::Call call("blas::tpsv", exec, x, ap);
  detail::solve(call.routine(), exec, call.applied(op, call.packed(uplo, ap, call.length(x), x), diag), call.output(x));
}

/// Solves op(A) z = x and stores z in x, for a triangular A with k diagonals beside the main one.
template <class Exec, class AB, class X>
void tbsv(const Exec& exec, Uplo uplo, Op op, Diag diag, index_t k, const AB& ab, const X& x) {
  const detail::Call call("blas::tbsv", exec, x, ab);
  detail::solve(call.routine(), exec, call.applied(op, call.band(uplo, k, ab, call.length(x), x), diag),
                call.output(x));
}

}  // namespace weft::blas
