#pragma once

// Writes the output in the order of its memory, and fetches each word from wherever the nest says.

#include "algorithms/src/generic/words.hpp"

namespace weft::detail {

/// The stores of a thread. With one, starting a device's threads takes longer than the memory does.
inline constexpr int stores_per_thread = 4;

/// The first thread starts at a multiple of this many bytes. Kokkos's allocations do not, and neighbouring threads that
/// straddle it write slower.
inline constexpr index_t store_alignment = 4096;

template <class Exec, class Word, class Source>
struct StreamWords {
  static constexpr int apart = side_by_side<Exec>;
  Source source;
  std::byte* dst;
  Decoder<transfer_streams> decode;
  std::uint32_t size;
  std::uint32_t lead;  // the words from the first thread's start to the output's

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const std::uint32_t first = static_cast<std::uint32_t>(first_item<Exec>(call, stores_per_thread)) - lead;
    std::uint32_t position[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) position[k] = Kokkos::min(first + k * apart, size - 1);
    Offsets<transfer_streams> at[stores_per_thread];
    decode(position, at);
    Word word[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) word[k] = source(at[k][from_stream]);
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) {
      if (first + k * apart < size) store_word(dst + at[k][to_stream], word[k]);
    }
  }
};

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void store_vector(Generic /*schedule*/, std::byte* address, const Value& access) {
  store_word(address, access);
}

/// For an output without gaps: gathers words into 16-byte stores. A "plane" is the nest's first two axes, within which
/// the next word's offset follows from the last without a division. Index arithmetic bounds this kernel, so its offsets
/// into the input have 32 bits.
template <class Exec, class Word, class Source>
struct StreamVectors {
  static constexpr int apart = side_by_side<Exec>;
  static constexpr int width = vector_access_bytes / sizeof(Word);
  Source source;
  std::byte* dst;
  Decoder<transfer_streams, std::uint32_t> decode;
  int size;
  int lead;  // as in StreamWords
  Divisor row;
  Divisor plane;
  std::uint32_t word_step;
  std::uint32_t row_step;  // from the last word of a row to the first of the next

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const int first = static_cast<int>(first_item<Exec>(call, stores_per_thread)) * width - lead;
    std::uint32_t position[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) position[k] = Kokkos::max(0, Kokkos::min(start(first, k), size - 1));
    Offsets<transfer_streams, std::uint32_t> at[stores_per_thread];
    decode(position, at);

    AlignedVector<Word, width> access[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) {
      if (is_whole(start(first, k))) access[k] = gather(start(first, k), at[k][from_stream]);
    }
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) {
      const int begin = start(first, k);
      if (is_whole(begin)) {
        store_vector(Schedule<Exec>{}, address(begin), access[k]);
      } else {
        WEFT_UNROLL_BY(1)
        for (int w = Kokkos::max(begin, 0); w < Kokkos::min(begin + width, size); ++w) {
          store_word(address(w), source(decode(w)[from_stream]));
        }
      }
    }
  }

 private:
  KOKKOS_FUNCTION static int start(int first, int k) { return first + k * apart * width; }
  KOKKOS_FUNCTION bool is_whole(int begin) const { return begin >= 0 && begin + width <= size; }
  KOKKOS_FUNCTION std::byte* address(int word) const { return dst + word * index_t{sizeof(Word)}; }

  KOKKOS_FORCEINLINE_FUNCTION AlignedVector<Word, width> gather(std::uint32_t begin, std::uint32_t offset) const {
    AlignedVector<Word, width> access;
    std::uint32_t left_in_row = row.value() - row.remainder(begin);
    if (width == 1 || (word_step == 0 && left_in_row >= width)) {
      const Word word = source(offset);
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) access.at[w] = word;
    } else if (plane.remainder(begin) + width <= plane.value()) {
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) {
        access.at[w] = source(offset);
        const bool row_ends = --left_in_row == 0;
        offset += row_ends ? row_step : word_step;
        if (row_ends) left_in_row = row.value();
      }
    } else {
      std::uint32_t position[width];
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) position[w] = begin + w;
      Offsets<transfer_streams, std::uint32_t> at[width];
      decode(position, at);
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) access.at[w] = source(at[w][from_stream]);
    }
    return access;
  }
};

inline bool output_has_no_gaps(const TransferNest& nest, index_t word_bytes) {
  index_t bytes = word_bytes;
  for (int r = 0; r < nest.rank; bytes *= nest.axis[r++].extent) {
    if (nest.axis[r].stride[to_stream] != bytes) return false;
  }
  return true;
}

inline index_t last_input_offset(const TransferNest& nest) {
  index_t offset = nest.origin[from_stream];
  for (int r = 0; r < nest.rank; ++r) offset += (nest.axis[r].extent - 1) * nest.axis[r].stride[from_stream];
  return offset;
}

/// Visits the words in the nest's own order.
template <class Word, class Exec, class Source>
void launch_stream(const Exec& exec, const TransferNest& whole, const Source& source, std::byte* dst) {
  for_each_piece(whole, [&](const TransferNest& nest) {
    std::byte* start = dst + nest.origin[to_stream];
    const bool has_no_gaps = output_has_no_gaps(nest, sizeof(Word));
    const bool starts_in_order = nest.axis[0].extent >= side_by_side<Exec> || has_no_gaps;
    const int lead = starts_in_order ? static_cast<int>(misalignment(start, store_alignment) / bytes_of<Word>(1)) : 0;
    const bool offsets_fit = std::is_same_v<Source, FromConstant<Word>> || last_input_offset(nest) < index_t{1} << 32;
    if (offsets_fit && has_no_gaps) {
      using Kernel = StreamVectors<Exec, Word, Source>;
      const index_t row = nest.axis[0].extent;
      const index_t word_step = nest.axis[0].stride[from_stream];
      const index_t row_step = nest.axis[1].stride[from_stream] - (row - 1) * word_step;
      const Kernel kernel{source,
                          start,
                          Decoder<transfer_streams, std::uint32_t>(nest),
                          static_cast<int>(nest.size()),
                          lead,
                          Divisor(row),
                          Divisor(row * nest.axis[1].extent),
                          static_cast<std::uint32_t>(word_step),
                          static_cast<std::uint32_t>(row_step)};
      return for_each_index("weft::stream", exec,
                            calls_for<Exec>(ceil_div(lead + nest.size(), Kernel::width), stores_per_thread), kernel,
                            stores_per_thread);
    }
    const StreamWords<Exec, Word, Source> kernel{source, dst, Decoder<transfer_streams>(nest),
                                                 static_cast<std::uint32_t>(nest.size()),
                                                 static_cast<std::uint32_t>(lead)};
    for_each_index("weft::stream", exec, calls_for<Exec>(lead + nest.size(), stores_per_thread), kernel,
                   stores_per_thread);
  });
}

}  // namespace weft::detail
