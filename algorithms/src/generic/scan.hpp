#pragma once

// An exclusive sum in place. Kokkos's scan may allocate and fence.

#include <weft/detail/exec/loops.hpp>

namespace weft::detail {

/// A host's thread scans all the counters faster than others could wake.
template <class Exec>
inline constexpr index_t scan_group = is_host<Exec> ? index_t{1} << 24 : 32;

template <class Count, bool Stores>
struct ScanGroup {
  Count* counters;
  index_t size;
  index_t length;
  Count* totals;  ///< of the groups; a lone group stores its own there, unless it is null

  KOKKOS_FUNCTION void operator()(index_t group) const {
    const bool is_alone = size <= length;
    Count total = Stores && !is_alone ? totals[group] : 0;
    const index_t end = min(size, (group + 1) * length);
    // A store would hold up the loads after it.
    constexpr int in_flight = 32;
    for (index_t first = group * length; first < end; first += in_flight) {
      Count loaded[in_flight];
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) loaded[k] = first + k < end ? counters[first + k] : 0;
      WEFT_UNROLL
      for (int k = 0; k < in_flight; total += loaded[k++]) {
        if (Stores && first + k < end) counters[first + k] = total;
      }
    }
    if (!Stores || (is_alone && totals != nullptr)) totals[group] = total;
  }
};

/// Replaces each counter by the sum of those before it. `spare` has room for an eighth as many. `total` may be null.
template <class Exec, class Count>
// NOLINTNEXTLINE(misc-no-recursion): by the logarithm
void scan_counters(const Exec& exec, Count* counters, index_t size, Count* spare, Count* total = nullptr) {
  constexpr index_t length = scan_group<Exec>;
  const index_t groups = max(1, ceil_div(size, length));
  if (groups > 1) {
    for_each_index("weft::scan::totals", exec, groups, ScanGroup<Count, false>{counters, size, length, spare}, length);
    scan_counters(exec, spare, groups, spare + groups, total);
  }
  for_each_index("weft::scan", exec, groups, ScanGroup<Count, true>{counters, size, length, groups > 1 ? spare : total},
                 length);
}

}  // namespace weft::detail
