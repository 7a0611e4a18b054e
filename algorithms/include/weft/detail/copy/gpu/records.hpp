#pragma once

// A GPU thread that writes its own AoS record writes parts of many sectors, so a team assembles a tile of them in
// scratch and stores it as consecutive words. The L1 cache does the same for reads.

#include <weft/detail/base/packet.hpp>
#include <weft/detail/copy/generic.hpp>
#include <weft/detail/gpu/launch.hpp>

namespace weft::detail {

template <class Record>
struct RecordTile {
  /// No wider than the struct's alignment, which any address of a record has.
  using Word = std::conditional_t<alignof(Record) < 4, Packet<std::uint8_t, alignof(Record)>,
                                  std::conditional_t<alignof(Record) == 4, std::uint32_t, std::uint64_t>>;
  static constexpr int words = sizeof(Record) / sizeof(Word);
  /// An odd multiple of the alignment, so that neighbouring records start in different banks.
  static constexpr int pitch = (sizeof(Record) / alignof(Record) | 1) * alignof(Record) / sizeof(Word);
  static constexpr int records = least(team_size, most_scratch_bytes / (pitch * sizeof(Word)) / warp_size * warp_size);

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

template <class Source, class Dst>
struct MoveRecordTile {
  using Record = value_of<Dst>;
  using Tile = RecordTile<Record>;
  using Word = typename Tile::Word;
  struct Scratch {
    alignas(Record) Word words[Tile::records * Tile::pitch];
  };

  Source source;
  Dst dst;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Word* tile = team.scratch<Scratch>().words;
    const int rank = team.team_rank();
    const index_t first = index_t{team.league_rank()} * Tile::records;
    const int count = static_cast<int>(least(Tile::records, dst.size() - first));
    if (rank < count) Tile::put(tile, rank, source[first + rank]);
    team.team_barrier();
    Word* to = Tile::words_of(dst, first);
    WEFT_UNROLL
    for (int w = 0; w < Tile::words; ++w) {
      const int word = w * Tile::records + rank;
      if (word < count * Tile::words) to[word] = Tile::word(tile, word);
    }
  }
};

template <class Exec, class Source, class Dst>
void move_records(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Source& source, const Dst& dst) {
  using Tile = RecordTile<value_of<Dst>>;
  if constexpr (std::is_same_v<typename Dst::layout, AoS> && Tile::records != 0) {
    const Region region(exec, routine, "tiles");
    detail::launch_teams<0, Tile::records>("weft::move_records", exec, ceil_div(dst.size(), Tile::records),
                                           MoveRecordTile<Source, Dst>{source, dst});
  } else {
    detail::move_records(Generic{}, routine, exec, source, dst);
  }
}

}  // namespace weft::detail
