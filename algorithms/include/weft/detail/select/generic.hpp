#pragma once

// A selection is a bit for each item, and for each group of items the number selected before it. Knowing the count
// before anything moves lets a routine refuse a short destination untouched. A host's thread takes whole groups,
// and a device's neighbouring threads take neighbouring items.

#include <Kokkos_BitManipulation.hpp>
#include <cstdint>
#include <weft/detail/base/items.hpp>

namespace weft::detail {

struct Marks {
  static constexpr int word_bits = 32;
  /// The loads that a GPU thread has in flight while it marks.
  static constexpr int words_per_group = 8;
  static constexpr int group = words_per_group * word_bits;

  index_t items;
  index_t* offsets;
  std::uint32_t* words;

  KOKKOS_FUNCTION index_t groups() const { return ceil_div(items, group); }
};

/// Replaces each count by the sum of those before it, and stores the sum of all in `total`.
template <class Exec>
void counts_to_offsets(const Exec& exec, index_t* counts, index_t n, index_t* total);

template <class Src, class Predicate>
struct Selector {
  Src src;
  Predicate predicate;
  bool wanted;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const {
    return detail::satisfies(predicate, detail::element(src, i)) == wanted;
  }
};

template <class Src, class Predicate>
struct MarkGroup {
  Marks marks;
  Selector<Src, Predicate> selects;

  KOKKOS_FUNCTION void operator()(index_t group) const {
    int count = 0;
    for (index_t w = group * Marks::words_per_group; w < (group + 1) * Marks::words_per_group; ++w) {
      std::uint32_t word = 0;
      const index_t bits = min(Marks::word_bits, marks.items - w * Marks::word_bits);
      for (int bit = 0; bit < bits; ++bit) word |= std::uint32_t{selects(w * Marks::word_bits + bit)} << bit;
      marks.words[w] = word;
      count += Kokkos::Experimental::popcount_builtin(word);
    }
    marks.offsets[group] = count;
  }
};

template <class Src, class Predicate>
struct MarkGroupInTeam {
  static constexpr int threads = 64;
  struct Scratch {
    bool is_selected[Marks::group];
    int counts[Marks::words_per_group];
  };

  Marks marks;
  Selector<Src, Predicate> selects;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const index_t group = team.league_rank();
    for (int k = team.team_rank(); k < Marks::group; k += team.team_size()) {
      const index_t i = group * Marks::group + k;
      scratch.is_selected[k] = i < marks.items && selects(i);
    }
    team.team_barrier();
    for (int w = team.team_rank(); w < Marks::words_per_group; w += team.team_size()) {
      std::uint32_t word = 0;
      for (int bit = 0; bit < Marks::word_bits; ++bit)
        word |= std::uint32_t{scratch.is_selected[w * Marks::word_bits + bit]} << bit;
      marks.words[group * Marks::words_per_group + w] = word;
      scratch.counts[w] = Kokkos::Experimental::popcount_builtin(word);
    }
    team.team_barrier();
    if (team.team_rank() != 0) return;
    int count = 0;
    for (const int of_word : scratch.counts) count += of_word;
    marks.offsets[group] = count;
  }
};

template <class Src, class Dst>
struct MoveGroup {
  Marks marks;
  Src src;
  Dst dst;

  KOKKOS_FUNCTION void operator()(index_t group) const {
    index_t to = marks.offsets[group];
    for (index_t w = group * Marks::words_per_group; w < (group + 1) * Marks::words_per_group; ++w) {
      for (std::uint32_t word = marks.words[w]; word != 0; word &= word - 1) {
        detail::copy_item(src, w * Marks::word_bits + Kokkos::Experimental::countr_zero_builtin(word), dst, to++);
      }
    }
  }
};

template <class Src, class Dst>
struct MoveIfMarked {
  Marks marks;
  Src src;
  Dst dst;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const index_t group = i / Marks::group;
    const std::uint32_t* words = marks.words + group * Marks::words_per_group;
    const auto place = static_cast<unsigned>(i) % Marks::group;
    const std::uint32_t own_word = words[place / Marks::word_bits];
    const std::uint32_t own_bit = 1U << place % Marks::word_bits;
    if ((own_word & own_bit) == 0) return;
    int before = Kokkos::Experimental::popcount_builtin(own_word & (own_bit - 1));
    for (unsigned w = 0; w < place / Marks::word_bits; ++w) before += Kokkos::Experimental::popcount_builtin(words[w]);
    detail::copy_item(src, i, dst, marks.offsets[group] + before);
  }
};

constexpr const char* selection_path(Generic /*schedule*/) { return "generic"; }

template <class Exec, class Src, class Predicate>
void mark_items(Generic /*schedule*/, const Exec& exec, const Marks& marks, const Selector<Src, Predicate>& selects) {
  if constexpr (is_host<Exec>) {
    detail::for_each_index("weft::select::mark", exec, marks.groups(), MarkGroup<Src, Predicate>{marks, selects},
                           unknown_weight);
  } else {
    using Kernel = MarkGroupInTeam<Src, Predicate>;
    detail::for_each_team<Kernel::threads>(Generic{}, "weft::select::mark", exec, marks.groups(),
                                           Kernel{marks, selects});
  }
}

template <class Exec, class Src, class Dst>
void move_groups(const Exec& exec, const Marks& marks, const Src& src, const Dst& dst) {
  detail::for_each_index("weft::select::move", exec, marks.groups(), MoveGroup<Src, Dst>{marks, src, dst},
                         Marks::group);
}

template <class Exec, class Src, class Dst>
void move_marked(Generic /*schedule*/, const Exec& exec, const Marks& marks, const Src& src, const Dst& dst) {
  if constexpr (is_host<Exec>) {
    detail::move_groups(exec, marks, src, dst);
  } else {
    detail::for_each_index("weft::select::move", exec, marks.items, MoveIfMarked<Src, Dst>{marks, src, dst});
  }
}

/// Selects, moves and counts in one pass, if the schedule can. Returns whether it did.
template <class Exec, class Selects, class Dst>
bool copy_without_marks(Generic /*schedule*/, const char* /*routine*/, const Exec& /*exec*/, const Selects& /*selects*/,
                        const Dst& /*dst*/, index_t* /*total*/) {
  return false;
}

/// Moves the marked items where `dst` may be `src`, if the schedule can. Returns whether it did.
template <class Exec, class Src, class Dst>
bool move_marked_in_order(Generic /*schedule*/, const Exec& /*exec*/, const Marks& /*marks*/, const Src& /*src*/,
                          const Dst& /*dst*/) {
  return false;
}

}  // namespace weft::detail
