#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>
#include <weft/detail/operands.hpp>

namespace weft::detail {

/// An operand as an error message shows it.
struct Description {
  std::string label;
  std::vector<index_t> extents;
};

/// Throws std::invalid_argument: `weft::routine: rule; got "a" (3 x 4), "b" (5)`.
[[noreturn]] void refuse(std::string_view routine, std::string_view rule,
                         std::initializer_list<Description> operands = {});

template <class V>
Description describe(const V& operand) {
  Description description{operand.label(), {}};
  for (int r = 0; r < rank_of<V>; ++r) description.extents.push_back(extent_of(operand, r));
  return description;
}

template <class... Operands>
void require(bool holds, std::string_view routine, std::string_view rule, const Operands&... operands) {
  if (!holds) refuse(routine, rule, {describe(operands)...});
}

template <class A, class B>
bool share_elements(const A& a, const B& b) {
  bool shared = false;
  for_each_box(a, [&](const Box& of_a) {
    for_each_box(b, [&](const Box& of_b) { shared = shared || surely_overlap(of_a, of_b); });
  });
  return shared;
}

/// Whether two operands of equal extents name the same element at each index.
template <class A, class B>
bool same_elements(const A& a, const B& b) {
  const auto leading_box = [](const auto& operand) {
    Box leading;
    for_each_box(operand, [&](const Box& box) {
      if (leading.size() == 0 || leading.data == nullptr) leading = box;
    });
    for (int r = 0; r < leading.rank; ++r) {
      if (leading.extent[r] == 1) leading.stride[r] = 0;  // never used, so it may be anything
    }
    return leading;
  };
  return leading_box(a) == leading_box(b);
}

template <class Out, class... Ins>
void require_disjoint([[maybe_unused]] std::string_view routine, const Out& out, const Ins&... ins) {
  (require(!share_elements(out, ins), routine, "the output must share no element with an input", out, ins), ...);
}

}  // namespace weft::detail
