#pragma once

// The segments of a whole sum, and of one by offsets.

#include <weft/detail/base/items.hpp>
#include <weft/detail/sum/frame.hpp>
#include <weft/detail/sum/terms.hpp>

namespace weft::detail {

template <class Sum>
struct OneSegment {
  index_t size;
  Sum* result;

  KOKKOS_FUNCTION static index_t count() { return 1; }
  KOKKOS_FUNCTION Segment operator[](index_t /*only*/) const { return {0, size}; }
  KOKKOS_FUNCTION Segment around(index_t /*term*/) const { return {0, size}; }
  KOKKOS_FUNCTION void store(index_t /*only*/, const Segment& /*all*/, index_t /*column*/, const Sum& sum) const {
    *result = sum;
  }
};

template <class Exec, class Terms, class Sum>
void sum_whole(Generic /*schedule*/, const Exec& exec, index_t size, const Terms& terms, Sum* result) {
  detail::sum_segments<Sum>(exec, size, 1, terms, OneSegment<Sum>{size, result});
}

template <class Offsets>
struct OffsetList {
  Offsets offsets;
  KOKKOS_FUNCTION index_t operator[](index_t k) const { return static_cast<index_t>(offsets(k)); }
};

template <class Offsets, class Out>
struct SegmentsByOffsets {
  index_t size;
  OffsetList<Offsets> offsets;
  Out out;

  KOKKOS_FUNCTION index_t count() const { return detail::extent_of(out, 0); }

  KOKKOS_FUNCTION Segment operator[](index_t number) const {
    const Segment given{offsets[number], offsets[number + 1]};
    const index_t first = least(greatest(0, given.first), size);
    const index_t last = least(greatest(first, given.last), size);
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (first != given.first || last != given.last)
      Kokkos::abort("weft::segment_sum: the offsets must lie within the values, and must not decrease");
#endif
    return {first, last};
  }

  KOKKOS_FUNCTION Segment around(index_t term) const {
    return (*this)[detail::first_not_below(offsets, 1, count(), term + 1) - 1];
  }

  template <class Sum>
  KOKKOS_FUNCTION void store(index_t number, const Segment& /*segment*/, index_t column, const Sum& sum) const {
    detail::entry_of(out, number, column) = static_cast<value_of<Out>>(sum);
  }
};

}  // namespace weft::detail
