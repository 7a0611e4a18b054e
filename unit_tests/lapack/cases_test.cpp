// Inputs with known answers, for the solves and the factorisations.

#include <complex>
#include <weft/lapack.hpp>
#include <weft/workspace.hpp>

#include "support/sample.hpp"
#include "support/tools.hpp"

namespace test {

using namespace weft::blas;    // NOLINT(google-build-using-namespace)
using namespace weft::lapack;  // NOLINT(google-build-using-namespace)

SUITE_ON_EACH_SPACE(SolveCases);

namespace {

constexpr double not_read = std::numeric_limits<double>::quiet_NaN();
constexpr Uplo lower = Uplo::Lower;
using Values = std::vector<double>;

/// Column by column.
template <class Exec, class T = double>
Sample<T, Exec> matrix_of(index_t rows, const std::vector<T>& values) {
  return {Placement::compact({rows, rows == 0 ? 0 : std::ssize(values) / rows}), values, T(-7)};
}

template <class T, class Exec>
auto view_of(const Sample<T, Exec>& matrix) {
  return matrix.template view<2>();
}

}  // namespace

TYPED_TEST(SolveCases, AKnownFactorAndANanPivotInEachStorage) {
  const TypeParam exec;
  for (const double middle : {5.0, not_read}) {
    const auto a = matrix_of<TypeParam>(3, Values{4, 2, 2, -7, middle, 3, -7, -7, 6});
    const auto ap = matrix_of<TypeParam>(6, Values{4, 2, 2, middle, 3, 6});
    const auto ab = matrix_of<TypeParam>(3, Values{4, 2, 2, middle, 3, -7, 6, -7, -7});
    const index_t info = middle == 5 ? 0 : 2;
    EXPECT_EQ(potrf(exec, lower, view_of(a)), info);
    EXPECT_EQ(pptrf(exec, lower, ap.view()), info);
    EXPECT_EQ(pbtrf(exec, lower, 2, view_of(ab)), info);
    if (info != 0) continue;
    EXPECT_EQ(a.values(), (Values{2, 1, 1, -7, 2, 1, -7, -7, 2}));
    EXPECT_EQ(ap.values(), (Values{2, 1, 1, 2, 1, 2}));
    EXPECT_EQ(ab.values(), (Values{2, 1, 1, 2, 1, -7, 2, -7, -7}));
    EXPECT_DOUBLE_EQ(pp_logdet(exec, lower, Kokkos::View<const double*, Kokkos::LayoutStride, TypeParam>(ap.view())),
                     std::log(64.0));
  }
}

TYPED_TEST(SolveCases, AnEmptyMatrixIsPositiveDefinite) {
  const Sample<index_t, TypeParam> info(std::vector<index_t>{9});
  const auto a = matrix_of<TypeParam>(0, Values{});
  potrf_async(TypeParam(), lower, view_of(a), info.template view<0>());
  EXPECT_EQ(info.values()[0], 0);
  EXPECT_EQ(po_logdet(TypeParam(), lower, view_of(a)), 0);
}

TYPED_TEST(SolveCases, AUnitDiagonalIsNotReadOnEitherSide) {
  const TypeParam exec;
  const auto a = matrix_of<TypeParam>(2, Values{not_read, 3, not_read, not_read});
  for (const Side side : {Side::Left, Side::Right}) {
    const auto b = matrix_of<TypeParam>(2, Values{1, 3, 2, 4});
    trmm(exec, side, lower, Op::NoTrans, Diag::Unit, 1, view_of(a), view_of(b));
    EXPECT_EQ(b.values(), side == Side::Left ? (Values{1, 6, 2, 10}) : (Values{7, 15, 2, 4}));
    trsm(exec, side, lower, Op::NoTrans, Diag::Unit, 1, view_of(a), view_of(b));
    EXPECT_EQ(b.values(), (Values{1, 3, 2, 4}));
  }
}

/// Its reciprocal overflows.
TYPED_TEST(SolveCases, ATinyDiagonalDividesAndALoneZeroKeepsItsSign) {
  constexpr double tiny = 0x1p-1060;
  const auto a = matrix_of<TypeParam>(1, Values{tiny});
  const auto b = matrix_of<TypeParam>(1, Values{3 * tiny, -0.0, -tiny});
  trsm(TypeParam(), Side::Left, lower, Op::NoTrans, Diag::NonUnit, 1, view_of(a), view_of(b));
  EXPECT_EQ(b.values(), (Values{3, 0, -1}));
  trmm(TypeParam(), Side::Left, lower, Op::NoTrans, Diag::NonUnit, 1, view_of(a), view_of(b));
  EXPECT_TRUE(std::signbit(b.values()[1]));
}

TYPED_TEST(SolveCases, WrongExtentsAreRefusedBeforeAnythingIsWritten) {
  const TypeParam exec;
  const Values ones(6, 1);
  const auto a = matrix_of<TypeParam>(2, Values{4, 0, 0, 4});
  const auto b = matrix_of<TypeParam>(3, ones);
  const auto five = matrix_of<TypeParam>(5, Values(5, 1));
  const Kokkos::View<index_t, TypeParam> unallocated;
  EXPECT_TRUE(refuses([&] { return potrf(exec, lower, view_of(b)); }, "potrf: the matrix must be square"));
  EXPECT_TRUE(refuses([&] { return pptrf(exec, lower, five.view()); }, "n (n + 1) / 2 elements"));
  EXPECT_TRUE(refuses([&] { return pbtrf(exec, lower, 1, view_of(b)); }, "a row for each diagonal"));
  EXPECT_TRUE(refuses([&] { return po_logdet(exec, Uplo('L'), view_of(a)); }, "uplo must be"));
  EXPECT_TRUE(refuses([&] { potrf_async(exec, lower, view_of(a), unallocated); }, "must be allocated"));
  EXPECT_TRUE(refuses([&] { po_logdet_async(exec, lower, view_of(a), a.template view<0>()); }, "share no element"));
  EXPECT_TRUE(refuses([&] { potrs(exec, lower, view_of(a), view_of(b)); }, "the order of the matrix"));
  EXPECT_TRUE(refuses([&] { potrs(exec, lower, view_of(a), view_of(a)); }, "share no element"));
  EXPECT_TRUE(refuses([&] { trsm(exec, Side::Left, lower, Op::NoTrans, Diag::Unit, 1, view_of(a), view_of(b)); },
                      "the order of the matrix"));
  EXPECT_TRUE(refuses([&] { tpmm(exec, Side::Right, lower, Op::NoTrans, Diag::Unit, 1, five.view(), view_of(b)); },
                      "n (n + 1) / 2 elements"));
  EXPECT_TRUE(refuses([&] { gemmt(exec, lower, Op::Trans, Op::Trans, 1, view_of(b), view_of(b), 0, view_of(a)); },
                      "must be m x k"));
  EXPECT_EQ(a.values(), (Values{4, 0, 0, 4}));
  EXPECT_EQ(b.values(), ones);
}

TYPED_TEST(SolveCases, ViewsOfTheStandardComplexServeIfTheyAreAligned) {
  using Complex = std::complex<double>;
  const TypeParam exec;
  const auto ap = matrix_of<TypeParam>(3, std::vector<Complex>{4, {0, 2}, 5});
  const auto b = matrix_of<TypeParam>(2, std::vector<Complex>{1, {0, 1}});
  const auto y = matrix_of<TypeParam>(2, std::vector<Kokkos::complex<double>>(2));
  hpmv(exec, lower, Complex(0, 1), ap.view(), b.view(), 0, y.view());
  EXPECT_TRUE(same_values(y.values(), {{0, 6}, {-7, 0}}));
  EXPECT_EQ(pptrf(exec, lower, ap.view()), 0);
  EXPECT_EQ(ap.values(), (std::vector<Complex>{2, {0, 1}, 2}));
  pptrs(exec, lower, ap.view(), y.view());
  EXPECT_TRUE(same_values(y.values(), {{0, 1}, {-1, 0}}));

  if (alignof(Complex) == alignof(Kokkos::complex<double>)) return;
  const Kokkos::View<Complex*, TypeParam> shifted(
      reinterpret_cast<Complex*>(reinterpret_cast<double*>(b.view().data()) + 1), 1);
  EXPECT_TRUE(refuses([&] { return pptrf(exec, lower, shifted); }, "aligned as Kokkos::complex"));
}

SUITE_ON_EACH_SPACE(LargeSolveCases);

/// A(i, j) = min(i, j) + 1, whose factor is all ones. Each sum on the way is a whole number that a float holds.
template <class Exec>
void check_factor_of_ones(index_t n) {
  const Kokkos::View<float*, Exec> ap(Kokkos::view_alloc(Kokkos::WithoutInitializing, "ap"), packed_size(n));
  Kokkos::parallel_for(
      Range<Exec>(0, n), KOKKOS_LAMBDA(index_t i) {
        for (index_t j = 0; j <= i; ++j) ap(packed_index(Uplo::Lower, n, i, j)) = static_cast<float>(j + 1);
      });
  weft::release_workspace();
  {
    const ToolEvents events;
    EXPECT_EQ(pptrf(Exec(), lower, ap), 0);
    EXPECT_LE(events.max_bytes, (index_t{257} << 20));
  }
  index_t others = 0;
  Kokkos::parallel_reduce(
      Range<Exec>(0, packed_size(n)), KOKKOS_LAMBDA(index_t at, index_t & count) { count += ap(at) == 1 ? 0 : 1; },
      others);
  EXPECT_EQ(others, 0);
}

/// On a GPU it has over 2^31 entries. A host gets one whose blocks still outgrow the workspace.
TYPED_TEST(LargeSolveCases, APackedFactor) {
  SKIP_UNLESS_LARGE();
  check_factor_of_ones<TypeParam>(weft::detail::is_host<TypeParam> ? 13'000 : 65'600);
}

}  // namespace test
