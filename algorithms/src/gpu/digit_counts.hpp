#pragma once

// What the passes of a radix sort share, and the one count of all digits that goes before them. The count also finds
// which bits differ and whether the words are in order. So each pass knows whether it can be skipped, and the host need
// not wait to learn that.

#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/sort/pairs.hpp>

namespace weft::detail {

/// A thread for each.
inline constexpr int digit_values = team_size;
inline constexpr int widest_digit = 8;
static_assert(digit_values == 1 << widest_digit);

template <class Word>
struct Findings {
  Word differing_bits;
  Word is_unsorted;
};

template <class Word>
struct Tallies {
  Findings<Word> found;
  int started[sizeof(Word)];  ///< the tickets of each pass
  Place totals[sizeof(Word)][digit_values];
};

/// A tile's count of one digit, and later the sum up to and with it. Its high word says which, and of what pass.
using Link = std::uint64_t;

template <class Word>
struct RadixPass {
  SortJob<Word> job;
  Tallies<Word>* tallies;
  Link* links;  ///< by tile, then by digit
  int digit_bits;
  int number;

  /// Of the passes that are not skipped.
  struct Progress {
    int before = 0;
    int after = 0;
    bool is_taken = false;
  };

  KOKKOS_FORCEINLINE_FUNCTION unsigned digit_of(Word word, int pass) const {
    return static_cast<unsigned>(word >> pass * digit_bits) & ((1U << digit_bits) - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION Progress progress() const {
    const Findings<Word> found = tallies->found;
    Progress state;
    for (int pass = 0; pass * digit_bits < job.bits && found.is_unsorted != 0; ++pass) {
      if (digit_of(found.differing_bits, pass) == 0) continue;
      state = {state.before + (pass < number ? 1 : 0), state.after + (pass > number ? 1 : 0),
               state.is_taken || pass == number};
    }
    return state;
  }

  // The two buffers alternate, so that the places end in `pairs`. So do the words, unless they may start there.
  KOKKOS_FORCEINLINE_FUNCTION Pairs<Word> written(const Progress& state) const {
    const int parity_of_words = job.keeps_words ? state.after : state.before + 1;
    return {(parity_of_words % 2 == 0 ? job.pairs : job.spare).words,
            (state.after % 2 == 0 ? job.pairs : job.spare).places};
  }
  KOKKOS_FORCEINLINE_FUNCTION Pairs<Word> read(const Progress& state) const {
    return written({state.before - 1, state.after + 1});
  }

  /// Loads a thread's words, `Apart` apart from `first` on. Those that are not `left` become all ones.
  template <int Apart, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Progress& state, index_t first, int left, Word (&word)[Count]) const {
    const Word* from = (state.before == 0 ? job.given.keys : read(state).words) + first;
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) word[k] = k * Apart < left ? from[k * Apart] : ~Word{0};
    if (state.before != 0) return;
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) word[k] = k * Apart < left ? job.given.of(word[k]) : ~Word{0};
  }
};

/// Long tiles leave in long runs. Scratch and the registers hold no more.
inline constexpr int moving_threads = 384;
template <class Word>
inline constexpr int tile_pairs = moving_threads * 96 / sizeof(Word);

struct ClearLinks {
  Link* first;
  KOKKOS_FUNCTION void operator()(index_t k) const { first[k] = 0; }
};

/// A team takes several tiles, so that few add to the totals.
template <class Word>
struct CountDigits : RadixPass<Word> {
  static constexpr int occupancy = 4;
  static constexpr int in_flight = tile_pairs<Word> / team_size / 2;
  static constexpr int run = in_flight * team_size;
  struct Scratch {
    Place counts[sizeof(Word)][digit_values];
    Findings<Word> found;
  };

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    if (rank == 0) scratch.found = {};
    for (auto& of_pass : scratch.counts) of_pass[rank] = 0;
    team.team_barrier();
    // The first pass starts with the words that were counted last, which are still in the cache.
    WEFT_UNROLL_BY(1)
    for (index_t number = ceil_div(this->job.size, run) - 1 - team.league_rank(); number >= 0;
         number -= team.league_size()) {
      const index_t left = this->job.size - number * run;
      left > run ? count(team, number * run + rank, run + team_size)
                 : count(team, number * run + rank, static_cast<int>(left) - rank);
    }
    team.team_barrier();
    for (int pass = 0; pass * this->digit_bits < this->job.bits; ++pass) {
      if (const Place count = scratch.counts[pass][rank]; count != 0)
        Kokkos::atomic_add(&this->tallies->totals[pass][rank], count);
    }
    if (rank != 0) return;
    Kokkos::atomic_or(&this->tallies->found.differing_bits, scratch.found.differing_bits);
    Kokkos::atomic_or(&this->tallies->found.is_unsorted, scratch.found.is_unsorted);
  }

 private:
  /// `left` words remain from this thread's first on.
  KOKKOS_FORCEINLINE_FUNCTION void count(const GpuTeam& team, index_t first, int left) const {
    Scratch& scratch = team.scratch<Scratch>();
    Word word[in_flight];
    this->template load<team_size>({}, first, left, word);
    WEFT_UNROLL_BY(1)
    for (int pass = 0; pass * this->digit_bits < this->job.bits; ++pass) {
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (k * team_size < left) increment_in_scratch(scratch.counts[pass] + this->digit_of(word[k], pass));
      }
    }
    inspect(word, first, left, team.sub_group(), scratch.found);
  }

  KOKKOS_FORCEINLINE_FUNCTION void inspect(const Word (&word)[in_flight], index_t first, int left, SubGroup sub_group,
                                           Findings<Word>& found) const {
    const GivenWords<Word>& given = this->job.given;
    const Word any = given.of(given.keys[0]);
    const int lane = sub_group.lane();
    Word differing = 0;
    bool descends = false;
    WEFT_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      differing |= k * team_size < left ? word[k] ^ any : 0;
      descends |= sub_group.shuffle(word[k], Kokkos::min(lane + 1, warp_size - 1)) < word[k];
    }
    // A lane for each place where the warp's words meet another's.
    if (const int last = lane * team_size + warp_size - 1 - lane; lane < in_flight && last + 1 < left && !descends)
      descends = given.of(given.keys[first + last + 1]) < given.of(given.keys[first + last]);
    differing = sub_group.reduce(differing, [](Word a, Word b) { return a | b; });
    if (sub_group.any(descends) && lane == 0) Kokkos::atomic_or(&found.is_unsorted, Word{1});
    if (lane == 0) Kokkos::atomic_or(&found.differing_bits, differing);
  }
};

}  // namespace weft::detail
