#pragma once

// Products of a structured matrix and a vector.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

namespace detail {

template <class Exec, class VectorX>
void multiply_in_place(const Call<Exec, VectorX>& call, const Exec& exec, const Operand<ScalarOf<VectorX>>& a,
                       const VectorX& x) {
  multiply_vector(call.routine(), exec, ScalarOf<VectorX>(1), a, call.input(x), ScalarOf<VectorX>(0), call.output(x));
}

template <class Exec, class VectorX, class VectorY>
void multiply_square(const Call<Exec, VectorY>& call, const Exec& exec, ScalarOf<VectorY> alpha,
                     const Operand<ScalarOf<VectorY>>& a, const VectorX& x, ScalarOf<VectorY> beta, const VectorY& y) {
  call.require(call.length(x) == call.length(y), "x and y must have the same length", x, y);
  multiply_vector(call.routine(), exec, alpha, a, call.input(x), beta, call.output(y));
}

}  // namespace detail

/// x = op(A) x, for a triangular A.
template <detail::DeviceWide Exec, class MatrixA, class VectorX>
void trmv(const Exec& exec, Uplo uplo, Op op, Diag diag, const MatrixA& a, const VectorX& x) {
  const detail::Call call("blas::trmv", exec, x, a);
  detail::multiply_in_place(call, exec, call.applied(op, call.triangle(uplo, a, call.length(x), x), diag), x);
}

/// x = op(A) x, for a packed triangular A.
template <detail::DeviceWide Exec, class PackedA, class VectorX>
void tpmv(const Exec& exec, Uplo uplo, Op op, Diag diag, const PackedA& ap, const VectorX& x) {
  const detail::Call call("blas::tpmv", exec, x, ap);
  detail::multiply_in_place(call, exec, call.applied(op, call.packed(uplo, ap, call.length(x), x), diag), x);
}

/// x = op(A) x, for a triangular A with k diagonals beside the main one.
template <detail::DeviceWide Exec, class BandA, class VectorX>
void tbmv(const Exec& exec, Uplo uplo, Op op, Diag diag, index_t k, const BandA& ab, const VectorX& x) {
  const detail::Call call("blas::tbmv", exec, x, ab);
  detail::multiply_in_place(call, exec, call.applied(op, call.band(uplo, k, ab, call.length(x), x), diag), x);
}

/// y = alpha A x + beta y, for a symmetric A.
template <detail::DeviceWide Exec, class MatrixA, class VectorX, class VectorY>
void symv(const Exec& exec, Uplo uplo, detail::ScalarOf<VectorY> alpha, const MatrixA& a, const VectorX& x,
          detail::ScalarOf<VectorY> beta, const VectorY& y) {
  const detail::Call call("blas::symv", exec, y, a, x);
  const auto stored = call.triangle(uplo, a, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Symmetric), x, beta, y);
}

/// y = alpha A x + beta y, for a Hermitian A.
template <detail::DeviceWide Exec, class MatrixA, class VectorX, class VectorY>
void hemv(const Exec& exec, Uplo uplo, detail::ScalarOf<VectorY> alpha, const MatrixA& a, const VectorX& x,
          detail::ScalarOf<VectorY> beta, const VectorY& y) {
  const detail::Call call("blas::hemv", exec, y, a, x);
  const auto stored = call.triangle(uplo, a, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Hermitian), x, beta, y);
}

/// y = alpha A x + beta y, for a packed symmetric A.
template <detail::DeviceWide Exec, class PackedA, class VectorX, class VectorY>
void spmv(const Exec& exec, Uplo uplo, detail::ScalarOf<VectorY> alpha, const PackedA& ap, const VectorX& x,
          detail::ScalarOf<VectorY> beta, const VectorY& y) {
  const detail::Call call("blas::spmv", exec, y, ap, x);
  const auto stored = call.packed(uplo, ap, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Symmetric), x, beta, y);
}

/// y = alpha A x + beta y, for a packed Hermitian A.
template <detail::DeviceWide Exec, class PackedA, class VectorX, class VectorY>
void hpmv(const Exec& exec, Uplo uplo, detail::ScalarOf<VectorY> alpha, const PackedA& ap, const VectorX& x,
          detail::ScalarOf<VectorY> beta, const VectorY& y) {
  const detail::Call call("blas::hpmv", exec, y, ap, x);
  const auto stored = call.packed(uplo, ap, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Hermitian), x, beta, y);
}

/// y = alpha A x + beta y, for a symmetric A with k diagonals on each side of the main one.
template <detail::DeviceWide Exec, class BandA, class VectorX, class VectorY>
void sbmv(const Exec& exec, Uplo uplo, index_t k, detail::ScalarOf<VectorY> alpha, const BandA& ab, const VectorX& x,
          detail::ScalarOf<VectorY> beta, const VectorY& y) {
  const detail::Call call("blas::sbmv", exec, y, ab, x);
  const auto stored = call.band(uplo, k, ab, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Symmetric), x, beta, y);
}

/// y = alpha A x + beta y, for a Hermitian A with k diagonals on each side of the main one.
template <detail::DeviceWide Exec, class BandA, class VectorX, class VectorY>
void hbmv(const Exec& exec, Uplo uplo, index_t k, detail::ScalarOf<VectorY> alpha, const BandA& ab, const VectorX& x,
          detail::ScalarOf<VectorY> beta, const VectorY& y) {
  const detail::Call call("blas::hbmv", exec, y, ab, x);
  const auto stored = call.band(uplo, k, ab, call.length(x), x);
  detail::multiply_square(call, exec, alpha, detail::structured(stored, detail::Structure::Hermitian), x, beta, y);
}

/// y = alpha op(A) x + beta y, for an A with kl diagonals under the main one and ku over it.
/// A has as many rows as y has elements, or as x has when it is transposed.
template <detail::DeviceWide Exec, class BandA, class VectorX, class VectorY>
void gbmv(const Exec& exec, Op op, index_t kl, index_t ku, detail::ScalarOf<VectorY> alpha, const BandA& ab,
          const VectorX& x, detail::ScalarOf<VectorY> beta, const VectorY& y) {
  const detail::Call call("blas::gbmv", exec, y, ab, x);
  call.check(op);
  const auto stored = op == Op::NoTrans ? call.band(kl, ku, ab, call.length(y), call.length(x), x)
                                        : call.band(kl, ku, ab, call.length(x), call.length(y), y);
  detail::multiply_vector(call.routine(), exec, alpha, call.applied(op, stored), call.input(x), beta, call.output(y));
}

WEFT_USAGE(trmv, "(exec, uplo, op, diag, A, x), of Views and weft's enums");
WEFT_USAGE(tpmv, "(exec, uplo, op, diag, AP, x), of Views and weft's enums");
WEFT_USAGE(tbmv, "(exec, uplo, op, diag, k, AB, x), of Views and weft's enums");
WEFT_USAGE(symv, "(exec, uplo, alpha, A, x, beta, y), of Views and weft's enums");
WEFT_USAGE(hemv, "(exec, uplo, alpha, A, x, beta, y), of Views and weft's enums");
WEFT_USAGE(spmv, "(exec, uplo, alpha, AP, x, beta, y), of Views and weft's enums");
WEFT_USAGE(hpmv, "(exec, uplo, alpha, AP, x, beta, y), of Views and weft's enums");
WEFT_USAGE(sbmv, "(exec, uplo, k, alpha, AB, x, beta, y), of Views and weft's enums");
WEFT_USAGE(hbmv, "(exec, uplo, k, alpha, AB, x, beta, y), of Views and weft's enums");
WEFT_USAGE(gbmv, "(exec, op, kl, ku, alpha, AB, x, beta, y), of Views and weft's enums");

}  // namespace weft::blas
