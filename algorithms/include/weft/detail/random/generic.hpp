#pragma once

// Writes a random sequence in row-major order to storage of any order, wasting few of the values that each block gives.

#include <weft/detail/base/elementwise.hpp>
#include <weft/detail/random/nest.hpp>
#include <weft/detail/random/samplers.hpp>

namespace weft::detail {

/// Storage with one stride, in the sequence's own order.
template <class Exec, class Sequence>
struct RandomLine {
  /// Blocks for a call: with fewer, preparing Philox's round keys shows in the time.
  static constexpr int per_call = 16;
  static constexpr int apart = side_by_side<Exec>;
  using Value = typename Sequence::Value;
  static constexpr int width = Sequence::width;
  Sequence sequence;
  Value* out;
  index_t size;
  index_t stride;
  index_t first_index;  // of block 0, which may start before the output does
  bool takes_vectors;

  RandomLine(const Sequence& values, Value* first, const Axis<run_streams>& axis)
      : sequence(values),
        out(first),
        size(axis.extent),
        stride(axis.stride[run_address]),
        first_index(-values.lane_of(0)),
        takes_vectors(stride == 1 &&
                      detail::misalignment(out, sizeof(RandomBlock<Value>)) == bytes_of<Value>(-first_index)) {}

  index_t blocks() const { return ceil_div(size - first_index, width); }

  /// A call that meets no edge skips the checks, which cost a third as much as Philox does.
  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t block = detail::first_item<Exec>(call, per_call);
    const index_t first = first_index + block * width;
    if (takes_vectors && first >= 0 && first + ((per_call - 1) * apart + 1) * width <= size) {
      auto* accesses = reinterpret_cast<RandomBlock<Value>*>(out + first);
      const std::uint64_t number = sequence.place(first) / width;
      WEFT_UNROLL_BY(8)
      for (int k = 0; k < per_call; ++k) accesses[k * apart] = sequence.block(number + k * apart);
    } else {
      WEFT_UNROLL_BY(1)
      for (int k = 0; k < per_call && first + k * apart * width < size; ++k) store_block(block + k * apart);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_block(index_t block) const {
    const index_t first = first_index + block * width;
    const RandomBlock<Value> values = sequence.block_of(first);
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) {
      if (first + k >= 0 && first + k < size) out[(first + k) * stride] = values.at[k];
    }
  }
};

/// A few long columns, from the start of a block on. A thread takes as many rows as a block has values, and so makes
/// whole blocks and stores whole vectors.
template <class Sequence>
struct RandomRows {
  using Value = typename Sequence::Value;
  static constexpr int width = Sequence::width;
  static constexpr int max_columns = 4;
  Sequence sequence;
  Strided<Value, 2> out;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t columns = out.extent(1);
    RandomBlock<Value> blocks[max_columns] = {};
    WEFT_UNROLL
    for (int k = 0; k < max_columns; ++k) {
      if (k < columns) blocks[k] = sequence.block(sequence.place(0) / width + call * columns + k);
    }
    columns == 2   ? store<2>(blocks, call * width)
    : columns == 3 ? store<3>(blocks, call * width)
                   : store<4>(blocks, call * width);
  }

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void store(const RandomBlock<Value> (&blocks)[max_columns], index_t row) const {
    WEFT_UNROLL
    for (int column = 0; column < Columns; ++column) {
      RandomBlock<Value> access;
      WEFT_UNROLL
      for (int k = 0; k < width; ++k)
        access.at[k] = blocks[(k * Columns + column) / width].at[(k * Columns + column) % width];
      Value* to = &out(row, column);
      if (out.stride(0) == 1 && row + width <= out.extent(0) && detail::misalignment(to, sizeof(access)) == 0) {
        *reinterpret_cast<RandomBlock<Value>*>(to) = access;
        continue;
      }
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) {
        if (row + k < out.extent(0)) to[k * out.stride(0)] = access.at[k];
      }
    }
  }
};

/// Any storage: a thread for each short run of the last axis. Neighbouring threads write neighbouring elements at the
/// same time, whichever lane of a block their runs start in.
template <class Sequence>
struct RandomRuns {
  using Value = typename Sequence::Value;
  static constexpr int width = Sequence::width;
  Sequence sequence;
  Value* out;
  Decoder<run_streams> decode;
  index_t axis_extent;
  index_t stride;
  int run_length;

  KOKKOS_FUNCTION void operator()(index_t run) const {
    const Offsets<run_streams> at = decode(static_cast<std::uint32_t>(run));
    const int length = static_cast<int>(min(run_length, axis_extent - at[run_start]));
    const int lane = sequence.lane_of(at[run_index]);
    RandomBlock<Value> current = sequence.block_of(at[run_index]);
    for (int done = 0; done < length; done += width) {
      RandomBlock<Value> next = current;
      if (done + width - lane < length) next = sequence.block_of(at[run_index] + done + width);
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) {
        const Value value = lane + k < width ? detail::pick(current, lane + k) : detail::pick(next, lane + k - width);
        if (done + k < length) out[at[run_address] + (done + k) * stride] = value;
      }
      current = next;
    }
  }
};

template <class Exec, class Sequence, class Value>
void fill_random_nest(Generic /*schedule*/, const Exec& exec, const Sequence& sequence, Value* out,
                      const RandomNest& nest) {
  constexpr int width = Sequence::width;
  const Region region(exec, "fill_random", "generic");
  if (nest.rank <= 1) {
    const RandomLine<Exec, Sequence> line(sequence, out, nest.axis[0]);
    return detail::for_each_index("weft::fill_random", exec, detail::calls_for<Exec>(line.blocks(), line.per_call),
                                  line, line.per_call * width);
  }

  using Rows = RandomRows<Sequence>;
  const auto matrix = detail::as_columns(nest, out, Rows::max_columns);
  if (matrix && last_axis(nest) == 1 && sequence.lane_of(0) == 0) {
    return detail::for_each_index("weft::fill_random", exec, ceil_div(matrix->extent(0), width),
                                  Rows{sequence, *matrix}, matrix->extent(1) * width);
  }

  // A run that starts inside a block costs one block more, so runs are long unless that would scatter the stores.
  constexpr int blocks_in_long_run = 8;
  const int last = last_axis(nest);
  const Axis<run_streams> along = nest.axis[last];
  const int length = last == 0 && along.extent > 2 * width ? width : blocks_in_long_run * width;
  detail::for_each_piece(cut_into_runs(nest, length), [&](const RandomNest& piece) {
    const RandomRuns<Sequence> runs{sequence, out, Decoder<run_streams>(piece), along.extent, along.stride[run_address],
                                    length};
    detail::for_each_index("weft::fill_random", exec, piece.size(), runs, length);
  });
}

template <class Sequence, class Out>
struct RandomElement {
  Sequence sequence;
  Out out;

  KOKKOS_FUNCTION auto operator()(const MultiIndex<rank_of<Out>>& index) const {
    index_t row_major = 0;
    for (int r = 0; r < rank_of<Out>; ++r) row_major = row_major * detail::extent_of(out, r) + index[r];
    return sequence[row_major];
  }
};

/// For an AoSoA field, whose first axis has no single stride.
template <class Exec, class Sequence, class Out>
void fill_random_fields(Generic /*schedule*/, const Exec& exec, const Sequence& sequence, const Out& out) {
  const Region region(exec, "fill_random", "generic");
  detail::generate_elements("weft::fill_random", exec, out, RandomElement<Sequence, Out>{sequence, out});
}

}  // namespace weft::detail
