#pragma once

// An exclusive sum in place. Kokkos's scan may allocate and fence.

#include <weft/detail/exec/loops.hpp>

#include "algorithms/src/generic/team_scan.hpp"

namespace weft::detail {

/// The counters of a device's team. Each thread adds a run of them.
inline constexpr int scan_run = 8;
inline constexpr index_t scan_tile = scan_run * TeamScan<int>::size;

template <class Count, bool Stores>
struct ScanTile {
  struct Scratch {
    TeamScan<Count> of_runs;
  };

  Count* counters;
  index_t size;
  Count* totals;  ///< of the tiles; a lone tile stores its own there, unless it is null

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    Count* tile = counters + team.league_rank() * scan_tile;
    const auto held = static_cast<int>(min(scan_tile, size - team.league_rank() * scan_tile));
    const auto load = [&](int run, Count(&loaded)[scan_run]) {
      Count sum = 0;
      WEFT_UNROLL
      for (int k = 0; k < scan_run; ++k) sum += loaded[k] = run * scan_run + k < held ? tile[run * scan_run + k] : 0;
      return sum;
    };
    Count loaded[scan_run];
    for_each_scanned(team, [&](int run) { scratch.of_runs[run] = load(run, loaded); });
    scratch.of_runs.run(team);
    const bool is_alone = size <= scan_tile;
    if (team.team_rank() == 0 && (!Stores || (is_alone && totals != nullptr)))
      totals[team.league_rank()] = scratch.of_runs.total();
    if (!Stores) return;
    for_each_scanned(team, [&](int run) {
      Count sum = scratch.of_runs.before(run) + (is_alone ? 0 : totals[team.league_rank()]);
      load(run, loaded);
      WEFT_UNROLL
      for (int k = 0; k < scan_run; sum += loaded[k++]) {
        if (run * scan_run + k < held) tile[run * scan_run + k] = sum;
      }
    });
  }
};

/// The counters that a scan needs beside its own.
template <class Exec>
index_t spare_counters(index_t size) {
  return is_host<Exec> || size <= scan_tile ? 0 : 2 * ceil_div(size, scan_tile);
}

/// Replaces each counter by the sum of those before it. `total` may be null.
template <class Exec, class Count>
// NOLINTNEXTLINE(misc-no-recursion): by the logarithm
void scan_counters(const Exec& exec, Count* counters, index_t size, [[maybe_unused]] Count* spare,
                   Count* total = nullptr) {
  if constexpr (is_host<Exec>) {
    // One thread scans them faster than others could wake.
    host_tasks("weft::scan", exec, 1, [&](index_t /*only*/) {
      Count sum = 0;
      for (index_t k = 0; k < size; ++k) sum += std::exchange(counters[k], sum);
      if (total != nullptr) *total = sum;
    });
  } else {
    const index_t tiles = max(1, ceil_div(size, scan_tile));
    const auto run = [&](const char* label, const auto& kernel) {
      for_each_team<TeamScan<Count>::size>(Schedule<Exec>{}, label, exec, tiles, kernel);
    };
    if (tiles > 1) {
      run("weft::scan::totals", ScanTile<Count, false>{counters, size, spare});
      scan_counters(exec, spare, tiles, spare + tiles, total);
    }
    run("weft::scan", ScanTile<Count, true>{counters, size, tiles > 1 ? spare : total});
  }
}

}  // namespace weft::detail
