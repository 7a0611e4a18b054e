#pragma once

// Selects and moves in one pass. Where the destination may be the source, a team holds its selected items in scratch
// before it tells later teams their count, so that none overwrites an item that another still needs.

#include <weft/detail/copy/record_tile.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/select/generic.hpp>
#include <weft/detail/select/gpu/chain.hpp>

namespace weft::detail {

template <class Dst>
struct CompactTile {
  using Item = value_of<Dst>;
  using Tile = RecordTile<Item>;
  /// Five teams then fit on a multiprocessor. A thread's marks fit in a word.
  static constexpr index_t max_bytes = 42 << 10;
  static constexpr index_t item_bytes = bytes_of<typename Tile::Word>(Tile::pitch);
  static constexpr int per_thread = min(Marks::word_bits, max_bytes / team_size / item_bytes);
  static constexpr int items = per_thread * team_size;
  static constexpr bool is_possible = per_thread > 0 && (is_records<Dst> || (std::is_trivially_copyable_v<Item> &&
                                                                             std::is_default_constructible_v<Item>));
};

/// `Selects` is called with an index.
template <class Src, class Dst, class Selects>
struct Compact : CompactTile<Dst> {
  using Item = value_of<Dst>;
  using Tile = RecordTile<Item>;
  using CompactTile<Dst>::items;
  using CompactTile<Dst>::per_thread;
  static constexpr int warps = team_size / warp_size;
  struct Scratch {
    alignas(Item) typename Tile::Word words[items * Tile::pitch];
    int counts[warps];
    index_t number;
    index_t offset;
  };

  Src src;
  Dst dst;
  Selects selects;
  CountChain chain;
  index_t* total;  // null in place, where the marks have been counted

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const SubGroup sub_group = team.sub_group();
    const int lane = sub_group.lane();
    const index_t number = team.take_ticket(chain.links, scratch.number);
    const index_t first = number * items + (rank - lane) * per_thread + lane;

    Item loaded[loads_first ? per_thread : 1];
    const std::uint32_t marks =
        (number + 1) * items <= detail::extent_of(src, 0) ? mark<true>(first, loaded) : mark<false>(first, loaded);
    int count = sub_group.sum(ones_in(marks));
    if (lane == 0) scratch.counts[rank / warp_size] = count;
    team.team_barrier();
    int place = 0;
    count = 0;
    WEFT_UNROLL
    for (int warp = 0; warp < warps; count += scratch.counts[warp++]) place = warp == rank / warp_size ? count : place;

    if (rank == 0 && total != nullptr) chain.publish(number, count, CountChain::is_count);
    hold(scratch, first, marks, place, sub_group, loaded);
    team.team_barrier();
    if (rank < warp_size) {
      if (rank == 0 && total == nullptr) chain.publish(number, count, CountChain::is_count);
      const index_t offset = chain.sum_before(number, sub_group);
      if (rank == 0) chain.publish(number, (scratch.offset = offset) + count, CountChain::is_sum);
      if (rank == 0 && number == team.league_size() - 1 && total != nullptr) *total = offset + count;
    }
    team.team_barrier();
    if (count != 0) store(scratch, count, rank);
  }

 private:
  /// A predicate of records may read only one field, and then the others are loaded only where it selects.
  static constexpr bool loads_first = !is_records<Src>;

  template <bool IsWhole, class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t mark(index_t first, Loaded& loaded) const {
    const auto exists = [&](int k) { return IsWhole || first + k * warp_size < detail::extent_of(src, 0); };
    if constexpr (loads_first) {
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        if (exists(k)) loaded[k] = detail::element(src, first + k * warp_size);
      }
    }
    std::uint32_t marks = 0;
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) marks |= std::uint32_t{exists(k) && selects(first + k * warp_size)} << k;
    return marks;
  }

  template <class Loaded>
  KOKKOS_FORCEINLINE_FUNCTION void hold(Scratch& scratch, index_t first, std::uint32_t marks, int place,
                                        SubGroup sub_group, const Loaded& loaded) const {
    Item records[loads_first ? 1 : per_thread];
    if constexpr (!loads_first) {
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        if ((marks >> k & 1U) != 0) records[k] = src[first + k * warp_size];
      }
    }
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const std::uint32_t of_warp = sub_group.ballot((marks >> k & 1U) != 0);
      const int own = place + sub_group.count_before(of_warp);
      place += ones_in(of_warp);
      if ((marks >> k & 1U) == 0) continue;
      if constexpr (loads_first) {
        Tile::at(scratch.words, own) = loaded[k];
      } else {
        Tile::put(scratch.words, own, records[k]);
      }
    }
  }

  /// Starting each warp at a multiple of its size in `dst` keeps its stores to whole sectors.
  KOKKOS_FORCEINLINE_FUNCTION void store(Scratch& scratch, int count, int rank) const {
    const index_t offset = scratch.offset;
    if constexpr (is_aos<Dst>) {
      typename Tile::Word* to = Tile::words_of(dst, offset);
      const auto lead = static_cast<int>(detail::misalignment(to, warp_size * sizeof(*to)) / sizeof(*to));
      WEFT_UNROLL_BY(4)
      for (int k = rank - lead; k < count * Tile::words; k += team_size) {
        if (k >= 0) to[k] = Tile::word(scratch.words, k);
      }
    } else {
      WEFT_UNROLL_BY(loads_first ? 4 : 1)
      for (int k = rank - lead_of(offset); k < count; k += team_size) {
        if (k >= 0) detail::element(dst, offset + k) = Tile::at(scratch.words, k);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int lead_of(index_t offset) const {
    if constexpr (is_records<Dst>) {
      return static_cast<int>((RecordsAccess::first(dst) + offset) % warp_size);
    } else {
      return static_cast<int>(detail::misalignment(&dst(offset), warp_size * sizeof(Item)) / sizeof(Item));
    }
  }
};

template <class Exec, class Src, class Dst, class Selects>
void compact(const Exec& exec, const Src& src, const Dst& dst, const Selects& selects, index_t* total) {
  constexpr int occupancy = 4;
  const index_t teams = max(1, ceil_div(detail::extent_of(src, 0), CompactTile<Dst>::items));
  const Lease links(exec, bytes_of<index_t>(1 + teams));
  const CountChain chain{links.as<index_t>()};
  detail::for_each_index("weft::select::clear", exec, 1 + teams, ClearLink{chain});
  detail::launch_teams<occupancy>("weft::select::compact", exec, teams,
                                  Compact<Src, Dst, Selects>{{}, src, dst, selects, chain, total});
}

template <class Exec, class Src, class Predicate, class Dst>
bool copy_without_marks(OnGpu /*schedule*/, [[maybe_unused]] const char* routine, [[maybe_unused]] const Exec& exec,
                        [[maybe_unused]] const Selector<Src, Predicate>& selects, [[maybe_unused]] const Dst& dst,
                        [[maybe_unused]] index_t* total) {
  // In the other layouts a first pass reads only the predicate's fields.
  constexpr bool pays = CompactTile<Dst>::is_possible && (!is_records<Src> || is_aos<Src>);
  if constexpr (pays) {
    const Region region(exec, routine, "one pass");
    detail::prepare_for_user_code(OnGpu{}, exec);
    detail::compact(exec, selects.src, dst, selects, total);
  }
  return pays;
}

struct IsMarked {
  const std::uint32_t* words;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const {
    const auto place = static_cast<std::uint64_t>(i);
    return (words[place / Marks::word_bits] >> place % Marks::word_bits & 1U) != 0;
  }
};

template <class Exec, class Src, class Dst>
bool move_marked_in_order(OnGpu /*schedule*/, [[maybe_unused]] const Exec& exec, [[maybe_unused]] const Marks& marks,
                          [[maybe_unused]] const Src& src, [[maybe_unused]] const Dst& dst) {
  if constexpr (CompactTile<Dst>::is_possible) detail::compact(exec, src, dst, IsMarked{marks.words}, nullptr);
  return CompactTile<Dst>::is_possible;
}

}  // namespace weft::detail
