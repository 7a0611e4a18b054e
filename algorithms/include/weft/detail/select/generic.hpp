#pragma once

// A host's thread takes whole groups of items, and a device's team a tile of them.

#include <weft/detail/select/tiles.hpp>

namespace weft::detail {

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
      count += ones_in(word);
    }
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

template <class Exec, class Kernel>
void for_each_selection_tile(const char* label, const Exec& exec, const Kernel& kernel) {
  detail::for_each_team<Kernel::threads>(Schedule<Exec>{}, label, exec, ceil_div(kernel.marks.items, Kernel::items),
                                         kernel);
}

constexpr const char* selection_path(Generic /*schedule*/) { return "generic"; }

template <class Exec, class Src, class Predicate>
void mark_items(Generic /*schedule*/, const Exec& exec, const Marks& marks, const Selector<Src, Predicate>& selects) {
  if constexpr (is_host<Exec>) {
    detail::for_each_index("weft::select::mark", exec, marks.groups(), MarkGroup<Src, Predicate>{marks, selects},
                           unknown_weight);
  } else {
    detail::for_each_selection_tile("weft::select::mark", exec, MarkTile<Src, Predicate>{{}, marks, selects});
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
    detail::for_each_selection_tile("weft::select::move", exec, MoveMarkedTile<Src, Dst>{{}, marks, src, dst});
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
