// Long bands and tridiagonal systems in parts, held to the backward errors that the manual promises. Some forget their
// start and some never do, so that each of the rounds, and the serial path, gives the result somewhere.

#include <weft/lapack.hpp>

#include "blas/calls.hpp"
#include "blas/reference.hpp"

namespace test {
namespace {

namespace lapack = weft::lapack;

SUITE_ON_EACH_SPACE(LongChains);

template <class T>
using RealOf = decltype(Kokkos::abs(T()));

template <class T>
long double promised_error(index_t k) {
  return 16.0L * static_cast<long double>(k + 2) * std::numeric_limits<RealOf<T>>::epsilon() / 2;
}

weft::detail::ForcedPaths in_parts(bool wanted = true) {
  return weft::detail::ForcedPaths([wanted](std::string_view /*algorithm*/, std::string_view path) {
    return path != "parts" ? 0 : wanted ? 1 : -1;
  });
}

/// Element (d, j) of a member is A(j + d, j), or for a tridiagonal A(j, j + d - 1). Each member has data of its own.
template <class Exec, class T>
struct Members {
  index_t count;
  index_t rows;
  index_t cols;
  std::vector<T> values = std::vector<T>(count * rows * cols);

  T& operator()(index_t member, index_t i, index_t j) { return values[member + count * (i + rows * j)]; }
  Sample<T, Exec> placed(Dice& dice) const { return {Placement::random({count, rows, cols}, dice), values, T(-777)}; }
  void randomize(Dice& dice) {
    for (T& value : values) {
      value = T(static_cast<RealOf<T>>(dice.real()));
      if constexpr (is_complex<T>) value.imag(static_cast<RealOf<T>>(dice.real()));
    }
  }
};

template <class View>
auto first_of(const View& batch) {
  if constexpr (View::rank() == 2) {
    return Kokkos::subview(batch, 0, Kokkos::ALL);
  } else {
    return Kokkos::subview(batch, 0, Kokkos::ALL, Kokkos::ALL);
  }
}

/// The residual of a row, and its |A| |x| + |b|.
struct RowError {
  PreciseSum sum;
  long double size = 0;

  void add(const Precise& a, const Precise& x) { sum.add(a, x), size += a.size() * x.size(); }
};

enum class Memory { Short, Long, Endless };

/// Element d of (1 - r z)^k, whose substitution forgets as r^n does.
template <class T>
T difference(index_t k, index_t d, double r) {
  double element = 1;
  for (index_t l = 0; l < d; ++l) element *= -r * static_cast<double>(k - l) / static_cast<double>(l + 1);
  return T(static_cast<RealOf<T>>(element));
}

template <class Exec, class T>
Members<Exec, T> lower_bands(Dice& dice, index_t count, index_t k, index_t n, Memory memory) {
  Members<Exec, T> l{count, k + 1, n};
  l.randomize(dice);
  for (index_t at = 0; at < std::ssize(l.values); ++at) {
    const index_t d = at / count % (k + 1);
    if (memory == Memory::Short)
      l.values[at] = d == 0 ? T(2 + Kokkos::real(l.values[at])) : l.values[at] / RealOf<T>(k + 1);
    if (memory != Memory::Short) l.values[at] = difference<T>(k, d, memory == Memory::Long ? 0.9 : 1);
  }
  return l;
}

template <class Exec, class T>
void check_substitution(Trial<Exec, T>& t) {
  const auto memory = t.dice.pick({Memory::Short, Memory::Short, Memory::Long, Memory::Endless});
  const index_t k = memory == Memory::Short ? t.dice.pick({t.dice.roll(0, 3), t.dice.roll(4, 34)}) : t.dice.roll(1, 2);
  const index_t n = t.dice.roll(1000, k > 3 ? 6000 : 120'000), count = t.dice.pick({1, 1, 3}),
                columns = t.dice.pick({1, 1, 2});
  auto l = lower_bands<Exec, T>(t.dice, count, k, n, memory);
  Members<Exec, T> b{count, n, columns};
  b.randomize(t.dice);
  const auto ab = l.placed(t.dice), x = b.placed(t.dice);
  const auto forced = in_parts();
  if (count == 1) {
    blas::tbsm(t.exec, Side::Left, Uplo::Lower, t.op, Diag::NonUnit, k, 1, first_of(ab.template view<3>()),
               first_of(x.template view<3>()));
  } else {
    blas::batched::tbsm(t.exec, Side::Left, Uplo::Lower, t.op, Diag::NonUnit, k, 1, ab.template view<3>(),
                        x.template view<3>());
  }
  Members<Exec, T> solved{count, n, columns, x.values()};
  for (index_t at = 0; at < count * n * columns; ++at) {
    const index_t m = at % count, i = at / count % n, c = at / count / n;
    RowError row;
    row.add(T(-1), b(m, i, c));
    for (index_t d = 0; d <= std::min(k, t.op == Op::NoTrans ? i : n - 1 - i); ++d) {
      t.op == Op::NoTrans ? row.add(l(m, d, i - d), solved(m, i - d, c))
                          : row.add(Precise(l(m, d, i)).conjugate_if(t.op == Op::ConjTrans), solved(m, i + d, c));
    }
    ASSERT_LE(row.sum.value.size(), promised_error<T>(k) * row.size)
        << "row " << i << " of " << n << ", k " << k << ", " << t.story();
  }
}

template <class Exec, class T>
void check_factor_and_inverse(Trial<Exec, T>& t) {
  const auto memory = t.dice.pick({Memory::Short, Memory::Short, Memory::Long, Memory::Endless});
  const index_t k = memory == Memory::Short ? t.dice.pick({t.dice.roll(0, 3), t.dice.roll(4, 34)}) : 1;
  const index_t n = t.dice.roll(1000, k > 3 ? 2500 : 70'000), count = t.dice.pick({1, 1, 2});
  const auto gram = [&](auto& l, index_t m, index_t d, index_t j) {
    PreciseSum sum;
    for (index_t e = 0; e + d <= k && e <= j && j + d < n; ++e)
      sum.add(l(m, d + e, j - e), Precise(l(m, e, j - e)).conjugate_if(true));
    return sum;
  };
  auto a = lower_bands<Exec, T>(t.dice, count, k, n, memory);
  auto exact = a;
  const auto for_each_element = [&](const auto& visit) {
    for (index_t at = 0; at < std::ssize(a.values) && !testing::Test::HasFailure(); ++at) {
      if (at / count % (k + 1) + at / count / (k + 1) < n)
        visit(at % count, at / count % (k + 1), at / count / (k + 1));
    }
  };
  for_each_element([&](index_t m, index_t d, index_t j) {
    const Precise element = gram(exact, m, d, j).value;
    a(m, d, j) = T(static_cast<RealOf<T>>(element.re));
    if constexpr (is_complex<T>) a(m, d, j).imag(d == 0 ? 0 : static_cast<RealOf<T>>(element.im));
  });
  const index_t failure = t.dice.roll(0, 3) == 0 ? t.dice.pick({t.dice.roll(1, n), n}) : 0;
  if (failure != 0) a(count - 1, 0, failure - 1) = -1;

  const Sample<index_t, Exec> info(std::vector<index_t>(count, -9));
  const auto run = [&](const Members<Exec, T>& given, bool inverts, bool wants_parts) {
    const auto ab = given.placed(t.dice);
    const auto view = ab.template view<3>();
    const auto forced = in_parts(wants_parts);
    if (count == 1 && inverts) lapack::pbtri_async(t.exec, Uplo::Lower, k, first_of(view), info.template view<0>());
    if (count == 1 && !inverts) lapack::pbtrf_async(t.exec, Uplo::Lower, k, first_of(view), info.template view<0>());
    if (count > 1 && inverts) lapack::batched::pbtri(t.exec, Uplo::Lower, k, view, info.view());
    if (count > 1 && !inverts) lapack::batched::pbtrf(t.exec, Uplo::Lower, k, view, info.view());
    return Members<Exec, T>{count, k + 1, n, ab.values()};
  };
  auto l = run(a, false, true);
  ASSERT_EQ(info.values().back(), failure) << t.story();
  if (failure != 0) return;
  for_each_element([&](index_t m, index_t d, index_t j) {
    PreciseSum residual = gram(l, m, d, j);
    residual.add(T(-1), a(m, d, j));
    ASSERT_LE(residual.value.size(),
              promised_error<T>(k) * std::sqrt(Precise(a(m, 0, j)).size() * Precise(a(m, 0, j + d)).size()))
        << "column " << j << " of " << n << ", k " << k << ", " << t.story();
  });

  // The sweeps of Cholesky check the serial inverse.
  auto inverse = run(l, true, true), serial = run(l, true, false);
  for_each_element([&](index_t m, index_t d, index_t j) {
    ASSERT_LE(Kokkos::abs(inverse(m, d, j) - serial(m, d, j)), 8 * promised_error<T>(k) * Kokkos::abs(serial(m, 0, j)))
        << "column " << j << " of " << n << ", k " << k << ", " << t.story();
  });
}

enum class Kind { Random, ZeroDiagonal, Poisson, Graded };

template <class Exec, class T>
void check_long_tridiagonal(Trial<Exec, T>& t, bool is_definite) {
  const Kind kind = is_definite ? t.dice.pick({Kind::Poisson, Kind::Graded})
                                : t.dice.pick({Kind::Random, Kind::ZeroDiagonal, Kind::Poisson});
  const index_t count = t.dice.pick({1, 1, 3, 21}), columns = t.dice.pick({1, 1, 3});
  const index_t n = t.dice.pick({t.dice.roll(1, 300), t.dice.roll(1, 150'000 / count / columns)}) * 2 -
                    (kind != Kind::ZeroDiagonal && t.dice.flip() ? 1 : 0);
  Members<Exec, T> a{count, 3, n}, b{count, n, columns};
  Members<Exec, RealOf<T>> d{count, 1, n};
  a.randomize(t.dice), b.randomize(t.dice);
  const auto grade = [&](index_t i) { return kind == Kind::Graded ? RealOf<T>(1 << i * 7 % 20) : 1; };
  for (index_t at = 0; at < count * n; ++at) {
    const index_t m = at % count, i = at / count;
    if (kind == Kind::ZeroDiagonal) a(m, 0, i) = 1, a(m, 1, i) = 0, a(m, 2, i) = -1;
    if (kind == Kind::Poisson) a(m, 0, i) = a(m, 2, i) = -1, a(m, 1, i) = i == 0 ? 1 : 2;
    if (kind == Kind::Graded) a(m, 1, i) = 3 * grade(i) * grade(i), a(m, 0, i) *= grade(i + 19) * grade(i);
    if (kind == Kind::Graded && i > 0) a(m, 2, i - 1) = blas::detail::conjugate_if(true, a(m, 0, i));
    d(m, 0, i) = Kokkos::real(a(m, 1, i));
  }
  const index_t failure = t.dice.roll(0, 3) == 0 ? t.dice.roll(1, n) : 0;
  if (failure != 0 && is_definite) d(count - 1, 0, failure - 1) = -1;
  for (index_t i = std::max<index_t>(0, failure - 2); failure != 0 && !is_definite && i <= std::min(n - 1, failure);
       ++i)
    a(count - 1, failure - i, i) = 0;

  Members<Exec, T> e{count, 1, n};
  for (index_t at = 0; at < count * (n - 1); ++at) e.values[at] = a(at % count, 0, at / count + 1);
  const auto given = a.placed(t.dice), under = e.placed(t.dice), x = b.placed(t.dice);
  const auto real = d.placed(t.dice);
  const auto line = [](const auto& sample, index_t k) {
    return Kokkos::subview(sample.template view<3>(), Kokkos::ALL, k, Kokkos::ALL);
  };
  const Sample<index_t, Exec> info(std::vector<index_t>(count, -9));
  const auto forced = in_parts();
  is_definite ? lapack::batched::ptsv(t.exec, line(real, 0), line(under, 0), x.template view<3>(), info.view())
              : lapack::batched::gtsv(t.exec, line(given, 0), line(given, 1), line(given, 2), x.template view<3>(),
                                      info.view());
  std::vector<index_t> expected(count);
  expected.back() = failure;
  ASSERT_EQ(info.values(), expected) << "kind " << static_cast<int>(kind) << ", order " << n << ", " << t.story();

  Members<Exec, T> solved{count, n, columns, x.values()};
  for (index_t system = 0; system < (failure != 0 ? count - 1 : count) * columns; ++system) {
    const index_t m = system / columns, c = system % columns;
    long double residual = 0, size = 0;
    for (index_t i = 0; i < n; ++i) {
      RowError row;
      row.add(T(-1), b(m, i, c));
      for (index_t j = std::max<index_t>(0, i - 1); j <= std::min(n - 1, i + 1); ++j)
        row.add(a(m, j - i + 1, i), solved(m, j, c));
      ASSERT_TRUE(std::isfinite(row.size)) << t.story();
      residual = std::max(residual, row.sum.value.size() / grade(i));
      size = std::max(size, row.size / grade(i));
    }
    ASSERT_LE(residual, promised_error<T>(1) * size)
        << "kind " << static_cast<int>(kind) << ", order " << n << ", " << t.story();
  }
}

TYPED_TEST(LongChains, Substitution) {
  sweep<TypeParam>(6, [](auto& t) { check_substitution(t); });
}
TYPED_TEST(LongChains, FactorAndInverse) {
  sweep<TypeParam>(5, [](auto& t) { check_factor_and_inverse(t); });
}
TYPED_TEST(LongChains, gtsv) {
  sweep<TypeParam>(8, [](auto& t) { check_long_tridiagonal(t, false); });
}
TYPED_TEST(LongChains, ptsv) {
  sweep<TypeParam>(6, [](auto& t) { check_long_tridiagonal(t, true); });
}

}  // namespace
}  // namespace test
