#pragma once

#include <weft/detail/random/gpu/columns.hpp>
#include <weft/detail/random/gpu/line.hpp>
#include <weft/detail/random/gpu/tiles.hpp>

namespace weft::detail {

template <class Exec, class Sequence, class Value>
void fill_random_nest(OnGpu /*schedule*/, const Exec& exec, const Sequence& sequence, Value* out,
                      const RandomNest& nest) {
  if (nest.rank == 0 || (nest.rank == 1 && nest.axis[0].stride[run_address] == 1)) {
    const Region region(exec, "fill_random", "packets");
    const RandomPackets<Exec, Sequence> line({sequence, out, {nest.size(), {1, 1, 0}}});
    return detail::launch_teams("weft::fill_random", exec, ceil_div(line.blocks(), team_size * line.per_call), line);
  }
  using Columns = RandomColumns<Sequence>;
  if (const auto matrix = detail::as_columns(nest, out, Columns::most_columns); matrix && last_axis(nest) == 1) {
    const Region region(exec, "fill_random", "columns");
    const int rows_per_team = static_cast<int>(Columns::capacity / matrix->extent(1) / warp_size * warp_size);
    return detail::launch_teams("weft::fill_random", exec, ceil_div(matrix->extent(0), rows_per_team),
                                Columns{sequence, *matrix, rows_per_team});
  }
  const Region region(exec, "fill_random", "tiles");
  const RandomTiles<Sequence> tiles{detail::plan_random_tiles(nest, Sequence::width, sizeof(Value)), sequence, out};
  detail::launch_teams("weft::fill_random", exec, tiles.grid.tiles(), tiles);
}

}  // namespace weft::detail
