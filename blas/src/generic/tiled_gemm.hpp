#pragma once

// GEMM on a device that has no vendor's library: the register tiles of a batch, in an order that lets a team's threads
// share their rows and columns through the cache.

#include "blas/src/generic/product_tiles.hpp"

namespace weft::blas::detail {

template <class T>
struct GemmTile {
  using Tiles = ProductTiles<T, false>;

  Tiles tiles;
  /// The tiles of a team. Each row of an A by rows is a sector of its own, so fewer threads take different ones.
  int down = tiles.a.stored.runs_down_columns() ? 32 : 8;
  int across = usual_team / down;
  index_t teams_down = ceil_div(tiles.tiles_down, down);
  index_t teams_across = ceil_div(tiles.out.c.cols, across* Tiles::cols);

  index_t calls() const { return tiles.out.c.stack.members * teams_down * teams_across * usual_team; }

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t team = call / usual_team;
    const auto rank = static_cast<int>(call % usual_team);
    const index_t top = team % teams_down * down + rank % down;
    const index_t tile_across = team / teams_down % teams_across * across + rank / down;
    if (top >= tiles.tiles_down || tile_across * Tiles::cols >= tiles.out.c.cols) return;
    const index_t member = team / teams_down / teams_across;
    Tiles{tiles.a.member(member), tiles.b.member(member), tiles.out.member(member), tiles.tiles_down}(Sequential{}, top,
                                                                                                      tile_across);
  }
};

/// Of operands in full storage.
template <class Exec, class T>
void tiled_gemm(const Exec& exec, const Operand<T>& a, const Operand<T>& b, const Output<T>& out) {
  const GemmTile<T> tile{{a, b.transposed(), out}};
  for_each_index("weft::blas::gemm", exec, tile.calls(), tile);
}

}  // namespace weft::blas::detail
