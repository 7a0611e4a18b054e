#pragma once

// A pass for each digit, from the lowest, in which a tile looks back at those before it: Adinets and Merrill's Onesweep
// (2022). Unlike CUB's sort, it reads the user's keys where they lie, makes the places itself, and skips the passes
// that would change nothing.

#include <Kokkos_BitManipulation.hpp>
#include <weft/detail/exec/loops.hpp>

#include "algorithms/src/gpu/digit_counts.hpp"

namespace weft::detail {

/// The sum of `value` over the first `team_size` threads that come before this one. All threads must call.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value sum_before(const GpuTeam& team, Value value,
                                             Value (&of_warps)[team_size / warp_size]) {
  const int warp = team.team_rank() / warp_size;
  Value sum = team.sub_group().inclusive_sum(value);
  if (team.sub_group().lane() == warp_size - 1 && team.team_rank() < team_size) of_warps[warp] = sum;
  team.team_barrier();
  WEFT_UNROLL
  for (int w = 0; w < team_size / warp_size - 1; ++w) sum += w < warp ? of_warps[w] : 0;
  return sum - value;
}

/// A team sorts its tile by the digit in scratch, so that each digit's pairs leave together.
template <class Word>
struct MovePairs : RadixPass<Word> {
  static constexpr int threads = moving_threads;
  static constexpr int tile_size = tile_pairs<Word>;
  static constexpr int per_thread = tile_size / threads;
  static constexpr int warps = threads / warp_size;
  struct Scratch {
    union {
      Word words[tile_size];
      Place places[tile_size];
    };
    std::uint16_t of_warp[warps][digit_values];
    Place shifts[digit_values];  // from a pair's slot in the tile to its index
    std::uint64_t sums[team_size / warp_size];
    int ticket;
  };

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const auto state = this->progress();
    const int tile = state.is_taken
                         ? team.take_ticket(this->tallies->started + this->number, team.scratch<Scratch>().ticket)
                         : team.league_rank();
    const index_t start = index_t{tile} * tile_size;
    const auto count = static_cast<int>(min(tile_size, this->job.size - start));
    if (!state.is_taken) {
      if (this->number == 0 && state.after == 0) keep_order(start + team.team_rank(), count - team.team_rank());
    } else if (count == tile_size) {
      move(team, state, tile, tile_size);
    } else {
      move(team, state, tile, count);
    }
  }

 private:
  using Progress = typename RadixPass<Word>::Progress;

  KOKKOS_FORCEINLINE_FUNCTION void keep_order(index_t first, int left) const {
    const SortJob<Word>& sort = this->job;
    Word word[per_thread];
    this->template load<threads>({}, first, sort.keeps_words ? left : 0, word);
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const index_t i = first + k * threads;
      if (k * threads < left) sort.pairs.places[i] = static_cast<Place>(i);
      if (k * threads < left && sort.keeps_words) sort.pairs.words[i] = word[k];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void move(const GpuTeam& team, const Progress& state, int tile, int count) const {
    const index_t start = index_t{tile} * tile_size;
    Scratch& scratch = team.scratch<Scratch>();
    const SortJob<Word>& sort = this->job;
    const int rank = team.team_rank();
    const SubGroup sub_group = team.sub_group();
    const int lane = sub_group.lane();
    const int first = (rank - lane) * per_thread + lane;
    std::uint16_t* of_warp = scratch.of_warp[rank / warp_size];
    const auto digit = [&](Word word) { return this->digit_of(word, this->number); };

    // What lies past the end sorts last.
    Word word[per_thread];
    const int left = count == tile_size ? tile_size : count - first;
    this->template load<warp_size>(state, start + first, left, word);
    const bool has_digit = rank < digit_values;
    const Place total = has_digit ? this->tallies->totals[this->number][rank] : 0;
    WEFT_UNROLL
    for (int d = 0; d < digit_values; d += warp_size) of_warp[d + lane] = 0;
    sub_group.barrier();

    int slot[per_thread];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const unsigned own = digit(word[k]);
      const std::uint32_t alike = sub_group.match_byte(own);
      slot[k] = of_warp[own] + sub_group.count_before(alike);
      sub_group.barrier();
      if (alike >> lane == 1) of_warp[own] = static_cast<std::uint16_t>(slot[k] + 1);
      sub_group.barrier();
    }
    team.team_barrier();
    Link* link = this->links + index_t{tile} * digit_values + rank;
    const Place in_tile = place_digits(team, scratch, total, link);
    team.team_barrier();
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) scratch.words[slot[k] += of_warp[digit(word[k])]] = word[k];

    const Place* places = this->read(state).places + start + first;
    Place place[per_thread];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const bool is_stored = state.before != 0 && k * warp_size < left;
      place[k] = is_stored ? places[k * warp_size] : static_cast<Place>(start) + first + k * warp_size;
    }
    if (has_digit) {
      const Place earlier = look_back(link, tile);
      publish(link, link_of(true, earlier + in_tile));
      scratch.shifts[rank] += earlier;
    }
    team.team_barrier();

    Word* words_out = this->written(state).words;
    const bool stores_words = state.after != 0 || sort.keeps_words;
    std::uint32_t digits[(per_thread + 3) / 4] = {};
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const Word sorted = scratch.words[k * threads + rank];
      digits[k / 4] |= digit(sorted) << k % 4 * 8;
      const Place index = scratch.shifts[digit(sorted)] + k * threads + rank;
      if (stores_words && k * threads + rank < count) words_out[index] = sorted;
    }
    team.team_barrier();
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) scratch.places[slot[k]] = place[k];
    team.team_barrier();
    Place* places_out = this->written(state).places;
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const Place index = scratch.shifts[digits[k / 4] >> k % 4 * 8 & 0xFF] + k * threads + rank;
      if (k * threads + rank < count) places_out[index] = scratch.places[k * threads + rank];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Link link_of(bool is_sum, Place count) const {
    return static_cast<Link>(2 * this->number + (is_sum ? 2 : 1)) << 32 | count;
  }

  /// The pairs with this link's digit in earlier tiles. Several loads are in flight.
  KOKKOS_FORCEINLINE_FUNCTION Place look_back(const Link* link, int tile) const {
    constexpr int in_flight = 4;
    Place sum = 0;
    while (tile > 0) {
      Link loaded[in_flight];
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) loaded[k] = k < tile ? load_published(link - (k + 1) * digit_values) : 0;
      WEFT_UNROLL
      for (const Link earlier : loaded) {
        if (earlier < link_of(false, 0)) break;
        sum += static_cast<Place>(earlier);
        if (earlier >= link_of(true, 0)) return sum;
        link -= digit_values;
        --tile;
      }
    }
    return sum;
  }

  /// Turns each warp's count of a digit into its first slot, and publishes and returns the tile's count. One scan
  /// serves for the tile and for all tiles.
  KOKKOS_FORCEINLINE_FUNCTION Place place_digits(const GpuTeam& team, Scratch& scratch, Place total, Link* link) const {
    const int own = team.team_rank();
    Place in_tile = 0;
    WEFT_UNROLL
    for (int w = 0; w < warps; ++w) in_tile += own < digit_values ? scratch.of_warp[w][own] : 0;
    if (own < digit_values) publish(link, link_of(false, in_tile));
    const std::uint64_t before = sum_before(team, std::uint64_t{total} << 32 | in_tile, scratch.sums);
    if (own >= digit_values) return 0;
    auto slot = static_cast<Place>(before);
    scratch.shifts[own] = static_cast<Place>(before >> 32) - slot;
    WEFT_UNROLL
    for (int w = 0; w < warps; ++w) {
      const Place in_warp = scratch.of_warp[w][own];
      scratch.of_warp[w][own] = static_cast<std::uint16_t>(slot);
      slot += in_warp;
    }
    return in_tile;
  }
};

constexpr const char* sort_path(OnGpu /*schedule*/) { return "tiles"; }

template <class Word>
index_t sort_scratch_bytes(OnGpu /*schedule*/, const Device& /*exec*/, index_t size, int /*bits*/) {
  return bytes_of<Tallies<Word>>(1) + bytes_of<Link>(ceil_div(size, tile_pairs<Word>) * digit_values);
}

template <class Word>
Pairs<Word> sort_pairs(OnGpu /*schedule*/, const Device& exec, const SortJob<Word>& job) {
  auto* tallies = static_cast<Tallies<Word>*>(job.scratch);
  static_assert(sizeof(Tallies<Word>) % sizeof(Link) == 0);
  const auto tiles = static_cast<int>(ceil_div(job.size, tile_pairs<Word>));
  const auto passes = static_cast<int>(ceil_div(job.bits, widest_digit));
  // A top bit by itself is often that of keys outside all bins, and then its pass is skipped.
  const auto digit_bits = static_cast<int>(job.bits % widest_digit == 1 ? widest_digit : ceil_div(job.bits, passes));
  const index_t words = sort_scratch_bytes<Word>(OnGpu{}, exec, job.size, job.bits) / bytes_of<Link>(1);
  for_each_index("weft::sort::clear", exec, words, ClearLinks{static_cast<Link*>(job.scratch)});
  RadixPass<Word> pass{job, tallies, reinterpret_cast<Link*>(tallies + 1), digit_bits, 0};
  using Count = CountDigits<Word>;
  const index_t at_once = limits_of(exec).teams_at_once(Count::occupancy, team_size, scratch_bytes_of<Count>);
  launch_teams<Count::occupancy>("weft::sort::count", exec, min(at_once, ceil_div(job.size, Count::run)), Count{pass});
  for (; pass.number < passes; ++pass.number)
    launch_teams<2, moving_threads>("weft::sort::move", exec, tiles, MovePairs<Word>{pass});
  return job.pairs;
}

}  // namespace weft::detail
