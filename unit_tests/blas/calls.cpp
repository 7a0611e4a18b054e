#include "blas/calls.hpp"

#include <weft/blas/batched.hpp>
#include <weft/blas/detail/instantiate.hpp>

namespace test {
namespace {

#define IN_EACH_FORM(name) FORMS_OF(blas, name, true, false)
// NOLINTBEGIN(readability-identifier-naming): the routines' names
IN_EACH_FORM(trsv)
IN_EACH_FORM(tpsv)
IN_EACH_FORM(tbsv)
IN_EACH_FORM(trmv)
IN_EACH_FORM(tpmv)
IN_EACH_FORM(tbmv)
IN_EACH_FORM(hemv)
IN_EACH_FORM(hpmv)
IN_EACH_FORM(hbmv)
IN_EACH_FORM(symv)
IN_EACH_FORM(spmv)
IN_EACH_FORM(sbmv)
IN_EACH_FORM(hpr2)
IN_EACH_FORM(hpr)
IN_EACH_FORM(spr2)
IN_EACH_FORM(spr)
IN_EACH_FORM(her2)
IN_EACH_FORM(her)
IN_EACH_FORM(syr2)
IN_EACH_FORM(syr)
IN_EACH_FORM(hemm)
IN_EACH_FORM(hpmm)
IN_EACH_FORM(hbmm)
IN_EACH_FORM(symm)
IN_EACH_FORM(spmm)
IN_EACH_FORM(sbmm)
IN_EACH_FORM(trsm)
IN_EACH_FORM(tpsm)
IN_EACH_FORM(tbsm)
IN_EACH_FORM(trmm)
IN_EACH_FORM(tpmm)
IN_EACH_FORM(tbmm)
IN_EACH_FORM(hprk)
IN_EACH_FORM(sprk)
IN_EACH_FORM(her2k)
IN_EACH_FORM(herk)
IN_EACH_FORM(syr2k)
IN_EACH_FORM(syrk)
IN_EACH_FORM(gbmv)
IN_EACH_FORM(gemmt)
IN_EACH_FORM(pack)
IN_EACH_FORM(unpack)
IN_EACH_FORM(pack_band)
IN_EACH_FORM(unpack_band)
IN_EACH_FORM(symmetrize)
FORMS_OF(blas, gemv, false, false)
FORMS_OF(blas, gemm, false, false)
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
