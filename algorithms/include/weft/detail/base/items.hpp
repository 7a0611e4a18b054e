#pragma once

// An "item" is what the first index of an operand selects: a record, an element, or a slice of a View of higher rank.

#include <weft/detail/base/checks.hpp>
#include <weft/detail/base/elementwise.hpp>
#include <weft/detail/copy/repeat.hpp>
#include <weft/layouts.hpp>

namespace weft::detail {

template <class Operand>
inline constexpr bool is_aos = false;
template <class Operand>
requires is_records<Operand>
inline constexpr bool is_aos<Operand> = std::is_same_v<typename Operand::layout, AoS>;

template <class Indices>
concept IndexView = ViewLike<Indices> &&(rank_of<Indices> == 1) && std::is_integral_v<typename Indices::value_type>;

template <class Src, class Dst>
KOKKOS_FORCEINLINE_FUNCTION void copy_item(const Src& src, index_t from, const Dst& dst, index_t to) {
  if constexpr (is_records<Src> && is_records<Dst>) {
    const value_of<Dst> record = src[from];
    dst[to] = record;
  } else if constexpr (!is_records<Src> && !is_records<Dst>) {
    detail::for_each_inner_index(dst, {to}, [&](MultiIndex<rank_of<Dst>> index) {
      auto& target = detail::element_at(dst, index);
      index[0] = from;
      target = detail::element_at(src, index);
    });
  }
}

/// The first of [first, last) whose entry is not less than `value`. The entries must not decrease.
template <class Entries>
KOKKOS_FORCEINLINE_FUNCTION index_t first_not_below(const Entries& entries, index_t first, index_t last,
                                                    index_t value) {
  for (index_t left = last - first; left > 0;) {
    const index_t half = left / 2;
    first += static_cast<index_t>(entries[first + half]) < value ? left - half : 0;
    left = half;
  }
  return first;
}

template <class Exec, class Src, class Dst>
auto require_alike_items(const char* routine, const Src& src, const Dst& dst) {
  constexpr bool are_alike = (is_records<Src> && is_records<Dst>) || (ViewLike<Src> && ViewLike<Dst>);
  static_assert(are_alike, "weft: the source and the destination must be two Views or two Records");
  static_assert(rank_of<Src> != 0, "weft: the source and the destination must have a rank of 1 or more");
  detail::require_reachable<Exec, Src, Dst>();
  if constexpr (are_alike) detail::require_copyable<Src, Dst>();
  for (int r = 1; r < rank_of<Src>; ++r) {
    detail::require(detail::extent_of(src, r) == detail::extent_of(dst, r), routine,
                    "the source and the destination must have the same extents after the first", src, dst);
  }
  detail::require_disjoint(routine, dst, src);
}

template <class Predicate, class... Items>
KOKKOS_FUNCTION constexpr bool gives_bool() {
  if constexpr (std::is_invocable_v<const Predicate&, Items...>) {
    return std::is_constructible_v<bool, std::invoke_result_t<const Predicate&, Items...>>;
  } else {
    return false;
  }
}

template <class Predicate, class... Items>
KOKKOS_FORCEINLINE_FUNCTION bool satisfies(const Predicate& predicate, Items&&... items) {
  constexpr bool suits = detail::gives_bool<Predicate, Items...>();
  static_assert(suits,
                "weft: a predicate is called as a const object, with a read-only element or row of each input, "
                "and gives a bool");
  if constexpr (suits) {
    return static_cast<bool>(predicate(static_cast<Items&&>(items)...));
  } else {
    return false;
  }
}

template <class... Sequences>
KOKKOS_FUNCTION constexpr auto require_sequences() {
  static_assert(((is_records<Sequences> || (ViewLike<Sequences> && rank_of<Sequences> == 1)) && ...),
                "weft: a search or a selection takes Views of rank 1, or Records");
}

}  // namespace weft::detail
