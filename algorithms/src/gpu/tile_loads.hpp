#pragma once

#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/gpu/tiling.hpp>

#include "algorithms/src/generic/words.hpp"

namespace weft::detail {

static_assert(int{to_stream} == written_side && int{from_stream} == read_side);

/// A tile of words on its way to scratch. Slots count bytes.
template <class Word>
struct WordTile {
  /// Each word in flight takes a register or more.
  static constexpr int max_bytes = 64;
  static constexpr int passes = min(TileSweep::max_passes, max_bytes / sizeof(Word));
  static constexpr int capacity = team_size * passes;
  static constexpr int occupancy = passes == TileSweep::max_passes ? 5 : 6;

  KOKKOS_FORCEINLINE_FUNCTION static void load(const TileSweep& sweep, int rank, const FromMemory<Word>& source,
                                               index_t offset, std::byte* tile) {
    const TileSweep::Place own = sweep.place_of(rank);
    const Cursor<const std::byte> first(source.data + offset + own.offset);
    Word loaded[passes];
    sweep.for_each_pass<passes>(own,
                                [&](int k, const auto& pass) { loaded[k] = load_word<Word>(first.at(pass.offset)); });
    sweep.for_each_pass<passes>(own,
                                [&](int k, const auto& pass) { store_word(tile + own.slot + pass.slot, loaded[k]); });
  }

  KOKKOS_FORCEINLINE_FUNCTION static void load(const TileSweep& sweep, int rank, const FromConstant<Word>& source,
                                               index_t /*offset*/, std::byte* tile) {
    const TileSweep::Place own = sweep.place_of(rank);
    sweep.for_each_pass<passes>(own,
                                [&](int, const auto& pass) { store_word(tile + own.slot + pass.slot, source.word); });
  }
};

}  // namespace weft::detail
