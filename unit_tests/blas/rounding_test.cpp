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

/// Substitution solves a system whose elements each differ from A's by a few roundings, whatever A's condition.
template <class Exec, class T>
void check_solve(Trial<Exec, T>& t, Storage storage) {
  using Real = decltype(Kokkos::abs(T()));
  const Pattern pattern = t.triangle(storage, t.diag == Diag::Unit ? Diagonal::Unread : Diagonal::Read, 700);
  const index_t n = pattern.rows;
  if (n == 0) return;
  // Three bad steps put the condition number near 1 / epsilon or past it, and nothing overflows.
  const Real growth = std::pow(std::numeric_limits<Real>::epsilon(), Real{-0.4});
  const index_t bad = t.dice.roll(0, n - 1);
  Dense<T> a = t.rounded(pattern, 1 / static_cast<Real>(2 * std::min(n, pattern.below + pattern.above + 1)));
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    if (i == j) a.values[at] += T(1);
    if (std::abs(i - j) == 1 && std::min(i, j) >= bad && std::min(i, j) < bad + 3) a.values[at] += T(growth);
  });
  const Dense<T> solution = t.rounded(general(n, 1), 1);
  Dense<T> b(n, 1);
  for_each_applied(pattern, a, t.op, [&](index_t i, index_t j, const Precise& element) {
    b(i) += static_cast<Real>((element * Precise(solution(j))).re);
  });

  const auto out = t.output(b, general(n, 1));
  call_triangular(t, pattern, true, t.input(a, pattern), out);
  const std::vector<T> x = out.values();
  std::vector<PreciseSum> sums(n);
  for_each_applied(pattern, a, t.op, [&](index_t i, index_t j, const Precise& element) { sums[i].add(element, x[j]); });
  Rounding(t).expect(b.values, sums, general(n, 1));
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
void check_gbmv(Trial<Exec, T>& t) {
  const Pattern pattern{Storage::Band, t.size(3000), t.size(3000), t.diagonals(), t.diagonals()};
  check_matvec(
      t, pattern, t.op != Op::NoTrans,
      [&](const Dense<T>& a, const auto& visit) { for_each_applied(pattern, a, t.op, visit); },
      [&](const auto& a, const auto& x, const auto& y) {
        blas::gbmv(t.exec, t.op, pattern.below, pattern.above, t.alpha, a.template view<2>(), x.view(), t.beta,
                   y.view());
      });
}

template <class Exec, class T>
void check_symm(Trial<Exec, T>& t, bool hermitian) {
  Rounding r(t);
  const index_t order = t.size(260);
  const index_t other = t.dice.pick({t.dice.roll(1, 4), t.size(40)});
  const bool left = t.side == Side::Left;
  const Pattern pattern =
      t.triangle_of(Storage::Full, hermitian ? Diagonal::RealPartRead : Diagonal::Read, order, order);
  const Pattern block = left ? general(order, other) : general(other, order);
  const Dense<T> a = r.operand(pattern, 1);
  const Dense<T> b = r.operand(block, -1);
  const Dense<T> c = r.operand(block);
  std::vector<PreciseSum> sums = r.start(t.beta, c);
  for_each_mirrored(pattern, a, hermitian, [&](index_t i, index_t j, const Precise& element) {
    const Precise factor = Precise(t.alpha) * element;
    for (index_t l = 0; l < other && t.alpha != T(0); ++l) {
      left ? sums[i + l * order].add(factor, b(j, l)) : sums[l + j * other].add(factor, b(l, i));
    }
  });
  const auto out = t.output(c, block);
  call_symm(t, hermitian, t.input(a, pattern), t.input(b, block), out);
  r.expect(out.values(), sums, block);
}

/// Of rank 1 or 2 in packed storage, or of rank k or 2 k in full storage.
template <class Exec, class T>
void check_update(Trial<Exec, T>& t, Storage storage, bool hermitian, bool two) {
  Rounding r(t);
  const bool packed = storage == Storage::Packed;
  const bool is_deep = t.dice.flip();
  const index_t n = t.size(is_deep ? 60 : 300);
  const index_t k = packed ? 1 : t.size(is_deep ? 500 : 20);
  const bool as_given = packed || t.op == Op::NoTrans;
  const T alpha = hermitian && !two ? T(Kokkos::real(t.alpha)) : t.alpha;
  const T beta = packed ? T(1) : hermitian ? T(Kokkos::real(t.beta)) : t.beta;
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
  (packed ? call_update<Exec, T> : call_rank_k<Exec, T>)(t, hermitian, two, t.input(a, factor), t.input(b, factor),
                                                         out);
  r.expect(out.values(), sums, pattern);
}

#define SWEEP(routine, trials, check)                 \
  TYPED_TEST(BlasRounding, routine) {                 \
    sweep<TypeParam>(trials, [](auto& t) { check; }); \
  }

SWEEP(trmv, 8, check_triangular(t, Storage::Full))
SWEEP(tpmv, 8, check_triangular(t, Storage::Packed))
SWEEP(tbmv, 24, check_triangular(t, Storage::Band))
SWEEP(trsv, 8, check_solve(t, Storage::Full))
SWEEP(tpsv, 8, check_solve(t, Storage::Packed))
SWEEP(tbsv, 16, check_solve(t, Storage::Band))
SWEEP(symv, 6, check_symmetric(t, Storage::Full, false))
SWEEP(hemv, 6, check_symmetric(t, Storage::Full, true))
SWEEP(spmv, 6, check_symmetric(t, Storage::Packed, false))
SWEEP(hpmv, 6, check_symmetric(t, Storage::Packed, true))
SWEEP(sbmv, 12, check_symmetric(t, Storage::Band, false))
SWEEP(hbmv, 12, check_symmetric(t, Storage::Band, true))
SWEEP(gbmv, 24, check_gbmv(t))
SWEEP(spr, 8, check_update(t, Storage::Packed, false, false))
SWEEP(hpr, 8, check_update(t, Storage::Packed, true, false))
SWEEP(spr2, 8, check_update(t, Storage::Packed, false, true))
SWEEP(hpr2, 8, check_update(t, Storage::Packed, true, true))
SWEEP(symm, 24, check_symm(t, false))
SWEEP(hemm, 24, check_symm(t, true))
SWEEP(syrk, 24, check_update(t, Storage::Full, false, false))
SWEEP(herk, 24, check_update(t, Storage::Full, true, false))
SWEEP(syr2k, 16, check_update(t, Storage::Full, false, true))
SWEEP(her2k, 16, check_update(t, Storage::Full, true, true))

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

}  // namespace
}  // namespace test
