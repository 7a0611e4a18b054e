#pragma once

// The first half of a radix sort's pass: teams count the digits in their tiles, and a scan says where each tile's pairs
// of each digit go. The first count also finds which bits differ and whether the words are in order. So each later
// kernel knows whether it can be skipped, and the host need not wait to learn that.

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
struct ClearFindings {
  Findings<Word>* findings;
  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { *findings = {}; }
};

template <class Word>
struct RadixPass {
  SortJob<Word> job;
  Findings<Word>* findings;
  Place* totals;  ///< of each digit
  Place* counts;  ///< by tile, then by digit
  int tiles;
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
    const Findings<Word> found = *findings;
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

template <class Word>
struct CountDigits : RadixPass<Word> {
  static constexpr int in_flight = tile_pairs<Word> / team_size / 2;
  struct Scratch {
    Place counts[digit_values];
    Findings<Word> found;
  };

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Progress state = this->number == 0 ? Progress{.is_taken = true} : this->progress();
    if (!state.is_taken) return;
    // The move starts with the tiles that were counted last, which are still in the cache.
    const index_t tile = this->tiles - 1 - team.league_rank();
    if (const index_t left = this->job.size - tile * tile_pairs<Word>; left > tile_pairs<Word>) {
      count(team, state, tile, true, 0);
    } else {
      count(team, state, tile, false, static_cast<int>(left) - team.team_rank());
    }
  }

 private:
  using Progress = typename RadixPass<Word>::Progress;

  /// In the last tile, `left` words remain from this thread's first on.
  KOKKOS_FORCEINLINE_FUNCTION void count(const GpuTeam& team, const Progress& state, index_t tile, bool is_whole,
                                         int left) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const bool reports = this->number == 0 && rank == 0;
    Findings<Word> known{};
    if (reports)
      known = {load_published(&this->findings->differing_bits), load_published(&this->findings->is_unsorted)};
    if (reports) scratch.found = {};
    scratch.counts[rank] = 0;
    team.team_barrier();
    WEFT_UNROLL_BY(1)
    for (int done = 0; done < tile_pairs<Word>; done += in_flight * team_size) {
      const index_t first = tile * tile_pairs<Word> + done + rank;
      const int rest = is_whole ? (in_flight + 1) * team_size : left - done;
      Word word[in_flight];
      this->template load<team_size>(state, first, rest, word);
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (k * team_size < rest) increment_in_scratch(scratch.counts + this->digit_of(word[k], this->number));
      }
      if (this->number == 0) inspect(word, first, rest, team.sub_group(), scratch.found);
    }
    team.team_barrier();
    this->counts[tile * digit_values + rank] = scratch.counts[rank];
    if (!reports) return;
    const auto [differing_bits, is_unsorted] = scratch.found;
    if ((differing_bits & ~known.differing_bits) != 0)
      Kokkos::atomic_or(&this->findings->differing_bits, differing_bits);
    if (is_unsorted > known.is_unsorted) publish(&this->findings->is_unsorted, is_unsorted);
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

/// Replaces each count by the sum of that digit's in earlier tiles.
template <class Word>
struct ScanCounts : RadixPass<Word> {
  static constexpr int digits = 4;
  static constexpr int parts = largest_team / digits;
  struct Scratch {
    Place sums[parts][digits];
  };

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    constexpr int in_flight = 16;
    if (!this->progress().is_taken) return;
    auto& sums = team.scratch<Scratch>().sums;
    const int own = team.team_rank() % digits;
    const int part = team.team_rank() / digits;
    const int digit = team.league_rank() * digits + own;
    const int length = (this->tiles + parts - 1) / parts;
    const int count = Kokkos::min(length, this->tiles - part * length);
    Place* first = this->counts + index_t{part} * length * digit_values + digit;
    const auto scan = [&](Place sum, bool stores) {
      WEFT_UNROLL_BY(1)
      for (int done = 0; done < count; done += in_flight) {
        Place loaded[in_flight];
        WEFT_UNROLL
        for (int k = 0; k < in_flight; ++k) loaded[k] = done + k < count ? first[(done + k) * digit_values] : 0;
        WEFT_UNROLL
        for (int k = 0; k < in_flight; sum += loaded[k++]) {
          if (stores && done + k < count) first[(done + k) * digit_values] = sum;
        }
      }
      return sum;
    };
    sums[part][own] = scan(0, false);
    team.team_barrier();
    Place earlier = 0;
    const int parts_before = Kokkos::min(part, this->tiles);
    WEFT_UNROLL_BY(8)
    for (int p = 0; p < parts_before; ++p) earlier += sums[p][own];
    const Place total = scan(earlier, true);
    if (part == parts - 1) this->totals[digit] = total;
  }
};

}  // namespace weft::detail
