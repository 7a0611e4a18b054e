#include <weft/detail/random/gpu/tiles.hpp>

namespace weft::detail {
namespace {

static_assert(int{run_address} == written_side && int{run_index} == read_side);

/// Sets the slots, and returns the tile's axes with its lines of the sequence as one axis of blocks.
TileAxes arrange_blocks(Tiling& tiling, int width) {
  int r = 0;
  index_t length = 1;
  for (; r < tiling.rank() && tiling.axis(read_side, r).stride[read_side] == length; ++r) {
    tiling.axis(read_side, r).slot = length;
    length *= tiling.axis(read_side, r).size;
  }
  const index_t blocks = ceil_div(length + width - 1, width);
  TileAxes axes;
  axes.add({blocks, {0, width}, blocks, width});
  for (index_t slots = (blocks + 1) * width - 1; r < tiling.rank(); ++r) {
    TileAxis& axis = tiling.axis(read_side, r);
    axis.slot = slots;
    slots *= axis.size;
    if (axis.size > 1) axes.add(axis);
  }
  return axes;
}

}  // namespace

RandomTilePlan plan_random_tiles(const RandomNest& nest, int width, index_t value_bytes) {
  using Plan = RandomTilePlan;
  const auto arrange = [width](Tiling& tiling) {
    const TileAxes blocks = arrange_blocks(tiling, width);
    const TileAxis& outermost = blocks.end()[-1];
    return width + outermost.slot * outermost.size <= Plan::slots(width) &&
           TileSweep::passes(blocks) <= Plan::making_passes &&
           TileSweep::passes(tiling.inside(written_side)) <= Plan::passes(width);
  };
  Tiling tiling(nest);
  tiling.grow(arrange, true);
  const TileAxes blocks = arrange_blocks(tiling, width);
  const TileGrid grid(tiling.outside());
  for (int r = 0; r < tiling.rank(); ++r) tiling.axis(written_side, r).stride[written_side] *= value_bytes;
  constexpr int never = 31;
  return {grid,
          {blocks, read_side},
          {tiling.inside(written_side), written_side},
          tiling.axis(written_side, 0).slot % warp_size == warp_size - 1 ? never : std::countr_zero(0U + warp_size)};
}

}  // namespace weft::detail
