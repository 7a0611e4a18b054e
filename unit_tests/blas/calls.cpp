#include "blas/calls.hpp"

#include <weft/blas/batched.hpp>
#include "blas/src/generic/instantiate.hpp"

namespace test {
namespace {

// NOLINTBEGIN(readability-identifier-naming): the routines' names
FORMS_OF(blas, trsv)
FORMS_OF(blas, tpsv)
FORMS_OF(blas, tbsv)
FORMS_OF(blas, trmv)
FORMS_OF(blas, tpmv)
FORMS_OF(blas, tbmv)
FORMS_OF(blas, hemv)
FORMS_OF(blas, hpmv)
FORMS_OF(blas, hbmv)
FORMS_OF(blas, symv)
FORMS_OF(blas, spmv)
FORMS_OF(blas, sbmv)
FORMS_OF(blas, hpr2)
FORMS_OF(blas, hpr)
FORMS_OF(blas, spr2)
FORMS_OF(blas, spr)
FORMS_OF(blas, her2)
FORMS_OF(blas, her)
FORMS_OF(blas, syr2)
FORMS_OF(blas, syr)
FORMS_OF(blas, hemm)
FORMS_OF(blas, hpmm)
FORMS_OF(blas, hbmm)
FORMS_OF(blas, symm)
FORMS_OF(blas, spmm)
FORMS_OF(blas, sbmm)
FORMS_OF(blas, trsm)
FORMS_OF(blas, tpsm)
FORMS_OF(blas, tbsm)
FORMS_OF(blas, trmm)
FORMS_OF(blas, tpmm)
FORMS_OF(blas, tbmm)
FORMS_OF(blas, hprk)
FORMS_OF(blas, sprk)
FORMS_OF(blas, her2k)
FORMS_OF(blas, herk)
FORMS_OF(blas, syr2k)
FORMS_OF(blas, syrk)
FORMS_OF(blas, gbmv)
FORMS_OF(blas, gemmt)
FORMS_OF(blas, pack)
FORMS_OF(blas, unpack)
FORMS_OF(blas, pack_band)
FORMS_OF(blas, unpack_band)
FORMS_OF(blas, symmetrize)
FORMS_OF(blas, gemv)
FORMS_OF(blas, gemm)
// NOLINTEND(readability-identifier-naming)

}  // namespace

template <class Exec, class T>
void call_triangular(Trial<Exec, T>& t, const Pattern& pattern, bool solve, const Sample<T, Exec>& a,
                     const Sample<T, Exec>& x) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  if (solve) {
    if (storage == Storage::Full) call<trsv>(t, t.uplo, t.op, t.diag, in<2>(a), out<1>(x));
    if (storage == Storage::Packed) call<tpsv>(t, t.uplo, t.op, t.diag, in<1>(a), out<1>(x));
    if (storage == Storage::Band) call<tbsv>(t, t.uplo, t.op, t.diag, k, in<2>(a), out<1>(x));
  } else {
    if (storage == Storage::Full) call<trmv>(t, t.uplo, t.op, t.diag, in<2>(a), out<1>(x));
    if (storage == Storage::Packed) call<tpmv>(t, t.uplo, t.op, t.diag, in<1>(a), out<1>(x));
    if (storage == Storage::Band) call<tbmv>(t, t.uplo, t.op, t.diag, k, in<2>(a), out<1>(x));
  }
}

template <class Exec, class T>
void call_symmetric(Trial<Exec, T>& t, const Pattern& pattern, bool hermitian, const Sample<T, Exec>& a,
                    const Sample<T, Exec>& x, const Sample<T, Exec>& y) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  if (hermitian) {
    if (storage == Storage::Full) call<hemv>(t, t.uplo, t.alpha, in<2>(a), in<1>(x), t.beta, out<1>(y));
    if (storage == Storage::Packed) call<hpmv>(t, t.uplo, t.alpha, in<1>(a), in<1>(x), t.beta, out<1>(y));
    if (storage == Storage::Band) call<hbmv>(t, t.uplo, k, t.alpha, in<2>(a), in<1>(x), t.beta, out<1>(y));
  } else {
    if (storage == Storage::Full) call<symv>(t, t.uplo, t.alpha, in<2>(a), in<1>(x), t.beta, out<1>(y));
    if (storage == Storage::Packed) call<spmv>(t, t.uplo, t.alpha, in<1>(a), in<1>(x), t.beta, out<1>(y));
    if (storage == Storage::Band) call<sbmv>(t, t.uplo, k, t.alpha, in<2>(a), in<1>(x), t.beta, out<1>(y));
  }
}

template <class Exec, class T>
void call_update(Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two, const Sample<T, Exec>& x,
                 const Sample<T, Exec>& y, const Sample<T, Exec>& a) {
  if (storage == Storage::Packed) {
    if (hermitian && rank_two) call<hpr2>(t, t.uplo, t.alpha, in<1>(x), in<1>(y), out<1>(a));
    if (hermitian && !rank_two) call<hpr>(t, t.uplo, Kokkos::real(t.alpha), in<1>(x), out<1>(a));
    if (!hermitian && rank_two) call<spr2>(t, t.uplo, t.alpha, in<1>(x), in<1>(y), out<1>(a));
    if (!hermitian && !rank_two) call<spr>(t, t.uplo, t.alpha, in<1>(x), out<1>(a));
  } else {
    if (hermitian && rank_two) call<her2>(t, t.uplo, t.alpha, in<1>(x), in<1>(y), out<2>(a));
    if (hermitian && !rank_two) call<her>(t, t.uplo, Kokkos::real(t.alpha), in<1>(x), out<2>(a));
    if (!hermitian && rank_two) call<syr2>(t, t.uplo, t.alpha, in<1>(x), in<1>(y), out<2>(a));
    if (!hermitian && !rank_two) call<syr>(t, t.uplo, t.alpha, in<1>(x), out<2>(a));
  }
}

template <class Exec, class T>
void call_symm(Trial<Exec, T>& t, const Pattern& pattern, bool hermitian, const Sample<T, Exec>& a,
               const Sample<T, Exec>& b, const Sample<T, Exec>& c) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  if (hermitian) {
    if (storage == Storage::Full) call<hemm>(t, t.side, t.uplo, t.alpha, in<2>(a), in<2>(b), t.beta, out<2>(c));
    if (storage == Storage::Packed) call<hpmm>(t, t.side, t.uplo, t.alpha, in<1>(a), in<2>(b), t.beta, out<2>(c));
    if (storage == Storage::Band) call<hbmm>(t, t.side, t.uplo, k, t.alpha, in<2>(a), in<2>(b), t.beta, out<2>(c));
  } else {
    if (storage == Storage::Full) call<symm>(t, t.side, t.uplo, t.alpha, in<2>(a), in<2>(b), t.beta, out<2>(c));
    if (storage == Storage::Packed) call<spmm>(t, t.side, t.uplo, t.alpha, in<1>(a), in<2>(b), t.beta, out<2>(c));
    if (storage == Storage::Band) call<sbmm>(t, t.side, t.uplo, k, t.alpha, in<2>(a), in<2>(b), t.beta, out<2>(c));
  }
}

template <class Exec, class T>
void call_trmm(Trial<Exec, T>& t, const Pattern& pattern, bool solve, const Sample<T, Exec>& a,
               const Sample<T, Exec>& b) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  if (solve) {
    if (storage == Storage::Full) call<trsm>(t, t.side, t.uplo, t.op, t.diag, t.alpha, in<2>(a), out<2>(b));
    if (storage == Storage::Packed) call<tpsm>(t, t.side, t.uplo, t.op, t.diag, t.alpha, in<1>(a), out<2>(b));
    if (storage == Storage::Band) call<tbsm>(t, t.side, t.uplo, t.op, t.diag, k, t.alpha, in<2>(a), out<2>(b));
  } else {
    if (storage == Storage::Full) call<trmm>(t, t.side, t.uplo, t.op, t.diag, t.alpha, in<2>(a), out<2>(b));
    if (storage == Storage::Packed) call<tpmm>(t, t.side, t.uplo, t.op, t.diag, t.alpha, in<1>(a), out<2>(b));
    if (storage == Storage::Band) call<tbmm>(t, t.side, t.uplo, t.op, t.diag, k, t.alpha, in<2>(a), out<2>(b));
  }
}

template <class Exec, class T>
void call_rank_k(Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two, const Sample<T, Exec>& a,
                 const Sample<T, Exec>& b, const Sample<T, Exec>& c) {
  const Op op = rank_k_op(t, hermitian);
  const auto real_beta = Kokkos::real(t.beta);
  if (storage == Storage::Packed) {
    if (hermitian) call<hprk>(t, t.uplo, op, Kokkos::real(t.alpha), in<2>(a), real_beta, out<1>(c));
    if (!hermitian) call<sprk>(t, t.uplo, op, t.alpha, in<2>(a), t.beta, out<1>(c));
    return;
  }
  if (hermitian && rank_two) call<her2k>(t, t.uplo, op, t.alpha, in<2>(a), in<2>(b), real_beta, out<2>(c));
  if (hermitian && !rank_two) call<herk>(t, t.uplo, op, Kokkos::real(t.alpha), in<2>(a), real_beta, out<2>(c));
  if (!hermitian && rank_two) call<syr2k>(t, t.uplo, op, t.alpha, in<2>(a), in<2>(b), t.beta, out<2>(c));
  if (!hermitian && !rank_two) call<syrk>(t, t.uplo, op, t.alpha, in<2>(a), t.beta, out<2>(c));
}

template <class Exec, class T>
void call_general(Trial<Exec, T>& t, const Pattern& pattern, const Sample<T, Exec>& a, const Sample<T, Exec>& x,
                  const Sample<T, Exec>& y) {
  if (pattern.storage == Storage::Full) call<gemv>(t, t.op, t.alpha, in<2>(a), in<1>(x), t.beta, out<1>(y));
  if (pattern.storage == Storage::Band)
    call<gbmv>(t, t.op, pattern.below, pattern.above, t.alpha, in<2>(a), in<1>(x), t.beta, out<1>(y));
}

template <class Exec, class T>
void call_gemm(Trial<Exec, T>& t, bool is_whole, Op op_a, Op op_b, const Sample<T, Exec>& a, const Sample<T, Exec>& b,
               const Sample<T, Exec>& c) {
  if (is_whole) call<gemm>(t, op_a, op_b, t.alpha, in<2>(a), in<2>(b), t.beta, out<2>(c));
  if (!is_whole) call<gemmt>(t, t.uplo, op_a, op_b, t.alpha, in<2>(a), in<2>(b), t.beta, out<2>(c));
}

template <class Exec, class T>
void call_pack(Trial<Exec, T>& t, const Pattern& pattern, const Sample<T, Exec>& from, const Sample<T, Exec>& stored,
               const Sample<T, Exec>& back) {
  if (pattern.storage == Storage::Packed) {
    call<pack>(t, t.uplo, in<2>(from), out<1>(stored));
    call<unpack>(t, t.uplo, in<1>(stored), out<2>(back));
  } else {
    call<pack_band>(t, pattern.below, pattern.above, in<2>(from), out<2>(stored));
    call<unpack_band>(t, pattern.below, pattern.above, in<2>(stored), out<2>(back));
  }
}

template <class Exec, class T>
void call_symmetrize(Trial<Exec, T>& t, const Sample<T, Exec>& a) {
  call<symmetrize>(t, t.uplo, out<2>(a));
}

#define INSTANTIATE(Exec, T)                                                                                          \
  template void call_triangular(Trial<Exec, T>&, const Pattern&, bool, const Sample<T, Exec>&,                        \
                                const Sample<T, Exec>&);                                                              \
  template void call_symmetric(Trial<Exec, T>&, const Pattern&, bool, const Sample<T, Exec>&, const Sample<T, Exec>&, \
                               const Sample<T, Exec>&);                                                               \
  template void call_update(Trial<Exec, T>&, Storage, bool, bool, const Sample<T, Exec>&, const Sample<T, Exec>&,     \
                            const Sample<T, Exec>&);                                                                  \
  template void call_symm(Trial<Exec, T>&, const Pattern&, bool, const Sample<T, Exec>&, const Sample<T, Exec>&,      \
                          const Sample<T, Exec>&);                                                                    \
  template void call_trmm(Trial<Exec, T>&, const Pattern&, bool, const Sample<T, Exec>&, const Sample<T, Exec>&);     \
  template void call_rank_k(Trial<Exec, T>&, Storage, bool, bool, const Sample<T, Exec>&, const Sample<T, Exec>&,     \
                            const Sample<T, Exec>&);                                                                  \
  template void call_general(Trial<Exec, T>&, const Pattern&, const Sample<T, Exec>&, const Sample<T, Exec>&,         \
                             const Sample<T, Exec>&);                                                                 \
  template void call_gemm(Trial<Exec, T>&, bool, Op, Op, const Sample<T, Exec>&, const Sample<T, Exec>&,              \
                          const Sample<T, Exec>&);                                                                    \
  template void call_pack(Trial<Exec, T>&, const Pattern&, const Sample<T, Exec>&, const Sample<T, Exec>&,            \
                          const Sample<T, Exec>&);                                                                    \
  template void call_symmetrize(Trial<Exec, T>&, const Sample<T, Exec>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(INSTANTIATE)

}  // namespace test
