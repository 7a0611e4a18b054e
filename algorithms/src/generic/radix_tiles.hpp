#pragma once

// A device's part of a pass of the radix sort. A team sorts a tile by one digit in scratch, so that neighbouring
// threads load and store neighbouring pairs.

#include <weft/detail/exec/teams.hpp>
#include <weft/detail/sort/pairs.hpp>

namespace weft::detail {

/// One digit of all the pairs.
template <class Word>
struct DigitPass {
  index_t size;
  index_t part_size;
  index_t parts;
  int shift;
  int digits;
  Pairs<Word> from;
  Pairs<Word> to;
  Place* counters;  ///< by digit, then by part

  KOKKOS_FORCEINLINE_FUNCTION int digit_of(Word word) const { return static_cast<int>(word >> shift) & (digits - 1); }
};

/// A tile is cut into runs of consecutive pairs, and each run has a counter for each digit.
struct RadixTileShape {
  static constexpr int digit_bits = 4;
  static constexpr int max_digits = 1 << digit_bits;
  static constexpr int runs = 128;
  /// Odd, so that neighbouring runs start in different banks.
  static constexpr int run_size = 15;
  static constexpr int size = runs * run_size;
};

template <class Word, bool Moves>
struct RadixTile : RadixTileShape {
  struct Scratch {
    Word words[size];
    /// By digit, then by run. A thread scans one row, whose padding parts the banks.
    std::uint16_t counts[runs][max_digits + 2];
    std::uint16_t sorted[Moves ? size : 1];  // where each pair is in the tile
    Place moves[max_digits];                 // from a digit's place in `sorted` to that in the result

    KOKKOS_FORCEINLINE_FUNCTION std::uint16_t& count(int digit, int run) {
      return counts[(digit * runs + run) / max_digits][run % max_digits];
    }
  };

  DigitPass<Word> pass;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const index_t first = index_t{team.league_rank()} * size;
    const auto held = static_cast<int>(min(size, pass.size - first));
    const auto for_each_pair = [&](int run_step, int step, const auto& visit) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, +runs), [&](int run) {
        WEFT_UNROLL
        for (int k = 0; k < run_size; ++k) {
          if (const int i = run * run_step + k * step; i < held) visit(run, i);
        }
      });
      team.team_barrier();
    };
    const auto count_of = [&](int run, int i) -> auto& { return scratch.count(pass.digit_of(scratch.words[i]), run); };

    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, +runs), [&](int row) {
      for (std::uint16_t& count : scratch.counts[row]) count = 0;
    });
    for_each_pair(1, runs, [&](int /*run*/, int i) { scratch.words[i] = pass.from.words[first + i]; });
    for_each_pair(run_size, 1, [&](int run, int i) { ++count_of(run, i); });
    scan_counts(team, scratch);
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, pass.digits), [&](int digit) {
      Place& counter = pass.counters[digit * pass.parts + team.league_rank()];
      const int start = scratch.count(digit, 0);
      if constexpr (Moves) scratch.moves[digit] = counter - start;
      if constexpr (!Moves) counter = (digit + 1 < max_digits ? scratch.count(digit + 1, 0) : held) - start;
    });
    if constexpr (Moves) {
      team.team_barrier();
      for_each_pair(run_size, 1, [&](int run, int i) { scratch.sorted[count_of(run, i)++] = i; });
      for_each_pair(1, runs, [&](int /*run*/, int i) {
        const int source = scratch.sorted[i];
        const Word word = scratch.words[source];
        const Place place = scratch.moves[pass.digit_of(word)] + i;
        pass.to.words[place] = word;
        pass.to.places[place] = pass.from.places[first + source];
      });
    }
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void scan_counts(const Team& team, Scratch& scratch) {
    Kokkos::parallel_scan(Kokkos::TeamThreadRange(team, +runs), [&](int row, int& total, bool is_final) {
      WEFT_UNROLL
      for (int k = 0; k < max_digits; ++k) {
        const int count = scratch.counts[row][k];
        if (is_final) scratch.counts[row][k] = total;
        total += count;
      }
    });
    team.team_barrier();
  }
};

template <bool Moves, class Exec, class Word>
void run_radix_tiles(std::string_view label, const Exec& exec, const DigitPass<Word>& pass) {
  // A team's scan needs a power of two.
  static_assert(std::has_single_bit(unsigned{RadixTileShape::runs}));
  for_each_team<RadixTileShape::runs>(Generic{}, label, exec, pass.parts, RadixTile<Word, Moves>{{}, pass});
}

}  // namespace weft::detail
