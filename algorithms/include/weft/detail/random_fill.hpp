#pragma once

// Writes a random sequence in row-major order to storage of any order, wasting few of the values that each block gives.

#include <weft/detail/elementwise.hpp>
#include <weft/detail/nest.hpp>
#include <weft/detail/samplers.hpp>

namespace weft::detail {

/// Storage with one stride, in the sequence's own order: a thread for each block.
template <class Sequence>
struct RandomLine {
  using T = typename Sequence::T;
  static constexpr int width = Sequence::width;
  Sequence sequence;
  T* out;
  index_t size;
  index_t stride;
  index_t first_index;  // of block 0, which may start before the output does
  bool takes_packets;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t block) const {
    const index_t first = first_index + block * width;
    const RandomBlock<T> values = sequence.block_of(first);
    if (takes_packets && first >= 0 && first + width <= size) {
      *reinterpret_cast<RandomBlock<T>*>(out + first) = values;
    } else {
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) {
        if (first + k >= 0 && first + k < size) out[(first + k) * stride] = values.at[k];
      }
    }
  }
};

/// The streams of a RandomRuns.
enum : int { run_address, run_index, run_start, run_streams };

/// Any storage: a thread for each short run of the last axis. Neighbouring threads write neighbouring elements at the
/// same time, whichever lane of a block their runs start in.
template <class Sequence>
struct RandomRuns {
  using T = typename Sequence::T;
  static constexpr int width = Sequence::width;
  Sequence sequence;
  T* out;
  Decoder<run_streams> decode;
  index_t axis_extent;
  index_t stride;
  int run_length;

  KOKKOS_FUNCTION void operator()(index_t run) const {
    const Offsets<run_streams> at = decode(static_cast<std::uint32_t>(run));
    const int length = static_cast<int>(least(run_length, axis_extent - at[run_start]));
    const int lane = sequence.lane_of(at[run_index]);
    RandomBlock<T> current = sequence.block_of(at[run_index]);
    for (int done = 0; done < length; done += width) {
      RandomBlock<T> next = current;
      if (done + width - lane < length) next = sequence.block_of(at[run_index] + done + width);
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) {
        const T value = lane + k < width ? pick(current, lane + k) : pick(next, lane + k - width);
        if (done + k < length) out[at[run_address] + (done + k) * stride] = value;
      }
      current = next;
    }
  }
};

template <class Sequence, class Out>
struct RandomElement {
  Sequence sequence;
  Out out;

  KOKKOS_FUNCTION auto operator()(const MultiIndex<rank_of<Out>>& index) const {
    index_t row_major = 0;
    for (int r = 0; r < rank_of<Out>; ++r) row_major = row_major * extent_of(out, r) + index[r];
    return sequence[row_major];
  }
};

template <class Exec, class Sequence>
void fill_random_box(const Exec& exec, const Sequence& sequence, const Box& box) {
  using T = typename Sequence::T;
  constexpr int width = Sequence::width;
  if (box.size() == 0) return;
  T* out = reinterpret_cast<T*>(box.data);
  Nest<run_streams> nest;
  index_t inner_size = 1;
  for (int r = box.rank - 1; r >= 0; inner_size *= box.extent[r--]) {
    nest.add({box.extent[r], {box.stride[r] / box.element_bytes, inner_size, 0}});
  }
  nest.simplify();

  if (nest.rank <= 1) {
    const Region region("weft::fill_random[line]");
    const index_t size = nest.axis[0].extent;
    const index_t stride = nest.axis[0].stride[run_address];
    const index_t lead = sequence.lane_of(0);
    const bool takes_packets = stride == 1 && misalignment(out, sizeof(RandomBlock<T>)) == lead * box.element_bytes;
    /// Blocks for a thread: with fewer, preparing Philox's round keys shows in the time.
    constexpr int per_thread = 4;
    return for_each_index<per_thread>("weft::fill_random", exec, ceil_div(lead + size, width),
                                      RandomLine<Sequence>{sequence, out, size, stride, -lead, takes_packets});
  }

  const Region region("weft::fill_random[runs]");
  int last = 0;
  while (nest.axis[last].stride[run_index] != 1) ++last;
  const Axis<run_streams> along = nest.axis[last];
  const index_t stride = along.stride[run_address];
  // A run that starts inside a block costs one block more, so runs are long unless that would scatter a warp's stores.
  const int run_length = is_gpu<Exec> && last == 0 && along.extent > 2 * width ? width : 8 * width;
  nest.axis[last] = {ceil_div(along.extent, run_length), {run_length * stride, run_length, run_length}};
  for_each_piece(nest, [&](const Nest<run_streams>& piece) {
    for_each_index("weft::fill_random", exec, piece.size(),
                   RandomRuns<Sequence>{sequence, out, Decoder<run_streams>(piece), along.extent, stride, run_length});
  });
}

}  // namespace weft::detail
