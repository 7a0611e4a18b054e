#pragma once

// Cholesky's factorisation of a Hermitian positive definite matrix, in full, packed and band storage. `Lower` gives
// A = L L^H, and `Upper` gives A = U^H U. The factor takes the place of that triangle.
//
// `info` is 0, or the order of the first leading minor that is not positive definite, which a NaN pivot counts as. That
// pivot is then a NaN, and so is a part of all that is computed from the factor. A call that returns a value fences its
// instance; its `_async` form writes to a View of rank 0.

#include <weft/lapack/detail/families.hpp>

namespace weft::lapack {

using blas::Uplo;

/// Factors A, and returns `info`.
template <class Where, class MatrixA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t potrf(const Where& where, Uplo uplo, MatrixA&& a) {
  return detail::on_triangle<detail::Factorisation, 1>("lapack::potrf", detail::InFull{}, where, uplo, a);
}
WEFT_FORMS_WITH_RESULT(lapack, potrf, "uplo, A");

/// Solves A Z = B and stores Z in B, which has rank 1 or 2. `a` holds the factor from `potrf`.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void potrs(const Where& where, Uplo uplo, const auto& a, MatrixB&& b) {
  detail::factored_solve("lapack::potrs", detail::InFull{}, where, uplo, a, b);
}
WEFT_FORMS(lapack, potrs, "uplo, A, B");

/// The logarithm of A's determinant, from the factor that `potrf` gave.
template <class Where, class MatrixA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::RealIn<MatrixA> po_logdet(const Where& where, Uplo uplo,
                                                                            const MatrixA& a) {
  return detail::on_triangle<detail::LogDeterminant, 0>("lapack::po_logdet", detail::InFull{}, where, uplo, a);
}
WEFT_FORMS_WITH_RESULT(lapack, po_logdet, "uplo, A");

/// Replaces the factor from `potrf` by that triangle of the inverse of A. `info` is the factor's first diagonal element
/// that is zero or NaN.
template <class Where, class MatrixA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t potri(const Where& where, Uplo uplo, MatrixA&& a) {
  return detail::on_triangle<detail::Inversion, 1>("lapack::potri", detail::InFull{}, where, uplo, a);
}
WEFT_FORMS_WITH_RESULT(lapack, potri, "uplo, A");

/// Factors a packed A, and returns `info`.
template <class Where, class PackedA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t pptrf(const Where& where, Uplo uplo, PackedA&& ap) {
  return detail::on_triangle<detail::Factorisation, 1>("lapack::pptrf", detail::InPacked{}, where, uplo, ap);
}
WEFT_FORMS_WITH_RESULT(lapack, pptrf, "uplo, AP");

/// Solves A Z = B and stores Z in B, which has rank 1 or 2. `ap` holds the factor from `pptrf`.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void pptrs(const Where& where, Uplo uplo, const auto& ap, MatrixB&& b) {
  detail::factored_solve("lapack::pptrs", detail::InPacked{}, where, uplo, ap, b);
}
WEFT_FORMS(lapack, pptrs, "uplo, AP, B");

/// The logarithm of A's determinant, from the factor that `pptrf` gave.
template <class Where, class PackedA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::RealIn<PackedA> pp_logdet(const Where& where, Uplo uplo,
                                                                            const PackedA& ap) {
  return detail::on_triangle<detail::LogDeterminant, 0>("lapack::pp_logdet", detail::InPacked{}, where, uplo, ap);
}
WEFT_FORMS_WITH_RESULT(lapack, pp_logdet, "uplo, AP");

/// Replaces the factor from `pptrf` by that triangle of the inverse of A. `info` is the factor's first diagonal element
/// that is zero or NaN.
template <class Where, class PackedA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t pptri(const Where& where, Uplo uplo, PackedA&& ap) {
  return detail::on_triangle<detail::Inversion, 1>("lapack::pptri", detail::InPacked{}, where, uplo, ap);
}
WEFT_FORMS_WITH_RESULT(lapack, pptri, "uplo, AP");

/// Factors an A with k diagonals on each side of the main one, and returns `info`.
template <class Where, class BandA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t pbtrf(const Where& where, Uplo uplo, index_t k, BandA&& ab) {
  return detail::on_triangle<detail::Factorisation, 1>("lapack::pbtrf", detail::InBand{k}, where, uplo, ab);
}
WEFT_FORMS_WITH_RESULT(lapack, pbtrf, "uplo, k, AB");

/// Solves A Z = B and stores Z in B, which has rank 1 or 2. `ab` holds the factor from `pbtrf`.
template <class Where, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void pbtrs(const Where& where, Uplo uplo, index_t k, const auto& ab, MatrixB&& b) {
  detail::factored_solve("lapack::pbtrs", detail::InBand{k}, where, uplo, ab, b);
}
WEFT_FORMS(lapack, pbtrs, "uplo, k, AB, B");

/// The logarithm of A's determinant, from the factor that `pbtrf` gave.
template <class Where, class BandA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION detail::RealIn<BandA> pb_logdet(const Where& where, Uplo uplo, index_t k,
                                                                          const BandA& ab) {
  return detail::on_triangle<detail::LogDeterminant, 0>("lapack::pb_logdet", detail::InBand{k}, where, uplo, ab);
}
WEFT_FORMS_WITH_RESULT(lapack, pb_logdet, "uplo, k, AB");

/// Replaces the factor from `pbtrf` by the elements of the inverse of A that lie within the band. `info` is as that of
/// `potri`. Only a call inside a kernel takes `work`, of k elements.
template <class Where, class BandA>
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION index_t pbtri(const Where& where, Uplo uplo, index_t k, BandA&& ab,
                                                        auto&&... work) {
  using Scalar = detail::ScalarIn<BandA>;
  const auto call = blas::detail::call_of<1 + sizeof...(work)>("lapack::pbtri", where, ab, work...);
  const auto lower = detail::as_lower(uplo, call.stored(detail::InBand{k}, uplo, ab));
  return call.run(detail::BandInversion<Scalar>{{lower}, detail::work_of<Scalar, Scalar, 0>(call, k, work...)}, ab);
}
WEFT_FORMS_WITH_RESULT(lapack, pbtri, "uplo, k, AB");

}  // namespace weft::lapack
