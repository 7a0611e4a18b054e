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

template <class Record, int Number>
using FieldType = typename FieldsOf<Record>::template type<Number>;

template <class Record, int Number>
inline constexpr index_t component_bytes = sizeof(std::remove_all_extents_t<FieldType<Record, Number>>);

template <class Record, class Layout>
struct Storage {
  static_assert(std::is_same_v<Layout, AoS>,
                "weft: the layout of Records must be weft::SoA, weft::AoS or weft::AoSoA<W>");
  static constexpr index_t record_bytes = sizeof(Record);
  template <int Number>
  static constexpr index_t start = FieldsOf<Record>::offsets[Number];

  KOKKOS_FUNCTION static constexpr index_t bytes(index_t total) { return total * record_bytes; }
  KOKKOS_FUNCTION static constexpr index_t step(index_t /*total*/) { return 1; }
  template <int Number>
  KOKKOS_FUNCTION static constexpr index_t offset(index_t i, index_t /*total*/) {
    return i * record_bytes + start<Number>;
  }
};

/// The bytes of the fields before field `end`, without padding.
template <class Record>
constexpr index_t bytes_before(int end) {
  index_t sum = 0;
  for (int f = 0; f < end; ++f) sum += FieldsOf<Record>::sizes[f];
  return sum;
}

template <class Record>
struct Storage<Record, SoA> {
  /// Columns hold a multiple of this many elements, so each starts at a multiple of as many bytes.
  static constexpr index_t column_unit = 128;
  static constexpr index_t record_bytes = detail::bytes_before<Record>(FieldsOf<Record>::count);
  template <int Number>
  static constexpr index_t start = detail::bytes_before<Record>(Number);

  KOKKOS_FUNCTION static constexpr index_t bytes(index_t total) { return step(total) * record_bytes; }
  KOKKOS_FUNCTION static constexpr index_t step(index_t total) { return (total + column_unit - 1) & -column_unit; }
  template <int Number>
  KOKKOS_FUNCTION static constexpr index_t offset(index_t i, index_t total) {
    return step(total) * start<Number> + i * component_bytes<Record, Number>;
  }
};

/// Where field `field` starts in a block: as in a C struct with an array of `width` for each field.
template <class Record>
constexpr index_t start_in_block(int field, index_t width) {
  using Fields = FieldsOf<Record>;
  index_t end = 0;
  for (int f = 0; f < field; ++f) end = round_up(end, Fields::alignments[f]) + width * Fields::sizes[f];
  return round_up(end, field < Fields::count ? Fields::alignments[field] : static_cast<index_t>(alignof(Record)));
}

template <class Record, int Width>
struct Storage<Record, AoSoA<Width>> {
  static constexpr index_t block_bytes = detail::start_in_block<Record>(FieldsOf<Record>::count, Width);
  template <int Number>
  static constexpr index_t start = detail::start_in_block<Record>(Number, Width);

  KOKKOS_FUNCTION static constexpr index_t bytes(index_t total) { return ceil_div(total, Width) * block_bytes; }
  KOKKOS_FUNCTION static constexpr index_t step(index_t /*total*/) { return Width; }
  template <int Number>
  KOKKOS_FUNCTION static constexpr index_t offset_in(index_t block, index_t lane) {
    return block * block_bytes + start<Number> + lane * component_bytes<Record, Number>;
  }
  template <int Number>
  KOKKOS_FUNCTION static constexpr index_t offset(index_t i, index_t /*total*/) {
    const auto position = static_cast<std::uint64_t>(i);  // unsigned division by a power of two is one shift
    return offset_in<Number>(static_cast<index_t>(position / Width), static_cast<index_t>(position % Width));
  }
};

}  // namespace weft::detail
