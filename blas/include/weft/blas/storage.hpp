#pragma once

// Indexing of packed and band storage, and copies between those and full storage.

#include <weft/blas/detail/families.hpp>

namespace weft::blas {

namespace detail {

WEFT_COLD inline void abort_position(bool is_upper, index_t n, index_t i, index_t j) {
  weft::detail::abort_with((Message("blas::packed_index")
                            << "(" << i << ", " << j << ") must lie in the " << (is_upper ? "upper" : "lower")
                            << " triangle of order " << n)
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

/// Copies triangle `uplo` of A into AP.
template <class Where, class PackedA>
KOKKOS_FORCEINLINE_FUNCTION void pack(const Where& where, Uplo uplo, const auto& a, PackedA&& ap) {
  const auto call = detail::call_of("blas::pack", where, ap, a);
  detail::require_order<Where, detail::InPacked, std::remove_reference_t<PackedA>,
                        std::remove_reference_t<decltype(a)>>();
  const auto from = call.stored(detail::InFull{}, uplo, a);
  detail::copy_stored(call, from, call.packed(uplo, ap, from.rows, a), from, a, ap);
}
WEFT_FORMS(blas, pack, "uplo, A, AP");

/// Copies AP into triangle `uplo` of A, and leaves the other triangle alone.
template <class Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void unpack(const Where& where, Uplo uplo, const auto& ap, MatrixA&& a) {
  const auto call = detail::call_of("blas::unpack", where, a, ap);
  detail::require_order<Where, detail::InPacked, std::remove_reference_t<decltype(ap)>,
                        std::remove_reference_t<MatrixA>>();
  const auto to = call.stored(detail::InFull{}, uplo, a);
  detail::copy_stored(call, call.packed(uplo, ap, to.rows, a), to, to, ap, a);
}
WEFT_FORMS(blas, unpack, "uplo, AP, A");

/// Copies the band of A into AB, and leaves AB's unused corners alone.
template <class Where, class BandA>
KOKKOS_FORCEINLINE_FUNCTION void pack_band(const Where& where, index_t kl, index_t ku, const auto& a, BandA&& ab) {
  const auto call = detail::call_of("blas::pack_band", where, ab, a);
  const auto from = call.full(a);
  const auto to = call.band(kl, ku, ab, from.rows, from.cols, a);
  detail::copy_stored(call, from, to, to, a, ab);
}
WEFT_FORMS(blas, pack_band, "kl, ku, A, AB");

/// Copies AB into the band of A, and leaves the rest of A alone.
template <class Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void unpack_band(const Where& where, index_t kl, index_t ku, const auto& ab, MatrixA&& a) {
  const auto call = detail::call_of("blas::unpack_band", where, a, ab);
  const auto to = call.full(a);
  const auto from = call.band(kl, ku, ab, to.rows, to.cols, a);
  detail::copy_stored(call, from, to, from, ab, a);
}
WEFT_FORMS(blas, unpack_band, "kl, ku, AB, A");

/// Copies triangle `uplo` of A onto the other, without conjugating it.
template <class Where, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION void symmetrize(const Where& where, Uplo uplo, MatrixA&& a) {
  const auto call = detail::call_of("blas::symmetrize", where, a);
  const auto from = call.stored(detail::InFull{}, uplo, a).strict().transposed();
  detail::copy_stored(call, from, call.full(a), from, a, a);
}
WEFT_FORMS(blas, symmetrize, "uplo, A");

}  // namespace weft::blas
