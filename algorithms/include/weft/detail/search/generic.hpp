#pragma once

// The first hit of a probe. Each kernel searches a stretch that is longer than all before it, unless one of those had
// a hit. So the time follows the hit, and no thread waits for another.

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/search/probes.hpp>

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

template <class Exec, class Probe>
struct SearchStretch {
  /// The elements that a thread has in flight.
  static constexpr int batch = 8;
  static constexpr index_t apart = side_by_side<Exec>;

  Probe probe;
  Span stretch;
  index_t per_call;
  index_t* found;  // up to this stretch; `found[-1]` is that before it

  KOKKOS_FUNCTION void operator()(index_t call) const {
    if (found[-1] < probe.size()) {
      if (call == 0) *found = found[-1];
      return;
    }
    index_t i = stretch.first + first_item<Exec>(call, per_call);
    const index_t end = least(stretch.end, i + per_call * apart);
    for (; i + (batch - 1) * apart < end; i += batch * apart) {
      bool hit = false;
      WEFT_UNROLL
      for (int k = 0; k < batch; ++k) hit |= probe(i + k * apart);
      if (hit) break;
    }
    while (i < end && !probe(i)) i += apart;
    if (i < end) Kokkos::atomic_min(found, i);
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
  using Kernel = SearchStretch<Exec, Probe>;
  /// A launch takes as long as this many elements.
  constexpr index_t first_end = 4096;
  constexpr index_t growth = 4;
  constexpr index_t most_stretches = 32;
  /// Enough to even out the load, and few enough for a kernel that has nothing to do to end at once.
  constexpr index_t calls_per_thread = 4;

  const Region region("search", "generic");
  const index_t size = probe.size();
  const Lease lease(exec, bytes_of<index_t>(most_stretches));
  auto* found = lease.as<index_t>();
  for_each_index("weft::search::start", exec, most_stretches, StartSearch{found, size});
  for (Span stretch{0, least(size, first_end)}; stretch.size() > 0;
       stretch = {stretch.end, least(size, growth * stretch.end)}) {
    const index_t per_call = round_up(ceil_div(stretch.size(), calls_per_thread * exec.concurrency()), Kernel::batch);
    for_each_index("weft::search::stretch", exec, calls_for<Exec>(stretch.size(), per_call),
                   Kernel{probe, stretch, per_call, ++found}, per_call * weight_of<decltype(probe.test)>);
  }
  for_each_index("weft::search::end", exec, 1, EndSearch{found, size, answer});
}

}  // namespace weft::detail
