#pragma once

// The terms of a sum: stored, or computed by a user's function.

#include <weft/detail/base/items.hpp>
#include <weft/detail/sum/tree.hpp>

namespace weft::detail {

/// Of a View of rank 1 or 2.
template <class Operand>
KOKKOS_FORCEINLINE_FUNCTION auto& entry_of(const Operand& view, index_t i, [[maybe_unused]] index_t column) {
  if constexpr (rank_of<Operand> == 1) {
    return view(i);
  } else {
    return view(i, column);
  }
}

template <class Values>
struct StoredTerms {
  /// The terms that a GPU's thread should load before it adds any.
  static constexpr int in_flight = sizeof(value_of<Values>) <= 16 ? sum_lanes : 4;
  Values values;

  KOKKOS_FORCEINLINE_FUNCTION SumOf<value_of<Values>> operator()(index_t i, index_t column) const {
    return detail::entry_of(values, i, column);
  }
  const void* address_of(index_t i) const { return &detail::entry_of(values, i, 0); }
};

template <class Items, class Function>
using TermOf = std::invoke_result_t<const Function&, index_t, decltype(detail::element(std::declval<Items>(), 0))>;

inline float one_at_run_time() {
  const volatile float one = 1;
  return one;
}

template <class Items, class Function>
struct ComputedTerms {
  using Sum = SumOf<TermOf<Items, Function>>;
  /// The fields of an AoS record come through a cache that holds about one record for each thread.
  static constexpr int in_flight = is_aos<Items> && sizeof(value_of<Items>) >= 32 ? 1 : is_records<Items> ? 4 : 8;
  Items items;
  Function function;
  /// The compiler may fuse this product into the sum, which changes nothing, and so cannot fuse the function's last.
  float one = detail::one_at_run_time();

  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(index_t i, index_t /*column*/) const {
    const Sum term = function(i, detail::element(items, i));
    if constexpr (Summed<Sum>::is_exact) {
      return term;
    } else {
      return term * one;
    }
  }
};

}  // namespace weft::detail
