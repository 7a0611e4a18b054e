#pragma once

// A selection is a bit for each item, and for each group of items the number selected before it. Knowing the count
// before anything moves lets a routine refuse a short destination untouched.

#include <Kokkos_BitManipulation.hpp>
#include <cstdint>
#include <weft/detail/items.hpp>
#include <weft/detail/lease.hpp>

namespace weft::detail {

/// Replaces each count by the sum of those before it, and returns the sum of all. Fences `exec`.
template <class Exec>
index_t counts_to_offsets(const Exec& exec, index_t* counts, index_t n);

struct Marks {
  /// The loads that a GPU thread has in flight while it marks. A warp takes one group.
  static constexpr int words_per_group = 8;
  static constexpr int group = words_per_group * warp_size;
  static constexpr int groups_per_team = team_size / warp_size;

  index_t items;
  index_t* offsets;
  std::uint32_t* words;

  KOKKOS_FUNCTION index_t groups() const { return ceil_div(items, group); }

  template <class Team>
  KOKKOS_FUNCTION static index_t group_of(const Team& team) {
    return index_t{team.league_rank()} * groups_per_team + team.team_rank() / warp_size;
  }
};

template <class Src, class Predicate>
struct MarkGroup {
  Marks marks;
  Src src;
  Predicate predicate;
  bool wanted;

  KOKKOS_FORCEINLINE_FUNCTION bool selects(index_t i) const {
    return static_cast<bool>(predicate(element(src, i))) == wanted;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const index_t group = Marks::group_of(team);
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
      const std::uint32_t word = warp_ballot(selected[w]);
      count += Kokkos::Experimental::popcount_builtin(word);
      if (lane == w) own_word = word;
    }
    if (lane < Marks::words_per_group) marks.words[group * Marks::words_per_group + lane] = own_word;
    if (lane == 0) marks.offsets[group] = count;
  }

  void on_host(index_t group) const {
    int count = 0;
    for (index_t w = group * Marks::words_per_group; w < (group + 1) * Marks::words_per_group; ++w) {
      std::uint32_t word = 0;
      const index_t bits = least(warp_size, marks.items - w * warp_size);
      for (int bit = 0; bit < bits; ++bit) word |= std::uint32_t{selects(w * warp_size + bit)} << bit;
      marks.words[w] = word;
      count += std::popcount(word);
    }
    marks.offsets[group] = count;
  }
};

template <class Src, class Dst>
struct MoveGroup {
  struct Scratch {
    std::uint8_t selected[Marks::groups_per_team][Marks::group];
  };

  Marks marks;
  Src src;
  Dst dst;

  /// The warp first lists its selected items, so that all lanes move one and the stores are consecutive.
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    std::uint8_t* selected = team_scratch<Scratch>(team).selected[team.team_rank() / warp_size];
    const index_t group = Marks::group_of(team);
    const int lane = team.team_rank() % warp_size;
    int count = 0;
    index_t offset = 0;
    if (group < marks.groups()) {
      offset = marks.offsets[group];
      WEFT_UNROLL
      for (int w = 0; w < Marks::words_per_group; ++w) {
        const std::uint32_t word = marks.words[group * Marks::words_per_group + w];
        const int place = count + Kokkos::Experimental::popcount_builtin(word & ((1U << lane) - 1));
        if ((word >> lane & 1U) != 0) selected[place] = static_cast<std::uint8_t>(w * warp_size + lane);
        count += Kokkos::Experimental::popcount_builtin(word);
      }
    }
    team.team_barrier();
    // Starting the warp at a multiple of its size in `dst` keeps its stores to whole sectors.
    for (int k = lane - static_cast<int>(offset % warp_size); k < count; k += warp_size) {
      if (k >= 0) copy_item(src, group * Marks::group + selected[k], dst, offset + k);
    }
  }

  void on_host(index_t group) const {
    index_t to = marks.offsets[group];
    for (index_t w = group * Marks::words_per_group; w < (group + 1) * Marks::words_per_group; ++w) {
      for (std::uint32_t word = marks.words[w]; word != 0; word &= word - 1) {
        copy_item(src, w * warp_size + std::countr_zero(word), dst, to++);
      }
    }
  }
};

template <class Exec>
class Selection {
 public:
  /// Selects the items of `src` for which the predicate gives `wanted`. Fences `exec`.
  template <class Src, class Predicate>
  Selection(const Exec& exec, const Src& src, const Predicate& predicate, bool wanted)
      : m_exec(exec),
        m_marks{extent_of(src, 0), nullptr, nullptr},
        m_lease(exec, m_marks.groups() * (bytes_of<index_t>(1) + bytes_of<std::uint32_t>(Marks::words_per_group))) {
    m_marks.offsets = m_lease.as<index_t>();
    m_marks.words = m_lease.as<std::uint32_t>(bytes_of<index_t>(m_marks.groups()));
    for_each_group("weft::select::mark", MarkGroup<Src, Predicate>{m_marks, src, predicate, wanted});
    m_count = counts_to_offsets(exec, m_marks.offsets, m_marks.groups());
  }

  index_t count() const { return m_count; }

  template <class Src, class Dst>
  void copy(const Src& src, const Dst& dst) const {
    for_each_group("weft::select::move", MoveGroup<Src, Dst>{m_marks, src, dst});
  }

 private:
  template <class Kernel>
  void for_each_group(const char* label, const Kernel& kernel) const {
    if constexpr (is_gpu<Exec>) {
      launch_teams(label, m_exec, ceil_div(m_marks.groups(), Marks::groups_per_team), kernel);
    } else {
      host_ranges(label, m_exec, m_marks.groups(), Marks::group, [&](index_t first, index_t last) {
        for (index_t group = first; group < last; ++group) kernel.on_host(group);
      });
    }
  }

  Exec m_exec;
  Marks m_marks;
  Lease m_lease;
  index_t m_count = 0;
};

}  // namespace weft::detail
