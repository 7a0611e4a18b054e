#pragma once

// Each routine of <weft/blas.hpp> inside a kernel, with the same arguments and meaning. `where` is a team's member, or
// `weft::seq`.
//
// In a team each thread and lane calls, with the same arguments, outside any nested range or `single`. The call begins
// and ends with a barrier. An operand is a View, and with `seq` also a C array, a Kokkos::Array or a row's array. A
// wrong extent or option, and an output that starts where an input does, abort with a message.

#include <weft/blas.hpp>
#include <weft/blas/detail/small_routines.hpp>

namespace weft::blas {

// Products with a vector.

/// y = alpha op(A) x + beta y.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void gemv(Where where, Op op, detail::ScalarIn<VectorY> alpha, const auto& a, const auto& x,
                                      detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::small_general<1>("blas::gemv", where, op, Op::NoTrans, alpha, a, x, beta, y);
}

/// `gbmv` for a team or one thread.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void gbmv(Where where, Op op, index_t kl, index_t ku, detail::ScalarIn<VectorY> alpha,
                                      const auto& ab, const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  const auto call = detail::call_of("blas::gbmv", where, y, ab, x);
  const auto stored = op == Op::NoTrans ? call.band(kl, ku, ab, call.length(y), call.length(x), x)
                                        : call.band(kl, ku, ab, call.length(x), call.length(y), y);
  call.run(
      detail::Product<detail::ScalarIn<VectorY>>{
          call.applied(op, stored), detail::structured(call.column(x)), {{alpha, beta}, call.column(y)}},
      ab, x, y);
}

/// `symv` for a team or one thread.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void symv(Where where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& a,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::small_symmetric<1>("blas::symv", detail::Structure::Symmetric, detail::InFull{}, where, Side::Left, uplo,
                             alpha, a, x, beta, y);
}

/// `hemv` for a team or one thread.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void hemv(Where where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& a,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::small_symmetric<1>("blas::hemv", detail::Structure::Hermitian, detail::InFull{}, where, Side::Left, uplo,
                             alpha, a, x, beta, y);
}

/// `spmv` for a team or one thread.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void spmv(Where where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& ap,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::small_symmetric<1>("blas::spmv", detail::Structure::Symmetric, detail::InPacked{}, where, Side::Left, uplo,
                             alpha, ap, x, beta, y);
}

/// `hpmv` for a team or one thread.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void hpmv(Where where, Uplo uplo, detail::ScalarIn<VectorY> alpha, const auto& ap,
                                      const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::small_symmetric<1>("blas::hpmv", detail::Structure::Hermitian, detail::InPacked{}, where, Side::Left, uplo,
                             alpha, ap, x, beta, y);
}

/// `sbmv` for a team or one thread.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void sbmv(Where where, Uplo uplo, index_t k, detail::ScalarIn<VectorY> alpha,
                                      const auto& ab, const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::small_symmetric<1>("blas::sbmv", detail::Structure::Symmetric, detail::InBand{k}, where, Side::Left, uplo,
                             alpha, ab, x, beta, y);
}

/// `hbmv` for a team or one thread.
template <detail::Worker Where, class VectorY>
KOKKOS_FORCEINLINE_FUNCTION void hbmv(Where where, Uplo uplo, index_t k, detail::ScalarIn<VectorY> alpha,
                                      const auto& ab, const auto& x, detail::ScalarIn<VectorY> beta, VectorY&& y) {
  detail::small_symmetric<1>("blas::hbmv", detail::Structure::Hermitian, detail::InBand{k}, where, Side::Left, uplo,
                             alpha, ab, x, beta, y);
}

/// `trmv` for a team or one thread.
template <detail::Worker Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void trmv(Where where, Uplo uplo, Op op, Diag diag, const auto& a, VectorX&& x) {
  detail::small_triangular<1>("blas::trmv", detail::Action::Multiply, detail::InFull{}, where, Side::Left, uplo, op,
                              diag, 1, a, x);
}

/// `tpmv` for a team or one thread.
template <detail::Worker Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tpmv(Where where, Uplo uplo, Op op, Diag diag, const auto& ap, VectorX&& x) {
  detail::small_triangular<1>("blas::tpmv", detail::Action::Multiply, detail::InPacked{}, where, Side::Left, uplo, op,
                              diag, 1, ap, x);
}

/// `tbmv` for a team or one thread.
template <detail::Worker Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tbmv(Where where, Uplo uplo, Op op, Diag diag, index_t k, const auto& ab,
                                      VectorX&& x) {
  detail::small_triangular<1>("blas::tbmv", detail::Action::Multiply, detail::InBand{k}, where, Side::Left, uplo, op,
                              diag, 1, ab, x);
}

// Solves with a vector.

/// `trsv` for a team or one thread.
template <detail::Worker Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void trsv(Where where, Uplo uplo, Op op, Diag diag, const auto& a, VectorX&& x) {
  detail::small_triangular<1>("blas::trsv", detail::Action::Solve, detail::InFull{}, where, Side::Left, uplo, op, diag,
                              1, a, x);
}

/// `tpsv` for a team or one thread.
template <detail::Worker Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tpsv(Where where, Uplo uplo, Op op, Diag diag, const auto& ap, VectorX&& x) {
  detail::small_triangular<1>("blas::tpsv", detail::Action::Solve, detail::InPacked{}, where, Side::Left, uplo, op,
                              diag, 1, ap, x);
}

/// `tbsv` for a team or one thread.
template <detail::Worker Where, class VectorX>
KOKKOS_FORCEINLINE_FUNCTION void tbsv(Where where, Uplo uplo, Op op, Diag diag, index_t k, const auto& ab,
                                      VectorX&& x) {
  detail::small_triangular<1>("blas::tbsv", detail::Action::Solve, detail::InBand{k}, where, Side::Left, uplo, op, diag,
                              1, ab, x);
}

// Updates of rank 1 and 2.

/// `syr` for a team or one thread.
template <detail::Worker Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void syr(Where where, Uplo uplo, detail::ScalarIn<MatrixA> alpha, const auto& x,
                                     MatrixA&& a) {
  detail::small_update<1, 1>("blas::syr", detail::Structure::Symmetric, detail::InFull{}, where, uplo, Op::NoTrans,
                             alpha, x, x, 1, a);
}

/// `her` for a team or one thread.
template <detail::Worker Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void her(Where where, Uplo uplo, detail::RealIn<MatrixA> alpha, const auto& x,
                                     MatrixA&& a) {
  detail::small_update<1, 1>("blas::her", detail::Structure::Hermitian, detail::InFull{}, where, uplo, Op::NoTrans,
                             alpha, x, x, 1, a);
}

/// `spr` for a team or one thread.
template <detail::Worker Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void spr(Where where, Uplo uplo, detail::ScalarIn<PackedA> alpha, const auto& x,
                                     PackedA&& ap) {
  detail::small_update<1, 1>("blas::spr", detail::Structure::Symmetric, detail::InPacked{}, where, uplo, Op::NoTrans,
                             alpha, x, x, 1, ap);
}

/// `hpr` for a team or one thread.
template <detail::Worker Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void hpr(Where where, Uplo uplo, detail::RealIn<PackedA> alpha, const auto& x,
                                     PackedA&& ap) {
  detail::small_update<1, 1>("blas::hpr", detail::Structure::Hermitian, detail::InPacked{}, where, uplo, Op::NoTrans,
                             alpha, x, x, 1, ap);
}

/// `syr2` for a team or one thread.
template <detail::Worker Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void syr2(Where where, Uplo uplo, detail::ScalarIn<MatrixA> alpha, const auto& x,
                                      const auto& y, MatrixA&& a) {
  detail::small_update<1, 2>("blas::syr2", detail::Structure::Symmetric, detail::InFull{}, where, uplo, Op::NoTrans,
                             alpha, x, y, 1, a);
}

/// `her2` for a team or one thread.
template <detail::Worker Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void her2(Where where, Uplo uplo, detail::ScalarIn<MatrixA> alpha, const auto& x,
                                      const auto& y, MatrixA&& a) {
  detail::small_update<1, 2>("blas::her2", detail::Structure::Hermitian, detail::InFull{}, where, uplo, Op::NoTrans,
                             alpha, x, y, 1, a);
}

/// `spr2` for a team or one thread.
template <detail::Worker Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void spr2(Where where, Uplo uplo, detail::ScalarIn<PackedA> alpha, const auto& x,
                                      const auto& y, PackedA&& ap) {
  detail::small_update<1, 2>("blas::spr2", detail::Structure::Symmetric, detail::InPacked{}, where, uplo, Op::NoTrans,
                             alpha, x, y, 1, ap);
}

/// `hpr2` for a team or one thread.
template <detail::Worker Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void hpr2(Where where, Uplo uplo, detail::ScalarIn<PackedA> alpha, const auto& x,
                                      const auto& y, PackedA&& ap) {
  detail::small_update<1, 2>("blas::hpr2", detail::Structure::Hermitian, detail::InPacked{}, where, uplo, Op::NoTrans,
                             alpha, x, y, 1, ap);
}

// Products of matrices.

/// C = alpha op_a(A) op_b(B) + beta C.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void gemm(Where where, Op op_a, Op op_b, detail::ScalarIn<MatrixC> alpha, const auto& a,
                                      const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_general<2>("blas::gemm", where, op_a, op_b, alpha, a, b, beta, c);
}

/// `gemmt` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void gemmt(Where where, Uplo uplo, Op op_a, Op op_b, detail::ScalarIn<MatrixC> alpha,
                                       const auto& a, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_general<2>("blas::gemmt", where, op_a, op_b, alpha, a, b, beta, c, uplo);
}

/// `symm` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void symm(Where where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha, const auto& a,
                                      const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_symmetric<2>("blas::symm", detail::Structure::Symmetric, detail::InFull{}, where, side, uplo, alpha, a,
                             b, beta, c);
}

/// `hemm` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void hemm(Where where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha, const auto& a,
                                      const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_symmetric<2>("blas::hemm", detail::Structure::Hermitian, detail::InFull{}, where, side, uplo, alpha, a,
                             b, beta, c);
}

/// `spmm` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void spmm(Where where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha,
                                      const auto& ap, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_symmetric<2>("blas::spmm", detail::Structure::Symmetric, detail::InPacked{}, where, side, uplo, alpha,
                             ap, b, beta, c);
}

/// `hpmm` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void hpmm(Where where, Side side, Uplo uplo, detail::ScalarIn<MatrixC> alpha,
                                      const auto& ap, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_symmetric<2>("blas::hpmm", detail::Structure::Hermitian, detail::InPacked{}, where, side, uplo, alpha,
                             ap, b, beta, c);
}

/// `sbmm` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void sbmm(Where where, Side side, Uplo uplo, index_t k, detail::ScalarIn<MatrixC> alpha,
                                      const auto& ab, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_symmetric<2>("blas::sbmm", detail::Structure::Symmetric, detail::InBand{k}, where, side, uplo, alpha,
                             ab, b, beta, c);
}

/// `hbmm` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void hbmm(Where where, Side side, Uplo uplo, index_t k, detail::ScalarIn<MatrixC> alpha,
                                      const auto& ab, const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_symmetric<2>("blas::hbmm", detail::Structure::Hermitian, detail::InBand{k}, where, side, uplo, alpha,
                             ab, b, beta, c);
}

/// `trmm` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void trmm(Where where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& a, MatrixB&& b) {
  detail::small_triangular<2>("blas::trmm", detail::Action::Multiply, detail::InFull{}, where, side, uplo, op, diag,
                              alpha, a, b);
}

/// `tpmm` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tpmm(Where where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ap, MatrixB&& b) {
  detail::small_triangular<2>("blas::tpmm", detail::Action::Multiply, detail::InPacked{}, where, side, uplo, op, diag,
                              alpha, ap, b);
}

/// `tbmm` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tbmm(Where where, Side side, Uplo uplo, Op op, Diag diag, index_t k,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ab, MatrixB&& b) {
  detail::small_triangular<2>("blas::tbmm", detail::Action::Multiply, detail::InBand{k}, where, side, uplo, op, diag,
                              alpha, ab, b);
}

// Solves with many right-hand sides.

/// `trsm` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void trsm(Where where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& a, MatrixB&& b) {
  detail::small_triangular<2>("blas::trsm", detail::Action::Solve, detail::InFull{}, where, side, uplo, op, diag, alpha,
                              a, b);
}

/// `tpsm` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tpsm(Where where, Side side, Uplo uplo, Op op, Diag diag,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ap, MatrixB&& b) {
  detail::small_triangular<2>("blas::tpsm", detail::Action::Solve, detail::InPacked{}, where, side, uplo, op, diag,
                              alpha, ap, b);
}

/// `tbsm` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void tbsm(Where where, Side side, Uplo uplo, Op op, Diag diag, index_t k,
                                      detail::ScalarIn<MatrixB> alpha, const auto& ab, MatrixB&& b) {
  detail::small_triangular<2>("blas::tbsm", detail::Action::Solve, detail::InBand{k}, where, side, uplo, op, diag,
                              alpha, ab, b);
}

// Updates of rank k and 2 k.

/// `syrk` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void syrk(Where where, Uplo uplo, Op op, detail::ScalarIn<MatrixC> alpha, const auto& a,
                                      detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_update<2, 1>("blas::syrk", detail::Structure::Symmetric, detail::InFull{}, where, uplo, op, alpha, a, a,
                             beta, c);
}

/// `herk` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void herk(Where where, Uplo uplo, Op op, detail::RealIn<MatrixC> alpha, const auto& a,
                                      detail::RealIn<MatrixC> beta, MatrixC&& c) {
  detail::small_update<2, 1>("blas::herk", detail::Structure::Hermitian, detail::InFull{}, where, uplo, op, alpha, a, a,
                             beta, c);
}

/// `sprk` for a team or one thread.
template <detail::Worker Where, class PackedC>
KOKKOS_FORCEINLINE_FUNCTION void sprk(Where where, Uplo uplo, Op op, detail::ScalarIn<PackedC> alpha, const auto& a,
                                      detail::ScalarIn<PackedC> beta, PackedC&& cp) {
  detail::small_update<2, 1>("blas::sprk", detail::Structure::Symmetric, detail::InPacked{}, where, uplo, op, alpha, a,
                             a, beta, cp);
}

/// `hprk` for a team or one thread.
template <detail::Worker Where, class PackedC>
KOKKOS_FORCEINLINE_FUNCTION void hprk(Where where, Uplo uplo, Op op, detail::RealIn<PackedC> alpha, const auto& a,
                                      detail::RealIn<PackedC> beta, PackedC&& cp) {
  detail::small_update<2, 1>("blas::hprk", detail::Structure::Hermitian, detail::InPacked{}, where, uplo, op, alpha, a,
                             a, beta, cp);
}

/// `syr2k` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void syr2k(Where where, Uplo uplo, Op op, detail::ScalarIn<MatrixC> alpha, const auto& a,
                                       const auto& b, detail::ScalarIn<MatrixC> beta, MatrixC&& c) {
  detail::small_update<2, 2>("blas::syr2k", detail::Structure::Symmetric, detail::InFull{}, where, uplo, op, alpha, a,
                             b, beta, c);
}

/// `her2k` for a team or one thread.
template <detail::Worker Where, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void her2k(Where where, Uplo uplo, Op op, detail::ScalarIn<MatrixC> alpha, const auto& a,
                                       const auto& b, detail::RealIn<MatrixC> beta, MatrixC&& c) {
  detail::small_update<2, 2>("blas::her2k", detail::Structure::Hermitian, detail::InFull{}, where, uplo, op, alpha, a,
                             b, beta, c);
}

// Copies between storages.

/// `pack` for a team or one thread.
template <detail::Worker Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void pack(Where where, Uplo uplo, const auto& a, PackedA&& ap) {
  const auto call = detail::call_of("blas::pack", where, ap, a);
  detail::require_order<Where, detail::InPacked, std::remove_reference_t<PackedA>,
                        std::remove_reference_t<decltype(a)>>();
  const auto from = call.stored(detail::InFull{}, uplo, a);
  detail::small_copy(call, from, call.packed(uplo, ap, from.rows, a), from, a, ap);
}

/// `unpack` for a team or one thread.
template <detail::Worker Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void unpack(Where where, Uplo uplo, const auto& ap, MatrixA&& a) {
  const auto call = detail::call_of("blas::unpack", where, a, ap);
  detail::require_order<Where, detail::InPacked, std::remove_reference_t<decltype(ap)>,
                        std::remove_reference_t<MatrixA>>();
  const auto to = call.stored(detail::InFull{}, uplo, a);
  detail::small_copy(call, call.packed(uplo, ap, to.rows, a), to, to, ap, a);
}

/// `pack_band` for a team or one thread.
template <detail::Worker Where, class BandA>
KOKKOS_FORCEINLINE_FUNCTION void pack_band(Where where, index_t kl, index_t ku, const auto& a, BandA&& ab) {
  const auto call = detail::call_of("blas::pack_band", where, ab, a);
  const auto from = call.full(a);
  const auto to = call.band(kl, ku, ab, from.rows, from.cols, a);
  detail::small_copy(call, from, to, to, a, ab);
}

/// `unpack_band` for a team or one thread.
template <detail::Worker Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void unpack_band(Where where, index_t kl, index_t ku, const auto& ab, MatrixA&& a) {
  const auto call = detail::call_of("blas::unpack_band", where, a, ab);
  const auto to = call.full(a);
  const auto from = call.band(kl, ku, ab, to.rows, to.cols, a);
  detail::small_copy(call, from, to, from, ab, a);
}

/// `symmetrize` for a team or one thread.
template <detail::Worker Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void symmetrize(Where where, Uplo uplo, MatrixA&& a) {
  const auto call = detail::call_of("blas::symmetrize", where, a);
  const auto from = call.stored(detail::InFull{}, uplo, a).strict().transposed();
  detail::small_copy(call, from, call.full(a), from, a, a);
}

WEFT_USAGE(gemv, "(team or weft::seq, op, alpha, A, x, beta, y); KokkosBlas has the device-wide one");
WEFT_USAGE(gemm, "(team or weft::seq, op_a, op_b, alpha, A, B, beta, C); KokkosBlas has the device-wide one");

}  // namespace weft::blas
