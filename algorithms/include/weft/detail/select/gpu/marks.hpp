#pragma once

// A warp takes one group of items.

#include <weft/detail/select/gpu/compact.hpp>

namespace weft::detail {

static_assert(Marks::word_bits == warp_size);
inline constexpr int groups_per_team = team_size / warp_size;

KOKKOS_INLINE_FUNCTION index_t group_of(const GpuTeam& team) {
  return index_t{team.league_rank()} * groups_per_team + team.team_rank() / warp_size;
}

template <class Src, class Predicate>
struct MarkByWarps {
  Marks marks;
  Selector<Src, Predicate> selects;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const index_t group = group_of(team);
    if (group >= marks.groups()) return;
    const int lane = team.team_rank() % warp_size;
    bool selected[Marks::words_per_group];
    WEFT_UNROLL
    for (int w = 0; w < Marks::words_per_group; ++w) {
      const index_t i = group * Marks::group + (w * warp_size + lane);
      selected[w] = i < marks.items && selects(i);
    }
    int count = 0;
    std::uint32_t own_word = 0;
    WEFT_UNROLL
    for (int w = 0; w < Marks::words_per_group; ++w) {
      const std::uint32_t word = team.sub_group().ballot(selected[w]);
      count += ones_in(word);
      if (lane == w) own_word = word;
    }
    if (lane < Marks::words_per_group) marks.words[group * Marks::words_per_group + lane] = own_word;
    if (lane == 0) marks.offsets[group] = count;
  }
};

template <class Src, class Dst>
struct MoveByWarps {
  struct Scratch {
    std::uint8_t selected[groups_per_team][Marks::group];
  };

  Marks marks;
  Src src;
  Dst dst;

  /// The warp first lists its selected items, so that all lanes move one and the stores are consecutive.
  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    std::uint8_t* selected = team.scratch<Scratch>().selected[team.team_rank() / warp_size];
    const index_t group = group_of(team);
    const int lane = team.team_rank() % warp_size;
    int count = 0;
    index_t offset = 0;
    if (group < marks.groups()) {
      offset = marks.offsets[group];
      WEFT_UNROLL
      for (int w = 0; w < Marks::words_per_group; ++w) {
        const std::uint32_t word = marks.words[group * Marks::words_per_group + w];
        const int place = count + team.sub_group().count_before(word);
        if ((word >> lane & 1U) != 0) selected[place] = static_cast<std::uint8_t>(w * warp_size + lane);
        count += ones_in(word);
      }
    }
    team.team_barrier();
    // Starting the warp at a multiple of its size in `dst` keeps its stores to whole sectors.
    for (int k = lane - static_cast<int>(offset % warp_size); k < count; k += warp_size) {
      if (k >= 0) detail::copy_item(src, group * Marks::group + selected[k], dst, offset + k);
    }
  }
};

constexpr const char* selection_path(OnGpu /*schedule*/) { return "marks"; }

template <class Exec, class Src, class Predicate>
void mark_items(OnGpu /*schedule*/, const Exec& exec, const Marks& marks, const Selector<Src, Predicate>& selects) {
  detail::prepare_for_user_code(OnGpu{}, exec);
  detail::launch_teams("weft::select::mark", exec, ceil_div(marks.groups(), groups_per_team),
                       MarkByWarps<Src, Predicate>{marks, selects});
}

template <class Exec, class Src, class Dst>
void move_marked(OnGpu /*schedule*/, const Exec& exec, const Marks& marks, const Src& src, const Dst& dst) {
  if constexpr (is_aos<Dst>) {
    if (detail::move_marked_in_order(OnGpu{}, exec, marks, src, dst)) return;
  }
  detail::launch_teams("weft::select::move", exec, ceil_div(marks.groups(), groups_per_team),
                       MoveByWarps<Src, Dst>{marks, src, dst});
}

}  // namespace weft::detail
