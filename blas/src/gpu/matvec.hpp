#pragma once

#include "gpu/matvec_diagonals.hpp"
#include "gpu/matvec_lines.hpp"
#include "gpu/matvec_stretches.hpp"
#include "gpu/matvec_tiles.hpp"

namespace weft::blas::detail {

template <class T>
bool suits_tiles(const Matvec<T>& matvec) {
  /// A shorter line would leave most of a tile's lanes idle.
  constexpr index_t shortest_line = 192;
  /// Tiles need a second kernel. So do lines in place, which are the faster only up to here.
  constexpr index_t most_outputs_in_place = 512;
  return !matvec.a.runs_along_diagonals() && matvec.longest_line() >= shortest_line &&
         (!is_small(matvec) || (matvec.is_in_place() && matvec.outputs() > most_outputs_in_place));
}

template <class Exec, class T>
void run_matvec(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& a,
                const Vector<const T>& x, const Scaling<T>& scaling, const Vector<T>& y) {
  const Matvec<T> matvec(a, one_column(x), scaling, one_column(y));
  if (suits_tiles(matvec)) {
    const Region region(exec, routine, "tiles");
    with_directions(matvec, [&](auto by_rows, auto by_columns) {
      constexpr bool both = decltype(by_rows)::value && decltype(by_columns)::value;
      TiledMatvec<T, std::conditional_t<both, TwoWayTiles<T>, OneWayTiles<T>>>(exec, matvec)
          .template run<decltype(by_rows)::value, decltype(by_columns)::value>(exec);
    });
  } else if (suits_diagonals(exec, matvec)) {
    const Region region(exec, routine, "diagonals");
    a.is_mirrored() ? launch_diagonals<true>(exec, matvec) : launch_diagonals<false>(exec, matvec);
  } else if (suits_stretches(matvec)) {
    const Region region(exec, routine, "stretches");
    multiply_by_stretches(exec, matvec);
  } else {
    const Region region(exec, routine, "lines");
    multiply_by_lines(exec, matvec);
  }
}

}  // namespace weft::blas::detail
