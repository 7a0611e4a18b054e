// Sweeps on data that round, against a reference of higher precision. Some trials have huge and tiny factors, and some
// have infinities and zeros.

#include "blas/calls.hpp"
#include "blas/reference.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(BlasRounding);

/// Makes a trial's operands, and checks its result.
template <class Exec, class T>
class Rounding {
  using Real = decltype(Kokkos::abs(T()));
  enum class Values { Plain, FarApart, Special };

 public:
  explicit Rounding(Trial<Exec, T>& trial) : m_trial(trial) {}

  /// A factor of `power` 1 may be huge, and then one of -1 is tiny.
  Dense<T> operand(const Pattern& pattern, int power = 0) {
    constexpr int far = std::numeric_limits<Real>::max_exponent * 3 / 4;
    Dense<T> a = m_trial.rounded(pattern, std::ldexp(Real{1}, m_values == Values::FarApart ? power * far : 0));
    if (m_values != Values::Special || a.values.empty()) return a;
    constexpr Real inf = std::numeric_limits<Real>::infinity();
    for (const Real special : {Real{0}, -Real{0}, m_trial.dice.pick({inf, -inf, Real{0}})}) {
      a.values[m_trial.dice.template pick<index_t>({0, m_trial.dice.roll(0, std::ssize(a.values) - 1)})] = special;
    }
    return a;
  }

  /// The sums with their term beta y.
  static std::vector<PreciseSum> start(const T& beta, const Dense<T>& y) {
    std::vector<PreciseSum> sums(y.values.size());
    for (std::size_t k = 0; k < sums.size() && beta != T(0); ++k) sums[k].add(beta, y.values[k]);
    return sums;
  }

  void expect(const std::vector<T>& actual, const std::vector<PreciseSum>& sums, const Pattern& pattern) const {
    index_t wrong = 0;
    std::ostringstream first;
    pattern.for_each([&](index_t i, index_t j, index_t at) {
      if (sums[at].admits(actual[at]) || wrong++ > 0) return;
      first << '(' << i << ", " << j << ") is " << actual[at] << ", not " << sums[at].value.re;
    });
    EXPECT_EQ(wrong, 0) << first.str() << "; values " << static_cast<int>(m_values) << ", " << m_trial.story();
  }

 private:
  Trial<Exec, T>& m_trial;
  Values m_values = m_trial.dice.pick({Values::Plain, Values::Plain, Values::FarApart, Values::Special});
};

template <class Exec, class T>
void check_triangular(Trial<Exec, T>& t, Storage storage) {
  Rounding r(t);
  const Pattern pattern = t.triangle(storage, t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read, 1100);
  const Pattern vector = general(pattern.rows, 1);
  const Dense<T> a = r.operand(pattern, 1);
  const Dense<T> x = r.operand(vector, -1);
  std::vector<PreciseSum> sums(pattern.rows);
  for_each_applied(pattern, a, t.op, [&](index_t i, index_t j, const Precise& element) { sums[i].add(element, x(j)); });
  const auto out = t.output(x, vector);
  call_triangular(t, pattern, false, t.input(a, pattern), out);
  r.expect(out.values(), sums, vector);
}

/// Calls `visit(place in the result, place in the operand)` for each product with element (i, j) of a matrix on that
/// side.
template <class Visit>
void for_each_term(Side side, const Pattern& block, index_t i, index_t j, const Visit& visit) {
  const bool left = side == Side::Left;
  for (index_t l = 0; l < (left ? block.cols : block.rows); ++l)
    left ? visit(i + l * block.rows, j + l * block.rows) : visit(l + j * block.rows, l + i * block.rows);
}

template <class Exec, class T>
void check_trmm(Trial<Exec, T>& t, Storage storage) {
  Rounding r(t);
  const Pattern pattern = t.small_triangle(storage, t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read, 330);
  const Pattern block = t.beside(pattern.rows, t.columns(30));
  const Dense<T> a = r.operand(pattern, 1);
  const Dense<T> b = r.operand(block, -1);
  std::vector<PreciseSum> sums(b.values.size());
  for_each_applied(pattern, a, t.op, [&](index_t i, index_t j, const Precise& element) {
    for_each_term(t.side, block, i, j, [&](index_t to, index_t from) {
      if (t.alpha != T(0)) sums[to].add(Precise(t.alpha) * element, b.values[from]);
    });
  });
  const auto out = t.output(b, block);
  call_trmm(t, pattern, false, t.input(a, pattern), out);
  r.expect(out.values(), sums, block);
}

/// Substitution solves a system whose elements each differ from A's by a few roundings, whatever A's condition.
template <class Exec, class T>
void check_solve(Trial<Exec, T>& t, Storage storage, bool is_level3) {
  using Real = decltype(Kokkos::abs(T()));
  const Diagonal diagonal = t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read;
  const Pattern pattern = is_level3 ? t.small_triangle(storage, diagonal, 330) : t.triangle(storage, diagonal, 700);
  const index_t n = pattern.rows;
  if (n == 0) return;
  const Side side = is_level3 ? t.side : Side::Left;
  const Pattern block = is_level3 ? t.beside(n, t.columns(30)) : general(n, 1);
  // Three bad steps put the condition number near 1 / epsilon or past it, and nothing overflows.
  const Real growth = std::pow(std::numeric_limits<Real>::epsilon(), Real{-0.4});
  const index_t bad = t.dice.roll(0, n - 1);
  Dense<T> a = t.rounded(pattern, 1 / static_cast<Real>(2 * std::min(n, pattern.below + pattern.above + 1)));
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    if (i == j) a.values[at] += T(1);
    if (std::abs(i - j) == 1 && std::min(i, j) >= bad && std::min(i, j) < bad + 3) a.values[at] += T(growth);
  });
  const auto product_with = [&](const std::vector<T>& x) {
    std::vector<PreciseSum> sums(x.size());
    for_each_applied(pattern, a, t.op, [&](index_t i, index_t j, const Precise& element) {
      for_each_term(side, block, i, j, [&](index_t to, index_t from) { sums[to].add(element, x[from]); });
    });
    return sums;
  };
  Dense<T> b = t.rounded(block, 1);
  const std::vector<PreciseSum> exact = product_with(b.values);
  for (std::size_t k = 0; k < exact.size(); ++k) b.values[k] = static_cast<Real>(exact[k].value.re);

  t.alpha = 1;
  const auto out = t.output(b, block);
  (is_level3 ? call_trmm<Exec, T> : call_triangular<Exec, T>)(t, pattern, true, t.input(a, pattern), out);
  Rounding(t).expect(b.values, product_with(out.values()), block);
}

/// For y = alpha A x + beta y, where `for_each_element(a, visit)` lists A.
template <class Exec, class T, class ForEach, class Call>
void check_matvec(Trial<Exec, T>& t, const Pattern& pattern, bool transposed, const ForEach& for_each_element,
                  const Call& call) {
  Rounding r(t);
  const Pattern of_x = general(transposed ? pattern.rows : pattern.cols, 1);
  const Pattern of_y = general(transposed ? pattern.cols : pattern.rows, 1);
  const Dense<T> a = r.operand(pattern, 1);
  const Dense<T> x = r.operand(of_x, -1);
  const Dense<T> y = r.operand(of_y);
  std::vector<PreciseSum> sums = r.start(t.beta, y);
  for_each_element(a, [&](index_t i, index_t j, const Precise& element) {
    if (t.alpha != T(0)) sums[i].add(Precise(t.alpha) * element, x(j));
  });
  const auto out = t.output(y, of_y);
  call(t.input(a, pattern), t.input(x, of_x), out);
  r.expect(out.values(), sums, of_y);
}

template <class Exec, class T>
void check_symmetric(Trial<Exec, T>& t, Storage storage, bool hermitian) {
  const Pattern pattern = t.triangle(storage, hermitian ? Diagonal::RealPartRead : Diagonal::Read, 1100);
  check_matvec(
      t, pattern, false, [&](const Dense<T>& a, const auto& visit) { for_each_mirrored(pattern, a, hermitian, visit); },
      [&](const auto& a, const auto& x, const auto& y) { call_symmetric(t, pattern, hermitian, a, x, y); });
}

template <class Exec, class T>
void check_general(Trial<Exec, T>& t, Storage storage) {
  const Pattern pattern = storage == Storage::Band
                              ? Pattern{storage, t.size(3000), t.size(3000), t.diagonals(), t.diagonals()}
                              : general(t.size(100), t.size(100));
  check_matvec(
      t, pattern, t.op != Op::NoTrans,
      [&](const Dense<T>& a, const auto& visit) { for_each_applied(pattern, a, t.op, visit); },
      [&](const auto& a, const auto& x, const auto& y) { call_general(t, pattern, a, x, y); });
}

template <class Exec, class T>
void check_symm(Trial<Exec, T>& t, Storage storage, bool hermitian) {
  Rounding r(t);
  const Pattern pattern = t.small_triangle(storage, hermitian ? Diagonal::RealPartRead : Diagonal::Read, 300);
  const Pattern block = t.beside(pattern.rows, t.columns(30));
  const Dense<T> a = r.operand(pattern, 1);
  const Dense<T> b = r.operand(block, -1);
  const Dense<T> c = r.operand(block);
  std::vector<PreciseSum> sums = r.start(t.beta, c);
  for_each_mirrored(pattern, a, hermitian, [&](index_t i, index_t j, const Precise& element) {
    const Precise factor = Precise(t.alpha) * element;
    if (t.alpha != T(0))
      for_each_term(t.side, block, i, j, [&](index_t to, index_t from) { sums[to].add(factor, b.values[from]); });
  });
  const auto out = t.output(c, block);
  call_symm(t, pattern, hermitian, t.input(a, pattern), t.input(b, block), out);
  r.expect(out.values(), sums, block);
}

enum class Factors { Vectors, Matrices, LongMatrices };

template <class Exec, class T>
void check_update(Trial<Exec, T>& t, Storage storage, Factors factors, bool hermitian, bool two) {
  Rounding r(t);
  const bool of_vectors = factors == Factors::Vectors;
  const bool is_long = factors == Factors::LongMatrices;
  const bool is_deep = t.dice.flip();
  const index_t n = is_long ? t.dice.roll(36, 40) : t.size(is_deep ? 60 : 300);
  const index_t k = of_vectors ? 1 : is_long ? t.dice.roll(800, 1000) : t.size(is_deep ? 500 : 20);
  const bool as_given = of_vectors || t.op == Op::NoTrans;
  const T alpha = hermitian && !two ? T(Kokkos::real(t.alpha)) : t.alpha;
  const T beta = of_vectors ? T(1) : hermitian ? T(Kokkos::real(t.beta)) : t.beta;
  Pattern pattern = t.triangle_of(storage, hermitian ? Diagonal::RealPartRead : Diagonal::Read, n, n);
  const Pattern factor = as_given ? general(n, k) : general(k, n);
  const Dense<T> a = r.operand(factor, two ? 1 : 0);
  const Dense<T> b = two ? r.operand(factor, -1) : a;
  const Dense<T> c = r.operand(pattern);
  pattern.diagonal = Diagonal::Read;

  std::vector<PreciseSum> sums = r.start(beta, c);
  const auto element = [&](const Dense<T>& of, index_t i, index_t l) {
    return as_given ? Precise(of(i, l)) : Precise(of(l, i)).conjugate_if(hermitian);
  };
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    for (index_t l = 0; l < k && alpha != T(0); ++l) {
      sums[at].add(Precise(alpha) * element(a, i, l), element(b, j, l).conjugate_if(hermitian));
      if (two)
        sums[at].add(Precise(alpha).conjugate_if(hermitian) * element(b, i, l),
                     element(a, j, l).conjugate_if(hermitian));
    }
  });
  const auto out = t.output(c, pattern);
  (of_vectors ? call_update<Exec, T> : call_rank_k<Exec, T>)(t, storage, hermitian, two, t.input(a, factor),
                                                             t.input(b, factor), out);
  r.expect(out.values(), sums, pattern);
}

template <class Exec, class T>
void check_gemm(Trial<Exec, T>& t, bool is_whole) {
  Rounding r(t);
  const index_t m = t.size(150);
  const index_t n = is_whole ? t.size(150) : m;
  const index_t k = t.size(200);
  const Op op_b = t.dice.pick({Op::NoTrans, Op::Trans, Op::ConjTrans});
  const Pattern pattern = is_whole ? general(m, n) : t.triangle_of(Storage::Full, Diagonal::Read, n, n);
  const Pattern first = t.op == Op::NoTrans ? general(m, k) : general(k, m);
  const Pattern second = op_b == Op::NoTrans ? general(k, n) : general(n, k);
  const Dense<T> a = r.operand(first, 1);
  const Dense<T> b = r.operand(second, -1);
  const Dense<T> c = r.operand(pattern);
  const auto element = [](Op op, const Dense<T>& of, index_t i, index_t j) {
    return op == Op::NoTrans ? Precise(of(i, j)) : Precise(of(j, i)).conjugate_if(op == Op::ConjTrans);
  };
  std::vector<PreciseSum> sums = r.start(t.beta, c);
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    for (index_t l = 0; l < k && t.alpha != T(0); ++l)
      sums[at].add(Precise(t.alpha) * element(t.op, a, i, l), element(op_b, b, l, j));
  });
  const auto in_a = t.input(a, first);
  const auto in_b = t.input(b, second);
  const auto out = t.output(c, pattern);
  call_gemm(t, is_whole, t.op, op_b, in_a, in_b, out);
  r.expect(out.values(), sums, pattern);
}

SWEEP(BlasRounding, trmv, 8, check_triangular(t, Storage::Full))
SWEEP(BlasRounding, tpmv, 8, check_triangular(t, Storage::Packed))
SWEEP(BlasRounding, tbmv, 24, check_triangular(t, Storage::Band))
SWEEP(BlasRounding, trsv, 8, check_solve(t, Storage::Full, false))
SWEEP(BlasRounding, tpsv, 8, check_solve(t, Storage::Packed, false))
SWEEP(BlasRounding, tbsv, 16, check_solve(t, Storage::Band, false))
SWEEP(BlasRounding, symv, 6, check_symmetric(t, Storage::Full, false))
SWEEP(BlasRounding, hemv, 6, check_symmetric(t, Storage::Full, true))
SWEEP(BlasRounding, spmv, 6, check_symmetric(t, Storage::Packed, false))
SWEEP(BlasRounding, hpmv, 6, check_symmetric(t, Storage::Packed, true))
SWEEP(BlasRounding, sbmv, 12, check_symmetric(t, Storage::Band, false))
SWEEP(BlasRounding, hbmv, 12, check_symmetric(t, Storage::Band, true))
SWEEP(BlasRounding, gbmv, 24, check_general(t, Storage::Band))
SWEEP(BlasRounding, gemv, 2, check_general(t, Storage::Full))
SWEEP(BlasRounding, spr, 8, check_update(t, Storage::Packed, Factors::Vectors, false, false))
SWEEP(BlasRounding, hpr, 8, check_update(t, Storage::Packed, Factors::Vectors, true, false))
SWEEP(BlasRounding, spr2, 8, check_update(t, Storage::Packed, Factors::Vectors, false, true))
SWEEP(BlasRounding, hpr2, 8, check_update(t, Storage::Packed, Factors::Vectors, true, true))
SWEEP(BlasRounding, symm, 24, check_symm(t, Storage::Full, false))
SWEEP(BlasRounding, hemm, 24, check_symm(t, Storage::Full, true))
SWEEP(BlasRounding, syrk, 24, check_update(t, Storage::Full, Factors::Matrices, false, false))
SWEEP(BlasRounding, herk, 24, check_update(t, Storage::Full, Factors::Matrices, true, false))
SWEEP(BlasRounding, syr2k, 16, check_update(t, Storage::Full, Factors::Matrices, false, true))
SWEEP(BlasRounding, her2k, 16, check_update(t, Storage::Full, Factors::Matrices, true, true))
SWEEP(BlasRounding, gemmt, 8, check_gemm(t, false))
SWEEP(BlasRounding, gemm, 2, check_gemm(t, true))
SWEEP(BlasRounding, trmm, 12, check_trmm(t, Storage::Full))
SWEEP(BlasRounding, trsm, 10, check_solve(t, Storage::Full, true))
SWEEP(BlasRounding, tpmm, 12, check_trmm(t, Storage::Packed))
SWEEP(BlasRounding, tpsm, 10, check_solve(t, Storage::Packed, true))
SWEEP(BlasRounding, tbmm, 12, check_trmm(t, Storage::Band))
SWEEP(BlasRounding, tbsm, 10, check_solve(t, Storage::Band, true))
SWEEP(BlasRounding, spmm, 8, check_symm(t, Storage::Packed, false))
SWEEP(BlasRounding, hpmm, 8, check_symm(t, Storage::Packed, true))
SWEEP(BlasRounding, sbmm, 8, check_symm(t, Storage::Band, false))
SWEEP(BlasRounding, hbmm, 8, check_symm(t, Storage::Band, true))
SWEEP(BlasRounding, sprk, 8, check_update(t, Storage::Packed, Factors::Matrices, false, false))
SWEEP(BlasRounding, hprk, 8, check_update(t, Storage::Packed, Factors::Matrices, true, false))
SWEEP(BlasRounding, syr, 4, check_update(t, Storage::Full, Factors::Vectors, false, false))
SWEEP(BlasRounding, her, 4, check_update(t, Storage::Full, Factors::Vectors, true, false))
SWEEP(BlasRounding, syr2, 4, check_update(t, Storage::Full, Factors::Vectors, false, true))
SWEEP(BlasRounding, her2, 4, check_update(t, Storage::Full, Factors::Vectors, true, true))

TEST(RoundingBound, RefusesDoublesThatWereSummedAsFloats) {
  Dice dice(1);
  PreciseSum sum;
  double right = 0;
  float lowered = 0;
  for (int k = 0; k < 1000; ++k) {
    const double a = dice.real();
    const double b = dice.real();
    sum.add(a, b);
    right += a * b;
    lowered += static_cast<float>(a * b);
  }
  EXPECT_TRUE(sum.admits(right));
  EXPECT_FALSE(sum.admits(double{lowered}));
}

TYPED_TEST(BlasRounding, ASmallTriangleWithLongSums) {
  sweep<TypeParam>(3, [](auto& t) {
    const bool hermitian = t.dice.flip();
    check_update(t, Storage::Full, Factors::LongMatrices, hermitian, t.dice.flip());
  });
}

}  // namespace
}  // namespace test
