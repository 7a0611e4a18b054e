#pragma once

#include <weft/detail/team.hpp>

namespace weft::blas::detail {

/// What a kernel with no barrier and no scratch asks of its team.
struct LooseTeam {
  index_t thread;
  KOKKOS_FUNCTION int league_rank() const { return static_cast<int>(thread / weft::detail::team_size); }
  KOKKOS_FUNCTION int team_rank() const { return static_cast<int>(thread % weft::detail::team_size); }
};

template <class Kernel>
struct AsLooseTeams {
  Kernel kernel;
  KOKKOS_FUNCTION void operator()(index_t thread) const { kernel(LooseTeam{thread}); }
};

/// `launch_teams` for such a kernel, as a range: Kokkos starts that a microsecond sooner, and still gives each warp 32
/// consecutive indices.
template <class Exec, class Kernel>
void launch_warps(const std::string& label, const Exec& exec, index_t teams, const Kernel& kernel) {
  using weft::detail::team_size;
  const Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>, Kokkos::LaunchBounds<team_size>> threads(
      exec, 0, teams * team_size);
  weft::detail::launch(label, threads, AsLooseTeams<Kernel>{kernel});
}

}  // namespace weft::blas::detail
