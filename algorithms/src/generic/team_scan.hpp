#pragma once

// An exclusive sum of 256 numbers in a team's scratch. It takes two barriers, where Kokkos's takes a dozen.

#include <Kokkos_Macros.hpp>
#include <weft/detail/base/pragmas.hpp>

namespace weft::detail {

template <class Count>
class TeamScan {
 public:
  static constexpr int size = 256;

  KOKKOS_FORCEINLINE_FUNCTION Count& operator[](int k) { return m_values[k / width][k % width]; }

  /// Once the team has set all the values.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team) {
    team.team_barrier();
    for (int row = team.team_rank(); row < width; row += team.team_size()) {
      Count loaded[width];
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) loaded[k] = m_values[row][k];
      Count sum = 0;
      WEFT_UNROLL
      for (int k = 0; k < width; sum += loaded[k++]) m_values[row][k] = sum;
      m_totals[row] = sum;
    }
    team.team_barrier();
  }

  /// The sum of the values before the k-th.
  KOKKOS_FORCEINLINE_FUNCTION Count before(int k) const {
    return rows_before(k / width) + m_values[k / width][k % width];
  }
  KOKKOS_FORCEINLINE_FUNCTION Count total() const { return rows_before(width); }

 private:
  static constexpr int width = 16;

  KOKKOS_FORCEINLINE_FUNCTION Count rows_before(int row) const {
    Count sum = 0;
    WEFT_UNROLL
    for (int r = 0; r < width; ++r) sum += r < row ? m_totals[r] : 0;
    return sum;
  }

  alignas(16) Count m_totals[width];
  Count m_values[width][width + 1];  // whose padding parts the banks
};

/// Calls `visit(k)` for each k below 256, and needs no more of the team than its ranks.
template <class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_scanned(const Team& team, const Visit& visit) {
  WEFT_UNROLL_BY(1)
  for (int k = team.team_rank(); k < TeamScan<int>::size; k += team.team_size()) visit(k);
}

}  // namespace weft::detail
