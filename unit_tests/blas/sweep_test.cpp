#include "blas/calls.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(BlasSweep);

/// The BLAS has no complex symmetric routines at level 2, so their reference is a loop over the stored elements.
template <class T>
void symmetric_product(const Pattern& pattern, T alpha, const Dense<T>& a, const Dense<T>& x, T beta, Dense<T>& y) {
  for (T& value : y.values) value *= beta;
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    y(i) += alpha * a.values[at] * x(j);
    if (i != j) y(j) += alpha * a.values[at] * x(i);
  });
}

template <class Exec, class T>
void check_on_vector(Trial<Exec, T>& t, const Pattern& pattern, bool solve) {
  const Storage storage = pattern.storage;
  const index_t n = pattern.rows;
  const index_t k = pattern.below + pattern.above;
  Dense<T> a = t.random_with_divisors(pattern);
  Dense<T> x = t.random(general(n, 1));
  Dense<T> product = x;
  if (storage == Storage::Full) HOST_BLAS(trmv, trmv, t.uplo, t.op, t.diag, n, mat(a), vec(product));
  if (storage == Storage::Packed) HOST_BLAS(tpmv, tpmv, t.uplo, t.op, t.diag, n, a.values.data(), vec(product));
  if (storage == Storage::Band) HOST_BLAS(tbmv, tbmv, t.uplo, t.op, t.diag, n, k, mat(a), vec(product));

  const auto in = t.input(a, pattern);
  const auto out = t.output(solve ? product : x, general(n, 1));
  call_triangular(t, pattern, solve, in, out);
  t.expect(out, solve ? x : product, general(n, 1));
}

template <class Exec, class T>
void check_on_vector(Trial<Exec, T>& t, Storage storage, bool solve) {
  check_on_vector(t, t.triangle(storage, t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read), solve);
}

template <class Exec, class T>
void check_symmetric(Trial<Exec, T>& t, const Pattern& pattern, bool hermitian) {
  const Storage storage = pattern.storage;
  const index_t n = pattern.rows;
  const index_t k = pattern.below + pattern.above;
  Dense<T> a = t.random(pattern);
  Dense<T> x = t.random(general(n, 1));
  Dense<T> y = t.random(general(n, 1));
  const auto in = t.input(a, pattern, t.alpha != T(0));
  const auto in_x = t.input(x, general(n, 1), t.alpha != T(0));
  const auto out = t.output(y, general(n, 1), t.beta != T(0));
  call_symmetric(t, pattern, hermitian, in, in_x, out);
  if (is_complex<T> && !hermitian) {
    symmetric_product(pattern, t.alpha, a, x, t.beta, y);
  } else {
    if (storage == Storage::Full) HOST_BLAS(symv, hemv, t.uplo, n, t.alpha, mat(a), vec(x), t.beta, vec(y));
    if (storage == Storage::Packed) HOST_BLAS(spmv, hpmv, t.uplo, n, t.alpha, a.values.data(), vec(x), t.beta, vec(y));
    if (storage == Storage::Band) HOST_BLAS(sbmv, hbmv, t.uplo, n, k, t.alpha, mat(a), vec(x), t.beta, vec(y));
  }
  t.expect(out, y, general(n, 1));
}

template <class Exec, class T>
void check_symmetric(Trial<Exec, T>& t, Storage storage, bool hermitian) {
  check_symmetric(t, t.triangle(storage, hermitian ? Diagonal::RealPartRead : Diagonal::Read), hermitian);
}

template <class Exec, class T>
void check_gbmv(Trial<Exec, T>& t, index_t m, index_t n, index_t kl, index_t ku) {
  const Pattern pattern{Storage::Band, m, n, kl, ku};
  const Pattern of_x = general(t.op == Op::NoTrans ? n : m, 1);
  const Pattern of_y = general(t.op == Op::NoTrans ? m : n, 1);
  Dense<T> a = t.random(pattern);
  Dense<T> x = t.random(of_x);
  Dense<T> y = t.random(of_y);
  const auto out = t.output(y, of_y, t.beta != T(0));
  const auto in = t.input(a, pattern, t.alpha != T(0));
  const auto in_x = t.input(x, of_x, t.alpha != T(0));
  call_general(t, pattern, in, in_x, out);
  HOST_BLAS(gbmv, gbmv, t.op, m, n, kl, ku, t.alpha, mat(a), vec(x), t.beta, vec(y));
  if (x.rows == 0) {
    for (T& value : y.values) value *= t.beta;  // which the BLAS skips
  }
  t.expect(out, y, of_y);
}

template <class Exec, class T>
void check_gbmv(Trial<Exec, T>& t) {
  const index_t kl = t.diagonals();
  const index_t ku = t.diagonals();
  const index_t m = t.size(t.order_for(kl + ku) / 2);
  check_gbmv(t, m, t.dice.flip() ? m : t.size(t.order_for(kl + ku) / 2), kl, ku);
}

template <class Exec, class T>
void check_update(Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two) {
  const auto real_alpha = Kokkos::real(t.alpha);
  const T alpha = hermitian && !rank_two ? T(real_alpha) : t.alpha;
  const Pattern pattern = t.triangle(storage, hermitian && alpha != T(0) ? Diagonal::RealPartRead : Diagonal::Read,
                                     runs_on_cpu<Exec>() ? 600 : 1100);
  const index_t n = pattern.rows;
  Dense<T> a = t.random(pattern);
  Dense<T> x = t.random(general(n, 1));
  Dense<T> y = t.random(general(n, 1));
  const auto in_x = t.input(x, general(n, 1), alpha != T(0));
  const auto in_y = t.input(y, general(n, 1), alpha != T(0));
  const auto out = t.output(a, pattern);
  call_update(t, storage, hermitian, rank_two, in_x, in_y, out);
  if (is_complex<T> && !hermitian) {
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      a.values[at] += alpha * (rank_two ? x(i) * y(j) + y(i) * x(j) : x(i) * x(j));
    });
  } else if (storage == Storage::Full) {
    rank_two ? HOST_BLAS(syr2, her2, t.uplo, n, alpha, vec(x), vec(y), mat(a))
             : HOST_BLAS(syr, her, t.uplo, n, real_alpha, vec(x), mat(a));
  } else if (rank_two) {
    HOST_BLAS(spr2, hpr2, t.uplo, n, alpha, vec(x), vec(y), a.values.data());
  } else {
    HOST_BLAS(spr, hpr, t.uplo, n, real_alpha, vec(x), a.values.data());
  }
  t.expect(out, a, pattern);
}

/// From full storage to packed or band storage, and back.
template <class Exec, class T>
void check_storage(Trial<Exec, T>& t, Storage storage) {
  const Pattern pattern = storage == Storage::Packed
                              ? t.triangle(storage, Diagonal::Read, 400)
                              : Pattern{storage, t.size(400), t.size(400), t.diagonals(), t.diagonals()};
  const Pattern in_full{Storage::Full, pattern.rows, pattern.cols, pattern.below, pattern.above};
  const Dense<T> full = t.random(in_full);
  Dense<T> expected(pattern.stored_rows(), pattern.stored_cols());
  index_t misplaced = 0;
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    expected.values[at] = full(i, j);
    const index_t said = storage == Storage::Packed ? blas::packed_index(t.uplo, pattern.rows, i, j)
                                                    : blas::band_row(pattern.above, i, j) + j * expected.rows;
    misplaced += said == at ? 0 : 1;
  });
  EXPECT_EQ(misplaced, 0);

  const auto from = t.input(full, in_full);
  const auto stored = t.output(expected, pattern, false);
  const auto back = t.output(full, in_full, false);
  call_pack(t, pattern, from, stored, back);
  t.expect(stored, expected, pattern);
  t.expect(back, full, in_full);
  if (storage == Storage::Band) return;

  Dense<T> mirrored = full;
  in_full.for_each([&](index_t i, index_t j, index_t /*at*/) { mirrored(j, i) = full(i, j); });
  call_symmetrize(t, back);
  t.expect(back, mirrored, general(full.rows, full.rows));
}

SWEEP(BlasSweep, trmv, 24, check_on_vector(t, Storage::Full, false))
SWEEP(BlasSweep, tpmv, 24, check_on_vector(t, Storage::Packed, false))
SWEEP(BlasSweep, tbmv, 48, check_on_vector(t, Storage::Band, false))
SWEEP(BlasSweep, trsv, 16, check_on_vector(t, Storage::Full, true))
SWEEP(BlasSweep, tpsv, 16, check_on_vector(t, Storage::Packed, true))
SWEEP(BlasSweep, tbsv, 96, check_on_vector(t, Storage::Band, true))
SWEEP(BlasSweep, symv, 16, check_symmetric(t, Storage::Full, false))
SWEEP(BlasSweep, hemv, 16, check_symmetric(t, Storage::Full, true))
SWEEP(BlasSweep, spmv, 16, check_symmetric(t, Storage::Packed, false))
SWEEP(BlasSweep, hpmv, 16, check_symmetric(t, Storage::Packed, true))
SWEEP(BlasSweep, sbmv, 32, check_symmetric(t, Storage::Band, false))
SWEEP(BlasSweep, hbmv, 32, check_symmetric(t, Storage::Band, true))
SWEEP(BlasSweep, gbmv, 64, check_gbmv(t))
SWEEP(BlasSweep, spr, 16, check_update(t, Storage::Packed, false, false))
SWEEP(BlasSweep, hpr, 16, check_update(t, Storage::Packed, true, false))
SWEEP(BlasSweep, spr2, 16, check_update(t, Storage::Packed, false, true))
SWEEP(BlasSweep, hpr2, 16, check_update(t, Storage::Packed, true, true))
SWEEP(BlasSweep, syr, 10, check_update(t, Storage::Full, false, false))
SWEEP(BlasSweep, her, 10, check_update(t, Storage::Full, true, false))
SWEEP(BlasSweep, syr2, 10, check_update(t, Storage::Full, false, true))
SWEEP(BlasSweep, her2, 10, check_update(t, Storage::Full, true, true))
SWEEP(BlasSweep, pack, 16, check_storage(t, Storage::Packed))
SWEEP(BlasSweep, pack_band, 24, check_storage(t, Storage::Band))

TYPED_TEST(BlasSweep, SolvesThatAHostSharesAmongThreads) {
  int seed = 0;
  for (const Storage storage : {Storage::Full, Storage::Packed, Storage::Band}) {
    for (int variant = 0; variant < 4; ++variant) {
      Trial<TypeParam, Built<ComplexDouble>> t(++seed);
      check_on_vector(t, t.triangle_of(storage, Diagonal::Read, 1400, storage == Storage::Band ? 1030 : 1400), true);
    }
  }
}

/// Only on a long band does a GPU go by many diagonals, or through scratch.
TYPED_TEST(BlasSweep, LongBands) {
  const bool on_cpu = runs_on_cpu<TypeParam>();
  sweep<TypeParam>(on_cpu ? 1 : 14, [&](auto& t) {
    constexpr index_t size = sizeof(t.alpha);
    const bool is_wide = t.dice.flip();
    const index_t k = is_wide ? t.dice.roll(20, 190) : t.dice.pick({t.dice.roll(0, 5), t.dice.roll(6, 12)});
    const index_t n = t.dice.roll(0, 2000) + (on_cpu ? 5000 : is_wide ? 1'100'000 / k : 2'200'000 / size);
    const bool hermitian = t.dice.flip();
    const index_t below = t.dice.roll(0, k);
    check_on_vector(t, t.triangle_of(Storage::Band, t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read, n, k),
                    false);
    check_symmetric(t, t.triangle_of(Storage::Band, hermitian ? Diagonal::RealPartRead : Diagonal::Read, n, k),
                    hermitian);
    check_gbmv(t, n + t.dice.roll(-3000, 3000), n, below, k - below);
  });
}

/// A GPU goes by a few diagonals only where their steps are short.
TYPED_TEST(BlasSweep, LongNarrowBands) {
  for (int seed = 0; seed < 8; ++seed) {
    Trial<TypeParam, Built<float>> t(seed);
    t.alpha = 2;
    check_symmetric(t, t.triangle_of(Storage::Band, Diagonal::Read, 300'001, 4), seed % 2 == 0);
    check_gbmv(t, 300'001, 299'000, 1, 2);
  }
}

/// Sizes past those of the sweeps, from which a GPU takes other paths, and alpha = 0 for each routine.
TYPED_TEST(BlasSweep, PathsOfLargerSizes) {
  for (const bool hermitian : {false, true}) {
    const Diagonal diagonal = hermitian ? Diagonal::RealPartRead : Diagonal::Read;
    for (const double alpha : {2, 0}) {
      Trial<TypeParam, Built<ComplexFloat>> t(hermitian ? 1 : 2);
      t.alpha = static_cast<float>(alpha);
      const index_t shrink = alpha == 0 ? 100 : 1;
      check_symmetric(t, t.triangle_of(Storage::Full, diagonal, 1100 / shrink, 1100), hermitian);
      check_symmetric(t, t.triangle_of(Storage::Packed, diagonal, 1100 / shrink, 1100), hermitian);
      check_symmetric(t, t.triangle_of(Storage::Band, diagonal, 300'001 / shrink, 4), hermitian);
      check_gbmv(t, 300'001 / shrink, 299'000 / shrink, 1, 3);
      for (int layout = 0; layout < 3; ++layout) {
        check_symmetric(t, t.triangle_of(Storage::Band, diagonal, 2500 / shrink, 600), hermitian);
        check_gbmv(t, 4000 / shrink, 3900 / shrink, 100, 200);
      }
    }
  }
}

}  // namespace
}  // namespace test
