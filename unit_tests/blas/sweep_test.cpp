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
void check_triangular(Trial<Exec, T>& t, Storage storage, bool solve) {
  const Pattern pattern = t.triangle(storage, t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read);
  const index_t n = pattern.rows;
  const index_t k = pattern.below + pattern.above;
  Dense<T> a = t.random(pattern);
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    // Divisors that leave each step of a solve exact. For a complex scalar the BLAS multiplies by the reciprocal.
    if (i != j) return;
    if constexpr (is_complex<T>) {
      a.values[at] = t.dice.pick({T(1), T(-2), T(0, 2), T(0, -1)});
    } else {
      a.values[at] = t.dice.pick({T(1), T(-2), T(3), T(-7), T(49)});
    }
  });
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
  blas::gbmv(t.exec, t.op, kl, ku, t.alpha, in.template view<2>(), in_x.view(), t.beta, out.view());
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
void check_update(Trial<Exec, T>& t, bool hermitian, bool rank_two) {
  const auto real_alpha = Kokkos::real(t.alpha);
  const T alpha = hermitian && !rank_two ? T(real_alpha) : t.alpha;
  const Pattern pattern =
      t.triangle(Storage::Packed, hermitian && alpha != T(0) ? Diagonal::RealPartRead : Diagonal::Read, 600);
  const index_t n = pattern.rows;
  Dense<T> a = t.random(pattern);
  Dense<T> x = t.random(general(n, 1));
  Dense<T> y = t.random(general(n, 1));
  const auto in_x = t.input(x, general(n, 1), alpha != T(0));
  const auto in_y = t.input(y, general(n, 1), alpha != T(0));
  const auto out = t.output(a, pattern);
  call_update(t, hermitian, rank_two, in_x, in_y, out);
  if (is_complex<T> && !hermitian) {
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      a.values[at] += alpha * (rank_two ? x(i) * y(j) + y(i) * x(j) : x(i) * x(j));
    });
  } else if (rank_two) {
    HOST_BLAS(spr2, hpr2, t.uplo, n, alpha, vec(x), vec(y), a.values.data());
  } else {
    HOST_BLAS(spr, hpr, t.uplo, n, real_alpha, vec(x), a.values.data());
  }
  t.expect(out, a, pattern);
}

template <class Exec, class T>
void check_symm(Trial<Exec, T>& t, bool hermitian, index_t order, index_t other) {
  const Pattern pattern =
      t.triangle_of(Storage::Full, hermitian ? Diagonal::RealPartRead : Diagonal::Read, order, order);
  const Pattern block = t.side == Side::Left ? general(pattern.rows, other) : general(other, pattern.rows);
  Dense<T> a = t.random(pattern);
  Dense<T> b = t.random(block);
  Dense<T> c = t.random(block);
  const auto in_a = t.input(a, pattern, t.alpha != T(0));
  const auto in_b = t.input(b, block, t.alpha != T(0));
  const auto out = t.output(c, block, t.beta != T(0));
  call_symm(t, hermitian, in_a, in_b, out);
  if (hermitian) {
    HOST_BLAS(symm, hemm, t.side, t.uplo, c.rows, c.cols, t.alpha, mat(a), mat(b), t.beta, mat(c));
  } else {
    HOST_BLAS(symm, symm, t.side, t.uplo, c.rows, c.cols, t.alpha, mat(a), mat(b), t.beta, mat(c));
  }
  t.expect(out, c, block);
}

template <class Exec, class T>
void check_rank_k(Trial<Exec, T>& t, bool hermitian, bool rank_two, index_t n, index_t k) {
  const Op op = rank_k_op(t, hermitian);
  const auto real_alpha = Kokkos::real(t.alpha);
  const auto real_beta = Kokkos::real(t.beta);
  const bool does_nothing = (t.alpha == T(0) || k == 0) && real_beta == 1;
  const Pattern pattern =
      t.triangle_of(Storage::Full, hermitian && !does_nothing ? Diagonal::RealPartRead : Diagonal::Read, n, n);
  const Pattern factor = op == Op::NoTrans ? general(n, k) : general(k, n);
  Dense<T> a = t.random(factor);
  Dense<T> b = t.random(factor);
  Dense<T> c = t.random(pattern);
  const auto in_a = t.input(a, factor, t.alpha != T(0));
  const auto in_b = t.input(b, factor, t.alpha != T(0));
  const auto out = t.output(c, pattern, t.beta != T(0));
  call_rank_k(t, hermitian, rank_two, in_a, in_b, out);
  if (hermitian && rank_two) {
    HOST_BLAS(syr2k, her2k, t.uplo, op, n, k, t.alpha, mat(a), mat(b), real_beta, mat(c));
  } else if (hermitian) {
    HOST_BLAS(syrk, herk, t.uplo, op, n, k, real_alpha, mat(a), real_beta, mat(c));
  } else if (rank_two) {
    HOST_BLAS(syr2k, syr2k, t.uplo, op, n, k, t.alpha, mat(a), mat(b), t.beta, mat(c));
  } else {
    HOST_BLAS(syrk, syrk, t.uplo, op, n, k, t.alpha, mat(a), t.beta, mat(c));
  }
  t.expect(out, c, pattern);
}

template <class Exec, class T>
void check_symm(Trial<Exec, T>& t, bool hermitian) {
  const index_t order = t.size(600);
  check_symm(t, hermitian, order, t.size(150));
}

/// A large triangle, or long sums.
template <class Exec, class T>
void check_rank_k(Trial<Exec, T>& t, bool hermitian, bool rank_two) {
  const bool is_deep = t.dice.flip();
  const index_t n = t.size(is_deep ? 400 : 1100);
  check_rank_k(t, hermitian, rank_two, n, t.size(is_deep ? 700 : 100));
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
  if (storage == Storage::Packed) {
    blas::pack(t.exec, t.uplo, from.template view<2>(), stored.view());
    blas::unpack(t.exec, t.uplo, stored.view(), back.template view<2>());
  } else {
    blas::pack_band(t.exec, pattern.below, pattern.above, from.template view<2>(), stored.template view<2>());
    blas::unpack_band(t.exec, pattern.below, pattern.above, stored.template view<2>(), back.template view<2>());
  }
  t.expect(stored, expected, pattern);
  t.expect(back, full, in_full);
  if (storage == Storage::Band) return;

  Dense<T> mirrored = full;
  in_full.for_each([&](index_t i, index_t j, index_t /*at*/) { mirrored(j, i) = full(i, j); });
  blas::symmetrize(t.exec, t.uplo, back.template view<2>());
  t.expect(back, mirrored, general(full.rows, full.rows));
}

#define SWEEP(routine, trials, check)                 \
  TYPED_TEST(BlasSweep, routine) {                    \
    sweep<TypeParam>(trials, [](auto& t) { check; }); \
  }

SWEEP(trmv, 24, check_triangular(t, Storage::Full, false))
SWEEP(tpmv, 24, check_triangular(t, Storage::Packed, false))
SWEEP(tbmv, 48, check_triangular(t, Storage::Band, false))
SWEEP(trsv, 16, check_triangular(t, Storage::Full, true))
SWEEP(tpsv, 16, check_triangular(t, Storage::Packed, true))
SWEEP(tbsv, 96, check_triangular(t, Storage::Band, true))
SWEEP(symv, 16, check_symmetric(t, Storage::Full, false))
SWEEP(hemv, 16, check_symmetric(t, Storage::Full, true))
SWEEP(spmv, 16, check_symmetric(t, Storage::Packed, false))
SWEEP(hpmv, 16, check_symmetric(t, Storage::Packed, true))
SWEEP(sbmv, 32, check_symmetric(t, Storage::Band, false))
SWEEP(hbmv, 32, check_symmetric(t, Storage::Band, true))
SWEEP(gbmv, 64, check_gbmv(t))
SWEEP(spr, 16, check_update(t, false, false))
SWEEP(hpr, 16, check_update(t, true, false))
SWEEP(spr2, 16, check_update(t, false, true))
SWEEP(hpr2, 16, check_update(t, true, true))
SWEEP(symm, 64, check_symm(t, false))
SWEEP(hemm, 64, check_symm(t, true))
SWEEP(syrk, 20, check_rank_k(t, false, false))
SWEEP(herk, 20, check_rank_k(t, true, false))
SWEEP(syr2k, 20, check_rank_k(t, false, true))
SWEEP(her2k, 20, check_rank_k(t, true, true))
SWEEP(pack, 16, check_storage(t, Storage::Packed))
SWEEP(pack_band, 24, check_storage(t, Storage::Band))

/// Sizes past those of the sweeps, from which a GPU takes other paths, and alpha = 0 for each routine.
TYPED_TEST(BlasSweep, PathsOfLargerSizes) {
  for (const bool hermitian : {false, true}) {
    const Diagonal diagonal = hermitian ? Diagonal::RealPartRead : Diagonal::Read;
    for (const double alpha : {2, 0}) {
      Trial<TypeParam, ComplexFloat> t(hermitian ? 1 : 2);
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
      check_symm(t, hermitian, 1100 / shrink, 1);
    }
  }
}

SUITE_ON_EACH_SPACE(LargeBlasSweep);

/// Shapes that reach each tile of the GPU's own kernel, the transposing of a factor, and each way of halving.
TYPED_TEST(LargeBlasSweep, Level3) {
  SKIP_UNLESS_LARGE();
  std::uint64_t seed = 0;
  for (const auto& [order, other] :
       {std::pair{2500, 10}, {3001, 30}, {4100, 61}, {2100, 250}, {4200, 380}, {60, 9000}}) {
    for (int repeat = 0; repeat < 2; ++repeat) {
      Trial<TypeParam, double> trial(++seed);
      check_symm(trial, false, order, other);
    }
  }
  for (const auto& [n, k] : {std::pair{2050, 600}, {4200, 40}, {1900, 1900}, {300, 60'000}}) {
    for (const bool rank_two : {false, true}) {
      Trial<TypeParam, double> real(++seed);
      check_rank_k(real, false, rank_two, n, k);
      Trial<TypeParam, ComplexDouble> complex(++seed);
      check_rank_k(complex, true, rank_two, n, k);
    }
  }
}

}  // namespace
}  // namespace test
