#pragma once

// Writes the output in the order of its memory, and fetches each word from wherever the nest says.

#include <weft/detail/box.hpp>
#include <weft/detail/cache_hints.hpp>

#include "words.hpp"

namespace weft::detail {

/// The stores of a GPU thread. With one, launching teams takes longer than the memory does.
inline constexpr int stores_per_thread = 4;

/// Teams start at a multiple of this many bytes. Kokkos's allocations do not, and a warp that straddles it writes
/// slower.
inline constexpr index_t store_alignment = 4096;

/// Stores a word, and again `distance` bytes on unless that is 0. Streaming keeps the input in the L2 cache for longer.
struct Twin {
  index_t distance = 0;

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION void store(std::byte* address, const Word& word) const {
    store_streaming(*reinterpret_cast<Word*>(address), word);
    if (distance != 0) store_streaming(*reinterpret_cast<Word*>(address + distance), word);
  }
};

template <class Word, class Source>
struct StreamWords {
  Source source;
  std::byte* dst;
  Twin twin;
  Decoder<transfer_streams> decode;
  std::uint32_t size;
  std::uint32_t lead;  // the words from the first team's start to the output's

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const std::uint32_t first = team.league_rank() * (team_size * stores_per_thread) + team.team_rank() - lead;
    std::uint32_t position[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) position[k] = Kokkos::min(first + k * team_size, size - 1);
    Offsets<transfer_streams> at[stores_per_thread];
    decode(position, at);
    Word word[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) word[k] = source(at[k][from_stream]);
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) {
      if (first + k * team_size < size) twin.store(dst + at[k][to_stream], word[k]);
    }
  }
};

/// For an output without gaps: gathers narrow words into 16-byte stores. A "plane" is the nest's first two axes, within
/// which the next word's offset follows from the last without a division. Index arithmetic bounds this kernel, so its
/// offsets into the input have 32 bits.
template <class Word, class Source>
struct StreamPackets {
  static constexpr int width = packet_bytes / sizeof(Word);
  Source source;
  std::byte* dst;
  Twin twin;
  Decoder<transfer_streams, std::uint32_t> decode;
  int size;
  int lead;  // as in StreamWords
  Divisor row;
  Divisor plane;
  std::uint32_t word_step;
  std::uint32_t row_step;  // from the last word of a row to the first of the next

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const int first = (team.league_rank() * (team_size * stores_per_thread) + team.team_rank()) * width - lead;
    std::uint32_t position[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) position[k] = Kokkos::max(0, Kokkos::min(start(first, k), size - 1));
    Offsets<transfer_streams, std::uint32_t> at[stores_per_thread];
    decode(position, at);

    Packet<Word, width> packet[stores_per_thread];
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) {
      if (is_whole(start(first, k))) packet[k] = gather(start(first, k), at[k][from_stream]);
    }
    WEFT_UNROLL
    for (int k = 0; k < stores_per_thread; ++k) {
      const int begin = start(first, k);
      if (is_whole(begin)) {
        twin.store(address(begin), packet[k]);
      } else {
        WEFT_UNROLL_BY(1)
        for (int w = Kokkos::max(begin, 0); w < Kokkos::min(begin + width, size); ++w) {
          twin.store(address(w), source(decode(w)[from_stream]));
        }
      }
    }
  }

 private:
  KOKKOS_FUNCTION static int start(int first, int k) { return first + k * team_size * width; }
  KOKKOS_FUNCTION bool is_whole(int begin) const { return begin >= 0 && begin + width <= size; }
  KOKKOS_FUNCTION std::byte* address(int word) const { return dst + word * index_t{sizeof(Word)}; }

  KOKKOS_FORCEINLINE_FUNCTION Packet<Word, width> gather(std::uint32_t begin, std::uint32_t offset) const {
    Packet<Word, width> packet;
    std::uint32_t left_in_row = row.value() - row.remainder(begin);
    if (word_step == 0 && left_in_row >= width) {
      const Word word = source(offset);
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) packet.at[w] = word;
    } else if (plane.remainder(begin) + width <= plane.value()) {
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) {
        packet.at[w] = source(offset);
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
      for (int w = 0; w < width; ++w) packet.at[w] = source(at[w][from_stream]);
    }
    return packet;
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

template <class Word, class Exec, class Source>
void launch_stream(const char* label, const Exec& exec, const TransferNest& nest, const Source& source, std::byte* dst,
                   const Twin& twin) {
  constexpr index_t per_team = index_t{team_size} * stores_per_thread;
  std::byte* start = dst + nest.origin[to_stream];
  const int lead = static_cast<int>(misalignment(start, store_alignment) / index_t{sizeof(Word)});
  if constexpr (sizeof(Word) < packet_bytes) {
    const bool offsets_fit = std::is_same_v<Source, FromConstant<Word>> || last_input_offset(nest) < index_t{1} << 32;
    if (offsets_fit && output_has_no_gaps(nest, sizeof(Word))) {
      using Kernel = StreamPackets<Word, Source>;
      const index_t row = nest.axis[0].extent;
      const index_t word_step = nest.axis[0].stride[from_stream];
      const index_t row_step = nest.axis[1].stride[from_stream] - (row - 1) * word_step;
      return launch_teams(label, exec, ceil_div(lead + nest.size(), per_team * Kernel::width),
                          Kernel{source, start, twin, Decoder<transfer_streams, std::uint32_t>(nest),
                                 static_cast<int>(nest.size()), lead, Divisor(row), Divisor(row * nest.axis[1].extent),
                                 static_cast<std::uint32_t>(word_step), static_cast<std::uint32_t>(row_step)});
    }
  }
  launch_teams(label, exec, ceil_div(lead + nest.size(), per_team),
               StreamWords<Word, Source>{source, dst, twin, Decoder<transfer_streams>(nest),
                                         static_cast<std::uint32_t>(nest.size()), static_cast<std::uint32_t>(lead)});
}

/// Where the outermost axis repeats, a thread stores each word in both halves of the output. That halves the decoding
/// and the reads; more copies would scatter the stores too widely.
template <class Word, class Exec, class Source>
void stream_on_gpu(const char* label, const Exec& exec, TransferNest nest, const Source& source, std::byte* dst) {
  const bool fills_device = nest.size() >= index_t{exec.concurrency()} * stores_per_thread * 4;
  const Axis<transfer_streams> outer = nest.axis[greatest(nest.rank - 1, 0)];
  if (!fills_device || outer.stride[from_stream] != 0 || outer.stride[to_stream] % packet_bytes != 0) {
    return launch_stream<Word>(label, exec, nest, source, dst, {});
  }
  nest.remove(nest.rank - 1);
  const index_t stride = outer.stride[to_stream];
  if (outer.extent % 2 != 0) launch_stream<Word>(label, exec, nest, source, dst + (outer.extent - 1) * stride, {});
  nest.add({outer.extent / 2, outer.stride});
  launch_stream<Word>(label, exec, nest, source, dst, {outer.extent / 2 * stride});
}

}  // namespace weft::detail
