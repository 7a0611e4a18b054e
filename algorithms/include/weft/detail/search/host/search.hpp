#pragma once

// Threads take chunks in rising order and watch the best index so far, so they all stop soon after the hit.

#include <algorithm>
#include <atomic>
#include <weft/detail/search/generic.hpp>

namespace weft::detail {

template <class Exec, class Probe>
index_t search_on_host(const Exec& exec, const Probe& probe) {
  /// A user's predicate may be slow, so its search starts with little.
  constexpr index_t min_items = 32;
  /// Long enough for the prefetcher to run ahead. A record counts as several elements.
  constexpr index_t usual_chunk =
      round_up(ceil_div(4 * host_grain, ceil_div(sizeof(value_of<decltype(probe.a)>), sizeof(double))), min_items);
  constexpr index_t shortest_chunk = weight_of<decltype(probe.test)> == 1 ? usual_chunk : min_items;
  /// Longer chunks read faster, and waste little while they are a small share of what has been searched.
  constexpr index_t longest_chunk = 16 * usual_chunk;
  constexpr index_t searched_per_chunk = 8;
  /// Other threads wait for the first chunk and for the last ones.
  constexpr index_t chunk_at_ends = round_up(shortest_chunk / 8, min_items);

  const index_t size = probe.size();
  const index_t head = min(size, chunk_at_ends);
  std::atomic<index_t> best;
  detail::host_tasks("weft::search::head", exec, 1,
                     [&](index_t /*only*/) { best = detail::first_hit(probe, 0, head); });
  if (best < head || head == size) return best;

  best = size;
  std::atomic<index_t> next = head;
  const index_t threads = min(exec.concurrency(), ceil_div(size - head, shortest_chunk));
  detail::host_tasks("weft::search::body", exec, threads, [&](index_t /*thread*/) {
    for (index_t last = 0;;) {
      const index_t grown = std::clamp(last / (searched_per_chunk * threads * shortest_chunk) * shortest_chunk,
                                       shortest_chunk, longest_chunk);
      const index_t half_of_share = (size - next.load(std::memory_order_relaxed)) / (2 * threads);
      const index_t length = std::clamp(half_of_share / chunk_at_ends * chunk_at_ends, chunk_at_ends, grown);
      const index_t first = next.fetch_add(length, std::memory_order_relaxed);
      if (first >= best.load(std::memory_order_relaxed)) return;
      last = min(size, first + length);
      const index_t found = detail::first_hit(probe, first, last);
      if (found == last) continue;
      for (index_t seen = best.load(); found < seen && !best.compare_exchange_weak(seen, found);) {
      }
      return;
    }
  });
  return best;
}

template <class Exec, class Probe>
void search_into(OnHost /*schedule*/, const Exec& exec, const Probe& probe, const Answer& answer) {
  const Region region(exec, "search", "chunks");
  answer.give(detail::search_on_host(exec, probe), probe.size());
}

}  // namespace weft::detail
