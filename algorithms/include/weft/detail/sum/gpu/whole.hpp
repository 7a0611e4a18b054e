#pragma once

// One sum, in few launches: each team adds 256 rows to one, and those rows are the next launch's terms.

#include <weft/detail/sum/gpu/lanes.hpp>

namespace weft::detail {

template <class Sum>
struct PartialSums {
  static constexpr int in_flight = sizeof(Sum) <= 16 ? sum_lanes : 4;
  const Sum* sums;

  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(index_t i, index_t /*column*/) const { return sums[i]; }
};

template <class Sum, class Terms>
struct AddRowsOfTeam {
  static constexpr int rows_for_thread = 16;
  static constexpr int terms_for_team = team_size * rows_for_thread;
  struct Scratch {
    Sum sums[team_size];
  };

  Terms terms;
  index_t size;
  Sum* out;  ///< a row for each team, or the result of a lone one

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Sum* partial = team.scratch<Scratch>().sums;
    const int rank = team.team_rank();
    const int lane = rank % sum_lanes;
    const index_t first = index_t{team.league_rank()} * terms_for_team + (rank - lane) * rows_for_thread + lane;
    const auto term = [&](int row) -> Sum { return terms(first + row * sum_lanes, 0); };
    if (index_t{team.league_rank() + 1} * terms_for_team <= size) {
      partial[rank] = add<Terms::in_flight>(term);
    } else {
      partial[rank] =
          add<min(4, Terms::in_flight)>([&](int row) { return first + row * sum_lanes < size ? term(row) : Sum{}; });
    }
    team.team_barrier();
    if (rank >= warp_size) return;
    const Sum sum = add<4>([&](int row) { return partial[row * sum_lanes + lane]; });
    if (team.league_size() > 1) {
      if (rank < sum_lanes) out[index_t{team.league_rank()} * sum_lanes + lane] = sum;
      return;
    }
    const Sum total = team.sub_group().sum(sum, sum_lanes);
    if (rank == 0) *out = total + Sum{};  // which is not -0
  }

 private:
  /// The tree of 16 rows, so many at a time. As in counting, a subtree waits for each 1 in the number of steps so far.
  template <int AtOnce, class Term>
  KOKKOS_FORCEINLINE_FUNCTION static Sum add(const Term& term) {
    constexpr int heights = 4;
    Sum waiting[heights] = {};
    Sum sums[AtOnce];
    WEFT_UNROLL_BY(1)
    for (int step = 0; step < rows_for_thread / AtOnce; ++step) {
      WEFT_UNROLL
      for (int r = 0; r < AtOnce; ++r) sums[r] = term(step * AtOnce + r);
      WEFT_UNROLL
      for (int apart = 1; apart < AtOnce; apart *= 2) {
        WEFT_UNROLL
        for (int r = 0; r < AtOnce; r += 2 * apart) sums[r] = sums[r] + sums[r + apart];
      }
      WEFT_UNROLL
      for (int height = 0; AtOnce << height < rows_for_thread; ++height) {
        const int low_bits = step & ((2 << height) - 1);
        if (low_bits == (2 << height) - 1) sums[0] = waiting[height] + sums[0];
        if (low_bits == (1 << height) - 1) waiting[height] = sums[0];
      }
    }
    return sums[0];
  }
};

/// A sum too wide for scratch takes the generic schedule.
template <class Exec, class Terms, class Sum>
requires(team_size * sizeof(Sum) <= max_scratch_bytes) void sum_whole(OnGpu /*schedule*/, const Exec& exec,
                                                                      index_t size, const Terms& terms, Sum* result) {
  const auto teams_for = [](index_t count) {
    return max(1, ceil_div(count, AddRowsOfTeam<Sum, Terms>::terms_for_team));
  };
  const index_t first_rows = teams_for(size);
  const Lease lease(exec, first_rows == 1 ? 0 : bytes_of<Sum>(2 * first_rows * sum_lanes));
  Sum* rows = lease.as<Sum>();
  detail::launch_teams("weft::sum::rows", exec, first_rows,
                       AddRowsOfTeam<Sum, Terms>{terms, size, first_rows == 1 ? result : rows});
  for (index_t count = first_rows * sum_lanes; count > sum_lanes; rows += count, count = teams_for(count) * sum_lanes) {
    const AddRowsOfTeam<Sum, PartialSums<Sum>> add{{rows}, count, teams_for(count) == 1 ? result : rows + count};
    detail::launch_teams("weft::sum::rows", exec, teams_for(count), add);
  }
}

}  // namespace weft::detail
