#pragma once

#include <weft/detail/neighbours/lists.hpp>

namespace weft::detail {

/// One thread adds a particle's terms in the order of its list.
template <class Exec, class Real, int Dimensions, class Out, class Function>
struct SumOverList {
  using Point = Vec<Real, Dimensions>;
  using Term = typename Summed<
      std::remove_cvref_t<std::invoke_result_t<const Function&, index_t, index_t, const Point&>>>::Value;
  using Number = AddedAs<Term, value_of<Out>>;
  static constexpr int numbers = numbers_in<Term>;
  static constexpr bool is_exact = std::is_integral_v<Number>;
  using Sum = std::conditional_t<is_exact, Accumulator<Number>, Number>;
  /// The neighbours that a thread loads before it uses any.
  static constexpr int in_flight = is_host<Exec> ? 1 : 2;

  Domain<Real, Dimensions> domain;
  Periods<Real, Dimensions> periods;
  PositionColumns<Real, Dimensions> x;
  ListStorage lists;
  index_t listed;
  NumberMatrix<Out> out;
  Function function;
  FaultReport* report;
  /// As in `rounded`. A compiler would drop a literal 0 after a square.
  Number zero = 0;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    const Point own = x(i);
    if (Point wrapped = own; !is_host<Exec> && !detail::bring_inside("sum_over_neighbours", nullptr, domain, wrapped))
      return;
    if (i >= listed) return;
    const ListHead head = lists.heads[i];
    const std::int32_t* entry = lists.entries + head.first;
    Sum sums[numbers] = {};
    WEFT_UNROLL_BY(1)
    for (int left = head.count; left > 0; left -= in_flight, entry += in_flight * head.step) {
      std::uint32_t others[in_flight];
      Point positions[in_flight];
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) others[k] = entry[k < left ? k * head.step : 0];
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) positions[k] = x(others[k]);
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (k < left) add(sums, function(i, index_t{others[k]}, periods.nearest_image(own - positions[k])));
      }
    }
    WEFT_UNROLL
    for (int c = 0; c < numbers; ++c) {
      if constexpr (is_exact) {
        sums[c].template store<false>("sum_over_neighbours", report, out(i, c));
      } else {
        out(i, c) = static_cast<NumberOf<value_of<Out>>>(sums[c]);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add(Sum (&sums)[numbers], const Term& term) const {
    WEFT_UNROLL
    for (int c = 0; c < numbers; ++c) {
      if constexpr (is_exact) {
        sums[c].add(detail::number_in(term, c));
      } else {
        sums[c] += detail::number_in(term, c) + zero;
      }
    }
  }
};

}  // namespace weft::detail
