#pragma once

#include <type_traits>
#include <utility>
#include <weft/detail/records/schema.hpp>

namespace weft {

namespace detail {

struct AssignComponent {
  template <class Record>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Record& to, const Record& from) const {
    to = from;
  }
};

template <class Record>
using References = typename Schema<Record>::template weft_references<Record>;

/// Each of the two is a row or the struct.
template <class Record, class First, class Second>
KOKKOS_FORCEINLINE_FUNCTION void swap_records(First& a, Second& b) {
  const Record of_a = a;
  const Record of_b = b;
  a = of_b;
  b = of_a;
}

}  // namespace detail

/// The class of `Row`. A class's own name hides a member of its base, so this has a name that no field has.
template <class Record>
struct WeftRow : detail::References<Record> {
  /// For weft's own use.
  KOKKOS_FORCEINLINE_FUNCTION explicit WeftRow(const detail::References<Record>& weft_referred_fields)
      : detail::References<Record>(weft_referred_fields) {}
  /// Aliases the record.
  WeftRow(const WeftRow&) = default;

  /// The read-only row of a writable one.
  template <class Writable,
            std::enable_if_t<std::is_same_v<const Writable, Record> && !std::is_const_v<Writable>, int> = 0>
  KOKKOS_FORCEINLINE_FUNCTION WeftRow(const WeftRow<Writable>& weft_row)
      : detail::References<Record>(detail::Schema<Record>::template weft_rebind<Record>(weft_row)) {}

  /// Loads the record.
  KOKKOS_FORCEINLINE_FUNCTION operator std::remove_const_t<Record>() const {
    std::remove_const_t<Record> weft_record{};
    detail::Schema<Record>::weft_zip(detail::AssignComponent{}, weft_record, *this);
    return weft_record;
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): a row is a reference
  /// Stores the record.
  KOKKOS_FORCEINLINE_FUNCTION const WeftRow& operator=(const std::remove_const_t<Record>& weft_record) const {
    static_assert(!std::is_const_v<Record>, "weft: a row of Records<const T> cannot be assigned to");
    detail::Schema<Record>::weft_zip(detail::AssignComponent{}, *this, weft_record);
    return *this;
  }

  /// Loads every field before the first store, so that the loads overlap.
  KOKKOS_FORCEINLINE_FUNCTION const WeftRow& operator=(const WeftRow& weft_row) const {
    const std::remove_const_t<Record> weft_record = weft_row;
    return *this = weft_record;
  }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  /// Exchanges two records.
  KOKKOS_FUNCTION friend void swap(WeftRow weft_a, WeftRow weft_b) { detail::swap_records<Record>(weft_a, weft_b); }
  /// Exchanges a record with a struct.
  KOKKOS_FUNCTION friend void swap(WeftRow weft_a, Record& weft_b) { detail::swap_records<Record>(weft_a, weft_b); }
  /// Exchanges a struct with a record.
  KOKKOS_FUNCTION friend void swap(Record& weft_a, WeftRow weft_b) { detail::swap_records<Record>(weft_a, weft_b); }
};

/// One record of a Records in any layout: a reference for each field, under the field's own name. Copying a row aliases
/// the record, assigning to one stores, and converting one to the struct loads. A row of a const struct only reads.
template <class Record>
using Row = WeftRow<Record>;

}  // namespace weft

// These would keep the old value in a second row, which is the same record, and so lose it. A qualified call finds no
// friend, and a move cannot be told from `row = p[j]`, so the overloads have to stand beside the originals.
namespace std {

template <class Record>
KOKKOS_FUNCTION void swap(weft::Row<Record>& a, weft::Row<Record>& b) {
  weft::detail::swap_records<Record>(a, b);
}

template <class Record, class Other = Record>
KOKKOS_FUNCTION Record exchange(weft::Row<Record>& row, Other&& value) {
  const Record old = row;
  row = static_cast<Other&&>(value);
  return old;
}

}  // namespace std

namespace Kokkos {

template <class Record>
KOKKOS_FUNCTION void kokkos_swap(weft::Row<Record>& a, weft::Row<Record>& b) {
  weft::detail::swap_records<Record>(a, b);
}

}  // namespace Kokkos
