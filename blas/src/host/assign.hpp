#pragma once

#include <weft/detail/host/transpose.hpp>
#include "blas/src/generic/assign_block.hpp"

#include "blas/src/generic/strips.hpp"

namespace weft::blas::detail {

/// A tile of complex doubles fills half of the L1 cache.
inline constexpr int tile_side = 32;

/// A whole tile off the diagonal needs no test for each element. Returns whether this is one.
template <class T>
bool assign_plain_tile(const Operand<T>& src, const Output<T>& out, index_t top, index_t left) {
  const index_t bottom = top + tile_side - 1;
  const index_t right = left + tile_side - 1;
  if (!out.stores(bottom, left) || !out.stores(top, right) || (top <= right && left <= bottom)) return false;
  const bool held = src.stored.stores(bottom, left) && src.stored.stores(top, right);
  const Matrix<const T> from = held ? src.stored : src.stored.transposed();
  if (!held && !(src.is_symmetric() && from.stores(bottom, left) && from.stores(top, right))) return false;
  const bool conjugate = held ? src.conjugated : src.mirror_is_conjugated();
  const bool down = from.runs_down_columns();

  // A tile's lines are too short for the CPU's own prefetcher: ask for this target, and for the next source.
  for (int j = 0; j < tile_side; ++j) {
    prefetch_lines(&out.c(top, left + j), bytes_of<T>(tile_side));
    prefetch_lines(down ? &from(top + tile_side, left + j) : &from(top + tile_side + j, left), bytes_of<T>(tile_side));
  }
  alignas(cache_line) std::byte transposed[sizeof(T) * tile_side * tile_side];
  if (!down) {
    const std::byte* rows[tile_side + transpose_side];
    for (int i = 0; i < tile_side + transpose_side; ++i) rows[i] = bytes_at(&from(top + i, left));
    transpose_block<T>([&](index_t i) { return rows[i]; }, bytes_of<T>(from.col.step), tile_side, tile_side, transposed,
                       constant<sizeof(T)>, bytes_of<T>(tile_side));
  }
  const Scaling<T> scaling{T(1), out.scaling.beta};
  const index_t in_step = down ? from.row.step : 1;
  const index_t out_step = out.c.row.step;
  for (int j = 0; j < tile_side; ++j) {
    const T* in = down ? &from(top, left + j) : reinterpret_cast<const T*>(transposed) + j * tile_side;
    T* column = &out.c(top, left + j);
    for (int i = 0; i < tile_side; ++i) scaling.store(column[i * out_step], conjugate_if(conjugate, in[i * in_step]));
  }
  return true;
}

template <class Exec, class T>
void run_assign(OnHost /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& src,
                const Output<T>& out) {
  const Region region(exec, routine, "assign");
  const Strips strips(out.c, tile_side, tile_side);
  const auto assign_strip = [&](Sequential alone, index_t strip) {
    const Operand<T> from = src;  // copies, which no store can alias
    const Output<T> to = out;
    for (index_t top = strips.top(to.c, strip); top < strips.bottom(to.c, strip); top += tile_side) {
      if (assign_plain_tile(from, to, top, strip * tile_side)) continue;
      assign_block(alone, from, to, {top, top + tile_side}, part_of(to.c.cols, tile_side, strip));
    }
  };
  for_each_block("weft::blas::assign", exec, strips.count, strips.tiles_in_strip.value() * tile_side * tile_side, {},
                 assign_strip);
}

}  // namespace weft::blas::detail
