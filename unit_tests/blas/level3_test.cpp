// Sweeps of level 3 on small integers, against the host BLAS on full storage.

#include "blas/calls.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(Level3Sweep);

template <class Exec, class T>
void check_symm(Trial<Exec, T>& t, Storage storage, bool hermitian, index_t order, index_t other, index_t k = 0) {
  const Pattern pattern = t.triangle_of(storage, hermitian ? Diagonal::RealPartRead : Diagonal::Read, order,
                                        storage == Storage::Band ? k : order);
  const Pattern block = t.beside(order, other);
  Dense<T> a = t.random(pattern);
  Dense<T> b = t.random(block);
  Dense<T> c = t.random(block);
  const auto in_a = t.input(a, pattern, t.alpha != T(0));
  const auto in_b = t.input(b, block, t.alpha != T(0));
  const auto out = t.output(c, block, t.beta != T(0));
  call_symm(t, pattern, hermitian, in_a, in_b, out);
  a = in_full(pattern, a);
  if (hermitian) {
    HOST_BLAS(symm, hemm, t.side, t.uplo, c.rows, c.cols, t.alpha, mat(a), mat(b), t.beta, mat(c));
  } else {
    HOST_BLAS(symm, symm, t.side, t.uplo, c.rows, c.cols, t.alpha, mat(a), mat(b), t.beta, mat(c));
  }
  t.expect(out, c, block);
}

template <class Exec, class T>
void check_rank_k(Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two, index_t n, index_t k) {
  const Op op = rank_k_op(t, hermitian);
  const auto real_alpha = Kokkos::real(t.alpha);
  const auto real_beta = Kokkos::real(t.beta);
  const bool does_nothing = (t.alpha == T(0) || k == 0) && real_beta == 1;
  const Pattern pattern =
      t.triangle_of(storage, hermitian && !does_nothing ? Diagonal::RealPartRead : Diagonal::Read, n, n);
  const Pattern factor = op == Op::NoTrans ? general(n, k) : general(k, n);
  Dense<T> a = t.random(factor);
  Dense<T> b = t.random(factor);
  Dense<T> c = t.random(pattern);
  const auto in_a = t.input(a, factor, t.alpha != T(0));
  const auto in_b = t.input(b, factor, t.alpha != T(0));
  const auto out = t.output(c, pattern, t.beta != T(0));
  call_rank_k(t, storage, hermitian, rank_two, in_a, in_b, out);
  c = in_full(pattern, c);
  if (hermitian && rank_two) {
    HOST_BLAS(syr2k, her2k, t.uplo, op, n, k, t.alpha, mat(a), mat(b), real_beta, mat(c));
  } else if (hermitian) {
    HOST_BLAS(syrk, herk, t.uplo, op, n, k, real_alpha, mat(a), real_beta, mat(c));
  } else if (rank_two) {
    HOST_BLAS(syr2k, syr2k, t.uplo, op, n, k, t.alpha, mat(a), mat(b), t.beta, mat(c));
  } else {
    HOST_BLAS(syrk, syrk, t.uplo, op, n, k, t.alpha, mat(a), t.beta, mat(c));
  }
  t.expect(out, stored_as(pattern, c), pattern);
}

template <class Exec, class T>
void check_symm(Trial<Exec, T>& t, Storage storage, bool hermitian) {
  const index_t order = t.size(600);
  const index_t k = t.diagonals();
  check_symm(t, storage, hermitian, order, t.columns(150), k);
}

/// A large triangle, or long sums.
template <class Exec, class T>
void check_rank_k(Trial<Exec, T>& t, Storage storage, bool hermitian, bool rank_two) {
  const bool is_deep = t.dice.flip();
  const index_t n = t.size(is_deep ? 400 : 1100);
  check_rank_k(t, storage, hermitian, rank_two, n, t.size(is_deep ? 700 : 100));
}

template <class Exec, class T>
void check_gemmt(Trial<Exec, T>& t, index_t n, index_t k) {
  const Op op_b = t.dice.pick({Op::NoTrans, Op::Trans, Op::ConjTrans});
  const Pattern pattern = t.triangle_of(Storage::Full, Diagonal::Read, n, n);
  const Pattern first = t.op == Op::NoTrans ? general(n, k) : general(k, n);
  const Pattern second = op_b == Op::NoTrans ? general(k, n) : general(n, k);
  Dense<T> a = t.random(first);
  Dense<T> b = t.random(second);
  Dense<T> c = t.random(pattern);
  const auto in_a = t.input(a, first, t.alpha != T(0));
  const auto in_b = t.input(b, second, t.alpha != T(0));
  const auto out = t.output(c, pattern, t.beta != T(0));
  call_gemm(t, false, t.op, op_b, in_a, in_b, out);
  HOST_BLAS(gemm, gemm, t.op, op_b, n, n, k, t.alpha, mat(a), mat(b), t.beta, mat(c));
  t.expect(out, c, pattern);
}

template <class Exec, class T>
void check_gemmt(Trial<Exec, T>& t) {
  const bool is_deep = t.dice.flip();
  const index_t n = t.size(is_deep ? 60 : 600);
  check_gemmt(t, n, t.size(is_deep ? 700 : 100));
}

/// A solve undoes the reference's product.
template <class Exec, class T>
void check_triangular(Trial<Exec, T>& t, const Pattern& pattern, bool solve, index_t other) {
  const Pattern block = t.beside(pattern.rows, other);
  const Dense<T> a = t.random_with_divisors(pattern);
  Dense<T> full = in_full(pattern, a);
  Dense<T> x = t.random(block);
  Dense<T> product = x;
  HOST_BLAS(trmm, trmm, t.side, t.uplo, t.op, t.diag, x.rows, x.cols, T(1), mat(full), mat(product));
  const auto out = t.output(solve ? product : x, block, t.alpha != T(0));
  call_trmm(t, pattern, solve, t.input(a, pattern, t.alpha != T(0)), out);
  Dense<T>& expected = solve ? x : product;
  for (T& value : expected.values) value *= t.alpha;
  t.expect(out, expected, block);
}

template <class Exec, class T>
void check_triangular(Trial<Exec, T>& t, Storage storage, bool solve) {
  const Pattern pattern = t.small_triangle(storage, t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read, 700);
  check_triangular(t, pattern, solve, t.columns(110));
}

SWEEP(Level3Sweep, symm, 64, check_symm(t, Storage::Full, false))
SWEEP(Level3Sweep, hemm, 64, check_symm(t, Storage::Full, true))
SWEEP(Level3Sweep, spmm, 16, check_symm(t, Storage::Packed, false))
SWEEP(Level3Sweep, hpmm, 16, check_symm(t, Storage::Packed, true))
SWEEP(Level3Sweep, sbmm, 32, check_symm(t, Storage::Band, false))
SWEEP(Level3Sweep, hbmm, 32, check_symm(t, Storage::Band, true))
SWEEP(Level3Sweep, syrk, 20, check_rank_k(t, Storage::Full, false, false))
SWEEP(Level3Sweep, herk, 20, check_rank_k(t, Storage::Full, true, false))
SWEEP(Level3Sweep, sprk, 12, check_rank_k(t, Storage::Packed, false, false))
SWEEP(Level3Sweep, hprk, 12, check_rank_k(t, Storage::Packed, true, false))
SWEEP(Level3Sweep, syr2k, 20, check_rank_k(t, Storage::Full, false, true))
SWEEP(Level3Sweep, her2k, 20, check_rank_k(t, Storage::Full, true, true))
SWEEP(Level3Sweep, gemmt, 16, check_gemmt(t))
SWEEP(Level3Sweep, trmm, 24, check_triangular(t, Storage::Full, false))
SWEEP(Level3Sweep, tpmm, 24, check_triangular(t, Storage::Packed, false))
SWEEP(Level3Sweep, tbmm, 40, check_triangular(t, Storage::Band, false))
SWEEP(Level3Sweep, trsm, 24, check_triangular(t, Storage::Full, true))
SWEEP(Level3Sweep, tpsm, 24, check_triangular(t, Storage::Packed, true))
SWEEP(Level3Sweep, tbsm, 40, check_triangular(t, Storage::Band, true))

/// A lone column of an order at which a GPU takes tiles, and bands so wide that GEMM gets blocks of them.
TYPED_TEST(Level3Sweep, PathsOfLargerSizes) {
  for (int seed = 0; seed < 4; ++seed) {
    Trial<TypeParam, Built<ComplexFloat>> t(seed);
    t.alpha = 2;
    for (const Storage storage : {Storage::Full, Storage::Packed}) check_symm(t, storage, seed % 2 == 0, 1100, 1);
    for (const index_t other : {1, 7}) check_symm(t, Storage::Band, seed % 2 == 0, 1100, other, 700);
    const Pattern band = t.triangle_of(Storage::Band, Diagonal::Read, 1100, 700);
    check_triangular(t, band, seed % 2 == 0, 7);
    check_triangular(t, band, false, 1);
  }
}

/// Tensor cores would take a smaller triangle.
TYPED_TEST(Level3Sweep, FewTerms) {
  sweep<TypeParam>(runs_on_cpu<TypeParam>() ? 1 : 12, [](auto& t) {
    const index_t n = t.dice.roll(513, 700);
    for (const bool hermitian : {false, true}) {
      check_rank_k(t, Storage::Full, hermitian, false, n, t.dice.roll(1, 28));
      check_rank_k(t, Storage::Full, hermitian, true, n, t.dice.roll(1, 8));
      check_rank_k(t, Storage::Packed, hermitian, false, n, t.dice.roll(1, 16));
    }
    check_gemmt(t, n, t.dice.roll(1, 16));
  });
}

/// A host's threads share the terms, unless the order is tiny.
TYPED_TEST(Level3Sweep, ASmallTriangleWithLongSums) {
  sweep<TypeParam>(2, [](auto& t) {
    for (const auto& [n, k] : {std::pair{t.dice.roll(1, 3), t.dice.roll(300, 500)},
                               {t.dice.roll(4, 35), t.dice.roll(3000, 6000)},
                               {t.dice.roll(36, 48), t.dice.roll(1000, 1500)}}) {
      for (const bool hermitian : {false, true}) {
        for (const bool rank_two : {false, true}) check_rank_k(t, Storage::Full, hermitian, rank_two, n, k);
        check_rank_k(t, Storage::Packed, hermitian, false, n, k);
      }
      check_gemmt(t, n, k);
    }
    const index_t n = t.dice.roll(49, 200);
    const bool hermitian = t.dice.flip();
    check_rank_k(t, Storage::Full, hermitian, t.dice.flip(), n, 11 * n);
  });
}

/// A GPU gives each team a few columns, unless there are many for each multiprocessor.
TYPED_TEST(Level3Sweep, ManyColumns) {
  const bool on_cpu = runs_on_cpu<TypeParam>();
  sweep<TypeParam>(on_cpu ? 2 : 12, [&](auto& t) {
    const index_t columns = t.dice.roll(1, 100) + (on_cpu ? 300 : 2400);
    const Diagonal diagonal = t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read;
    const index_t order = t.dice.pick({t.dice.roll(1, 64), t.dice.roll(65, 200)});
    const index_t k = t.dice.pick({t.dice.roll(0, 8), t.dice.roll(0, 17), t.dice.roll(17, 150)});
    const bool flag = t.dice.flip();
    for (const Storage storage : {Storage::Full, Storage::Packed, Storage::Band})
      check_triangular(t, t.triangle_of(storage, diagonal, order, storage == Storage::Band ? k : order), flag, columns);
    for (const Storage storage : {Storage::Packed, Storage::Band}) check_symm(t, storage, flag, order, columns, k);
  });
}

/// Shapes so large that a GPU leaves blocks of them to GEMM.
TYPED_TEST(Level3Sweep, BlocksForGemm) {
  const int seeds = runs_on_cpu<TypeParam>() ? 0 : 2;
  for (int seed = 0; seed < seeds; ++seed) {
    Trial<TypeParam, Built<float>> t(seed);
    t.alpha = 2;
    for (const bool rank_two : {false, true}) check_rank_k(t, Storage::Full, seed == 1, rank_two, 4100, 260);
    sweep<TypeParam>(4, [&](auto& deep) { check_rank_k(deep, Storage::Full, seed == 1, true, 300, 1100); });
    for (int placement = 0; placement < 4; ++placement) {
      Trial<TypeParam, Built<ComplexDouble>> realigned(4 * seed + placement);
      check_symm(realigned, Storage::Full, seed == 1, 1031, 333);
    }
    for (const Storage storage : {Storage::Full, Storage::Packed, Storage::Band}) {
      for (const index_t other : {1, 1, 1, 2400}) check_symm(t, storage, seed == 1, 2100, other, 1500);
    }
    for (const Storage storage : {Storage::Packed, Storage::Band})
      check_triangular(t, t.triangle_of(storage, Diagonal::Read, 1500, storage == Storage::Band ? 900 : 1500),
                       seed == 1, 2400);
    if (seed == 0) check_gemmt(t, 4100, 260);
  }
  if (seeds == 0) GTEST_SKIP() << "a CPU reaches GEMM with small shapes";
}

/// Floats need long sums to be split.
TYPED_TEST(Level3Sweep, SplitIntoNarrowPieces) {
  sweep<TypeParam>(runs_on_cpu<TypeParam>() ? 2 : 8, [](auto& t) {
    const auto forced = split_paths(t.dice.roll(0, 2) == 0);
    const Storage storage = t.dice.pick({Storage::Full, Storage::Packed});
    const index_t k = t.dice.roll(256, 330);
    const index_t few = t.dice.roll(16, runs_on_cpu<TypeParam>() ? 40 : 300);
    check_symm(t, storage, t.dice.flip(), k, few);
    check_rank_k(t, storage, t.dice.flip(), false, 4 * few, k);
    check_rank_k(t, Storage::Full, t.dice.flip(), true, few, k);
    check_gemmt(t, few, k);
    const Diagonal diagonal = t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read;
    check_triangular(t, t.triangle_of(storage, diagonal, 2 * k, 2 * k), t.dice.flip(), few);
  });
}

/// Too long for a reference in full storage.
TYPED_TEST(Level3Sweep, ALongNarrowBand) {
  constexpr index_t n = 300'001;
  for (int seed = 0; seed < (runs_on_cpu<TypeParam>() ? 8 : 24); ++seed) {
    using T = Built<float>;
    Trial<TypeParam, T> t(seed);
    const Pattern pattern = t.triangle_of(Storage::Band, Diagonal::Read, n, seed < 8 ? 4 : 9);
    const Pattern block = t.beside(n, 2);
    Dense<T> a = t.random(pattern);
    Dense<T> b = t.random(block);
    Dense<T> c = t.random(block);
    const auto out = t.output(c, block);
    t.alpha = 2;
    call_symm(t, pattern, seed % 2 == 1, t.input(a, pattern), t.input(b, block), out);
    for (T& value : c.values) value *= t.beta;
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      for (const index_t other : {0, 1}) {
        const auto of = [&](Dense<T>& x, index_t k) -> T& { return t.side == Side::Left ? x(k, other) : x(other, k); };
        of(c, i) += t.alpha * a.values[at] * of(b, j);
        if (i != j) of(c, j) += t.alpha * a.values[at] * of(b, i);
      }
    });
    t.expect(out, c, block);
  }
}

SUITE_ON_EACH_SPACE(LargeLevel3Sweep);

/// Shapes that reach each tile of the GPU's own kernel, the transposing of a factor, and each way of halving.
TYPED_TEST(LargeLevel3Sweep, Shapes) {
  SKIP_UNLESS_LARGE();
  std::uint64_t seed = 0;
  for (const auto& [order, other] :
       {std::pair{2500, 10}, {3001, 30}, {4100, 61}, {2100, 250}, {4200, 380}, {60, 9000}}) {
    for (int repeat = 0; repeat < 3; ++repeat) {
      Trial<TypeParam, double> trial(++seed);
      check_symm(trial, repeat < 2 ? Storage::Full : Storage::Packed, false, order, other);
    }
  }
  for (int placement = 0; placement < 4; ++placement) {
    Trial<TypeParam, Built<ComplexDouble>> realigned_in_halves(placement);
    check_symm(realigned_in_halves, Storage::Full, placement % 2 == 1, 1031, 4100);
  }
  for (const auto& [n, k] : {std::pair{2050, 600}, {4200, 40}, {1900, 1900}, {2060, 2060}, {300, 60'000}}) {
    for (const bool rank_two : {false, true}) {
      Trial<TypeParam, double> real(++seed);
      check_rank_k(real, Storage::Full, false, rank_two, n, k);
      Trial<TypeParam, Built<ComplexDouble>> complex(++seed);
      check_rank_k(complex, Storage::Full, true, rank_two, n, k);
    }
    Trial<TypeParam, double> packed(++seed);
    check_rank_k(packed, Storage::Packed, false, false, n, k);
  }
}

}  // namespace
}  // namespace test
