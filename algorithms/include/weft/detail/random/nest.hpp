#pragma once

// How the row-major order of a random sequence lies in storage of any order.

#include <optional>
#include <weft/detail/base/nest.hpp>
#include <weft/detail/base/operands.hpp>

namespace weft::detail {

/// The streams: an element's place in storage, its row-major index, and where its run starts on the last axis.
enum : int { run_address, run_index, run_start, run_streams };
using RandomNest = Nest<run_streams>;

/// In the order of the storage.
inline RandomNest random_nest(const Box& box) {
  RandomNest nest;
  index_t inner_size = 1;
  for (int r = box.rank - 1; r >= 0; inner_size *= box.extent[r--]) {
    nest.add({box.extent[r], {box.stride[r] / box.element_bytes, inner_size, 0}});
  }
  nest.simplify();
  return nest;
}

/// The axis along which the sequence runs, or 0 for a nest without axes.
inline int last_axis(const RandomNest& nest) {
  int last = 0;
  while (last + 1 < nest.rank && nest.axis[last].stride[run_index] != 1) ++last;
  return last;
}

inline RandomNest cut_into_runs(RandomNest nest, index_t length) {
  Axis<run_streams>& along = nest.axis[last_axis(nest)];
  along = {ceil_div(along.extent, length), {length * along.stride[run_address], length, length}};
  return nest;
}

/// The storage as a matrix whose rows follow each other in the sequence, if it is one with few columns.
template <class Value>
std::optional<Strided<Value, 2>> as_columns(const RandomNest& nest, Value* out, index_t max_columns) {
  const int last = nest.rank == 2 ? last_axis(nest) : 1;
  const Axis<run_streams>& rows = nest.axis[1 - last];
  const Axis<run_streams>& columns = nest.axis[last];
  if (nest.rank > 2 || columns.extent > max_columns) return std::nullopt;
  return Strided<Value, 2>{out, {rows.extent, columns.extent}, {rows.stride[run_address], columns.stride[run_address]}};
}

}  // namespace weft::detail
