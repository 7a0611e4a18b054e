#pragma once

// The segments that a user gives by their offsets.

#include <weft/detail/sum/segments.hpp>

namespace weft::detail {

/// Of the values [0, size).
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION bool is_segment(Offset first, Offset last, index_t size) {
  return static_cast<std::uint64_t>(first) <= static_cast<std::uint64_t>(last) && detail::is_within(last, size + 1);
}

template <class Offset>
WEFT_COLD void file_offsets(FaultReport* report, Offset first, Offset last, index_t size) {
  Message message("segment_sum");
  if (detail::is_within(first, size + 1) && detail::is_within(last, size + 1)) {
    message << "the offsets must not decrease, and " << last << " follows " << first;
  } else {
    detail::say_outside(message, "offsets", detail::is_within(first, size + 1) ? last : first, size + 1);
  }
  FaultReport::file(report, message);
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
    detail::with_fault_report<Exec>(
        [&](FaultReport* report) { detail::file_offsets(report, offsets(bad), offsets(bad + 1), size); });
  }
}

template <class Exec, class Offsets, class Out>
struct SegmentsByOffsets {
  index_t size;
  Offsets offsets;
  NumberMatrix<Out> out;
  FaultReport* report;

  KOKKOS_FUNCTION index_t count() const { return out.rows(); }

  KOKKOS_FORCEINLINE_FUNCTION Span operator[](index_t number) const {
    const auto first = offsets(number);
    const auto last = offsets(number + 1);
    if (is_host<Exec> || detail::is_segment(first, last, size))
      return {static_cast<index_t>(first), static_cast<index_t>(last)};
    detail::file_offsets(nullptr, first, last, size);
    return {};
  }

  template <class Sum>
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t number, Span /*terms*/, index_t column, const Sum& sum) const {
    sum.template store<false>("segment_sum", report, out(number, column));
  }
};

}  // namespace weft::detail
