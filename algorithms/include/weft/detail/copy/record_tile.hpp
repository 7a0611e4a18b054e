#pragma once

// A device's thread that writes its own AoS record writes parts of many sectors, so a team assembles a tile of them in
// scratch and stores it as consecutive words. The L1 cache does the same for reads.

#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/exec/loops.hpp>
#include <weft/records.hpp>

namespace weft::detail {

template <class Record>
struct RecordTile {
  /// No wider than the struct's alignment, which any address of a record has.
  using Word = std::conditional_t<alignof(Record) < 4, AlignedVector<std::uint8_t, alignof(Record)>,
                                  std::conditional_t<alignof(Record) == 4, std::uint32_t, std::uint64_t>>;
  static constexpr int words = sizeof(Record) / sizeof(Word);
  /// An odd multiple of the alignment, so that neighbouring records start in different banks.
  static constexpr int pitch = (sizeof(Record) / alignof(Record) | 1) * alignof(Record) / sizeof(Word);

  KOKKOS_FORCEINLINE_FUNCTION static Record& at(Word* tile, int k) {
    return *reinterpret_cast<Record*>(tile + k * pitch);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void put(Word* tile, int k, const Record& record) {
    WEFT_UNROLL
    for (int w = 0; w < words; ++w) tile[k * pitch + w] = {};  // so that the padding is the same in each run
    asm volatile("" ::: "memory");  // the fields are of other types, and must come after that
    Schema<Record>::weft_zip(AssignComponent{}, at(tile, k), record);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Word word(const Word* tile, int number) {
    return tile[number + number / words * (pitch - words)];
  }

  template <class Handle>
  KOKKOS_FORCEINLINE_FUNCTION static Word* words_of(const Handle& aos, index_t i) {
    return reinterpret_cast<Word*>(RecordsAccess::address<0>(aos, RecordsAccess::first(aos) + i));
  }
};

template <class Exec, class Dst>
inline constexpr bool needs_record_tiles = !is_host<Exec> && std::is_same_v<typename Dst::layout, AoS>;

template <class Source, class Dst>
struct MoveRecordTile {
  using Record = value_of<Dst>;
  using Tile = RecordTile<Record>;
  using Word = typename Tile::Word;
  /// Kokkos gives a team this much on each device.
  static constexpr index_t max_bytes = 32 << 10;
  /// A thread for each. The count is a multiple of the usual width of a warp, and 0 for a record that is too large.
  static constexpr int records = min(256, max_bytes / (Tile::pitch * sizeof(Word)) / 32 * 32);
  struct Scratch {
    alignas(Record) Word words[records * Tile::pitch];
  };

  Source source;
  Dst dst;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const index_t first = index_t{team.league_rank()} * records;
    const int count = static_cast<int>(min(records, dst.size() - first));
    WEFT_UNROLL_BY(1)
    for (int k = team.team_rank(); k < records; k += team.team_size()) {
      if (k < count) Tile::put(scratch.words, k, source[first + k]);  // as the loop's bound it would cost registers
    }
    team.team_barrier();
    Word* to = Tile::words_of(dst, first);
    WEFT_UNROLL_BY(1)
    for (int k = team.team_rank(); k < records; k += team.team_size()) {
      WEFT_UNROLL
      for (int w = 0; w < Tile::words; ++w) {
        if (const int word = w * records + k; word < count * Tile::words) to[word] = Tile::word(scratch.words, word);
      }
    }
  }
};

}  // namespace weft::detail
