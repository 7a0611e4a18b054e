#pragma once

// Triangular solves, in place. A zero on the diagonal gives Inf or NaN, as in the reference BLAS.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

/// Solves op(A) z = x and stores z in x, for a triangular A.
template <detail::DeviceWide Exec, class MatrixA, class VectorX>
void trsv(const Exec& exec, Uplo uplo, Op op, Diag diag, const MatrixA& a, const VectorX& x) {
  const detail::Call call("blas::trsv", exec, x, a);
  detail::solve(call.routine(), exec, call.applied(op, call.triangle(uplo, a, call.length(x), x), diag),
                call.output(x));
}

/// Solves op(A) z = x and stores z in x, for a packed triangular A.
template <detail::DeviceWide Exec, class PackedA, class VectorX>
void tpsv(const Exec& exec, Uplo uplo, Op op, Diag diag, const PackedA& ap, const VectorX& x) {
  const detail::Call call("blas::tpsv", exec, x, ap);
  detail::solve(call.routine(), exec, call.applied(op, call.packed(uplo, ap, call.length(x), x), diag), call.output(x));
}

/// Solves op(A) z = x and stores z in x, for a triangular A with k diagonals beside the main one.
template <detail::DeviceWide Exec, class BandA, class VectorX>
void tbsv(const Exec& exec, Uplo uplo, Op op, Diag diag, index_t k, const BandA& ab, const VectorX& x) {
  const detail::Call call("blas::tbsv", exec, x, ab);
  detail::solve(call.routine(), exec, call.applied(op, call.band(uplo, k, ab, call.length(x), x), diag),
                call.output(x));
}

WEFT_USAGE(trsv, "(exec, uplo, op, diag, A, x), of Views and weft's enums");
WEFT_USAGE(tpsv, "(exec, uplo, op, diag, AP, x), of Views and weft's enums");
WEFT_USAGE(tbsv, "(exec, uplo, op, diag, k, AB, x), of Views and weft's enums");

}  // namespace weft::blas
