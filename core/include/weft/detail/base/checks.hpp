#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>
#include <weft/detail/base/operands.hpp>
#include <weft/detail/base/usage.hpp>

namespace weft::detail {

/// An operand as an error message shows it.
struct Description {
  std::string label;
  std::vector<index_t> extents;
};

/// Throws std::invalid_argument: `weft::routine: rule; got "a" (3 x 4), "b" (5)`.
[[noreturn]] void refuse(std::string_view routine, std::string_view rule,
                         std::initializer_list<Description> operands = {});

template <class Operand>
Description describe(const Operand& operand) {
  Description description{operand.label(), {}};
  for (int r = 0; r < rank_of<Operand>; ++r) description.extents.push_back(detail::extent_of(operand, r));
  return description;
}

template <class... Operands>
void require(bool holds, std::string_view routine, std::string_view rule, const Operands&... operands) {
  if (!holds) refuse(routine, rule, {detail::describe(operands)...});
}

/// From an operand's first byte to its last, which settles most questions of overlap at once.
template <class Operand>
Box hull_of(const Operand& operand) {
  Box hull{nullptr, 1};
  std::byte* end = nullptr;
  detail::for_each_box(operand, [&](const Box& box) {
    if (box.size() == 0) return;
    hull.data = end == nullptr ? box.data : std::min(hull.data, box.data);
    end = std::max(end, box.data + box.span_bytes());
  });
  hull.add_axis(end - hull.data, 1);
  return hull;
}

template <class First, class Second>
bool share_elements(const First& a, const Second& b) {
  if constexpr (!KokkosView<First> || !KokkosView<Second>) {
    if (!surely_overlap(detail::hull_of(a), detail::hull_of(b))) return false;
  }
  bool shared = false;
  detail::for_each_box(a, [&](const Box& of_a) {
    detail::for_each_box(b, [&](const Box& of_b) { shared = shared || surely_overlap(of_a, of_b); });
  });
  return shared;
}

/// Whether two operands of equal extents name the same element at each index.
template <class First, class Second>
bool same_elements(const First& a, const Second& b) {
  // Calls `visit(number, box)` for the boxes that are not empty, and returns their count.
  const auto for_each_numbered = [](const auto& operand, const auto& visit) {
    int count = 0;
    detail::for_each_box(operand, [&](const Box& box) {
      if (box.size() != 0) visit(count++, box.without_axes_of([&](int r) { return box.extent[r] == 1; }));
    });
    return count;
  };
  int matches = 0;
  const int boxes = for_each_numbered(a, [&](int number, const Box& of_a) {
    for_each_numbered(b, [&](int other, const Box& of_b) { matches += number == other && of_a == of_b ? 1 : 0; });
  });
  return matches == boxes;
}

/// The one test of overlap: an output must share no element with itself or with an input.
template <class Out, class... Ins>
void require_disjoint([[maybe_unused]] std::string_view routine, [[maybe_unused]] const Out& out, const Ins&... ins) {
  if constexpr (KokkosView<Out>) {
    detail::require(!overlaps_itself(detail::box_of(out)), routine,
                    "the output's strides must give each index an element of its own", out);
  }
  (detail::require(!detail::share_elements(out, ins), routine, "the output must share no element with an input", out,
                   ins),
   ...);
}

}  // namespace weft::detail
