#pragma once

// A device's team marks or moves a tile of items. Its neighbouring threads take neighbouring items.

#include <cstring>
#include <weft/detail/copy/record_tile.hpp>
#include <weft/detail/select/marks.hpp>

namespace weft::detail {

struct SelectionTile {
  static constexpr int threads = 256;
  static constexpr int groups = 16;
  static constexpr int words = groups * Marks::words_per_group;
  static constexpr int items = groups * Marks::group;

  /// Calls `visit(k)` for each k below `count`.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void share(const Team& team, int count, const Visit& visit) {
    WEFT_UNROLL_BY(1)
    for (int k = team.team_rank(); k < count; k += team.team_size()) visit(k);
  }
};

template <class Src, class Predicate>
struct MarkTile : SelectionTile {
  struct Scratch {
    alignas(16) std::uint8_t is_selected[items];
    int counts[words];
  };

  Marks marks;
  Selector<Src, Predicate> selects;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const index_t first = index_t{team.league_rank()} * items;
    const auto held = static_cast<int>(min(items, marks.items - first));
    share(team, threads, [&](int lane) {
      bool is_selected[groups];
      WEFT_UNROLL
      for (int k = 0; k < groups; ++k)
        is_selected[k] = k * threads + lane < held && selects(first + k * threads + lane);
      WEFT_UNROLL
      for (int k = 0; k < groups; ++k) scratch.is_selected[k * threads + lane] = is_selected[k];
    });
    team.team_barrier();
    const auto held_groups = static_cast<int>(ceil_div(held, Marks::group));
    share(team, held_groups * Marks::words_per_group, [&](int w) {
      std::uint64_t flags[4];
      memcpy(flags, scratch.is_selected + w * Marks::word_bits, sizeof(flags));
      std::uint32_t word = 0;
      // The product brings a bit of each byte to the top.
      WEFT_UNROLL
      for (int k = 0; k < 4; ++k) word |= static_cast<std::uint32_t>(flags[k] * 0x0102040810204080 >> 56) << 8 * k;
      marks.words[first / Marks::word_bits + w] = word;
      scratch.counts[w] = ones_in(word);
    });
    team.team_barrier();
    share(team, held_groups, [&](int group) {
      int count = 0;
      for (int w = 0; w < Marks::words_per_group; ++w) count += scratch.counts[group * Marks::words_per_group + w];
      marks.offsets[first / Marks::group + group] = count;
    });
  }
};

/// The team first lists its selected items, so that each thread moves some and the stores are consecutive.
template <class Src, class Dst>
struct MoveMarkedTile : SelectionTile {
  struct Scratch {
    std::uint32_t marks[words];
    int starts[words + 1];
    std::uint16_t listed[items];
  };

  Marks marks;
  Src src;
  Dst dst;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const index_t first_group = index_t{team.league_rank()} * groups;
    const auto held_words = static_cast<int>(min(groups, marks.groups() - first_group)) * Marks::words_per_group;
    const index_t offset = marks.offsets[first_group];
    share(team, held_words, [&](int w) {
      const index_t group = first_group + w / Marks::words_per_group;
      const std::uint32_t* of_group = marks.words + group * Marks::words_per_group;
      auto start = static_cast<int>(marks.offsets[group] - offset);
      WEFT_UNROLL
      for (int k = 0; k < Marks::words_per_group; ++k)
        start += k < w % Marks::words_per_group ? ones_in(of_group[k]) : 0;
      const std::uint32_t own = of_group[w % Marks::words_per_group];
      scratch.marks[w] = own;
      scratch.starts[w] = start;
      if (w == held_words - 1) scratch.starts[words] = start + ones_in(own);
    });
    team.team_barrier();
    WEFT_UNROLL_BY(4)
    for (int i = team.team_rank(); i < held_words * Marks::word_bits; i += team.team_size()) {
      const auto place = static_cast<unsigned>(i);
      const std::uint32_t up_to_own = scratch.marks[place / Marks::word_bits] << (31 - place % Marks::word_bits);
      if (up_to_own >> 31 != 0) scratch.listed[scratch.starts[place / Marks::word_bits] + ones_in(up_to_own) - 1] = i;
    }
    team.team_barrier();
    move(team, scratch.starts[words], offset, [&](int k) { return first_group * Marks::group + scratch.listed[k]; });
  }

 private:
  template <class Team, class Source>
  KOKKOS_FORCEINLINE_FUNCTION void move(const Team& team, int count, index_t offset, const Source& source) const {
    if constexpr (is_aos<Src> && is_aos<Dst>) {
      using Tile = RecordTile<value_of<Dst>>;
      auto* to = Tile::words_of(dst, offset);
      const auto* from = RecordsAccess::address<0>(src, RecordsAccess::first(src));
      move_values(
          team, index_t{count} * Tile::words,
          [&](index_t k) {
            const auto record = static_cast<int>(static_cast<std::uint64_t>(k) / Tile::words);
            return reinterpret_cast<const typename Tile::Word*>(from)[(source(record) - record) * Tile::words + k];
          },
          [&](index_t k, typename Tile::Word word) { to[k] = word; });
    } else if constexpr (std::is_arithmetic_v<value_of<Dst>>) {
      move_values(
          team, count, [&](int k) { return src(source(k)); },
          [&](int k, value_of<Dst> value) { dst(offset + k) = value; });
    } else {
      share(team, count, [&](int k) { detail::copy_item(src, source(k), dst, offset + k); });
    }
  }

  /// A thread loads several before it stores any.
  template <class Team, class Count, class Load, class Store>
  KOKKOS_FORCEINLINE_FUNCTION static void move_values(const Team& team, Count count, const Load& load,
                                                      const Store& store) {
    constexpr int in_flight = 8;
    const int step = team.team_size();
    WEFT_UNROLL_BY(1)
    for (Count first = team.team_rank(); first < count; first += in_flight * step) {
      decltype(load(0)) loaded[in_flight] = {};
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k * step < count) loaded[k] = load(first + k * step);
      }
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k * step < count) store(first + k * step, loaded[k]);
      }
    }
  }
};

}  // namespace weft::detail
