#pragma once

// Each family of routines behind one call, for the sweeps.

#include <weft/blas.hpp>

#include "blas/trial.hpp"

namespace test {

namespace blas = weft::blas;

/// Runs `check(trial)` on seeded trials of each scalar.
template <class Exec, class Check>
void sweep(int trials, const Check& check) {
  const auto run = [&]<class T>(T /*scalar*/) {
    SCOPED_TRACE(std::string("scalar ") + "sdcz"[scalar_number<T>]);
    for (int number = 0; number < trials && !testing::Test::HasFailure(); ++number) {
      Trial<Exec, T> trial(4 * number + scalar_number<T>);
      check(trial);
    }
  };
  run(float{});
  run(double{});
  run(ComplexFloat{});
  run(ComplexDouble{});
}

/// A test that evaluates `check` for each trial `t`.
#define SWEEP(suite, name, trials, check)             \
  TYPED_TEST(suite, name) {                           \
    sweep<TypeParam>(trials, [](auto& t) { check; }); \
  }

template <class Exec, class T>
void call_triangular(const Trial<Exec, T>& t, const Pattern& pattern, bool solve, const Sample<T, Exec>& a,
                     const Sample<T, Exec>& x) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  const auto matrix = a.template view<2>();
  if (solve) {
    if (storage == Storage::Full) blas::trsv(t.exec, t.uplo, t.op, t.diag, matrix, x.view());
    if (storage == Storage::Packed) blas::tpsv(t.exec, t.uplo, t.op, t.diag, a.view(), x.view());
    if (storage == Storage::Band) blas::tbsv(t.exec, t.uplo, t.op, t.diag, k, matrix, x.view());
  } else {
    if (storage == Storage::Full) blas::trmv(t.exec, t.uplo, t.op, t.diag, matrix, x.view());
    if (storage == Storage::Packed) blas::tpmv(t.exec, t.uplo, t.op, t.diag, a.view(), x.view());
    if (storage == Storage::Band) blas::tbmv(t.exec, t.uplo, t.op, t.diag, k, matrix, x.view());
  }
}

template <class Exec, class T>
void call_symmetric(const Trial<Exec, T>& t, const Pattern& pattern, bool hermitian, const Sample<T, Exec>& a,
                    const Sample<T, Exec>& x, const Sample<T, Exec>& y) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  const auto matrix = a.template view<2>();
  if (hermitian) {
    if (storage == Storage::Full) blas::hemv(t.exec, t.uplo, t.alpha, matrix, x.view(), t.beta, y.view());
    if (storage == Storage::Packed) blas::hpmv(t.exec, t.uplo, t.alpha, a.view(), x.view(), t.beta, y.view());
    if (storage == Storage::Band) blas::hbmv(t.exec, t.uplo, k, t.alpha, matrix, x.view(), t.beta, y.view());
  } else {
    if (storage == Storage::Full) blas::symv(t.exec, t.uplo, t.alpha, matrix, x.view(), t.beta, y.view());
    if (storage == Storage::Packed) blas::spmv(t.exec, t.uplo, t.alpha, a.view(), x.view(), t.beta, y.view());
    if (storage == Storage::Band) blas::sbmv(t.exec, t.uplo, k, t.alpha, matrix, x.view(), t.beta, y.view());
  }
}

/// `hpr` and `her` take the real part of alpha.
template <class Exec, class T>
void call_update(const Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two, const Sample<T, Exec>& x,
                 const Sample<T, Exec>& y, const Sample<T, Exec>& a) {
  if (storage == Storage::Packed) {
    if (hermitian && rank_two) blas::hpr2(t.exec, t.uplo, t.alpha, x.view(), y.view(), a.view());
    if (hermitian && !rank_two) blas::hpr(t.exec, t.uplo, Kokkos::real(t.alpha), x.view(), a.view());
    if (!hermitian && rank_two) blas::spr2(t.exec, t.uplo, t.alpha, x.view(), y.view(), a.view());
    if (!hermitian && !rank_two) blas::spr(t.exec, t.uplo, t.alpha, x.view(), a.view());
  } else {
    const auto matrix = a.template view<2>();
    if (hermitian && rank_two) blas::her2(t.exec, t.uplo, t.alpha, x.view(), y.view(), matrix);
    if (hermitian && !rank_two) blas::her(t.exec, t.uplo, Kokkos::real(t.alpha), x.view(), matrix);
    if (!hermitian && rank_two) blas::syr2(t.exec, t.uplo, t.alpha, x.view(), y.view(), matrix);
    if (!hermitian && !rank_two) blas::syr(t.exec, t.uplo, t.alpha, x.view(), matrix);
  }
}

template <class Exec, class T>
void call_symm(const Trial<Exec, T>& t, const Pattern& pattern, bool hermitian, const Sample<T, Exec>& in,
               const Sample<T, Exec>& in_b, const Sample<T, Exec>& out) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  const auto a = in.template view<2>();
  const auto b = in_b.template view<2>();
  const auto c = out.template view<2>();
  if (hermitian) {
    if (storage == Storage::Full) blas::hemm(t.exec, t.side, t.uplo, t.alpha, a, b, t.beta, c);
    if (storage == Storage::Packed) blas::hpmm(t.exec, t.side, t.uplo, t.alpha, in.view(), b, t.beta, c);
    if (storage == Storage::Band) blas::hbmm(t.exec, t.side, t.uplo, k, t.alpha, a, b, t.beta, c);
  } else {
    if (storage == Storage::Full) blas::symm(t.exec, t.side, t.uplo, t.alpha, a, b, t.beta, c);
    if (storage == Storage::Packed) blas::spmm(t.exec, t.side, t.uplo, t.alpha, in.view(), b, t.beta, c);
    if (storage == Storage::Band) blas::sbmm(t.exec, t.side, t.uplo, k, t.alpha, a, b, t.beta, c);
  }
}

template <class Exec, class T>
void call_trmm(const Trial<Exec, T>& t, const Pattern& pattern, bool solve, const Sample<T, Exec>& in,
               const Sample<T, Exec>& out) {
  const Storage storage = pattern.storage;
  const index_t k = pattern.below + pattern.above;
  const auto a = in.template view<2>();
  const auto b = out.template view<2>();
  if (solve) {
    if (storage == Storage::Full) blas::trsm(t.exec, t.side, t.uplo, t.op, t.diag, t.alpha, a, b);
    if (storage == Storage::Packed) blas::tpsm(t.exec, t.side, t.uplo, t.op, t.diag, t.alpha, in.view(), b);
    if (storage == Storage::Band) blas::tbsm(t.exec, t.side, t.uplo, t.op, t.diag, k, t.alpha, a, b);
  } else {
    if (storage == Storage::Full) blas::trmm(t.exec, t.side, t.uplo, t.op, t.diag, t.alpha, a, b);
    if (storage == Storage::Packed) blas::tpmm(t.exec, t.side, t.uplo, t.op, t.diag, t.alpha, in.view(), b);
    if (storage == Storage::Band) blas::tbmm(t.exec, t.side, t.uplo, t.op, t.diag, k, t.alpha, a, b);
  }
}

/// The trial's op, or the transposing one that a rank-k update allows.
template <class Exec, class T>
Op rank_k_op(const Trial<Exec, T>& t, bool hermitian) {
  return t.op == Op::NoTrans || !is_complex<T> ? t.op : hermitian ? Op::ConjTrans : Op::Trans;
}

/// The Hermitian routines take the real part of beta, and `herk` that of alpha.
template <class Exec, class T>
void call_rank_k(const Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two, const Sample<T, Exec>& a,
                 const Sample<T, Exec>& b, const Sample<T, Exec>& c) {
  const auto view = [](const Sample<T, Exec>& sample) { return sample.template view<2>(); };
  const Op op = rank_k_op(t, hermitian);
  const auto real_beta = Kokkos::real(t.beta);
  if (storage == Storage::Packed) {
    return hermitian ? blas::hprk(t.exec, t.uplo, op, Kokkos::real(t.alpha), view(a), real_beta, c.view())
                     : blas::sprk(t.exec, t.uplo, op, t.alpha, view(a), t.beta, c.view());
  }
  if (hermitian && rank_two) blas::her2k(t.exec, t.uplo, op, t.alpha, view(a), view(b), real_beta, view(c));
  if (hermitian && !rank_two) blas::herk(t.exec, t.uplo, op, Kokkos::real(t.alpha), view(a), real_beta, view(c));
  if (!hermitian && rank_two) blas::syr2k(t.exec, t.uplo, op, t.alpha, view(a), view(b), t.beta, view(c));
  if (!hermitian && !rank_two) blas::syrk(t.exec, t.uplo, op, t.alpha, view(a), t.beta, view(c));
}

}  // namespace test
