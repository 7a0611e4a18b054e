#pragma once

// Tridiagonal solves, and the LU of a square band. B has rank 1 or 2, and `info` counts from 1. A failure leaves a NaN
// at the pivot or in the solution. Only a call inside a kernel takes `work`.

#include <weft/lapack/detail/families.hpp>

namespace weft::lapack {

using blas::Op;

/// Solves a tridiagonal system, with partial pivoting. dl(i) is A(i, i - 1), and du(i) is A(i, i + 1); each has n
/// elements, and `work` has 3 n. `info` is the first pivot that is zero or NaN.
template <class Where, class MatrixB>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t gtsv(const Where& where, const auto& dl, const auto& d,
                                                       const auto& du, MatrixB&& b, auto&&... work) {
  using Scalar = detail::ScalarIn<MatrixB>;
  constexpr index_t known_rows = detail::Known<Where, std::remove_reference_t<MatrixB>>::rows;
  const auto call = blas::detail::call_of<1 + sizeof...(work)>("lapack::gtsv", where, b, work..., dl, d, du);
  const auto columns = detail::right_hand_sides(call, b);
  const index_t n = columns.rows;
  return call.run(
      detail::GeneralTridiagonal<Scalar>{detail::beside<const Scalar, Where>(call, dl, b, n),
                                         detail::beside<const Scalar, Where>(call, d, b, n),
                                         detail::beside<const Scalar, Where>(call, du, b, n), columns,
                                         detail::work_of<Scalar, Scalar, 3 * known_rows>(call, 3 * n, work...)},
      dl, d, du, b);
}
WEFT_FORMS_WITH_RESULT(lapack, gtsv, "dl, d, du, B");

/// Solves a positive definite tridiagonal system. d is real, and e(i) is A(i + 1, i); they and `work` have n elements.
/// `info` is as that of `potrf`.
template <class Where, class MatrixB>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t ptsv(const Where& where, const auto& d, const auto& e, MatrixB&& b,
                                                       auto&&... work) {
  using Scalar = detail::ScalarIn<MatrixB>;
  using Real = detail::RealIn<MatrixB>;
  constexpr index_t known_rows = detail::Known<Where, std::remove_reference_t<MatrixB>>::rows;
  const auto call = blas::detail::call_of<1 + sizeof...(work)>("lapack::ptsv", where, b, work..., d, e);
  const auto columns = detail::right_hand_sides(call, b);
  const index_t n = columns.rows;
  return call.run(detail::DefiniteTridiagonal<Scalar>{detail::beside<const Real, Where>(call, d, b, n),
                                                      detail::beside<const Scalar, Where>(call, e, b, n), columns,
                                                      detail::work_of<Real, Scalar, known_rows>(call, n, work...)},
                  d, e, b);
}
WEFT_FORMS_WITH_RESULT(lapack, ptsv, "d, e, B");

/// LU of a square band in 2 kl + ku + 1 rows, of which the first kl need not be set. Step j exchanges rows j and
/// pivots(j), counted from 0. `info` is the first pivot that is zero or NaN.
template <class Where, class BandA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t gbtrf(const Where& where, index_t kl, index_t ku, BandA&& ab,
                                                        auto&& pivots) {
  const auto call = blas::detail::call_of<2>("lapack::gbtrf", where, ab, pivots);
  const auto order = call.template strided<1, index_t>(pivots);
  const auto band = detail::band_of_lu(call, kl, ku, ab, order.extent(0), pivots);
  return call.run(detail::BandFactorisation<detail::ScalarIn<BandA>>{band, order, ku}, ab, pivots);
}
WEFT_FORMS_WITH_RESULT(lapack, gbtrf, "kl, ku, AB, pivots");

/// Solves op(A) Z = B with the result of `gbtrf`, and stores Z in B. A pivot that `gbtrf` cannot give is a fault.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void gbtrs(const Where& where, Op op, index_t kl, index_t ku, const auto& ab,
                                       const auto& pivots, MatrixB&& b) {
  using Scalar = detail::ScalarIn<MatrixB>;
  const auto call = blas::detail::call_of("lapack::gbtrs", where, b, ab, pivots);
  call.check(op);
  const auto columns = detail::right_hand_sides(call, b);
  const auto band = detail::band_of_lu(call, kl, ku, ab, columns.rows, b).as_const();
  call.run(detail::BandSolve<Scalar>{{band, detail::Structure::General, op == Op::ConjTrans},
                                     detail::beside<const index_t, Where>(call, pivots, b, columns.rows),
                                     columns,
                                     op != Op::NoTrans},
           ab, pivots, b);
}
WEFT_FORMS(lapack, gbtrs, "op, kl, ku, AB, pivots, B");

}  // namespace weft::lapack
