#pragma once

// The first hit of a probe. Each kernel searches a stretch that is longer than all before it, unless one of those had
// a hit. So the time follows the hit, and no thread waits for another.

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/search/scans.hpp>

namespace weft::detail {

/// Where a search puts its result: the index, or whether there was a hit.
struct Answer {
  index_t* index = nullptr;
  bool* flag = nullptr;
  bool flag_on_hit = true;
  bool flag_on_miss = false;

  KOKKOS_FUNCTION void give(index_t found, index_t size) const {
    if (index != nullptr) *index = found;
    if (flag != nullptr) *flag = found < size ? flag_on_hit : flag_on_miss;
  }
};

template <class Exec, class Scan>
struct SearchStretch {
  static constexpr index_t apart = side_by_side<Exec>;
  Scan scan;
  Span units;
  index_t per_call;
  index_t* found;  // up to this stretch; `found[-1]` is that before it

  KOKKOS_FUNCTION void operator()(index_t call) const {
    if (found[-1] < scan.probe.size()) {
      if (call == 0) *found = found[-1];
      return;
    }
    index_t unit = units.first + detail::first_item<Exec>(call, per_call);
    const index_t end = min(units.end, unit + per_call * apart);
    for (; unit + (Scan::per_thread - 1) * apart < end; unit += Scan::per_thread * apart) {
      typename Scan::Loaded loaded[Scan::per_thread];
      WEFT_UNROLL
      for (int k = 0; k < Scan::per_thread; ++k) loaded[k] = scan.load(unit + k * apart);
      bool hit = false;
      WEFT_UNROLL
      for (int k = 0; k < Scan::per_thread; ++k) hit |= scan.has_hit(loaded[k]);
      if (hit) break;
    }
    for (; unit < end; unit += apart) {
      const index_t start = scan.begin + unit * Scan::width;
      const index_t hit = detail::first_hit(scan.probe, start, start + Scan::width);
      if (hit < start + Scan::width) return Kokkos::atomic_min(found, hit);
    }
  }
};

struct StartSearch {
  index_t* found;
  index_t size;
  KOKKOS_FUNCTION void operator()(index_t stretch) const { found[stretch] = size; }
};

struct EndSearch {
  const index_t* found;
  index_t size;
  Answer answer;
  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { answer.give(*found, size); }
};

/// Queues the search, without a fence.
template <class Exec, class Probe>
void search_into(Generic /*schedule*/, const Exec& exec, const Probe& probe, const Answer& answer) {
  /// A launch takes as long as this many units.
  constexpr index_t first_end = 4096;
  constexpr index_t growth = 4;
  constexpr index_t max_stretches = 32;
  /// Enough to even out the load, and few enough for a kernel that has nothing to do to end at once.
  constexpr index_t calls_per_thread = 4;

  const Region region(exec, "search", "generic");
  const index_t size = probe.size();
  const Lease lease(exec, bytes_of<index_t>(max_stretches));
  auto* found = lease.as<index_t>();
  const auto search_stretch = [&]<class Scan>(const Scan& scan, Span units) {
    if (units.size() <= 0) return;
    const index_t per_call = round_up(ceil_div(units.size(), calls_per_thread * exec.concurrency()), Scan::per_thread);
    detail::for_each_index("weft::search::stretch", exec, detail::calls_for<Exec>(units.size(), per_call),
                           SearchStretch<Exec, Scan>{scan, units, per_call, ++found},
                           per_call * Scan::width * weight_of<decltype(probe.test)>);
  };
  detail::for_each_index("weft::search::start", exec, max_stretches, StartSearch{found, size});
  detail::with_scan(probe, [&](const auto& scan) {
    const ElementScan<Probe> edges{probe, 0};
    const index_t units = detail::units_of(scan);
    search_stretch(edges, {0, min(size, scan.begin)});
    for (Span next{0, min(units, first_end)}; next.size() > 0; next = {next.end, min(units, growth * next.end)}) {
      search_stretch(scan, next);
    }
    search_stretch(edges, {scan.begin + units * scan.width, size});
  });
  detail::for_each_index("weft::search::end", exec, 1, EndSearch{found, size, answer});
}

}  // namespace weft::detail
