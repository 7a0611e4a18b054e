#pragma once

#include <type_traits>
#include <weft/detail/records/schema.hpp>

namespace weft {

namespace detail {

struct AssignComponent {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(T& to, const T& from) const {
    to = from;
  }
};

template <class T>
using References = typename Schema<T>::template weft_references<T>;

}  // namespace detail

/// One record of a Records in any layout: a reference for each field, under the field's own name. Copying a row aliases
/// the record, assigning to one stores, and converting one to `T` loads. `Row<const T>` only reads.
template <class T>
struct Row : detail::References<T> {
  KOKKOS_FORCEINLINE_FUNCTION explicit Row(const detail::References<T>& weft_fields)
      : detail::References<T>(weft_fields) {}
  Row(const Row&) = default;

  template <class Writable, std::enable_if_t<std::is_same_v<const Writable, T> && !std::is_const_v<Writable>, int> = 0>
  KOKKOS_FORCEINLINE_FUNCTION Row(const Row<Writable>& weft_row)
      : detail::References<T>(detail::Schema<T>::template weft_rebind<T>(weft_row)) {}

  KOKKOS_FORCEINLINE_FUNCTION operator std::remove_const_t<T>() const {
    std::remove_const_t<T> weft_record{};
    detail::Schema<T>::weft_zip(detail::AssignComponent{}, weft_record, *this);
    return weft_record;
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): a row is a reference
  KOKKOS_FORCEINLINE_FUNCTION const Row& operator=(const std::remove_const_t<T>& weft_record) const {
    static_assert(!std::is_const_v<T>, "weft: a row of Records<const T> cannot be assigned to");
    detail::Schema<T>::weft_zip(detail::AssignComponent{}, *this, weft_record);
    return *this;
  }

  /// Loads every field before the first store, so that the loads overlap.
  KOKKOS_FORCEINLINE_FUNCTION const Row& operator=(const Row& weft_row) const {
    const std::remove_const_t<T> weft_record = weft_row;
    return *this = weft_record;
  }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  KOKKOS_FUNCTION friend void swap(Row weft_a, Row weft_b) {
    const T weft_kept = weft_a;
    weft_a = weft_b;
    weft_b = weft_kept;
  }
};

}  // namespace weft
