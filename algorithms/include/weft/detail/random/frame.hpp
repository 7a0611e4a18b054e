#pragma once

#include <weft/detail/random/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/random/host/fill.hpp>
#endif
#ifdef WEFT_TUNED_GPU
#include <weft/detail/random/gpu/columns.hpp>
#include <weft/detail/random/gpu/line.hpp>
#include <weft/detail/random/gpu/tiles.hpp>
#endif

namespace weft::detail {

enum class RandomPath { Line, Columns, Runs, Tiles };
constexpr auto labels_of(RandomPath /*any*/) { return std::array{"line", "columns", "runs", "tiles"}; }

#ifdef WEFT_ENABLE_TUNED
template <class Exec, class Sequence, class Value>
void fill_random_nest(OnHost /*schedule*/, const Exec& exec, const Sequence& sequence, Value* out,
                      const RandomNest& nest) {
  using Path = RandomPath;
  const auto matrix = detail::as_columns(nest, out, RandomRun<Sequence>::max_values / random_row_unit);
  const Path path = detail::choose<Path>("fill_random", {{Path::Columns, true, matrix.has_value()},
                                                         {Path::Tiles, true, last_axis(nest) != 0},
                                                         {Path::Runs, true, nest.rank > 0 && last_axis(nest) == 0}});
  const Region region(exec, "fill_random", path);
  if (path == Path::Columns) return detail::fill_random_rows(exec, sequence, *matrix);
  if (path == Path::Tiles) return detail::fill_random_tiles(exec, sequence, out, nest);
  detail::fill_random_runs(exec, sequence, out, nest);
}
#endif

#ifdef WEFT_TUNED_GPU
template <class Exec, class Sequence, class Value>
void fill_random_nest(OnGpu /*schedule*/, const Exec& exec, const Sequence& sequence, Value* out,
                      const RandomNest& nest) {
  using Path = RandomPath;
  using Columns = RandomColumns<Sequence>;
  const bool is_contiguous = nest.rank == 0 || (nest.rank == 1 && nest.axis[0].stride[run_address] == 1);
  const auto matrix = detail::as_columns(nest, out, Columns::max_columns);
  const Path path = detail::choose<Path>("fill_random", {{Path::Line, true, is_contiguous},
                                                         {Path::Columns, true, matrix && last_axis(nest) == 1},
                                                         {Path::Tiles, true, nest.rank > 0}});
  const Region region(exec, "fill_random", path);
  if (path == Path::Line) {
    const RandomVectors<Exec, Sequence> line({sequence, out, {nest.size(), {1, 1, 0}}});
    detail::launch_teams("weft::fill_random", exec, ceil_div(line.blocks(), team_size * line.per_call), line);
  } else if (path == Path::Columns) {
    const int rows_per_team = static_cast<int>(Columns::capacity / matrix->extent(1) / warp_size * warp_size);
    detail::launch_teams("weft::fill_random", exec, ceil_div(matrix->extent(0), rows_per_team),
                         Columns{sequence, *matrix, rows_per_team});
  } else {
    const RandomTiles<Sequence> tiles{detail::plan_random_tiles(nest, Sequence::width, sizeof(Value)), sequence, out};
    detail::launch_teams("weft::fill_random", exec, tiles.grid.tiles(), tiles);
  }
}
#endif

}  // namespace weft::detail
