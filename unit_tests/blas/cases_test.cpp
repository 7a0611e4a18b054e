// Small cases with known answers, each a fault that some BLAS has had, and the refusals.

#include <cmath>
#include <limits>
#include <numeric>
#include <weft/blas.hpp>

#include "support/sample.hpp"

namespace test {
namespace {

using namespace weft::blas;  // NOLINT(google-build-using-namespace)
using Complex = Kokkos::complex<double>;
using Values = std::vector<double>;

SUITE_ON_EACH_SPACE(BlasCases);

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double inf = std::numeric_limits<double>::infinity();

template <class Exec, class T = double>
Kokkos::View<T*, Exec> vector_of(const std::vector<T>& values) {
  const Kokkos::View<T*, Exec> x("x", values.size());
  Kokkos::deep_copy(x, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return x;
}

/// The values are given by rows.
template <class Exec, class Layout = Kokkos::LayoutRight, class T = double>
Kokkos::View<T**, Layout, Exec> matrix_of(index_t rows, index_t cols, const std::vector<T>& values) {
  const Kokkos::View<T**, Layout, Exec> a("A", rows, cols);
  const auto mirror = Kokkos::create_mirror_view(a);
  for (index_t k = 0; k < rows * cols; ++k) mirror(k / cols, k % cols) = values.at(k);
  Kokkos::deep_copy(a, mirror);
  return a;
}

TYPED_TEST(BlasCases, SymmMatchesATripleLoop) {
  using Left = Kokkos::LayoutLeft;
  constexpr index_t m = 5;
  constexpr index_t n = 7;
  const auto element = [](index_t i, index_t j) { return static_cast<double>((i + 1) * (j + 1) % 5); };
  for (const Side side : {Side::Left, Side::Right}) {
    for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
      const index_t order = side == Side::Left ? m : n;
      Values a(order * order);
      for (index_t k = 0; k < order * order; ++k) {
        a[k] = (uplo == Uplo::Lower ? k / order >= k % order : k / order <= k % order) ? element(k / order, k % order)
                                                                                       : nan;
      }
      Values b(m * n);
      for (index_t k = 0; k < m * n; ++k) b[k] = static_cast<double>(k % 6 - 2);
      Values expected(m * n, 3);
      for (index_t k = 0; k < m * n; ++k) {
        const index_t i = k % m;
        const index_t j = k / m;
        for (index_t l = 0; l < order; ++l)
          expected[k] += 2 * (side == Side::Left ? element(i, l) * b[l * n + j] : b[i * n + l] * element(l, j));
      }
      const auto c = matrix_of<TypeParam, Left>(m, n, Values(m * n, 1));
      symm(TypeParam(), side, uplo, 2, matrix_of<TypeParam, Left>(order, order, a), matrix_of<TypeParam, Left>(m, n, b),
           3, c);
      EXPECT_EQ(memory_of(c), expected);
    }
  }
}

TYPED_TEST(BlasCases, ZeroScalarsAndSizesReadNothing) {
  const TypeParam exec;
  const auto matrix = matrix_of<TypeParam>;
  auto c = matrix(2, 3, Values(6, nan));
  symm(exec, Side::Left, Uplo::Upper, 1, matrix(2, 2, {1, 2, 2, 3}), matrix(2, 3, {1, 2, 3, 4, 5, 6}), 0, c);
  EXPECT_EQ(memory_of(c), (Values{9, 12, 15, 14, 19, 24}));
  c = matrix(2, 3, Values(6, 1));
  symm(exec, Side::Left, Uplo::Upper, 0, matrix(2, 2, Values(4, nan)), matrix(2, 3, Values(6, nan)), 2, c);
  EXPECT_EQ(memory_of(c), Values(6, 2));
  c = matrix(2, 2, {1, 2, -7, 3});
  syrk(exec, Uplo::Upper, Op::NoTrans, 1, matrix(2, 0, {}), 2, c);
  EXPECT_EQ(memory_of(c), (Values{2, 4, -7, 6}));
}

TYPED_TEST(BlasCases, PackedTrianglesMultiplyAndSolve) {
  const TypeParam exec;
  const auto vector = vector_of<TypeParam>;
  const auto ap = vector({1, 2, 3, 4, 5, 6});
  const auto times = [&](Uplo uplo, Op op, const auto& packed) {
    const auto x = vector({1, 2, 3});
    tpmv(exec, uplo, op, Diag::NonUnit, packed, x);
    return memory_of(x);
  };
  EXPECT_EQ(times(Uplo::Upper, Op::NoTrans, ap), (Values{17, 21, 18}));
  EXPECT_EQ(times(Uplo::Upper, Op::Trans, ap), (Values{1, 8, 32}));
  EXPECT_EQ(times(Uplo::Lower, Op::NoTrans, ap), (Values{1, 10, 31}));
  EXPECT_EQ(times(Uplo::Lower, Op::Trans, ap), (Values{14, 23, 18}));

  const auto full = matrix_of<TypeParam>(3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  const auto packed = vector(Values(packed_size(3)));
  pack(exec, Uplo::Lower, full, packed);
  EXPECT_EQ(times(Uplo::Lower, Op::NoTrans, packed), (Values{1, 14, 50}));
  EXPECT_EQ(times(Uplo::Lower, Op::Trans, packed), (Values{30, 34, 27}));
  pack(exec, Uplo::Upper, full, packed);
  EXPECT_EQ(times(Uplo::Upper, Op::NoTrans, packed), (Values{14, 28, 27}));
  EXPECT_EQ(times(Uplo::Upper, Op::Trans, packed), (Values{1, 12, 42}));

  const auto unit = vector({nan, 2, nan, 4, 5, nan});
  const auto x = vector({1, 2, 3});
  tpmv(exec, Uplo::Upper, Op::NoTrans, Diag::Unit, unit, x);
  EXPECT_EQ(memory_of(x), (Values{17, 17, 3}));
  tpsv(exec, Uplo::Upper, Op::NoTrans, Diag::Unit, unit, x);
  EXPECT_EQ(memory_of(x), (Values{1, 2, 3}));

  const auto spaced = vector({1, -9, 2, -9, 3});
  tpmv(exec, Uplo::Upper, Op::NoTrans, Diag::NonUnit, ap,
       Kokkos::View<double*, Kokkos::LayoutStride, TypeParam>(spaced.data(), Kokkos::LayoutStride(3, 2)));
  EXPECT_EQ(memory_of(spaced), (Values{17, -9, 21, -9, 18}));
}

TYPED_TEST(BlasCases, TpmvIsRightAroundEachTile) {
  std::vector<index_t> orders(71);
  std::iota(orders.begin(), orders.end(), 0);
  for (index_t power = 128; power <= 4096; power *= 2) orders.insert(orders.end(), {power - 1, power, power + 1});
  for (const index_t n : orders) {
    const auto x = vector_of<TypeParam>(Values(n, 1));
    tpmv(TypeParam(), Uplo::Upper, Op::NoTrans, Diag::NonUnit, vector_of<TypeParam>(Values(packed_size(n), 1)), x);
    Values expected(n);
    std::iota(expected.rbegin(), expected.rend(), 1);
    ASSERT_TRUE(same_values(memory_of(x), expected)) << n;
  }
}

TYPED_TEST(BlasCases, SymmetricAndBandProducts) {
  const TypeParam exec;
  const auto vector = vector_of<TypeParam>;
  const auto matrix = matrix_of<TypeParam>;
  const auto two = vector({nan, nan});
  symv(exec, Uplo::Upper, 1, matrix(2, 2, {1, 2, nan, 3}), vector({1, 1}), 0, two);
  EXPECT_EQ(memory_of(two), (Values{3, 5}));

  const auto one = vector({0});
  symv(exec, Uplo::Lower, 1, matrix(1, 1, {5}), vector({2}), 1, one);
  spmv(exec, Uplo::Lower, 10, vector({5}), vector({2}), 1, one);
  sbmv(exec, Uplo::Lower, 0, 100, matrix(1, 1, {5}), vector({2}), 1, one);
  EXPECT_EQ(memory_of(one), Values{1110});

  const auto band = matrix(2, 3, {nan, 2, 4, 1, 3, nan});
  gbmv(exec, Op::NoTrans, 0, 1, 1, band, vector({1, 2, 3}), 0, two);
  EXPECT_EQ(memory_of(two), (Values{5, 18}));
  const auto three = vector(Values(3, nan));
  gbmv(exec, Op::Trans, 0, 1, 1, band, vector({1, 2}), 0, three);
  EXPECT_EQ(memory_of(three), (Values{1, 8, 8}));
}

template <class Exec, class Layout>
void check_conjugates() {
  using Complexes = std::vector<Complex>;
  const auto matrix = matrix_of<Exec, Layout, Complex>;
  const auto x = vector_of<Exec, Complex>({1, {0, 1}});
  const auto y = vector_of<Exec, Complex>({0, 0});
  hemv(Exec(), Uplo::Upper, 1, matrix(2, 2, {{2, 9}, {1, 1}, nan, {3, -7}}), x, 0, y);
  EXPECT_EQ(memory_of(y), (Complexes{{1, 1}, {1, 2}}));
  trmv(Exec(), Uplo::Upper, Op::ConjTrans, Diag::NonUnit, matrix(2, 2, {{1, 1}, {2, -1}, 0, {0, 3}}), x);
  EXPECT_EQ(memory_of(x), (Complexes{{1, -1}, {5, 1}}));
}

TYPED_TEST(BlasCases, ComplexRoutinesConjugateInEachLayout) {
  check_conjugates<TypeParam, Kokkos::LayoutLeft>();
  check_conjugates<TypeParam, Kokkos::LayoutRight>();
}

TYPED_TEST(BlasCases, AnInfinityReachesOnlyWhatDependsOnIt) {
  for (const index_t n : {5, 1500}) {
    const auto ap = vector_of<TypeParam>(Values(packed_size(n), 1));
    Values start(n, 1);
    start[2] = inf;
    for (const Op op : {Op::NoTrans, Op::Trans}) {
      const auto x = vector_of<TypeParam>(start);
      tpmv(TypeParam(), Uplo::Upper, op, Diag::NonUnit, ap, x);
      const Values product = memory_of(x);
      for (index_t i = 0; i < n; ++i) ASSERT_EQ(std::isfinite(product[i]), op == Op::NoTrans ? i > 2 : i < 2) << i;
    }
  }
}

TYPED_TEST(BlasCases, ASingularSolveEndsWithInfinity) {
  constexpr index_t n = 300;
  Values diagonal(n, 2);
  diagonal[1] = 0x1p-1060;  // its reciprocal overflows
  diagonal[100] = 0;
  Values start(n, 1);
  start[1] = 0x1p-1059;
  const auto x = vector_of<TypeParam>(start);
  tbsv(TypeParam(), Uplo::Lower, Op::NoTrans, Diag::NonUnit, 0, matrix_of<TypeParam>(1, n, diagonal), x);
  Values expected(n, 0.5);
  expected[1] = 2;
  expected[100] = inf;
  EXPECT_TRUE(same_values(memory_of(x), expected));

  Values packed(packed_size(n), 1);
  packed[packed_index(Uplo::Lower, n, 100, 100)] = 0;
  std::iota(start.begin(), start.end(), 1);
  const auto z = vector_of<TypeParam>(start);
  tpsv(TypeParam(), Uplo::Lower, Op::NoTrans, Diag::NonUnit, vector_of<TypeParam>(packed), z);
  const Values solved = memory_of(z);
  for (index_t i = 0; i < n; ++i) ASSERT_EQ(std::isfinite(solved[i]), i < 100) << i;
}

TYPED_TEST(BlasCases, RefusalsWriteNothing) {
  const TypeParam exec;
  const auto vector = vector_of<TypeParam>;
  const auto matrix = matrix_of<TypeParam>;
  const auto x = vector({1, 2, 3});
  const auto a = matrix(3, 3, Values(9, 1));
  const auto wide = matrix(3, 4, Values(12, 1));
  constexpr Uplo lower = Uplo::Lower;
  constexpr Op op = Op::NoTrans;
  constexpr Diag diag = Diag::NonUnit;

  EXPECT_TRUE(refuses([&] { tpmv(exec, lower, op, diag, vector(Values(5)), x); },
                      "weft::blas::tpmv: a packed matrix of order n must have n (n + 1) / 2 elements, so it should be "
                      "(6); got \"x\" (5), \"x\" (3)"));
  EXPECT_TRUE(
      refuses([&] { tpsv(exec, lower, op, diag, vector(Values(10)), x); }, "weft::blas::tpsv: a packed matrix"));
  EXPECT_TRUE(refuses([&] { spr(exec, lower, 1, vector({1, 2, 3}), x); }, "weft::blas::spr: a packed matrix"));
  EXPECT_TRUE(refuses([&] { pack(exec, lower, a, x); }, "weft::blas::pack: a packed matrix"));
  EXPECT_TRUE(refuses(
      [&] {
        spr2(exec, lower, 1, vector({1, 2}), vector({1}), x);
      },
      "x and y must have the same length"));
  EXPECT_TRUE(refuses(
      [&] {
        symv(exec, lower, 1, matrix(2, 2, Values(4)), vector({1, 2}), 0, x);
      },
      "x and y must have the same length"));
  EXPECT_TRUE(refuses([&] { trmv(exec, lower, op, diag, wide, x); }, "weft::blas::trmv: the matrix must be square"));
  EXPECT_TRUE(refuses([&] { symmetrize(exec, lower, wide); }, "the matrix must be square; got \"A\" (3 x 4)"));
  EXPECT_TRUE(refuses([&] { tbmv(exec, lower, op, diag, 1, a, x); }, "a row for each diagonal"));
  EXPECT_TRUE(refuses([&] { tbsv(exec, lower, op, diag, 2, wide, x); }, "a column for each column of the matrix"));
  EXPECT_TRUE(refuses([&] { gbmv(exec, op, -1, 3, 1, a, vector({1, 2, 3}), 0, x); }, "must not be negative"));
  EXPECT_TRUE(refuses([&] { symv(exec, lower, 1, a, x, 0, x); }, "weft::blas::symv: the output must share no element"));
  EXPECT_TRUE(refuses([&] { trsv(exec, lower, op, diag, a, Kokkos::subview(a, Kokkos::ALL, 1)); }, "share no element"));
  EXPECT_TRUE(refuses([&] { symm(exec, Side::Left, lower, 1, a, wide, 0, wide); },
                      "weft::blas::symm: the output must share no element"));
  EXPECT_TRUE(refuses([&] { symm(exec, Side::Right, lower, 1, a, matrix(3, 4, Values(12)), 0, wide); },
                      "the order of the matrix must be what the other operands need"));
  EXPECT_TRUE(refuses([&] { symm(exec, Side::Left, lower, 1, a, a, 0, wide); }, "B and C must have the same extents"));
  EXPECT_TRUE(
      refuses([&] { syrk(exec, lower, Op::Trans, 1, wide, 0, a); }, "weft::blas::syrk: the order of the matrix"));
  EXPECT_TRUE(refuses([&] { syr2k(exec, lower, op, 1, wide, matrix(3, 1, Values(3)), 0, a); },
                      "A and B must have the same extents"));
  const auto complex = matrix_of<TypeParam, Kokkos::LayoutRight, Complex>;
  const auto c = complex(1, 1, {7});
  EXPECT_TRUE(
      refuses([&] { syrk(exec, lower, Op::ConjTrans, 1, complex(1, 1, {1}), 0, c); }, "op must be NoTrans or Trans"));
  EXPECT_TRUE(
      refuses([&] { herk(exec, lower, Op::Trans, 1, complex(1, 1, {1}), 0, c); }, "op must be NoTrans or ConjTrans"));
  EXPECT_EQ(memory_of(c)[0], Complex(7));
  EXPECT_EQ(memory_of(x), (Values{1, 2, 3}));
  EXPECT_EQ(memory_of(a), Values(9, 1));
  EXPECT_EQ(memory_of(wide), Values(12, 1));
}

TYPED_TEST(BlasCases, BlocksOfOneMatrixAreNotOverlap) {
  const auto all = matrix_of<TypeParam>(2, 6, {1, 2, 1, 0, 0, 0, nan, 3, 1, 1, 0, 0});
  const auto block = [&](int first) { return Kokkos::subview(all, Kokkos::ALL, std::pair(first, first + 2)); };
  symm(TypeParam(), Side::Left, Uplo::Upper, 1, block(0), block(2), 0, block(4));
  const Values result = memory_of(all);
  EXPECT_EQ((Values{result[4], result[5], result[10], result[11]}), (Values{3, 2, 5, 3}));
}

}  // namespace
}  // namespace test
