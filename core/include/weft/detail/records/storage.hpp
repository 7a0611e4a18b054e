#pragma once

// Where each layout puts a record's bytes. Users store and send these buffers, so none of this may change.
//
// For a container of `total` records, each layout gives:
//   bytes(total)            the size of the buffer
//   offset<F>(i, total)     the byte at which the first component of field F of record i lies
//   step(total)             the elements from one component of an array field to the next

#include <type_traits>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/records/schema.hpp>
#include <weft/layouts.hpp>

namespace weft::detail {

template <class T, int F>
using FieldType = typename FieldsOf<T>::template type<F>;

template <class T, int F>
inline constexpr index_t component_bytes = sizeof(std::remove_all_extents_t<FieldType<T, F>>);

template <class T, class Layout>
struct Storage {
  static_assert(std::is_same_v<Layout, AoS>,
                "weft: the layout of Records must be weft::SoA, weft::AoS or weft::AoSoA<W>");
  static constexpr index_t record_bytes = sizeof(T);
  template <int F>
  static constexpr index_t start = FieldsOf<T>::offsets[F];

  KOKKOS_FUNCTION static constexpr index_t bytes(index_t total) { return total * record_bytes; }
  KOKKOS_FUNCTION static constexpr index_t step(index_t /*total*/) { return 1; }
  template <int F>
  KOKKOS_FUNCTION static constexpr index_t offset(index_t i, index_t /*total*/) {
    return i * record_bytes + start<F>;
  }
};

/// The bytes of the fields before field `end`, without padding.
template <class T>
constexpr index_t bytes_before(int end) {
  index_t sum = 0;
  for (int f = 0; f < end; ++f) sum += FieldsOf<T>::sizes[f];
  return sum;
}

template <class T>
struct Storage<T, SoA> {
  /// Columns hold a multiple of this many elements, so each starts at a multiple of as many bytes.
  static constexpr index_t column_unit = 128;
  static constexpr index_t record_bytes = bytes_before<T>(FieldsOf<T>::count);
  template <int F>
  static constexpr index_t start = bytes_before<T>(F);

  KOKKOS_FUNCTION static constexpr index_t bytes(index_t total) { return step(total) * record_bytes; }
  KOKKOS_FUNCTION static constexpr index_t step(index_t total) { return (total + column_unit - 1) & -column_unit; }
  template <int F>
  KOKKOS_FUNCTION static constexpr index_t offset(index_t i, index_t total) {
    return step(total) * start<F> + i * component_bytes<T, F>;
  }
};

/// Where field `field` starts in a block: as in a C struct with an array of `width` for each field.
template <class T>
constexpr index_t start_in_block(int field, index_t width) {
  using Fields = FieldsOf<T>;
  index_t end = 0;
  for (int f = 0; f < field; ++f) end = round_up(end, Fields::alignments[f]) + width * Fields::sizes[f];
  return round_up(end, field < Fields::count ? Fields::alignments[field] : static_cast<index_t>(alignof(T)));
}

template <class T, int Width>
struct Storage<T, AoSoA<Width>> {
  static constexpr index_t block_bytes = start_in_block<T>(FieldsOf<T>::count, Width);
  template <int F>
  static constexpr index_t start = start_in_block<T>(F, Width);

  KOKKOS_FUNCTION static constexpr index_t bytes(index_t total) { return ceil_div(total, Width) * block_bytes; }
  KOKKOS_FUNCTION static constexpr index_t step(index_t /*total*/) { return Width; }
  template <int F>
  KOKKOS_FUNCTION static constexpr index_t offset_in(index_t block, index_t lane) {
    return block * block_bytes + start<F> + lane * component_bytes<T, F>;
  }
  template <int F>
  KOKKOS_FUNCTION static constexpr index_t offset(index_t i, index_t /*total*/) {
    const auto position = static_cast<std::uint64_t>(i);  // unsigned division by a power of two is one shift
    return offset_in<F>(static_cast<index_t>(position / Width), static_cast<index_t>(position % Width));
  }
};

}  // namespace weft::detail
