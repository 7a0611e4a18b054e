#pragma once

// Each routine of <weft/lapack/in_kernel.hpp> for a batch, by the rules of <weft/blas/batched.hpp>. The result of
// member b goes to info(b), of `index_t`, or to out(b). A member that fails has a NaN in its outputs, and harms no
// other. B is B(b, :) or B(b, :, :).

#include <weft/blas/detail/batch_call.hpp>
#include <weft/lapack/in_kernel.hpp>

namespace weft::lapack::batched {

/// Cholesky's factor of each matrix.
template <class Exec, class Results>
void potrf(const Exec& exec, Uplo uplo, const auto& a, const Results& info) {
  static_cast<void>(lapack::potrf(detail::Batch<Exec, Results>{"lapack::batched::potrf", exec, &info}, uplo, a));
}

/// Solves with those factors.
template <class Exec>
void potrs(const Exec& exec, Uplo uplo, const auto& a, const auto& b) {
  lapack::potrs(detail::Batch<Exec>{"lapack::batched::potrs", exec}, uplo, a, b);
}

/// The log-determinants, from those factors.
template <class Exec, class Results>
void po_logdet(const Exec& exec, Uplo uplo, const auto& a, const Results& out) {
  static_cast<void>(lapack::po_logdet(detail::Batch<Exec, Results>{"lapack::batched::po_logdet", exec, &out}, uplo, a));
}

/// The inverses, from those factors.
template <class Exec, class Results>
void potri(const Exec& exec, Uplo uplo, const auto& a, const Results& info) {
  static_cast<void>(lapack::potri(detail::Batch<Exec, Results>{"lapack::batched::potri", exec, &info}, uplo, a));
}

/// Cholesky's factor of each packed matrix.
template <class Exec, class Results>
void pptrf(const Exec& exec, Uplo uplo, const auto& ap, const Results& info) {
  static_cast<void>(lapack::pptrf(detail::Batch<Exec, Results>{"lapack::batched::pptrf", exec, &info}, uplo, ap));
}

/// Solves with those factors.
template <class Exec>
void pptrs(const Exec& exec, Uplo uplo, const auto& ap, const auto& b) {
  lapack::pptrs(detail::Batch<Exec>{"lapack::batched::pptrs", exec}, uplo, ap, b);
}

/// The log-determinants, from those factors.
template <class Exec, class Results>
void pp_logdet(const Exec& exec, Uplo uplo, const auto& ap, const Results& out) {
  static_cast<void>(
      lapack::pp_logdet(detail::Batch<Exec, Results>{"lapack::batched::pp_logdet", exec, &out}, uplo, ap));
}

/// The inverses, from those factors.
template <class Exec, class Results>
void pptri(const Exec& exec, Uplo uplo, const auto& ap, const Results& info) {
  static_cast<void>(lapack::pptri(detail::Batch<Exec, Results>{"lapack::batched::pptri", exec, &info}, uplo, ap));
}

/// Cholesky's factor of each band matrix.
template <class Exec, class Results>
void pbtrf(const Exec& exec, Uplo uplo, index_t k, const auto& ab, const Results& info) {
  static_cast<void>(lapack::pbtrf(detail::Batch<Exec, Results>{"lapack::batched::pbtrf", exec, &info}, uplo, k, ab));
}

/// Solves with those factors.
template <class Exec>
void pbtrs(const Exec& exec, Uplo uplo, index_t k, const auto& ab, const auto& b) {
  lapack::pbtrs(detail::Batch<Exec>{"lapack::batched::pbtrs", exec}, uplo, k, ab, b);
}

/// The log-determinants, from those factors.
template <class Exec, class Results>
void pb_logdet(const Exec& exec, Uplo uplo, index_t k, const auto& ab, const Results& out) {
  static_cast<void>(
      lapack::pb_logdet(detail::Batch<Exec, Results>{"lapack::batched::pb_logdet", exec, &out}, uplo, k, ab));
}

/// Tridiagonal solves, with exchanges of rows.
template <class Exec, class Results>
void gtsv(const Exec& exec, const auto& dl, const auto& d, const auto& du, const auto& b, const Results& info) {
  static_cast<void>(
      detail::small_gtsv(detail::Batch<Exec, Results>{"lapack::batched::gtsv", exec, &info}, dl, d, du, b));
}

/// Positive definite tridiagonal solves.
template <class Exec, class Results>
void ptsv(const Exec& exec, const auto& d, const auto& e, const auto& b, const Results& info) {
  static_cast<void>(detail::small_ptsv(detail::Batch<Exec, Results>{"lapack::batched::ptsv", exec, &info}, d, e, b));
}

/// The LU of each band.
template <class Exec, class Results>
void gbtrf(const Exec& exec, index_t kl, index_t ku, const auto& ab, const auto& pivots, const Results& info) {
  static_cast<void>(
      lapack::gbtrf(detail::Batch<Exec, Results>{"lapack::batched::gbtrf", exec, &info}, kl, ku, ab, pivots));
}

/// Solves with those factors.
template <class Exec>
void gbtrs(const Exec& exec, Op op, index_t kl, index_t ku, const auto& ab, const auto& pivots, const auto& b) {
  lapack::gbtrs(detail::Batch<Exec>{"lapack::batched::gbtrs", exec}, op, kl, ku, ab, pivots, b);
}

WEFT_USAGE(potrf, "(exec, uplo, A, info), each View with the batch as its first axis");
WEFT_USAGE(potrs, "(exec, uplo, A, B), each View with the batch as its first axis");
WEFT_USAGE(po_logdet, "(exec, uplo, A, out), each View with the batch as its first axis");
WEFT_USAGE(potri, "(exec, uplo, A, info), each View with the batch as its first axis");
WEFT_USAGE(pptrf, "(exec, uplo, AP, info), each View with the batch as its first axis");
WEFT_USAGE(pptrs, "(exec, uplo, AP, B), each View with the batch as its first axis");
WEFT_USAGE(pp_logdet, "(exec, uplo, AP, out), each View with the batch as its first axis");
WEFT_USAGE(pptri, "(exec, uplo, AP, info), each View with the batch as its first axis");
WEFT_USAGE(pbtrf, "(exec, uplo, k, AB, info), each View with the batch as its first axis");
WEFT_USAGE(pbtrs, "(exec, uplo, k, AB, B), each View with the batch as its first axis");
WEFT_USAGE(pb_logdet, "(exec, uplo, k, AB, out), each View with the batch as its first axis");
WEFT_USAGE(gtsv, "(exec, dl, d, du, B, info), each View with the batch as its first axis");
WEFT_USAGE(ptsv, "(exec, d, e, B, info), each View with the batch as its first axis");
WEFT_USAGE(gbtrf, "(exec, kl, ku, AB, pivots, info), each View with the batch as its first axis");
WEFT_USAGE(gbtrs, "(exec, op, kl, ku, AB, pivots, B), each View with the batch as its first axis");

}  // namespace weft::lapack::batched
