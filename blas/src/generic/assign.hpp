#pragma once

#include "blas/src/generic/assign_block.hpp"

#include "blas/src/generic/strips.hpp"

namespace weft::blas::detail {

/// Each call takes a few elements of one row of a tile.
template <class T>
struct AssignTiles {
  static constexpr int side = 32;
  static constexpr int per_call = 4;
  static constexpr int columns_apart = side / per_call;
  static constexpr int calls_in_tile = side * columns_apart;

  Operand<T> src;
  Output<T> out;
  Strips strips;
  Divisor tiles;  // of a member

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const auto tile = static_cast<std::uint32_t>(call / calls_in_tile);
    const Strips::Tile at = strips.tile(out.c, tiles.remainder(tile));
    if (at.is_empty) return;
    const Operand<T> from = src.member(tiles.quotient(tile));
    const Output<T> to = out.member(tiles.quotient(tile));
    const bool mirrored = src.is_symmetric() && !src.stored.stores(at.row, at.col);
    const auto place = static_cast<unsigned>(call) % calls_in_tile;
    // Where the source runs the other way, 32 neighbours take 8 rows of 4 columns, which are whole sectors of both.
    const bool is_transposed = src.stored.runs_down_columns() == mirrored;
    const index_t i = at.row + (is_transposed ? place % 8 + place / 32 % 4 * 8 : place % side);
    const index_t j = at.col + (is_transposed ? place / 8 % 4 + place / 128 * 4 : place / side);

    T loaded[per_call];
    WEFT_UNROLL
    for (int k = 0; k < per_call; ++k) {
      loaded[k] = out.stores(i, j + k * columns_apart) ? from(i, j + k * columns_apart) : T(0);
    }
    WEFT_UNROLL
    for (int k = 0; k < per_call; ++k) {
      if (out.stores(i, j + k * columns_apart)) to.store(i, j + k * columns_apart, loaded[k]);
    }
  }
};

template <class Exec, class T>
void run_assign(Generic /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& src,
                const Output<T>& out) {
  using Kernel = AssignTiles<T>;
  const Region region(exec, routine, "generic");
  const Strips strips(out.c, Kernel::side, Kernel::side);
  for_each_index("weft::blas::assign", exec, out.c.stack.members * strips.tiles() * Kernel::calls_in_tile,
                 Kernel{src, out, strips, Divisor(strips.tiles())}, Kernel::per_call);
}

}  // namespace weft::blas::detail
