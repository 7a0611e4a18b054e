#pragma once

// Indexing of packed and band storage, and copies between those and full storage.

#include <weft/blas/detail/arguments.hpp>
#include <weft/detail/base/faults.hpp>

namespace weft::blas {

namespace detail {

WEFT_COLD inline void abort_position(bool is_upper, index_t n, index_t i, index_t j) {
  Kokkos::abort((Message("blas::packed_index") << "(" << i << ", " << j << ") must lie in the "
                                               << (is_upper ? "upper" : "lower") << " triangle of order " << n)
                    .c_str());
}

}  // namespace detail

/// The length of a packed triangle of order n.
KOKKOS_INLINE_FUNCTION constexpr index_t packed_size(index_t n) { return detail::triangle_number(n); }

/// Where (i, j) lies in a packed triangle of order n. A position outside triangle `uplo` aborts.
KOKKOS_INLINE_FUNCTION constexpr index_t packed_index(Uplo uplo, index_t n, index_t i, index_t j) {
  const bool is_upper = uplo == Uplo::Upper;
  if (!((is_upper ? i : j) >= 0 && (is_upper ? i <= j : j <= i) && (is_upper ? j : i) < n))
    detail::abort_position(is_upper, n, i, j);
  return is_upper ? i + packed_size(j) : i + j * n - packed_size(j);
}

/// The row of band storage in which (i, j) lies; its column is j.
KOKKOS_INLINE_FUNCTION constexpr index_t band_row(index_t ku, index_t i, index_t j) { return ku + i - j; }

namespace detail {

/// Copies the elements that `shape` holds.
template <class Exec, class Out, class From, class Shape>
void copy_held(const Call<Exec, Out>& call, const Exec& exec, const From& from, Matrix<ScalarOf<Out>> to,
               const Shape& shape) {
  to.below = shape.below;
  to.above = shape.above;
  assign(call.routine(), exec, structured(from), ScalarOf<Out>(0), to);
}

}  // namespace detail

/// Copies triangle `uplo` of A into AP.
template <detail::DeviceWide Exec, class MatrixA, class PackedA>
void pack(const Exec& exec, Uplo uplo, const MatrixA& a, const PackedA& ap) {
  const detail::Call call("blas::pack", exec, ap, a);
  const auto from = call.triangle(uplo, a, call.full(a).rows, ap);
  detail::copy_held(call, exec, from, call.packed(uplo, ap, from.rows, a), from);
}

/// Copies AP into triangle `uplo` of A, and leaves the other triangle alone.
template <detail::DeviceWide Exec, class PackedA, class MatrixA>
void unpack(const Exec& exec, Uplo uplo, const PackedA& ap, const MatrixA& a) {
  const detail::Call call("blas::unpack", exec, a, ap);
  const auto to = call.triangle(uplo, a, call.full(a).rows, ap);
  detail::copy_held(call, exec, call.packed(uplo, ap, to.rows, a), to, to);
}

/// Copies the band of A into AB, and leaves AB's unused corners alone.
template <detail::DeviceWide Exec, class MatrixA, class BandA>
void pack_band(const Exec& exec, index_t kl, index_t ku, const MatrixA& a, const BandA& ab) {
  const detail::Call call("blas::pack_band", exec, ab, a);
  const auto from = call.full(a);
  const auto to = call.band(kl, ku, ab, from.rows, from.cols, a);
  detail::copy_held(call, exec, from, to, to);
}

/// Copies AB into the band of A, and leaves the rest of A alone.
template <detail::DeviceWide Exec, class BandA, class MatrixA>
void unpack_band(const Exec& exec, index_t kl, index_t ku, const BandA& ab, const MatrixA& a) {
  const detail::Call call("blas::unpack_band", exec, a, ab);
  const auto to = call.full(a);
  const auto from = call.band(kl, ku, ab, to.rows, to.cols, a);
  detail::copy_held(call, exec, from, to, from);
}

/// Copies triangle `uplo` of A onto the other, without conjugating it.
template <detail::DeviceWide Exec, class MatrixA>
void symmetrize(const Exec& exec, Uplo uplo, const MatrixA& a) {
  const detail::Call call("blas::symmetrize", exec, a);
  const auto all = call.full(a);
  const auto from = call.triangle(uplo, a, all.rows, a).strict().transposed();
  detail::copy_held(call, exec, from, all, from);
}

WEFT_USAGE(pack, "(exec, uplo, A, AP), of Views and weft's enums");
WEFT_USAGE(unpack, "(exec, uplo, AP, A), of Views and weft's enums");
WEFT_USAGE(pack_band, "(exec, kl, ku, A, AB), of Views and weft's enums");
WEFT_USAGE(unpack_band, "(exec, kl, ku, AB, A), of Views and weft's enums");
WEFT_USAGE(symmetrize, "(exec, uplo, A), of Views and weft's enums");

}  // namespace weft::blas
