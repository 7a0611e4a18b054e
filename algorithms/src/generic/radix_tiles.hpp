#pragma once

// A device's part of a pass of the radix sort. A team sorts a tile by one digit in scratch, so that neighbouring
// threads load and store neighbouring pairs.

#include <weft/detail/exec/loops.hpp>
#include <weft/detail/sort/pairs.hpp>

#include "algorithms/src/generic/team_scan.hpp"

namespace weft::detail {

/// One digit of all the pairs.
template <class Word>
struct DigitPass {
  index_t size;
  index_t part_size;
  index_t parts;
  int shift;
  int digits;
  GivenWords<Word> words;
  const Place* places;  ///< null in the first pass, which numbers the words
  Pairs<Word> to;
  Place* counters;  ///< by digit, then by part

  KOKKOS_FORCEINLINE_FUNCTION int digit_of(Word word) const { return static_cast<int>(word >> shift) & (digits - 1); }
  KOKKOS_FORCEINLINE_FUNCTION Word word(index_t i) const { return words.of(words.keys[i]); }
  KOKKOS_FORCEINLINE_FUNCTION Place place(index_t i) const {
    return places != nullptr ? places[i] : static_cast<Place>(i);
  }
};

/// A tile is cut into runs of consecutive pairs.
template <class Word>
struct RadixTile {
  static constexpr int digit_bits = 8;
  static constexpr int runs = TeamScan<Place>::size;
  static_assert(runs == 1 << digit_bits);
  /// Odd, so that neighbouring runs start in different banks. A count of 4 bits holds it, and scratch holds the tile.
  static constexpr int run_size = sizeof(Word) == 4 ? 15 : 11;
  static constexpr int size = runs * run_size;

  DigitPass<Word> pass;

  /// Calls `visit(i, load(first + i))` for each place i of the tile, with `missing` for those past the last pair.
  template <class Team, class Value, class Load, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_loaded(const Team& team, Value missing, const Load& load,
                                                   const Visit& visit) const {
    const index_t first = index_t{team.league_rank()} * size;
    const int count = held(team);
    for_each_scanned(team, [&](int lane) {
      Value loaded[run_size];
      WEFT_UNROLL
      for (int k = 0; k < run_size; ++k) loaded[k] = k * runs + lane < count ? load(first + k * runs + lane) : missing;
      WEFT_UNROLL
      for (int k = 0; k < run_size; ++k) visit(k * runs + lane, loaded[k]);
    });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int held(const Team& team) const {
    return static_cast<int>(min(size, pass.size - index_t{team.league_rank()} * size));
  }
};

template <class Word>
struct CountTile : RadixTile<Word> {
  using RadixTile<Word>::pass;
  struct Scratch {
    Place counts[RadixTile<Word>::runs];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for_each_scanned(team, [&](int digit) { scratch.counts[digit] = 0; });
    team.team_barrier();
    this->for_each_loaded(
        team, -1, [&](index_t i) { return pass.digit_of(pass.word(i)); },
        [&](int /*i*/, int digit) {
          if (digit >= 0) Kokkos::atomic_add(&scratch.counts[digit], 1U);
        });
    team.team_barrier();
    for_each_scanned(team, [&](int digit) {
      if (digit < pass.digits) pass.counters[digit * pass.parts + team.league_rank()] = scratch.counts[digit];
    });
  }
};

/// Sorts by each half of the digit in turn, since a run's counts of the 16 halves fit in a register.
template <class Word>
struct MoveTile : RadixTile<Word> {
  using Tile = RadixTile<Word>;
  using Tile::pass;
  using Tile::run_size;
  using Tile::runs;
  using Tile::size;
  struct Ranking {
    std::uint16_t halfway[size];  // the digit's upper half, above where its pair is in the tile
    /// For each run, with the halves h and h + 8 in one word. The padding parts the banks.
    std::uint32_t counts[8][runs + 32];
  };
  struct Scratch {
    Word words[size];
    std::uint16_t sorted[size];  // where each pair is in the tile
    union {
      Ranking ranking;
      Place places[size];
    };
    TeamScan<std::uint32_t> scan;
    Place moves[runs];  // from a digit's place in `sorted` to that in the result
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    for_each_scanned(team, [&](int digit) {
      const auto start = [&](index_t at) {
        return at < pass.digits * pass.parts ? pass.counters[at] : Place(pass.size);
      };
      const index_t at = digit * pass.parts + team.league_rank();
      scratch.scan[digit] = start(at + 1) - (scratch.moves[digit] = start(at));
    });
    this->for_each_loaded(
        team, ~Word{0}, [&](index_t i) { return pass.word(i); }, [&](int i, Word word) { scratch.words[i] = word; });
    scratch.scan.run(team);
    for_each_scanned(team, [&](int digit) { scratch.moves[digit] -= scratch.scan.before(digit); });

    sort_by_half(team, scratch, scratch.ranking.halfway, [&](int i) {
      const unsigned digit = pass.digit_of(scratch.words[i]);
      return (digit & 15) << 16 | (digit >> 4) << 12 | i;
    });
    sort_by_half(team, scratch, scratch.sorted, [&](int i) {
      const unsigned entry = scratch.ranking.halfway[i];
      return (entry >> 12) << 16 | (entry & 4095);
    });

    this->for_each_loaded(
        team, Place{0}, [&](index_t i) { return pass.place(i); },
        [&](int i, Place place) { scratch.places[i] = place; });
    team.team_barrier();
    const int count = this->held(team);
    for_each_scanned(team, [&](int lane) {
      WEFT_UNROLL
      for (int k = 0; k < run_size; ++k) {
        const int i = k * runs + lane;
        const int source = scratch.sorted[i];
        const Word word = scratch.words[source];
        const Place to = scratch.moves[pass.digit_of(word)] + i;
        if (i < count) pass.to.words[to] = word, pass.to.places[to] = scratch.places[source];
      }
    });
  }

 private:
  /// `entry(i)` gives a half of a digit above the 16 bits that go to `sorted`.
  template <class Team, class Entry>
  KOKKOS_FORCEINLINE_FUNCTION static void sort_by_half(const Team& team, Scratch& scratch, std::uint16_t* sorted,
                                                       const Entry& entry) {
    const auto count = [&](unsigned half, int run) -> auto& { return scratch.ranking.counts[half][run + run / 32]; };
    for_each_scanned(team, [&](int run) {
      std::uint64_t seen = 0;
      WEFT_UNROLL
      for (int k = 0; k < run_size; ++k) seen += std::uint64_t{1} << 4 * (entry(run * run_size + k) >> 16);
      WEFT_UNROLL
      for (int h = 0; h < 8; ++h) count(h, run) = (seen >> 4 * h & 15) | (seen >> (4 * h + 32) & 15) << 16;
    });
    team.team_barrier();
    for_each_scanned(team, [&](int row) {
      std::uint32_t sum = 0;
      WEFT_UNROLL
      for (int k = 0; k < 8; ++k) sum += count(row / 32, row % 32 * 8 + k);
      scratch.scan[row] = sum;
    });
    scratch.scan.run(team);
    for_each_scanned(team, [&](int row) {
      std::uint32_t sum = scratch.scan.before(row) + (scratch.scan.total() << 16);
      WEFT_UNROLL
      for (int k = 0; k < 8; ++k) {
        const std::uint32_t own = count(row / 32, row % 32 * 8 + k);
        count(row / 32, row % 32 * 8 + k) = sum;
        sum += own;
      }
    });
    team.team_barrier();
    for_each_scanned(team, [&](int run) {
      unsigned entries[run_size];  // each with its place in the upper bits, since a store would hold up later loads
      std::uint64_t seen = 0;
      WEFT_UNROLL
      for (int k = 0; k < run_size; ++k) {
        const unsigned own = entry(run * run_size + k);
        const unsigned half = own >> 16;
        const unsigned place = (count(half % 8, run) >> half / 8 * 16) + (seen >> 4 * half & 15);
        seen += std::uint64_t{1} << 4 * half;
        entries[k] = place << 16 | (own & 0xFFFF);
      }
      WEFT_UNROLL
      for (const unsigned own : entries) sorted[own >> 16] = static_cast<std::uint16_t>(own);
    });
    team.team_barrier();
  }
};

template <bool Moves, class Exec, class Word>
void run_radix_tiles(std::string_view label, const Exec& exec, const DigitPass<Word>& pass) {
  using Kernel = std::conditional_t<Moves, MoveTile<Word>, CountTile<Word>>;
  for_each_team<Kernel::runs>(Generic{}, label, exec, pass.parts, Kernel{{pass}});
}

}  // namespace weft::detail
