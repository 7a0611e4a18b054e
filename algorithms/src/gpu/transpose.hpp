#pragma once

// The GPU's transpose: a team loads a tile in the order of the input, and stores it in that of the output.

#include "algorithms/src/gpu/tile_loads.hpp"

namespace weft::detail {

template <class Word>
struct TransposeTiles {
  using Tile = WordTile<Word>;
  struct Scratch {
    Word tile[Tile::capacity + Tile::capacity / 4];
  };

  FromMemory<Word> source;
  std::byte* dst;
  TileGrid grid;
  TileSweep load;
  TileSweep store;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    auto* tile = reinterpret_cast<std::byte*>(team.scratch<Scratch>().tile);
    const Offsets<tile_sides> at = grid(team.league_rank());
    Tile::load(load, team.team_rank(), source, at[read_side], tile);
    const TileSweep::Place own = store.place_of(team.team_rank());
    const Cursor<std::byte> first(dst + at[written_side] + own.offset);
    team.team_barrier();
    store.for_each_pass<Tile::passes>(own, [&](int, const auto& pass) {
      store_word(first.at(pass.offset), load_word<Word>(tile + own.slot + pass.slot));
    });
  }

  static TileAxes loaded_axes(const Tiling& tiling) {
    return tiling.inside(read_side).where([](const TileAxis& axis) { return !axis.repeats(); });
  }

  /// In the output's order. A stride of an odd number of banks sends a warp's words to different ones.
  static bool arrange(Tiling& tiling) {
    constexpr index_t bank = max(4, sizeof(Word));
    /// Padding fewer would waste too much.
    constexpr index_t min_padded = 8;
    index_t bytes = sizeof(Word);
    for (int r = 0; r < tiling.rank(); ++r) {
      TileAxis& axis = tiling.axis(written_side, r);
      if (axis.repeats() || axis.size == 1) continue;
      axis.slot = bytes < min_padded * bank ? bytes : (ceil_div(bytes, bank) | 1) * bank;
      bytes = axis.slot * axis.size;
    }
    return bytes <= bytes_of<Scratch>(1) && TileSweep::passes(loaded_axes(tiling)) <= Tile::passes &&
           TileSweep::passes(tiling.inside(written_side)) <= Tile::passes;
  }
};

template <class Word, class Exec>
void transpose_on_gpu(const Exec& exec, const TransferNest& nest, const std::byte* src, std::byte* dst) {
  using Kernel = TransposeTiles<Word>;
  Tiling tiling(nest);
  tiling.grow(Kernel::arrange, true);
  const TileGrid grid(tiling.outside());
  launch_teams<Kernel::Tile::occupancy>(
      "weft::transpose", exec, grid.tiles(),
      Kernel{{src}, dst, grid, {Kernel::loaded_axes(tiling), read_side}, {tiling.inside(written_side), written_side}});
}

}  // namespace weft::detail
