#pragma once

#include <weft/blas/detail/generic/assign.hpp>
#include <weft/detail/host/transpose.hpp>

#include "generic/strips.hpp"

namespace weft::blas::detail {

/// A tile of complex doubles fills half of the L1 cache.
inline constexpr int host_tile_side = 32;

/// A whole tile off the diagonal needs no test for each element. Returns whether this is one.
template <class T>
bool assign_plain_tile(const Operand<T>& src, const Output<T>& out, index_t top, index_t left) {
  constexpr int side = host_tile_side;
  const index_t bottom = top + side - 1;
  const index_t right = left + side - 1;
  if (!out.holds(bottom, left) || !out.holds(top, right) || (top <= right && left <= bottom)) return false;
  const bool held = src.stored.holds(bottom, left) && src.stored.holds(top, right);
  const Matrix<const T> from = held ? src.stored : src.stored.transposed();
  if (!held && !(src.is_mirrored() && from.holds(bottom, left) && from.holds(top, right))) return false;
  const bool conjugate = held ? src.conjugated : src.mirror_is_conjugated();
  const bool down = from.runs_down_columns();

  // A tile's lines are too short for the CPU's own prefetcher: ask for this target, and for the next source.
  for (int j = 0; j < side; ++j) {
    prefetch_lines(&out.c(top, left + j), bytes_of<T>(side));
    prefetch_lines(down ? &from(top + side, left + j) : &from(top + side + j, left), bytes_of<T>(side));
  }
  alignas(cache_line) std::byte turned[bytes_of<T>(side * side)];
  if (!down) {
    const std::byte* rows[side + turn_side];
    for (int i = 0; i < side + turn_side; ++i) rows[i] = bytes_at(&from(top + i, left));
    turn<T>([&](index_t i) { return rows[i]; }, bytes_of<T>(from.col.step), side, side, turned, constant<sizeof(T)>,
            bytes_of<T>(side));
  }
  const Scaling<T> scaling{T(1), out.scaling.beta};
  const index_t in_step = down ? from.row.step : 1;
  const index_t out_step = out.c.row.step;
  for (int j = 0; j < side; ++j) {
    const T* in = down ? &from(top, left + j) : reinterpret_cast<const T*>(turned) + j * side;
    T* column = &out.c(top, left + j);
    for (int i = 0; i < side; ++i) scaling.store(column[i * out_step], conjugate_if(conjugate, in[i * in_step]));
  }
  return true;
}

template <class Exec, class T>
void run_assign(OnHost /*schedule*/, const char* routine, const Exec& exec, const Operand<T>& src,
                const Output<T>& out) {
  constexpr int side = host_tile_side;
  const Region region(exec, routine, "assign");
  const Strips strips(out.c, side, side);
  const auto assign_strip = [&](Sequential alone, index_t strip) {
    const Operand<T> from = src;  // copies, which no store can alias
    const Output<T> to = out;
    for (index_t top = strips.top(to.c, strip); top < strips.bottom(to.c, strip); top += side) {
      if (assign_plain_tile(from, to, top, strip * side)) continue;
      assign_block(alone, from, to, {top, top + side}, part_of(to.c.cols, side, strip));
    }
  };
  for_each_block("weft::blas::assign", exec, strips.count, strips.tiles_in_strip.value() * side * side, {},
                 assign_strip);
}

}  // namespace weft::blas::detail
