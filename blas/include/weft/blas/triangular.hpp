#pragma once

// Level 3 with a triangular matrix, in place. A zero on the diagonal of a solve gives Inf or NaN.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

namespace detail {

template <class Storage, class Exec, class MatrixA, class MatrixB>
void apply_triangle(const char* routine, Action action, Storage storage, const Exec& exec, Side side, Uplo uplo, Op op,
                    Diag diag, ScalarOf<MatrixB> alpha, const MatrixA& a, const MatrixB& b) {
  const Call call(routine, exec, b, a);
  call.check(side);
  const bool is_left = side == Side::Left;
  const auto columns = is_left ? call.full(b) : call.full(b).transposed();
  const auto factor = call.applied(op, call.stored(storage, uplo, a, columns.rows, b), diag);
  detail::apply_triangles<Exec, ScalarOf<MatrixB>>(routine, exec,
                                                   {{action, alpha, is_left ? factor : factor.transposed(), columns}});
}

}  // namespace detail

/// B = alpha op(A) B, or on the right B = alpha B op(A), for a triangular A.
template <detail::DeviceWide Exec, class MatrixA, class MatrixB>
void trmm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, detail::ScalarOf<MatrixB> alpha, const MatrixA& a,
          const MatrixB& b) {
  detail::apply_triangle("blas::trmm", detail::Action::Multiply, detail::InFull{}, exec, side, uplo, op, diag, alpha, a,
                         b);
}

/// B = alpha op(A) B, or on the right B = alpha B op(A), for a packed triangular A.
template <detail::DeviceWide Exec, class PackedA, class MatrixB>
void tpmm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, detail::ScalarOf<MatrixB> alpha, const PackedA& ap,
          const MatrixB& b) {
  detail::apply_triangle("blas::tpmm", detail::Action::Multiply, detail::InPacked{}, exec, side, uplo, op, diag, alpha,
                         ap, b);
}

/// B = alpha op(A) B, or on the right B = alpha B op(A), for a triangular A with k diagonals beside the main one.
template <detail::DeviceWide Exec, class BandA, class MatrixB>
void tbmm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, index_t k, detail::ScalarOf<MatrixB> alpha,
          const BandA& ab, const MatrixB& b) {
  detail::apply_triangle("blas::tbmm", detail::Action::Multiply, detail::InBand{k}, exec, side, uplo, op, diag, alpha,
                         ab, b);
}

/// Solves op(A) Z = alpha B, or on the right Z op(A) = alpha B, and stores Z in B, for a triangular A.
template <detail::DeviceWide Exec, class MatrixA, class MatrixB>
void trsm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, detail::ScalarOf<MatrixB> alpha, const MatrixA& a,
          const MatrixB& b) {
  detail::apply_triangle("blas::trsm", detail::Action::Solve, detail::InFull{}, exec, side, uplo, op, diag, alpha, a,
                         b);
}

/// Solves op(A) Z = alpha B, or on the right Z op(A) = alpha B, and stores Z in B, for a packed triangular A.
template <detail::DeviceWide Exec, class PackedA, class MatrixB>
void tpsm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, detail::ScalarOf<MatrixB> alpha, const PackedA& ap,
          const MatrixB& b) {
  detail::apply_triangle("blas::tpsm", detail::Action::Solve, detail::InPacked{}, exec, side, uplo, op, diag, alpha, ap,
                         b);
}

/// Solves op(A) Z = alpha B, or on the right Z op(A) = alpha B, and stores Z in B, for a triangular A with k diagonals
/// beside the main one.
template <detail::DeviceWide Exec, class BandA, class MatrixB>
void tbsm(const Exec& exec, Side side, Uplo uplo, Op op, Diag diag, index_t k, detail::ScalarOf<MatrixB> alpha,
          const BandA& ab, const MatrixB& b) {
  detail::apply_triangle("blas::tbsm", detail::Action::Solve, detail::InBand{k}, exec, side, uplo, op, diag, alpha, ab,
                         b);
}

WEFT_USAGE(trmm, "(exec, side, uplo, op, diag, alpha, A, B), of Views and weft's enums");
WEFT_USAGE(tpmm, "(exec, side, uplo, op, diag, alpha, AP, B), of Views and weft's enums");
WEFT_USAGE(tbmm, "(exec, side, uplo, op, diag, k, alpha, AB, B), of Views and weft's enums");
WEFT_USAGE(trsm, "(exec, side, uplo, op, diag, alpha, A, B), of Views and weft's enums");
WEFT_USAGE(tpsm, "(exec, side, uplo, op, diag, alpha, AP, B), of Views and weft's enums");
WEFT_USAGE(tbsm, "(exec, side, uplo, op, diag, k, alpha, AB, B), of Views and weft's enums");

}  // namespace weft::blas
