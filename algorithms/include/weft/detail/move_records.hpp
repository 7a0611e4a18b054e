#pragma once

// Stores a sequence of records. A GPU thread that reads or writes its own AoS record scatters its accesses, so a team
// moves a tile of them as consecutive words, through scratch.

#include <weft/detail/loops.hpp>
#include <weft/records.hpp>

namespace weft::detail {

/// A source that gives the same record at each index.
template <class T>
struct Repeated {
  using layout = void;
  T record;
  KOKKOS_FUNCTION const T& operator[](index_t /*i*/) const { return record; }
};

template <class Source, class Dst>
struct MoveRecord {
  Source source;
  Dst dst;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const value_of<Dst> record = source[i];
    dst[i] = record;
  }
};

template <class R>
inline constexpr bool is_aos = std::is_same_v<typename R::layout, AoS>;

template <class T>
struct RecordTile {
  using Word = Packet<unsigned char, alignof(T)>;
  static constexpr int words = sizeof(T) / sizeof(Word);
  /// An odd number of words, so that neighbouring records start in different banks.
  static constexpr int pitch = words | 1;
  /// Kokkos gives a team 48 KiB.
  static constexpr std::size_t most_bytes = std::size_t{40} * 1024;
  static constexpr int records = least(team_size, most_bytes / (pitch * sizeof(Word)) / warp_size * warp_size);
  static constexpr bool is_worthwhile = records > 0 && alignof(T) <= packet_bytes;
};

template <class Source, class Dst>
struct MoveRecordTile {
  using T = value_of<Dst>;
  using Tile = RecordTile<T>;
  using Word = std::conditional_t<
      alignof(T) == 8, std::uint64_t,
      std::conditional_t<alignof(T) == 4, std::uint32_t,
                         std::conditional_t<alignof(T) == 16, Packet<std::uint64_t, 2>, typename Tile::Word>>>;
  struct Scratch {
    Word words[Tile::records * Tile::pitch];
  };

  Source source;
  Dst dst;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    Word* tile = team_scratch<Scratch>(team).words;
    const int rank = team.team_rank();
    const index_t first = index_t{team.league_rank()} * Tile::records;
    const int count = static_cast<int>(least(Tile::records, dst.size() - first));
    T& slot = *reinterpret_cast<T*>(tile + rank * Tile::pitch);

    if constexpr (is_aos<Source>) {
      const auto* from = reinterpret_cast<const Word*>(&first_field(source, first));
      for_each_word(rank, count, [&](int word, int in_tile) { tile[in_tile] = from[word]; });
      team.team_barrier();
      if (rank < count) dst[first + rank] = T(slot);
    } else {
      WEFT_UNROLL
      for (int w = 0; w < Tile::words; ++w) tile[rank * Tile::pitch + w] = Word{};  // the struct's padding
      compiler_barrier();
      if (rank < count) {
        const T record = source[first + rank];
        Schema<T>::weft_zip(AssignComponent{}, slot, record);
      }
      team.team_barrier();
      auto* to = reinterpret_cast<Word*>(&first_field(dst, first));
      for_each_word(rank, count, [&](int word, int in_tile) { to[word] = tile[in_tile]; });
    }
  }

 private:
  /// Keeps accesses of different types to the same bytes in their order.
  KOKKOS_FORCEINLINE_FUNCTION static void compiler_barrier() { asm volatile("" ::: "memory"); }

  template <class R>
  KOKKOS_FUNCTION static auto& first_field(const R& records, index_t i) {
    return *RecordsAccess::address<0>(records, RecordsAccess::first(records) + i);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_word(int rank, int count, const Visit& visit) {
    WEFT_UNROLL
    for (int w = 0; w < Tile::words; ++w) {
      const int word = w * Tile::records + rank;
      if (word < count * Tile::words) visit(word, word + word / Tile::words * (Tile::pitch - Tile::words));
    }
  }
};

/// dst[i] = source[i] for each record of `dst`.
template <class Exec, class Source, class Dst>
void move_records(const char* label, const Exec& exec, const Source& source, const Dst& dst) {
  using Tile = RecordTile<value_of<Dst>>;
  if constexpr (is_gpu<Exec> && is_aos<Source> != is_aos<Dst> && Tile::is_worthwhile) {
    const Region region(std::string(label) + "[tiles]");
    launch_teams<0, Tile::records>(label, exec, ceil_div(dst.size(), Tile::records),
                                   MoveRecordTile<Source, Dst>{source, dst});
  } else {
    const Region region(std::string(label) + "[records]");
    for_each_index(label, exec, dst.size(), MoveRecord<Source, Dst>{source, dst});
  }
}

}  // namespace weft::detail
