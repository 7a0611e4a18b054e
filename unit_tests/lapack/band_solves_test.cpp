// Sweeps of the tridiagonal solves and of a band's LU, by the residual in long double.

#include <weft/lapack/batched.hpp>

#include "blas/calls.hpp"
#include "blas/reference.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(BandSolves);

// NOLINTBEGIN(readability-identifier-naming): the routines' names
FORMS_WITH_RESULT(gtsv)
FORMS_WITH_RESULT(ptsv)
FORMS_WITH_RESULT(gbtrf)
FORMS_OF(lapack, gbtrs)
// NOLINTEND(readability-identifier-naming)

template <class T>
using RealOf = decltype(Kokkos::abs(T()));

/// LAPACK's ratio, for each column: the residual over the norms of A and of the solution, and epsilon.
template <class Exec, class T>
void expect_solution(Trial<Exec, T>& t, const Pattern& pattern, const Dense<T>& a, Op op, const Dense<T>& b,
                     const std::vector<T>& x) {
  const index_t n = pattern.rows;
  for (index_t first = 0; first < std::ssize(x); first += n) {
    std::vector<PreciseSum> rows(n);
    std::vector<long double> columns(n);
    for_each_applied(pattern, a, op, [&](index_t i, index_t j, const Precise& element) {
      rows[i].add(element, x[first + j]);
      columns[j] += element.size();
    });
    long double residual = 0;
    long double size = 0;
    for (index_t i = 0; i < n; ++i) {
      rows[i].add(T(-1), b.values[first + i]);
      residual += rows[i].value.size();
      size += Precise(x[first + i]).size();
    }
    const long double norm = *std::max_element(columns.begin(), columns.end());
    ASSERT_LT(residual / norm / size / std::numeric_limits<RealOf<T>>::epsilon(), 30) << t.story();
  }
}

/// One time in three a column is all zeros or has a NaN on the diagonal. Returns its number from 1, or 0.
template <class Exec, class T>
index_t spoil(Trial<Exec, T>& t, const Pattern& pattern, Dense<T>& a) {
  if (pattern.rows == 0 || t.dice.roll(0, 2) != 0) return 0;
  const index_t column = t.dice.roll(0, pattern.rows - 1);
  const bool with_nan = t.dice.flip();
  pattern.for_each([&](index_t i, index_t j, index_t at) {
    // With nothing to its left and under it, no exchange moves the NaN.
    if (j == column || (with_nan && j < column && i >= column)) a.values[at] = 0;
    if (with_nan && i == column && j == column) a.values[at] = std::numeric_limits<RealOf<T>>::quiet_NaN();
  });
  return column + 1;
}

/// Element i is A(i + down, i + across), and NaN outside the matrix.
template <class Element, class Exec, class T>
Sample<Element, Exec> diagonal_of(Trial<Exec, T>& t, const Dense<T>& full, index_t down, index_t across) {
  const Element outside(std::numeric_limits<RealOf<T>>::quiet_NaN());
  std::vector<Element> values(full.rows, outside);
  for (index_t i = std::max<index_t>(0, -across); i + std::max(down, across) < full.rows && i < full.rows; ++i) {
    if constexpr (std::is_same_v<Element, T>) {
      values[i] = full(i + down, i + across);
    } else {
      values[i] = Kokkos::real(full(i + down, i + across));
    }
  }
  return {Placement::random(Extents{full.rows}, t.dice), values, outside};
}

template <class Exec, class T>
void check_tridiagonal(Trial<Exec, T>& t, bool is_definite) {
  const index_t n = t.size(300);
  const Pattern pattern{Storage::Full, n, n, 1, 1};
  Dense<T> a = t.rounded(pattern, 1);
  for (index_t i = 0; i < n && is_definite; ++i) {
    a(i, i) = 4 + Kokkos::real(a(i, i));
    if (i > 0) a(i - 1, i) = weft::blas::detail::conjugate_if(true, a(i, i - 1));
  }
  const index_t expected = spoil(t, pattern, a);
  const Pattern block = general(n, t.dice.flip() ? 1 : t.size(70));
  const Dense<T> b = t.rounded(block, 1);
  const auto x = t.output(b, block);
  const Sample<T, Exec> room(Placement::random({is_definite ? n : 3 * n}, t.dice), T(7));
  const auto solve = [&](const auto& rhs) {
    if (is_definite) {
      return call<ptsv>(t, in<1>(diagonal_of<RealOf<T>>(t, a, 0, 0)), in<1>(diagonal_of<T>(t, a, 1, 0)), rhs,
                        work(room));
    }
    return call<gtsv>(t, in<1>(diagonal_of<T>(t, a, 0, -1)), in<1>(diagonal_of<T>(t, a, 0, 0)),
                      in<1>(diagonal_of<T>(t, a, 0, 1)), rhs, work(room));
  };
  ASSERT_EQ(block.cols == 1 ? solve(out<1>(x)) : solve(out<2>(x)), expected) << t.story();
  EXPECT_EQ(std::ssize(room.values()), room.extents()[0]);  // and its guards are whole
  if (expected == 0) expect_solution(t, pattern, a, Op::NoTrans, b, x.values());
}

template <class Exec, class T>
void check_band(Trial<Exec, T>& t) {
  const index_t n = t.size(100);
  const index_t kl = t.dice.pick({t.dice.roll(1, 3), t.dice.roll(0, 8), t.dice.roll(0, 40)});
  const index_t ku = t.dice.pick({t.dice.roll(0, 3), t.dice.roll(0, 8), t.dice.roll(0, 40)});
  const Pattern pattern{Storage::Full, n, n, kl, ku};
  Dense<T> a = t.rounded(pattern, 1);
  // The inverse of a random triangle is huge.
  for (index_t i = 0; i < n && kl * ku == 0; ++i) a(i, i) += T(2);
  const index_t expected = spoil(t, pattern, a);
  const Pattern stored{Storage::Band, n, n, kl, kl + ku};
  Dense<T> band = stored_as(stored, a);
  stored.for_each([&](index_t i, index_t j, index_t at) {
    if (j - i > ku) band.values[at] = std::numeric_limits<RealOf<T>>::quiet_NaN();
  });
  const auto factors = t.output(band, stored);
  const Sample<index_t, Exec> pivots(Placement::random({n}, t.dice), -1);
  ASSERT_EQ(call<gbtrf>(t, kl, ku, out<2>(factors), out<1>(pivots)), expected) << t.story();
  const std::vector<index_t> rows = pivots.values();
  for (index_t j = 0; j < n; ++j) ASSERT_TRUE(j <= rows[j] && rows[j] <= std::min(n - 1, j + kl)) << t.story();
  if (expected != 0) return;
  band.values = factors.values();
  t.expect(factors, band, stored);  // nothing outside has changed

  const Pattern block = general(n, t.columns(9));
  const Dense<T> b = t.rounded(block, 1);
  const auto x = t.output(b, block);
  call<gbtrs>(t, t.op, kl, ku, in<2>(factors), in<1>(pivots), out<2>(x));
  expect_solution(t, pattern, a, t.op, b, x.values());

  // The columns as members that share the matrix.
  const auto y = t.output(b, block);
  const auto one = [](const auto& view, auto... others) {
    return Kokkos::View<typename std::decay_t<decltype(view)>::data_type*, Kokkos::LayoutStride, Exec>(
        view.data(), Kokkos::LayoutStride(1, 1, view.extent(0), view.stride(0), others...));
  };
  const auto ab = factors.template view<2>(), columns = y.template view<2>();
  const Kokkos::View<T**, Kokkos::LayoutStride, Exec> members(
      columns.data(), Kokkos::LayoutStride(block.cols, columns.stride(1), n, columns.stride(0)));
  weft::lapack::batched::gbtrs(t.exec, t.op, kl, ku, one(ab, n, ab.stride(1)), one(pivots.view()), members);
  expect_solution(t, pattern, a, t.op, b, y.values());
}

SWEEP(BandSolves, gtsv, 12, check_tridiagonal(t, false))
SWEEP(BandSolves, ptsv, 12, check_tridiagonal(t, true))
SWEEP(BandSolves, gbtrfAndGbtrs, 12, check_band(t))

}  // namespace
}  // namespace test
