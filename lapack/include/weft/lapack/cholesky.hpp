#pragma once

// Cholesky's factorisation of a Hermitian positive definite matrix, in full, packed and band storage. `Lower` gives
// A = L L^H, and `Upper` gives A = U^H U. The factor takes the place of that triangle.
//
// `info` is 0, or the order of the first leading minor that is not positive definite, which a NaN pivot counts as. That
// pivot is then a NaN, and so is a part of all that is computed from the factor. A call that returns a value fences
// `exec`; its `_async` form writes to a View of rank 0.

#include <weft/lapack/detail/arguments.hpp>

namespace weft::lapack {

using blas::Uplo;

/// Factors A, and returns `info`.
template <detail::DeviceWide Exec, detail::KokkosView MatrixA>
[[nodiscard]] index_t potrf(const Exec& exec, Uplo uplo, const MatrixA& a) {
  return detail::factor_stored("lapack::potrf", detail::InFull{}, exec, uplo, a, detail::Returned{});
}

/// The same without a fence.
template <detail::DeviceWide Exec, detail::KokkosView MatrixA, class Info>
void potrf_async(const Exec& exec, Uplo uplo, const MatrixA& a, const Info& info) {
  detail::factor_stored("lapack::potrf", detail::InFull{}, exec, uplo, a, info);
}

/// Factors a packed A, and returns `info`.
template <detail::DeviceWide Exec, detail::KokkosView PackedA>
[[nodiscard]] index_t pptrf(const Exec& exec, Uplo uplo, const PackedA& ap) {
  return detail::factor_stored("lapack::pptrf", detail::InPacked{}, exec, uplo, ap, detail::Returned{});
}

/// The same without a fence.
template <detail::DeviceWide Exec, detail::KokkosView PackedA, class Info>
void pptrf_async(const Exec& exec, Uplo uplo, const PackedA& ap, const Info& info) {
  detail::factor_stored("lapack::pptrf", detail::InPacked{}, exec, uplo, ap, info);
}

/// Factors an A with k diagonals on each side of the main one, and returns `info`.
template <detail::DeviceWide Exec, detail::KokkosView BandA>
[[nodiscard]] index_t pbtrf(const Exec& exec, Uplo uplo, index_t k, const BandA& ab) {
  return detail::factor_stored("lapack::pbtrf", detail::InBand{k}, exec, uplo, ab, detail::Returned{});
}

/// The same without a fence.
template <detail::DeviceWide Exec, detail::KokkosView BandA, class Info>
void pbtrf_async(const Exec& exec, Uplo uplo, index_t k, const BandA& ab, const Info& info) {
  detail::factor_stored("lapack::pbtrf", detail::InBand{k}, exec, uplo, ab, info);
}

/// Solves A Z = B and stores Z in B, which has rank 1 or 2. `a` holds the factor from `potrf`.
template <detail::DeviceWide Exec, class MatrixA, detail::KokkosView MatrixB>
void potrs(const Exec& exec, Uplo uplo, const MatrixA& a, const MatrixB& b) {
  detail::solve_factored("lapack::potrs", detail::InFull{}, exec, uplo, a, b);
}

/// Solves A Z = B and stores Z in B, which has rank 1 or 2. `ap` holds the factor from `pptrf`.
template <detail::DeviceWide Exec, class PackedA, detail::KokkosView MatrixB>
void pptrs(const Exec& exec, Uplo uplo, const PackedA& ap, const MatrixB& b) {
  detail::solve_factored("lapack::pptrs", detail::InPacked{}, exec, uplo, ap, b);
}

/// Solves A Z = B and stores Z in B, which has rank 1 or 2. `ab` holds the factor from `pbtrf`.
template <detail::DeviceWide Exec, class BandA, detail::KokkosView MatrixB>
void pbtrs(const Exec& exec, Uplo uplo, index_t k, const BandA& ab, const MatrixB& b) {
  detail::solve_factored("lapack::pbtrs", detail::InBand{k}, exec, uplo, ab, b);
}

/// The logarithm of A's determinant, from the factor that `potrf` gave.
template <detail::DeviceWide Exec, detail::KokkosView MatrixA>
[[nodiscard]] detail::Real<MatrixA> po_logdet(const Exec& exec, Uplo uplo, const MatrixA& a) {
  return detail::log_determinant_of("lapack::po_logdet", detail::InFull{}, exec, uplo, a, detail::Returned{});
}

/// The same without a fence.
template <detail::DeviceWide Exec, detail::KokkosView MatrixA, class Result>
void po_logdet_async(const Exec& exec, Uplo uplo, const MatrixA& a, const Result& result) {
  detail::log_determinant_of("lapack::po_logdet", detail::InFull{}, exec, uplo, a, result);
}

/// The logarithm of A's determinant, from the factor that `pptrf` gave.
template <detail::DeviceWide Exec, detail::KokkosView PackedA>
[[nodiscard]] detail::Real<PackedA> pp_logdet(const Exec& exec, Uplo uplo, const PackedA& ap) {
  return detail::log_determinant_of("lapack::pp_logdet", detail::InPacked{}, exec, uplo, ap, detail::Returned{});
}

/// The same without a fence.
template <detail::DeviceWide Exec, detail::KokkosView PackedA, class Result>
void pp_logdet_async(const Exec& exec, Uplo uplo, const PackedA& ap, const Result& result) {
  detail::log_determinant_of("lapack::pp_logdet", detail::InPacked{}, exec, uplo, ap, result);
}

/// The logarithm of A's determinant, from the factor that `pbtrf` gave.
template <detail::DeviceWide Exec, detail::KokkosView BandA>
[[nodiscard]] detail::Real<BandA> pb_logdet(const Exec& exec, Uplo uplo, index_t k, const BandA& ab) {
  return detail::log_determinant_of("lapack::pb_logdet", detail::InBand{k}, exec, uplo, ab, detail::Returned{});
}

/// The same without a fence.
template <detail::DeviceWide Exec, detail::KokkosView BandA, class Result>
void pb_logdet_async(const Exec& exec, Uplo uplo, index_t k, const BandA& ab, const Result& result) {
  detail::log_determinant_of("lapack::pb_logdet", detail::InBand{k}, exec, uplo, ab, result);
}

WEFT_USAGE(potrf, "(exec, uplo, A), of Views and weft's enums");
WEFT_USAGE(potrf_async, "(exec, uplo, A, info), of Views and weft's enums");
WEFT_USAGE(pptrf, "(exec, uplo, AP), of Views and weft's enums");
WEFT_USAGE(pptrf_async, "(exec, uplo, AP, info), of Views and weft's enums");
WEFT_USAGE(pbtrf, "(exec, uplo, k, AB), of Views and weft's enums");
WEFT_USAGE(pbtrf_async, "(exec, uplo, k, AB, info), of Views and weft's enums");
WEFT_USAGE(potrs, "(exec, uplo, A, B), of Views and weft's enums");
WEFT_USAGE(pptrs, "(exec, uplo, AP, B), of Views and weft's enums");
WEFT_USAGE(pbtrs, "(exec, uplo, k, AB, B), of Views and weft's enums");
WEFT_USAGE(po_logdet, "(exec, uplo, A), of Views and weft's enums");
WEFT_USAGE(po_logdet_async, "(exec, uplo, A, result), of Views and weft's enums");
WEFT_USAGE(pp_logdet, "(exec, uplo, AP), of Views and weft's enums");
WEFT_USAGE(pp_logdet_async, "(exec, uplo, AP, result), of Views and weft's enums");
WEFT_USAGE(pb_logdet, "(exec, uplo, k, AB), of Views and weft's enums");
WEFT_USAGE(pb_logdet_async, "(exec, uplo, k, AB, result), of Views and weft's enums");

}  // namespace weft::lapack
