#pragma once

#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>
#include "blas/src/generic/update_block.hpp"

namespace weft::blas::detail {

/// Walks the packed array itself, so every warp's access is whole and aligned. The order is that of an upper triangle;
/// a lower one is the same from its far end, with x and y reversed.
template <class T, bool RankTwo>
struct UpdateElements {
  /// 32 bytes or more in flight for each thread.
  static constexpr int per_thread = sizeof(T) == 4 ? 8 : 4;
  Update<T, RankTwo> update;
  Vector<T> packed;
  int lead;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const index_t first = index_t{team.league_rank()} * (team_size * per_thread) + team.team_rank() - lead;
    const auto is_inside = [&](int k) {
      return static_cast<std::uint64_t>(first + k * team_size) < static_cast<std::uint64_t>(packed.extent(0));
    };
    const Cursor<T> own(&packed(first));
    const index_t bytes_apart = bytes_of<T>(team_size * packed.stride(0));
    T element[per_thread];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) element[k] = is_inside(k) ? *own.at(k * bytes_apart) : T(0);

    // An estimate that is never too high, which the loop then raises. No memory holds an order past 2^31.
    int j = static_cast<int>(Kokkos::sqrt(static_cast<float>(2 * max(first, 0))) * 0.999999F - 0.5F);
    int i = static_cast<int>(first - triangle_number(j));
    typename Update<T, RankTwo>::Factors factors{};
    int factors_column = -1;
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k, i += team_size) {
      while (i > j) i -= ++j;
      if (!is_inside(k)) continue;
      if (j != factors_column) factors = update.factors(factors_column = j);
      element[k] = update.updated(element[k], i, factors);
      if (update.hermitian && i == j) element[k] = real_part(element[k]);
    }
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (is_inside(k)) *own.at(k * bytes_apart) = element[k];
    }
  }
};

template <class Exec, class T, bool RankTwo>
void run_update(OnGpu /*schedule*/, const char* routine, const Exec& exec, Update<T, RankTwo> update,
                const Matrix<T>& a) {
  using Kernel = UpdateElements<T, RankTwo>;
  const Region region(exec, routine, "elements");
  const index_t size = triangle_number(a.rows);
  Vector<T> packed{a.data, {size}, {a.row.step}};
  const auto past_boundary = [](const T* address) {
    return misalignment(address, bytes_of<T>(warp_size)) / bytes_of<T>(1);
  };
  index_t lead = past_boundary(packed.data());
  if (a.above == 0) {
    packed = reversed(packed);
    update.x = reversed(update.x);
    update.y = reversed(update.y);
    lead = warp_size - 1 - past_boundary(packed.data());
  }
  launch_teams("weft::blas::update", exec, ceil_div(lead + size, team_size * Kernel::per_thread),
               Kernel{update, packed, static_cast<int>(lead)});
}

}  // namespace weft::blas::detail
