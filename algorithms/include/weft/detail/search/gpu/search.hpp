#pragma once

// Teams take chunks in rising order and watch the best index so far, so they all stop soon after the hit.

#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/search/generic.hpp>

namespace weft::detail {

struct SearchState {
  index_t best;
  int teams_done;
};

struct WarpMinima {
  index_t at[team_size / warp_size];
};

/// All members call, once in a kernel. The first gets the result.
KOKKOS_INLINE_FUNCTION index_t team_minimum(const GpuTeam& team, index_t value) {
  WarpMinima& minima = team.scratch<WarpMinima>();
  const SubGroup sub_group = team.sub_group();
  value = sub_group.reduce(value, [](index_t a, index_t b) { return min(a, b); });
  if (sub_group.lane() == 0) minima.at[team.team_rank() / warp_size] = value;
  team.team_barrier();
  for (int warp = 1; warp < team_size / warp_size && team.team_rank() == 0; ++warp) value = min(value, minima.at[warp]);
  return value;
}

/// One team searches the indices outside [begin, end), and starts the state; without a state it answers.
template <class Probe>
struct SearchEdges {
  using Scratch = WarpMinima;
  Probe probe;
  index_t begin;
  index_t end;
  SearchState* state;
  Answer answer;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    index_t found = probe.size();
    for (index_t edge = team.team_rank(); edge < probe.size() - (end - begin); edge += team_size) {
      const index_t i = edge < begin ? edge : edge + (end - begin);
      if (probe(i)) found = min(found, i);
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
  using Scratch = WarpMinima;
  static constexpr int chunk = team_size * Scan::per_thread;
  Scan scan;
  index_t units;
  SearchState* state;
  Answer answer;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const int rank = team.team_rank();
    for (index_t first = index_t{team.league_rank()} * chunk; first < units;
         first += index_t{team.league_size()} * chunk) {
      // One thread polls for the team: a load from every warp would queue at one L2 slice.
      const index_t best = rank == 0 ? detail::load_published(&state->best) : scan.probe.size();
      typename Scan::Loaded loaded[Scan::per_thread];
      WEFT_UNROLL
      for (int k = 0; k < Scan::per_thread; ++k) loaded[k] = scan.load(unit_at(first + rank, k));
      bool hit = false;
      WEFT_UNROLL
      for (int k = 0; k < Scan::per_thread; ++k) hit |= scan.has_hit(loaded[k]);

      if (team.any(hit || best < index_of(first))) {
        const index_t found = team_minimum(team, hit ? locate(first + rank) : scan.probe.size());
        if (rank == 0 && found < best) Kokkos::atomic_min(&state->best, found);
        break;
      }
    }
    if (rank != 0) return;
    Kokkos::memory_fence();
    if (Kokkos::atomic_fetch_add(&state->teams_done, 1) == team.league_size() - 1) {
      Kokkos::memory_fence();
      answer.give(detail::load_published(&state->best), scan.probe.size());
    }
  }

 private:
  KOKKOS_FUNCTION index_t unit_at(index_t first, int k) const { return min(first + index_t{k} * team_size, units - 1); }
  KOKKOS_FUNCTION index_t index_of(index_t unit) const { return scan.begin + unit * Scan::width; }

  KOKKOS_FUNCTION index_t locate(index_t first) const {
    WEFT_UNROLL_BY(1)
    for (int k = 0; k < Scan::per_thread; ++k) {
      const index_t start = index_of(unit_at(first, k));
      const index_t found = detail::first_hit(scan.probe, start, start + Scan::width);
      if (found < start + Scan::width) return found;
    }
    return scan.probe.size();
  }
};

template <class Exec, class Scan>
void search_on_gpu(const Exec& exec, const Scan& scan, const Answer& answer) {
  using Edges = SearchEdges<decltype(scan.probe)>;
  /// 64 registers a thread. The league is no larger than runs at once.
  constexpr int occupancy = 4;
  /// Up to this size one team is done before a second kernel could start.
  constexpr index_t one_team_size = 4 * search_head;
  const index_t size = scan.probe.size();
  if (size <= one_team_size)
    return detail::launch_teams("weft::search::edges", exec, 1, Edges{scan.probe, 0, 0, nullptr, answer});

  const index_t units = detail::units_of(scan);
  const Lease lease(exec, sizeof(SearchState));
  auto* state = lease.as<SearchState>();
  detail::launch_teams("weft::search::edges", exec, 1,
                       Edges{scan.probe, scan.begin, scan.begin + units * Scan::width, state, answer});
  const index_t teams = min(detail::limits_of(exec).teams_at_once(occupancy, team_size, sizeof(WarpMinima)),
                            ceil_div(units, SearchBody<Scan>::chunk));
  detail::launch_teams<occupancy>("weft::search::body", exec, teams, SearchBody<Scan>{scan, units, state, answer});
}

template <class Exec, class Probe>
void search_into(OnGpu /*schedule*/, const Exec& exec, const Probe& probe, const Answer& answer) {
  if constexpr (weight_of<decltype(probe.test)> != 1) detail::prepare_for_user_code(OnGpu{}, exec);
  detail::with_scan(probe, [&]<class Scan>(const Scan& scan) {
    const Region region(exec, "search", std::is_same_v<Scan, ElementScan<Probe>> ? "elements" : "accesses");
    detail::search_on_gpu(exec, scan, answer);
  });
}

}  // namespace weft::detail
