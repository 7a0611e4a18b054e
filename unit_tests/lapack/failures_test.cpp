// A failure leaves a NaN for whoever does not read `info`, and a misuse inside a kernel aborts.

#include <weft/blas/in_kernel.hpp>
#include <weft/lapack/batched.hpp>

#include "support/sample.hpp"

namespace test {
namespace {

namespace blas = weft::blas;
namespace lapack = weft::lapack;
using blas::Op;
using blas::Uplo;

SUITE_ON_EACH_SPACE(Failures);

template <class T>
bool is_nan(const T& value) {
  return std::isnan(Kokkos::real(value));
}

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// Sets each element of a batch to `value(member, i, j)`.
template <class View, class Value>
View batch_of(const View& view, const Value& value) {
  const auto host = Kokkos::create_mirror_view(view);
  for (index_t b = 0; b < static_cast<index_t>(view.extent(0)); ++b) {
    for (index_t i = 0; i < static_cast<index_t>(view.extent(1)); ++i) {
      if constexpr (View::rank() == 2) {
        host(b, i) = value(b, i);
      } else {
        for (index_t j = 0; j < static_cast<index_t>(view.extent(2)); ++j) host(b, i, j) = value(b, i, j);
      }
    }
  }
  Kokkos::deep_copy(view, host);
  return view;
}

/// The identity, but for one pivot of the odd members. The orders and layouts reach each schedule.
template <class T, class Exec, class Layout>
void check_cholesky(index_t n, index_t members, index_t row, double pivot) {
  SCOPED_TRACE(testing::Message() << n << ' ' << row << ' ' << pivot);
  const Exec exec;
  using Real = decltype(Kokkos::real(T()));
  const Kokkos::View<T***, Layout, Exec> a("a", members, n, n);
  const Kokkos::View<T**, Layout, Exec> b("b", members, n);
  const Kokkos::View<Real*, Exec> logs("logs", members);
  const Kokkos::View<index_t*, Exec> info("info", members);
  const auto set = [&] {
    batch_of(a, [&](index_t m, index_t i, index_t j) { return T(i != j ? 0 : i == row && m % 2 == 1 ? pivot : 1); });
    Kokkos::deep_copy(b, T(1));
  };
  set();
  const auto one = Kokkos::subview(a, 1, Kokkos::ALL, Kokkos::ALL);
  lapack::potrf_async(exec, Uplo::Lower, one, Kokkos::subview(info, 0));
  EXPECT_TRUE(is_nan(lapack::po_logdet(exec, Uplo::Lower, one)));
  lapack::potrs(exec, Uplo::Lower, one, Kokkos::subview(b, 1, Kokkos::ALL));
  EXPECT_TRUE(is_nan(on_host(b)(1, row)));
  if (n > 100) return;

  set();
  lapack::batched::potrf(exec, Uplo::Lower, a, info);
  lapack::batched::po_logdet(exec, Uplo::Lower, a, logs);
  lapack::batched::potrs(exec, Uplo::Lower, a, b);
  lapack::batched::potri(exec, Uplo::Lower, a, info);
  for (const index_t m : {0, 1}) {
    EXPECT_EQ(on_host(info)(m), m * (row + 1));
    EXPECT_EQ(is_nan(on_host(logs)(m)), m == 1);
    EXPECT_EQ(is_nan(on_host(b)(m, row)), m == 1);
    EXPECT_EQ(is_nan(on_host(a)(m, row, row)), m == 1);
  }
}

TYPED_TEST(Failures, OfCholeskyReachAllThatFollows) {
  for (const index_t n : {2, 20, 40, 70, 300}) {
    for (const index_t row : {index_t{0}, n - 1}) {
      for (const double pivot : {0, -3}) {
        check_cholesky<double, TypeParam, Kokkos::LayoutRight>(n, n > 40 ? 2 : 70, row, pivot);
        check_cholesky<Kokkos::complex<float>, TypeParam, Kokkos::LayoutLeft>(n, 2, row, pivot);
      }
    }
  }
}

template <class T, class Exec>
void check_tridiagonals(index_t n, index_t columns, index_t row, double pivot) {
  SCOPED_TRACE(testing::Message() << n << ' ' << columns << ' ' << row << ' ' << pivot);
  constexpr index_t members = 70;
  const Exec exec;
  const auto diagonal = [&](index_t m, index_t i) { return i == row && m % 2 == 1 ? pivot : 1; };
  const Kokkos::View<T**, Exec> zeros("zeros", members, n);
  const auto d = batch_of(Kokkos::View<T**, Exec>("d", members, n), diagonal);
  const auto real_d = batch_of(Kokkos::View<decltype(Kokkos::real(T()))**, Exec>("real d", members, n), diagonal);
  const Kokkos::View<T***, Exec> b("b", members, n, columns);
  const Kokkos::View<index_t*, Exec> info("info", members);
  const auto check = [&](const auto& solve) {
    Kokkos::deep_copy(b, T(1));
    solve();
    for (const index_t m : {0, 1}) {
      EXPECT_EQ(on_host(info)(m), m * (row + 1));
      EXPECT_EQ(is_nan(on_host(b)(m, row, columns - 1)), m == 1);
    }
  };
  check([&] { lapack::batched::ptsv(exec, real_d, zeros, b, info); });
  if (pivot != 0) return;
  check([&] { lapack::batched::gtsv(exec, zeros, d, zeros, b, info); });
  check([&] {
    const auto ab = batch_of(Kokkos::View<T***, Exec>("ab", members, 4, n),
                             [&](index_t m, index_t r, index_t j) { return r == 2 ? diagonal(m, j) : 0; });
    const Kokkos::View<index_t**, Exec> pivots("pivots", members, n);
    lapack::batched::gbtrf(exec, 1, 1, ab, pivots, info);
    lapack::batched::gbtrs(exec, Op::NoTrans, 1, 1, ab, pivots, b);
  });
}

TYPED_TEST(Failures, OfATridiagonalOrABandLeaveANanInTheResult) {
  for (const auto& [n, columns] : {std::pair{1, 1}, {5, 1}, {5, 2}, {304, 1}}) {
    for (const index_t row : {0, n - 1}) {
      for (const double pivot : {0, -3}) {
        check_tridiagonals<double, TypeParam>(n, columns, row, pivot);
        check_tridiagonals<Kokkos::complex<float>, TypeParam>(n, columns, row, pivot);
      }
    }
  }
}

TYPED_TEST(Failures, APivotThatNoFactorisationGivesIsNamed) {
  constexpr index_t members = 70;
  constexpr index_t n = 5;
  const Kokkos::View<double**, TypeParam> b("b", members, n);
  Kokkos::deep_copy(b, 1);
  const auto expect = [&](index_t matrices, index_t step, index_t row, const std::string& text) {
    const Kokkos::View<double***, TypeParam> ab("ab", matrices, 4, n);
    const auto pivots = batch_of(Kokkos::View<index_t**, TypeParam>("pivots", matrices, n),
                                 [&](index_t m, index_t k) { return m == matrices - 1 && k == step ? row : k; });
    expect_fault<TypeParam>([&] { lapack::batched::gbtrs(TypeParam(), Op::NoTrans, 1, 1, ab, pivots, b); }, text);
  };
  expect(1, 4, 5, "gbtrs: each of the pivots must be at least 0 and below 5, and one is 5");
  expect(members, 1, 3, "gbtrs: pivot 1 must be at least 1 and below 3, and is 3");
  EXPECT_EQ(on_host(b)(0, 0), 1);
}

enum class Misuse { ShortDiagonals, InPlaceView, InPlaceArray, ShortPacked, OtherTriangle };

template <class Exec>
struct Misuses {
  Misuse which;
  Kokkos::View<double**, Exec> p{"p", 3, 3}, f{"f", 3, 3};
  Kokkos::View<double*, Exec> two{"two", 2}, three{"three", 3}, five{"five", 5}, b{"b", 3}, work{"work", 9};

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const {
    double local[3][3] = {{p(0, 0)}};
    if (which == Misuse::ShortDiagonals) static_cast<void>(lapack::gtsv(weft::seq, two, three, two, b, work));
    if (which == Misuse::InPlaceView) blas::gemm(weft::seq, Op::NoTrans, Op::NoTrans, 1, f, p, 0, p);
    if (which == Misuse::InPlaceArray) blas::gemm(weft::seq, Op::NoTrans, Op::NoTrans, 1, f, local, 0, local);
    if (which == Misuse::ShortPacked) blas::tpmv(weft::seq, Uplo::Lower, Op::NoTrans, blas::Diag::Unit, five, local[0]);
    if (which == Misuse::OtherTriangle) five(blas::packed_index(Uplo::Lower, 3, 0, 1)) = 0;
    p(0, 0) = local[0][0];
  }
};

TYPED_TEST(Failures, AMisuseInsideAKernelAborts) {
  const auto run = [](Misuse which) {
    Kokkos::parallel_for(Range<TypeParam>(0, 1), Misuses<TypeParam>{which});
    Kokkos::fence();
  };
  EXPECT_DEATH(run(Misuse::ShortDiagonals), R"(weft::lapack::gtsv: each diagonal.* got \(2\), \(3\))");
  EXPECT_DEATH(run(Misuse::InPlaceArray), "weft::blas::gemm: the output must share no element with an input");
  if (!weft::detail::is_host<TypeParam>) return;  // where each abort takes seconds
  EXPECT_DEATH(run(Misuse::InPlaceView), R"(share no element with an input; got \(3 x 3\), \(3 x 3\))");
  EXPECT_DEATH(run(Misuse::ShortPacked), R"(weft::blas::tpmv: a packed matrix.* got \(5\), \(3\))");
  EXPECT_DEATH(run(Misuse::OtherTriangle), R"(packed_index: \(0, 1\) must lie in the lower triangle of order 3)");
}

}  // namespace
}  // namespace test
