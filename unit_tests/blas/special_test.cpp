// Signed zeros, extreme divisions, floating-point flags, options that are none, and the blocks of the generic schedule.

#include <cfenv>
#include <cmath>
#include <weft/blas.hpp>
#include <weft/blas/batched.hpp>

#include "support/sample.hpp"

namespace test {

using namespace weft::blas;  // NOLINT(google-build-using-namespace)

SUITE_ON_EACH_SPACE(BlasSpecial);

template <class Exec, class T>
Sample<T, Exec> filled(const Extents& extents, T value) {
  return {Placement::compact(extents), std::vector<T>(product_of(extents), value), T(-7)};
}

TYPED_TEST(BlasSpecial, ALoneTermKeepsTheSignOfZero) {
  const TypeParam exec;
  const auto expect_lone = [&](index_t n, index_t lone, const auto& call) {
    const auto x = filled<TypeParam>({n}, -0.0);
    call(x.view());
    EXPECT_TRUE(std::signbit(x.values()[lone])) << n << ", row " << lone;
  };
  for (const index_t n : {1, 5, 150, 1300}) {
    const auto a = filled<TypeParam>({n, n}, 1.0);
    const auto ap = filled<TypeParam>({packed_size(n)}, 1.0);
    for (const Op op : {Op::NoTrans, Op::Trans}) {
      for (const Diag diag : {Diag::NonUnit, Diag::Unit}) {
        const index_t lone = op == Op::NoTrans ? 0 : n - 1;
        expect_lone(n, lone, [&](auto x) { trmv(exec, Uplo::Lower, op, diag, a.template view<2>(), x); });
        expect_lone(n, lone, [&](auto x) { trsv(exec, Uplo::Lower, op, diag, a.template view<2>(), x); });
        expect_lone(n, lone, [&](auto x) { tpmv(exec, Uplo::Lower, op, diag, ap.view(), x); });
        expect_lone(n, lone, [&](auto x) { tpsv(exec, Uplo::Lower, op, diag, ap.view(), x); });
        for (const index_t k : {0, 2, 30}) {
          const auto ab = filled<TypeParam>({k + 1, n}, 1.0);
          const index_t row = k == 0 ? n / 2 : lone;
          expect_lone(n, row, [&](auto x) { tbmv(exec, Uplo::Lower, op, diag, k, ab.template view<2>(), x); });
          expect_lone(n, row, [&](auto x) { tbsv(exec, Uplo::Lower, op, diag, k, ab.template view<2>(), x); });
        }
      }
    }
  }
}

template <class Exec, class Real>
void check_extreme_divisions() {
  using Z = Kokkos::complex<Real>;
  using Limits = std::numeric_limits<Real>;
  const auto quotient = [](Z a, Z b, index_t n) {
    const auto diagonal = filled<Exec>({1, n}, b);
    const auto x = filled<Exec>({n}, a);
    tbsv(Exec(), Uplo::Upper, Op::NoTrans, Diag::NonUnit, 0, diagonal.template view<2>(), x.view());
    return x.values()[0];
  };
  const Real huge = std::ldexp(Real{1}, Limits::max_exponent - 2);
  for (const index_t n : {1, 100}) {
    for (const Real u : {Real{1}, huge, Limits::min(), Limits::denorm_min()}) {
      EXPECT_LE(Kokkos::abs(quotient({2 * u, -u}, {3 * u, u}, n) - Z(0.5, -0.5)), Limits::epsilon()) << u;
    }
    EXPECT_EQ(quotient({3 * huge, 3 * huge}, {1, 1}, n), Z(3 * huge, 0));
    EXPECT_EQ(quotient({4, 0}, {huge, huge}, n), Z(2 / huge, -2 / huge));
    EXPECT_EQ(quotient({1, 2}, {Limits::infinity(), 1}, n), Z(0));
  }
}

TYPED_TEST(BlasSpecial, AComplexDivisionOverflowsOnlyWithItsQuotient) {
  check_extreme_divisions<TypeParam, double>();
  check_extreme_divisions<TypeParam, float>();
}

/// A host has several members, or several columns, in one vector.
template <class Exec, class Real>
void check_divisions_in_lanes() {
  using Z = Kokkos::complex<Real>;
  using Limits = std::numeric_limits<Real>;
  struct Division {
    Z dividend, divisor, quotient;
  };
  constexpr index_t count = 53;
  const Real huge = std::ldexp(Real{1}, Limits::max_exponent - 2), tiny = Limits::denorm_min();
  const Division plain{{4, 2}, {1, 1}, {3, -1}};
  const Division extremes[] = {{{3 * huge, 3 * huge}, {1, 1}, {3 * huge, 0}},
                               {{4, 0}, {huge, huge}, {2 / huge, -2 / huge}},
                               {{4 * tiny, 2 * tiny}, {tiny, tiny}, {3, -1}},
                               {{1, 2}, {Limits::infinity(), 1}, {0, 0}},
                               {{huge, 6}, {0, 2}, {3, -huge / 2}},
                               {{huge, 6}, {2, 0}, {huge / 2, 3}},
                               {{0, 0}, {1, 1}, {0, 0}}};
  for (const Division& extreme : extremes) {
    const auto mixed = [&](Z Division::*part) {
      std::vector<Z> values(count, plain.*part);
      values[5] = values[count - 1] = extreme.*part;
      return values;
    };
    const Sample<Z, Exec> a(Placement::compact({count, 1, 1}), mixed(&Division::divisor), Z(-7));
    const Sample<Z, Exec> x(Placement::compact({count, 1}), mixed(&Division::dividend), Z(-7));
    batched::trsv(Exec(), Uplo::Lower, Op::NoTrans, Diag::NonUnit, a.template view<3>(), x.template view<2>());
    EXPECT_EQ(x.values(), mixed(&Division::quotient)) << extreme.dividend << " / " << extreme.divisor;

    const auto divisor = filled<Exec>({1, 1}, extreme.divisor);
    const Sample<Z, Exec> b(Placement::compact({1, count}), mixed(&Division::dividend), Z(-7));
    trsm(Exec(), Side::Left, Uplo::Lower, Op::NoTrans, Diag::NonUnit, 1, divisor.template view<2>(),
         b.template view<2>());
    EXPECT_EQ(b.values()[5], extreme.quotient) << extreme.dividend << " / " << extreme.divisor;
  }
}

TYPED_TEST(BlasSpecial, AnExtremeDivisionAmongPlainOnesIsRight) {
  check_divisions_in_lanes<TypeParam, double>();
  check_divisions_in_lanes<TypeParam, float>();
}

TYPED_TEST(BlasSpecial, AnInputMayRepeatAnElement) {
  constexpr index_t n = 300;
  const auto one = filled<TypeParam>({1}, 1.0);
  using Strided = Kokkos::LayoutStride;
  const Kokkos::View<double**, Strided, TypeParam> ones(one.view().data(), Strided(n, 0, n, 0));
  const auto c = filled<TypeParam>({n, n}, 0.0);
  symm(TypeParam(), Side::Left, Uplo::Upper, 1, ones, ones, 0, c.template view<2>());
  EXPECT_TRUE(same_values(c.values(), std::vector<double>(n * n, n)));
  const auto y = filled<TypeParam>({n}, 0.0);
  symv(TypeParam(), Uplo::Lower, 1, ones, Kokkos::subview(ones, 0, Kokkos::ALL), 0, y.view());
  EXPECT_TRUE(same_values(y.values(), std::vector<double>(n, n)));
  EXPECT_TRUE(refuses([&] { symmetrize(TypeParam(), Uplo::Lower, ones); }, "an element of its own"));
}

TYPED_TEST(BlasSpecial, AnOptionThatIsNoneIsRefused) {
  const TypeParam exec;
  const auto in = filled<TypeParam>({2, 2}, 2.0);
  const auto out = filled<TypeParam>({2, 2}, 3.0);
  const auto packed = filled<TypeParam>({3}, 2.0);
  const auto a = in.template view<2>();
  const auto c = out.template view<2>();
  const auto x = Kokkos::subview(a, Kokkos::ALL, 0);
  const auto y = Kokkos::subview(c, Kokkos::ALL, 0);
  const auto uplo = static_cast<Uplo>('L');
  const auto op = static_cast<Op>('N');
  const auto diag = static_cast<Diag>('U');
  EXPECT_TRUE(refuses([&] { trmv(exec, uplo, Op::Trans, Diag::Unit, a, y); }, "trmv: uplo must be"));
  EXPECT_TRUE(refuses([&] { tpsv(exec, Uplo::Upper, op, Diag::Unit, packed.view(), y); }, "tpsv: op must be"));
  EXPECT_TRUE(refuses([&] { tbmv(exec, Uplo::Upper, Op::Trans, diag, 1, a, y); }, "tbmv: diag must be"));
  EXPECT_TRUE(refuses([&] { sbmv(exec, uplo, 1, 1, a, x, 0, y); }, "sbmv: uplo must be"));
  EXPECT_TRUE(refuses([&] { gbmv(exec, op, 0, 1, 1, a, x, 0, y); }, "gbmv: op must be"));
  EXPECT_TRUE(refuses([&] { spr(exec, uplo, 1, x, packed.view()); }, "spr: uplo must be"));
  EXPECT_TRUE(refuses([&] { symm(exec, static_cast<Side>('R'), Uplo::Lower, 1, a, a, 0, c); }, "symm: side must be"));
  EXPECT_TRUE(refuses([&] { syrk(exec, Uplo::Lower, op, 1, a, 0, c); }, "syrk: op must be"));
  EXPECT_TRUE(refuses([&] { symmetrize(exec, uplo, c); }, "symmetrize: uplo must be"));
  EXPECT_EQ(out.values(), std::vector(4, 3.0));
}

/// Inside a kernel all of a call runs on this thread, whose flags can be read.
void check_flags_of_padding(index_t n) {
  using OnHost = Kokkos::DefaultHostExecutionSpace;
  constexpr double infinite = std::numeric_limits<double>::infinity();
  const Kokkos::View<double**, Kokkos::LayoutLeft, OnHost> a("a", n, n), c("c", n, n);
  Kokkos::deep_copy(a, 1);
  a(n - 1, 3) = infinite;
  const auto x = Kokkos::subview(a, Kokkos::ALL, 3);
  const auto raises = [&](const std::function<void()>& call) {
    bool raised = false;
    Kokkos::parallel_for(Range<OnHost>(0, 1), [&](index_t /*only*/) {
      std::feclearexcept(FE_INVALID);
      call();
      raised = std::fetestexcept(FE_INVALID) != 0;
    });
    return raised;
  };
  EXPECT_FALSE(raises([&] { symv(OnHost(), Uplo::Lower, 1, a, x, 0, Kokkos::subview(c, Kokkos::ALL, 0)); }));
  // The flags of a vendor's GEMM are its own.
  if (!is_tuned<OnHost> && weft::blas::detail::has_vendor_gemm<OnHost>()) return;
  EXPECT_FALSE(raises([&] { syrk(OnHost(), Uplo::Lower, Op::NoTrans, 1, a, 0, c); }));
  EXPECT_EQ(c(n - 1, 0), infinite);
  EXPECT_EQ(c(1, 0), n);
  EXPECT_FALSE(raises([&] { syr2k(OnHost(), Uplo::Upper, Op::NoTrans, 1, a, a, 0, c); }));
  EXPECT_EQ(c(0, n - 1), infinite);
}

TEST(BlasFlags, PaddingRaisesNoInvalidOperation) {
  for (const index_t n : {21, 301}) check_flags_of_padding(n);
}

}  // namespace test
