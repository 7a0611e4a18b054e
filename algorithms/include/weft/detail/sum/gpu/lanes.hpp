#pragma once

// Neighbouring threads share the lanes of a segment, so that their loads are whole sectors.

#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/sum/generic.hpp>

namespace weft::detail {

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
      const auto sum = team.sub_group().sum(own, Threads);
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
