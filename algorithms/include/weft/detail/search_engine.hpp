#pragma once

// The first hit of a probe, found by a whole execution space. Threads take chunks in rising order and
// watch the best index so far, so they all stop soon after the hit.

#include <algorithm>
#include <atomic>
#include <weft/detail/lease.hpp>
#include <weft/detail/packet_scan.hpp>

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

struct SearchState {
  index_t best;
  int teams_done;
};

template <class Team>
KOKKOS_FUNCTION index_t team_minimum(const Team& team, index_t value) {
  team.team_reduce(Kokkos::Min<index_t>(value));
  return value;
}

/// One team searches the indices outside [begin, end), and starts the state; without a state it answers.
template <class Probe>
struct SearchEdges {
  Probe probe;
  index_t begin;
  index_t end;
  SearchState* state;
  Answer answer;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    index_t found = probe.size();
    for (index_t edge = team.team_rank(); edge < probe.size() - (end - begin); edge += team_size) {
      const index_t i = edge < begin ? edge : edge + (end - begin);
      if (probe(i)) found = least(found, i);
    }
    found = team_minimum(team, found);
    if (team.team_rank() != 0) return;
    if (state == nullptr) {
      answer.give(found, probe.size());
    } else {
      *state = {found, 0};
    }
  }
};

template <class Scan>
struct SearchBody {
  static constexpr int chunk = team_size * Scan::per_thread;
  Scan scan;
  index_t units;
  SearchState* state;
  Answer answer;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int rank = team.team_rank();
    for (index_t first = index_t{team.league_rank()} * chunk; first < units;
         first += index_t{team.league_size()} * chunk) {
      // One thread polls for the team: a load from every warp would queue at one L2 slice.
      const index_t best = rank == 0 ? load_fresh(&state->best) : scan.probe.size();
      typename Scan::Loaded loaded[Scan::per_thread];
      WEFT_UNROLL
      for (int k = 0; k < Scan::per_thread; ++k) loaded[k] = scan.load(unit_at(first + rank, k));
      bool hit = false;
      WEFT_UNROLL
      for (int k = 0; k < Scan::per_thread; ++k) hit |= scan.has_hit(loaded[k]);

      if (team_any(hit || best < index_of(first))) {
        const index_t found = team_minimum(team, hit ? locate(first + rank) : scan.probe.size());
        if (rank == 0 && found < best) Kokkos::atomic_min(&state->best, found);
        break;
      }
    }
    if (rank != 0) return;
    Kokkos::memory_fence();
    if (Kokkos::atomic_fetch_add(&state->teams_done, 1) == team.league_size() - 1) {
      Kokkos::memory_fence();
      answer.give(load_fresh(&state->best), scan.probe.size());
    }
  }

 private:
  KOKKOS_FUNCTION index_t unit_at(index_t first, int k) const {
    return least(first + index_t{k} * team_size, units - 1);
  }
  KOKKOS_FUNCTION index_t index_of(index_t unit) const { return scan.begin + unit * Scan::width; }

  KOKKOS_FUNCTION index_t locate(index_t first) const {
    WEFT_UNROLL_BY(1)
    for (int k = 0; k < Scan::per_thread; ++k) {
      const index_t start = index_of(unit_at(first, k));
      const index_t found = first_hit(scan.probe, start, start + Scan::width);
      if (found < start + Scan::width) return found;
    }
    return scan.probe.size();
  }
};

/// The indices that the first kernel searches in any case.
inline constexpr index_t search_head = team_size;

template <class Exec, class Scan>
void search_on_gpu(const Exec& exec, const Scan& scan, const Answer& answer) {
  using Edges = SearchEdges<decltype(scan.probe)>;
  /// Half an SM's threads: all teams of the grid then run at once, with 64 registers a thread.
  constexpr int resident = 4;
  /// Up to this size one team is done before a second kernel could start.
  constexpr index_t one_team_size = 4 * search_head;
  const index_t size = scan.probe.size();
  if (size <= one_team_size)
    return launch_teams("weft::search::edges", exec, 1, Edges{scan.probe, 0, 0, nullptr, answer});

  const index_t units = (size - scan.begin) / Scan::width - 1;  // a shifted packet reads into the next
  const Lease lease(exec, sizeof(SearchState));
  auto* state = lease.as<SearchState>();
  launch_teams("weft::search::edges", exec, 1,
               Edges{scan.probe, scan.begin, scan.begin + units * Scan::width, state, answer});
  const index_t teams =
      least(ceil_div(exec.concurrency(), index_t{2} * team_size), ceil_div(units, SearchBody<Scan>::chunk));
  launch_teams<resident>("weft::search::body", exec, teams, SearchBody<Scan>{scan, units, state, answer});
}

template <class Exec, class Probe>
index_t search_on_host(const Exec& exec, const Probe& probe) {
  /// Long enough for the prefetcher to run ahead, and searched once before any thread is woken.
  constexpr index_t chunk = 4 * host_grain;
  const index_t size = probe.size();
  const index_t early = first_hit(probe, 0, least(size, chunk));
  if (early < chunk || size == chunk) return early;

  std::atomic<index_t> best = size;
  std::atomic<index_t> next = chunk;
  const index_t threads = least(exec.concurrency(), ceil_div(size - chunk, chunk));
  host_tasks("weft::search", exec, threads, [&](index_t /*thread*/) {
    for (index_t last = 0;;) {
      // Longer chunks read faster, and waste little once they are a small share of what has been searched.
      const index_t length = chunk * std::clamp<index_t>(last / (8 * threads * chunk), 1, 16);
      const index_t first = next.fetch_add(length, std::memory_order_relaxed);
      if (first >= best.load(std::memory_order_relaxed)) return;
      last = least(size, first + length);
      const index_t found = first_hit(probe, first, last);
      if (found == last) continue;
      for (index_t seen = best.load(); found < seen && !best.compare_exchange_weak(seen, found);) {
      }
      return;
    }
  });
  return best.load();
}

/// Queues the search, without a fence.
template <class Exec, class Probe>
void search_into(const Exec& exec, const Probe& probe, const Answer& answer) {
  if constexpr (is_gpu<Exec>) {
    if constexpr (may_use_packets<Probe>) {
      if (has_unit_strides(probe)) {
        const Region region("weft::search[packets]");
        // From a whole cache line, so that a warp's load touches as few as it can.
        constexpr index_t line_bytes = 128;
        const index_t past_line = misalignment(probe.a.data(), line_bytes) / bytes_of<typename PacketScan<Probe>::A>(1);
        return search_on_gpu(exec, PacketScan<Probe>{probe, search_head - past_line}, answer);
      }
    }
    const Region region("weft::search[elements]");
    search_on_gpu(exec, ElementScan<Probe>{probe, search_head}, answer);
  } else {
    const Region region("weft::search[chunks]");
    answer.give(search_on_host(exec, probe), probe.size());
  }
}

template <class Exec, class Probe>
index_t search(const Exec& exec, const Probe& probe) {
  // The last team writes straight to host memory, which spares a copy.
  const Lease lease(exec, sizeof(index_t), Memory::HostVisible);
  search_into(exec, probe, Answer{lease.as<index_t>()});
  exec.fence("weft::search");
  return *lease.as<index_t>();
}

}  // namespace weft::detail
