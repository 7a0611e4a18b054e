#pragma once

// The path for an AoSoA field, whose first axis has no single stride: a thread for each record.

#include <utility>
#include <weft/detail/base/operands.hpp>
#include <weft/detail/exec/loops.hpp>

namespace weft::detail {

template <int Rank>
using MultiIndex = Kokkos::Array<index_t, Rank>;

template <class Operand, int... Axes>
KOKKOS_FORCEINLINE_FUNCTION auto& element_at(const Operand& view, const MultiIndex<sizeof...(Axes)>& index,
                                             std::integer_sequence<int, Axes...> /*axes*/) {
  return view(index[Axes]...);
}

template <class Operand>
KOKKOS_FORCEINLINE_FUNCTION auto& element_at(const Operand& view, const MultiIndex<rank_of<Operand>>& index) {
  return detail::element_at(view, index, std::make_integer_sequence<int, rank_of<Operand>>{});
}

/// Calls `visit(index)` for each index of `view` that starts with `index[0]`, in row-major order.
template <int Axis = 1, class Operand, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_inner_index(const Operand& view, MultiIndex<rank_of<Operand>> index,
                                                      const Visit& visit) {
  if constexpr (Axis == rank_of<Operand>) {
    visit(index);
  } else {
    for (index[Axis] = 0; index[Axis] < detail::extent_of(view, Axis); ++index[Axis]) {
      detail::for_each_inner_index<Axis + 1>(view, index, visit);
    }
  }
}

template <class Out, class Generate>
struct GenerateRow {
  Out out;
  Generate generate;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    detail::for_each_inner_index(
        out, {i}, [&](const MultiIndex<rank_of<Out>>& index) { detail::element_at(out, index) = generate(index); });
  }
};

/// Sets each element of `out` to `generate(index)`.
template <class Exec, class Out, class Generate>
void generate_elements(const char* label, const Exec& exec, const Out& out, const Generate& generate) {
  detail::for_each_index(label, exec, detail::extent_of(out, 0), GenerateRow<Out, Generate>{out, generate});
}

}  // namespace weft::detail
