#pragma once

// Level 3: products with a symmetric or Hermitian factor, or with such a result.

#include <weft/blas/detail/arguments.hpp>

namespace weft::blas {

namespace detail {

template <class Storage, class Exec, class MatrixA, class MatrixB, class MatrixC>
void multiply_structured(const char* routine, Structure structure, Storage storage, const Exec& exec, Side side,
                         Uplo uplo, ScalarOf<MatrixC> alpha, const MatrixA& a, const MatrixB& b, ScalarOf<MatrixC> beta,
                         const MatrixC& c) {
  const Call call(routine, exec, c, a, b);
  call.check(side);
  const auto in = call.full(b).as_const();
  const auto out = call.full(c);
  call.require(same_extents(b, c), "B and C must have the same extents", b, c);
  const auto factor = structured(call.stored(storage, uplo, a, side == Side::Left ? out.rows : out.cols, c), structure);
  if (side == Side::Left) {
    multiply_matrix(routine, exec, alpha, factor, in, beta, out);
  } else {
    multiply_matrix(routine, exec, alpha, factor.transposed(), in.transposed(), beta, out.transposed());
  }
}

/// `b` is one View or none.
template <class Storage, class Exec, class MatrixC, class MatrixA, class... MatrixB>
void update_structured(const char* routine, Structure structure, Storage storage, const Exec& exec, Uplo uplo, Op op,
                       ScalarOf<MatrixC> alpha, ScalarOf<MatrixC> beta, const MatrixC& c, const MatrixA& a,
                       const MatrixB&... b) {
  const Call call(routine, exec, c, a, b...);
  if constexpr (is_complex<ScalarOf<MatrixC>>) {
    const bool hermitian = structure == Structure::Hermitian;
    call.require(op != (hermitian ? Op::Trans : Op::ConjTrans),
                 hermitian ? "op must be NoTrans or ConjTrans" : "op must be NoTrans or Trans", a, c);
  }
  (call.require(same_extents(a, b), "A and B must have the same extents", a, b), ...);
  const Operand<ScalarOf<MatrixC>> factors[] = {call.applied(op, call.full(a)), call.applied(op, call.full(b))...};
  update_rank_k(routine, exec, structure, alpha, factors[0], sizeof...(MatrixB) == 0 ? nullptr : factors + 1, beta,
                call.stored(storage, uplo, c, factors[0].stored.rows, a));
}

}  // namespace detail

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a symmetric A.
template <detail::DeviceWide Exec, class MatrixA, class MatrixB, class MatrixC>
void symm(const Exec& exec, Side side, Uplo uplo, detail::ScalarOf<MatrixC> alpha, const MatrixA& a, const MatrixB& b,
          detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::multiply_structured("blas::symm", detail::Structure::Symmetric, detail::InFull{}, exec, side, uplo, alpha, a,
                              b, beta, c);
}

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a Hermitian A.
template <detail::DeviceWide Exec, class MatrixA, class MatrixB, class MatrixC>
void hemm(const Exec& exec, Side side, Uplo uplo, detail::ScalarOf<MatrixC> alpha, const MatrixA& a, const MatrixB& b,
          detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::multiply_structured("blas::hemm", detail::Structure::Hermitian, detail::InFull{}, exec, side, uplo, alpha, a,
                              b, beta, c);
}

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a packed symmetric A.
template <detail::DeviceWide Exec, class PackedA, class MatrixB, class MatrixC>
void spmm(const Exec& exec, Side side, Uplo uplo, detail::ScalarOf<MatrixC> alpha, const PackedA& ap, const MatrixB& b,
          detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::multiply_structured("blas::spmm", detail::Structure::Symmetric, detail::InPacked{}, exec, side, uplo, alpha,
                              ap, b, beta, c);
}

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a packed Hermitian A.
template <detail::DeviceWide Exec, class PackedA, class MatrixB, class MatrixC>
void hpmm(const Exec& exec, Side side, Uplo uplo, detail::ScalarOf<MatrixC> alpha, const PackedA& ap, const MatrixB& b,
          detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::multiply_structured("blas::hpmm", detail::Structure::Hermitian, detail::InPacked{}, exec, side, uplo, alpha,
                              ap, b, beta, c);
}

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a symmetric A with k diagonals on each side.
template <detail::DeviceWide Exec, class BandA, class MatrixB, class MatrixC>
void sbmm(const Exec& exec, Side side, Uplo uplo, index_t k, detail::ScalarOf<MatrixC> alpha, const BandA& ab,
          const MatrixB& b, detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::multiply_structured("blas::sbmm", detail::Structure::Symmetric, detail::InBand{k}, exec, side, uplo, alpha,
                              ab, b, beta, c);
}

/// C = alpha A B + beta C, or on the right C = alpha B A + beta C, for a Hermitian A with k diagonals on each side.
template <detail::DeviceWide Exec, class BandA, class MatrixB, class MatrixC>
void hbmm(const Exec& exec, Side side, Uplo uplo, index_t k, detail::ScalarOf<MatrixC> alpha, const BandA& ab,
          const MatrixB& b, detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::multiply_structured("blas::hbmm", detail::Structure::Hermitian, detail::InBand{k}, exec, side, uplo, alpha,
                              ab, b, beta, c);
}

/// C = alpha op(A) op(A)^T + beta C, on triangle `uplo` of C.
template <detail::DeviceWide Exec, class MatrixA, class MatrixC>
void syrk(const Exec& exec, Uplo uplo, Op op, detail::ScalarOf<MatrixC> alpha, const MatrixA& a,
          detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::update_structured("blas::syrk", detail::Structure::Symmetric, detail::InFull{}, exec, uplo, op, alpha, beta,
                            c, a);
}

/// C = alpha op(A) op(A)^H + beta C, on triangle `uplo` of C.
template <detail::DeviceWide Exec, class MatrixA, class MatrixC>
void herk(const Exec& exec, Uplo uplo, Op op, detail::Real<MatrixC> alpha, const MatrixA& a, detail::Real<MatrixC> beta,
          const MatrixC& c) {
  detail::update_structured("blas::herk", detail::Structure::Hermitian, detail::InFull{}, exec, uplo, op, alpha, beta,
                            c, a);
}

/// C = alpha op(A) op(A)^T + beta C, for a packed C.
template <detail::DeviceWide Exec, class MatrixA, class PackedC>
void sprk(const Exec& exec, Uplo uplo, Op op, detail::ScalarOf<PackedC> alpha, const MatrixA& a,
          detail::ScalarOf<PackedC> beta, const PackedC& cp) {
  detail::update_structured("blas::sprk", detail::Structure::Symmetric, detail::InPacked{}, exec, uplo, op, alpha, beta,
                            cp, a);
}

/// C = alpha op(A) op(A)^H + beta C, for a packed C.
template <detail::DeviceWide Exec, class MatrixA, class PackedC>
void hprk(const Exec& exec, Uplo uplo, Op op, detail::Real<PackedC> alpha, const MatrixA& a, detail::Real<PackedC> beta,
          const PackedC& cp) {
  detail::update_structured("blas::hprk", detail::Structure::Hermitian, detail::InPacked{}, exec, uplo, op, alpha, beta,
                            cp, a);
}

/// C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C, on triangle `uplo` of C.
template <detail::DeviceWide Exec, class MatrixA, class MatrixB, class MatrixC>
void syr2k(const Exec& exec, Uplo uplo, Op op, detail::ScalarOf<MatrixC> alpha, const MatrixA& a, const MatrixB& b,
           detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  detail::update_structured("blas::syr2k", detail::Structure::Symmetric, detail::InFull{}, exec, uplo, op, alpha, beta,
                            c, a, b);
}

/// C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, on triangle `uplo` of C.
template <detail::DeviceWide Exec, class MatrixA, class MatrixB, class MatrixC>
void her2k(const Exec& exec, Uplo uplo, Op op, detail::ScalarOf<MatrixC> alpha, const MatrixA& a, const MatrixB& b,
           detail::Real<MatrixC> beta, const MatrixC& c) {
  detail::update_structured("blas::her2k", detail::Structure::Hermitian, detail::InFull{}, exec, uplo, op, alpha, beta,
                            c, a, b);
}

/// C = alpha op_a(A) op_b(B) + beta C, on triangle `uplo` of C.
template <detail::DeviceWide Exec, class MatrixA, class MatrixB, class MatrixC>
void gemmt(const Exec& exec, Uplo uplo, Op op_a, Op op_b, detail::ScalarOf<MatrixC> alpha, const MatrixA& a,
           const MatrixB& b, detail::ScalarOf<MatrixC> beta, const MatrixC& c) {
  const detail::Call call("blas::gemmt", exec, c, a, b);
  const auto first = call.applied(op_a, call.full(a));
  const auto second = call.applied(op_b, call.full(b));
  call.require(first.stored.cols == second.stored.rows && first.stored.rows == second.stored.cols,
               "op_a(A) must be n x k, and op_b(B) k x n", a, b);
  detail::multiply_into_triangle(call.routine(), exec, alpha, first, second, beta,
                                 call.triangle(uplo, c, first.stored.rows, a));
}

WEFT_USAGE(symm, "(exec, side, uplo, alpha, A, B, beta, C), of Views and weft's enums");
WEFT_USAGE(hemm, "(exec, side, uplo, alpha, A, B, beta, C), of Views and weft's enums");
WEFT_USAGE(spmm, "(exec, side, uplo, alpha, AP, B, beta, C), of Views and weft's enums");
WEFT_USAGE(hpmm, "(exec, side, uplo, alpha, AP, B, beta, C), of Views and weft's enums");
WEFT_USAGE(sbmm, "(exec, side, uplo, k, alpha, AB, B, beta, C), of Views and weft's enums");
WEFT_USAGE(hbmm, "(exec, side, uplo, k, alpha, AB, B, beta, C), of Views and weft's enums");
WEFT_USAGE(syrk, "(exec, uplo, op, alpha, A, beta, C), of Views and weft's enums");
WEFT_USAGE(herk, "(exec, uplo, op, alpha, A, beta, C), of Views and weft's enums");
WEFT_USAGE(sprk, "(exec, uplo, op, alpha, A, beta, CP), of Views and weft's enums");
WEFT_USAGE(hprk, "(exec, uplo, op, alpha, A, beta, CP), of Views and weft's enums");
WEFT_USAGE(syr2k, "(exec, uplo, op, alpha, A, B, beta, C), of Views and weft's enums");
WEFT_USAGE(her2k, "(exec, uplo, op, alpha, A, B, beta, C), of Views and weft's enums");
WEFT_USAGE(gemmt, "(exec, uplo, op_a, op_b, alpha, A, B, beta, C), of Views and weft's enums");

}  // namespace weft::blas
