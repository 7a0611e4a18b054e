#pragma once

// Each routine of <weft/lapack.hpp> inside a kernel, and some more, by the rules of <weft/blas/in_kernel.hpp>. Each
// member of a team gets the result. B has rank 1 or 2, and `info` counts from 1.

#include <weft/lapack.hpp>
#include <weft/lapack/detail/small_routines.hpp>

namespace weft::lapack {

using blas::Op;

/// `potrf` for a team or one thread.
template <detail::Worker Where, class MatrixA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t potrf(Where where, Uplo uplo, MatrixA&& a) {
  return detail::on_triangle<detail::Factorisation, 1>("lapack::potrf", detail::InFull{}, where, uplo, a);
}

/// `potrs` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void potrs(Where where, Uplo uplo, const auto& a, MatrixB&& b) {
  detail::small_solve("lapack::potrs", detail::InFull{}, where, uplo, a, b);
}

/// `po_logdet` for a team or one thread.
template <detail::Worker Where, class MatrixA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::RealIn<MatrixA> po_logdet(Where where, Uplo uplo, const MatrixA& a) {
  return detail::on_triangle<detail::LogDeterminant, 0>("lapack::po_logdet", detail::InFull{}, where, uplo, a);
}

/// Replaces the factor by that triangle of the inverse of A. `info` is its first diagonal element that is zero or NaN.
template <detail::Worker Where, class MatrixA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t potri(Where where, Uplo uplo, MatrixA&& a) {
  return detail::on_triangle<detail::Inversion, 1>("lapack::potri", detail::InFull{}, where, uplo, a);
}

/// `pptrf` for a team or one thread.
template <detail::Worker Where, class PackedA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t pptrf(Where where, Uplo uplo, PackedA&& ap) {
  return detail::on_triangle<detail::Factorisation, 1>("lapack::pptrf", detail::InPacked{}, where, uplo, ap);
}

/// `pptrs` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void pptrs(Where where, Uplo uplo, const auto& ap, MatrixB&& b) {
  detail::small_solve("lapack::pptrs", detail::InPacked{}, where, uplo, ap, b);
}

/// `pp_logdet` for a team or one thread.
template <detail::Worker Where, class PackedA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::RealIn<PackedA> pp_logdet(Where where, Uplo uplo, const PackedA& ap) {
  return detail::on_triangle<detail::LogDeterminant, 0>("lapack::pp_logdet", detail::InPacked{}, where, uplo, ap);
}

/// Replaces the packed factor by that triangle of the inverse of A. `info` is its first diagonal element that is zero
/// or NaN.
template <detail::Worker Where, class PackedA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t pptri(Where where, Uplo uplo, PackedA&& ap) {
  return detail::on_triangle<detail::Inversion, 1>("lapack::pptri", detail::InPacked{}, where, uplo, ap);
}

/// `pbtrf` for a team or one thread.
template <detail::Worker Where, class BandA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t pbtrf(Where where, Uplo uplo, index_t k, BandA&& ab) {
  return detail::on_triangle<detail::Factorisation, 1>("lapack::pbtrf", detail::InBand{k}, where, uplo, ab);
}

/// `pbtrs` for a team or one thread.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void pbtrs(Where where, Uplo uplo, index_t k, const auto& ab, MatrixB&& b) {
  detail::small_solve("lapack::pbtrs", detail::InBand{k}, where, uplo, ab, b);
}

/// `pb_logdet` for a team or one thread.
template <detail::Worker Where, class BandA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::RealIn<BandA> pb_logdet(Where where, Uplo uplo, index_t k,
                                                                          const BandA& ab) {
  return detail::on_triangle<detail::LogDeterminant, 0>("lapack::pb_logdet", detail::InBand{k}, where, uplo, ab);
}

/// Solves a tridiagonal system, with exchanges of rows. dl(i) is A(i, i - 1), and du(i) is A(i, i + 1); each has n
/// elements. `work` has 3 n. `info` is the first pivot that is zero or NaN.
template <detail::Worker Where, class MatrixB>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t gtsv(Where where, const auto& dl, const auto& d, const auto& du,
                                                       MatrixB&& b, auto&& work) {
  return detail::small_gtsv(where, dl, d, du, b, work);
}

/// Solves a positive definite tridiagonal system. d is real, and e(i) is A(i + 1, i); they and `work` have n elements.
template <detail::Worker Where, class MatrixB>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t ptsv(Where where, const auto& d, const auto& e, MatrixB&& b,
                                                       auto&& work) {
  return detail::small_ptsv(where, d, e, b, work);
}

/// LU of a square band in 2 kl + ku + 1 rows, of which the first kl need not be set. Step j exchanges rows j and
/// pivots(j), counted from 0. `info` is the first pivot that is zero or NaN.
template <detail::Worker Where, class BandA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t gbtrf(Where where, index_t kl, index_t ku, BandA&& ab,
                                                        auto&& pivots) {
  const auto call = blas::detail::call_of<2>("lapack::gbtrf", where, ab, pivots);
  const auto order = call.template strided<1, index_t>(pivots);
  const auto band = detail::band_of_lu(call, kl, ku, ab, order.extent(0), pivots);
  return call.run(detail::BandFactorisation<detail::ScalarIn<BandA>>{band, order, ku}, ab, pivots);
}

/// Solves op(A) Z = B with the result of `gbtrf`, and stores Z in B. A pivot that `gbtrf` cannot give is a fault.
template <detail::Worker Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void gbtrs(Where where, Op op, index_t kl, index_t ku, const auto& ab, const auto& pivots,
                                       MatrixB&& b) {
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

WEFT_USAGE(potri, "(team or weft::seq, uplo, A)");
WEFT_USAGE(pptri, "(team or weft::seq, uplo, AP)");
WEFT_USAGE(gtsv, "(team or weft::seq, dl, d, du, B, work)");
WEFT_USAGE(ptsv, "(team or weft::seq, d, e, B, work)");
WEFT_USAGE(gbtrf, "(team or weft::seq, kl, ku, AB, pivots)");
WEFT_USAGE(gbtrs, "(team or weft::seq, op, kl, ku, AB, pivots, B)");

}  // namespace weft::lapack
