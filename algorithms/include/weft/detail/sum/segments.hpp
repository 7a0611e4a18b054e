#pragma once

// The segments of a whole sum, and of one by offsets.

#include <weft/detail/base/items.hpp>
#include <weft/detail/sum/frame.hpp>
#include <weft/detail/sum/terms.hpp>

namespace weft::detail {

/// Calls `work(report)` with what its kernels report an overflow to, and throws for one on a host.
template <class Exec, class Work>
void with_overflow_report(const Work& work) {
  FaultReport report;
  work(is_host<Exec> ? &report : nullptr);
  report.throw_if_filed();
}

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

/// Of the values [0, size).
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION bool is_segment(Offset first, Offset last, index_t size) {
  return static_cast<std::uint64_t>(first) <= static_cast<std::uint64_t>(last) && detail::is_within(last, size + 1);
}

template <class Offset>
KOKKOS_FUNCTION void say_offsets(Message& message, Offset first, Offset last, index_t size) {
  if (detail::is_within(first, size + 1) && detail::is_within(last, size + 1)) {
    message << "the offsets must not decrease, and " << last << " follows " << first;
  } else {
    detail::say_outside(message, "offsets", detail::is_within(first, size + 1) ? last : first, size + 1);
  }
}

template <class Offset>
WEFT_COLD void abort_offsets(Offset first, Offset last, index_t size) {
  Message message("segment_sum");
  detail::say_offsets(message, first, last, size);
  weft::detail::abort_with(message.c_str());
}

/// On a host, throws for bad offsets. A device's kernel checks each as it reads it.
template <class Exec, class Offsets>
void require_offsets([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Offsets& offsets,
                     [[maybe_unused]] index_t size) {
  if constexpr (is_host<Exec>) {
    const index_t segments = detail::extent_of(offsets, 0) - 1;
    const index_t bad = detail::host_find("weft::check_offsets", exec, segments, [=](index_t s) {
      return !detail::is_segment(offsets(s), offsets(s + 1), size);
    });
    if (bad == segments) return;
    Message message("segment_sum");
    detail::say_offsets(message, offsets(bad), offsets(bad + 1), size);
    detail::throw_fault(message);
  }
}

template <class Exec, class Offsets, class Out>
struct SegmentsByOffsets {
  index_t size;
  OffsetList<Offsets> offsets;
  Out out;
  FaultReport* report;

  KOKKOS_FUNCTION index_t count() const { return detail::extent_of(out, 0); }

  KOKKOS_FUNCTION Segment operator[](index_t number) const {
    const auto first = offsets.offsets(number);
    const auto last = offsets.offsets(number + 1);
    if (is_host<Exec> || detail::is_segment(first, last, size))
      return {static_cast<index_t>(first), static_cast<index_t>(last)};
    detail::abort_offsets(first, last, size);
    return {};
  }

  KOKKOS_FUNCTION Segment around(index_t term) const {
    return (*this)[detail::first_not_below(offsets, 1, count(), term + 1) - 1];
  }

  template <class Sum>
  KOKKOS_FUNCTION void store(index_t number, const Segment& /*segment*/, index_t column, const Sum& sum) const {
    detail::store_sum<false>("segment_sum", report, detail::entry_of(out, number, column), sum);
  }
};

}  // namespace weft::detail
