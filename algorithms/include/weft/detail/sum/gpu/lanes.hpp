#pragma once

// Neighbouring threads share the lanes of a segment, so that their loads are whole sectors.

#include <cstring>
#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/sum/generic.hpp>

namespace weft::detail {

/// Folds each aligned group of that many lanes of a warp by halves.
template <int Lanes, class Sum>
KOKKOS_FORCEINLINE_FUNCTION Sum fold_over_lanes(Sum sum, int lane) {
  WEFT_UNROLL
  for (int half = Lanes / 2; half > 0; half /= 2) {
    Sum other;
    std::uint32_t words[(sizeof(Sum) + 3) / 4] = {};
    memcpy(words, static_cast<const void*>(&sum), sizeof(Sum));
    for (std::uint32_t& word : words) word = detail::from_lane(word, lane ^ half);
    memcpy(static_cast<void*>(&other), words, sizeof(Sum));
    sum = sum + other;
  }
  return sum;
}

template <class Finish, int Threads>
struct FinishByLanes {
  Finish finish;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const int rank = team.team_rank();
    const index_t number = index_t{team.league_rank()} * (team_size / Threads) + rank / Threads;
    const bool exists = number < finish.segments.count();
    const Segment segment = exists ? finish.segments[number] : Segment{};
    for (index_t column = 0; column < finish.levels.columns; ++column) {
      const auto own = finish.template sum_of<sum_lanes / Threads>(segment, column, rank % Threads);
      const auto sum = detail::fold_over_lanes<Threads>(own, rank);
      if (exists && rank % Threads == 0) finish.segments.store(number, segment, column, sum);
    }
  }
};

constexpr const char* sum_path(OnGpu /*schedule*/) { return "lanes"; }

template <class Exec, class Finish>
void finish_segments(OnGpu /*schedule*/, const Exec& exec, const Finish& finish) {
  const auto launch = [&](auto threads) {
    detail::launch_teams("weft::sum::finish", exec, ceil_div(finish.segments.count() * threads, team_size),
                         FinishByLanes<Finish, decltype(threads)::value>{finish});
  };
  /// With fewer, most of a thread's instructions would not be additions.
  constexpr index_t terms_for_thread = 8;
  finish.levels.size >= finish.segments.count() * sum_lanes* terms_for_thread ? launch(constant<sum_lanes>)
                                                                              : launch(constant<4>);
}

}  // namespace weft::detail
