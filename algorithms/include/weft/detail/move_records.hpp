#pragma once

// Stores a sequence of records. A GPU thread that writes its own AoS record writes parts of many sectors, so a team
// assembles a tile of them in scratch and stores it as consecutive words. The L1 cache does the same for reads. A host
// thread assembles a block too, to write it past the caches.

#include <weft/detail/column_runs.hpp>
#include <weft/detail/host_writer.hpp>

namespace weft::detail {

/// A source that gives the same record at each index.
template <class T>
struct Repeated {
  T record;
  KOKKOS_FUNCTION const T& operator[](index_t /*i*/) const { return record; }
};

template <class T, class From>
KOKKOS_FORCEINLINE_FUNCTION void assign_fields(const Row<T>& to, const From& from) {
  Schema<T>::weft_zip(AssignComponent{}, to, from);
}

template <class Source, class Dst>
struct MoveRecord {
  Source source;
  Dst dst;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    // A GPU overlaps the loads only if they all come first. A CPU would spill so many.
    KOKKOS_IF_ON_DEVICE((const value_of<Dst> record = source[i]; dst[i] = record;))
    KOKKOS_IF_ON_HOST((assign_fields(dst[i], source[i]);))
  }
};

template <class T>
struct RecordTile {
  /// No wider than the struct's alignment, which any address of a record has.
  using Word = std::conditional_t<alignof(T) < 4, Packet<std::uint8_t, alignof(T)>,
                                  std::conditional_t<alignof(T) == 4, std::uint32_t, std::uint64_t>>;
  static constexpr int words = sizeof(T) / sizeof(Word);
  /// An odd multiple of the alignment, so that neighbouring records start in different banks.
  static constexpr int pitch = (sizeof(T) / alignof(T) | 1) * alignof(T) / sizeof(Word);
  /// Kokkos gives a team 48 KiB.
  static constexpr std::size_t most_bytes = std::size_t{40} * 1024;
  static constexpr int records = least(team_size, most_bytes / (pitch * sizeof(Word)) / warp_size * warp_size);
};

template <class Source, class Dst>
struct MoveRecordTile {
  using T = value_of<Dst>;
  using Tile = RecordTile<T>;
  using Word = typename Tile::Word;
  struct Scratch {
    alignas(T) Word words[Tile::records * Tile::pitch];
  };

  Source source;
  Dst dst;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Word* tile = team_scratch<Scratch>(team).words;
    const int rank = team.team_rank();
    const index_t first = index_t{team.league_rank()} * Tile::records;
    const int count = static_cast<int>(least(Tile::records, dst.size() - first));
    if (rank < count) {
      const T& record = source[first + rank];
      Word* slot = tile + rank * Tile::pitch;
      WEFT_UNROLL
      for (int w = 0; w < Tile::words; ++w) slot[w] = {};  // so that the padding is the same in each run
      asm volatile("" ::: "memory");  // the fields are of other types, and must be stored after that
      Schema<T>::weft_zip(AssignComponent{}, *reinterpret_cast<T*>(slot), record);
    }
    team.team_barrier();
    auto* to = reinterpret_cast<Word*>(RecordsAccess::address<0>(dst, RecordsAccess::first(dst) + first));
    WEFT_UNROLL
    for (int w = 0; w < Tile::words; ++w) {
      const int word = w * Tile::records + rank;
      if (word < count * Tile::words) to[word] = tile[word + word / Tile::words * (Tile::pitch - Tile::words)];
    }
  }
};

template <class Layout>
constexpr index_t records_in_host_block() {
  // The narrowest column then fills a cache line.
  if constexpr (is_aosoa<Layout>) return round_up(cache_line, Layout::width);
  return cache_line;
}

template <class Exec, class Source, class Dst>
void move_record_blocks(const char* label, const Exec& exec, const Source& source, const Dst& dst) {
  using Layout = typename Dst::layout;
  using Staged = Records<value_of<Dst>, Layout, Kokkos::HostSpace>;
  constexpr index_t size = records_in_host_block<Layout>();
  constexpr bool is_repeated = std::is_same_v<Source, Repeated<value_of<Dst>>>;
  const index_t phase = RecordsAccess::first(dst) % size;
  host_ranges(label, exec, ceil_div(phase + dst.size(), size), size, [&](index_t first_block, index_t last_block) {
    const HostWriter write;
    alignas(cache_line) std::byte buffer[StorageOf<Dst>::bytes(size)] = {};
    const MoveRecord<Source, Dst> direct{source, dst};
    const Staged staged(buffer, size);
    if constexpr (is_repeated) {
      for (index_t k = 0; k < size; ++k) staged[k] = source.record;
    }
    for (index_t first = first_block * size - phase; first < last_block * size - phase; first += size) {
      if (first < 0 || first + size > dst.size()) {
        for (index_t i = greatest(0, first); i < least(dst.size(), first + size); ++i) direct(i);
        continue;
      }
      if constexpr (!is_repeated) copy_on_host(direct.source, first, staged);
      if constexpr (std::is_same_v<Layout, SoA>) {
        for_each_column(staged, 0, direct.dst, first,
                        [&](const auto* from, auto* to) { write(to, from, size * sizeof(*to)); });
      } else {
        write(RecordsAccess::address<0>(direct.dst, RecordsAccess::first(dst) + first), buffer, sizeof(buffer));
      }
    }
  });
}

/// dst[i] = source[i] for each record of `dst`.
template <class Exec, class Source, class Dst>
void move_records(const char* label, const Exec& exec, const Source& source, const Dst& dst) {
  using Tile = RecordTile<value_of<Dst>>;
  if constexpr (is_gpu<Exec> && std::is_same_v<typename Dst::layout, AoS> && Tile::records != 0) {
    const Region region(std::string(label) + "[tiles]");
    launch_teams<0, Tile::records>(label, exec, ceil_div(dst.size(), Tile::records),
                                   MoveRecordTile<Source, Dst>{source, dst});
  } else {
    /// A block lies on its thread's stack.
    constexpr index_t most_block_bytes = index_t{128} << 10;
    if constexpr (!is_gpu<Exec> &&
                  StorageOf<Dst>::bytes(records_in_host_block<typename Dst::layout>()) <= most_block_bytes) {
      if (outgrows_cache(StorageOf<Dst>::bytes(dst.size()))) {
        const Region region(std::string(label) + "[blocks]");
        return move_record_blocks(label, exec, source, dst);
      }
    }
    const Region region(std::string(label) + "[records]");
    for_each_index(label, exec, dst.size(), MoveRecord<Source, Dst>{source, dst});
  }
}

}  // namespace weft::detail
