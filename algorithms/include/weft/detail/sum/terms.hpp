#pragma once

// The terms of a sum: stored, or computed by a user's function.

#include <weft/detail/base/items.hpp>
#include <weft/detail/for_each/generic.hpp>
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
  using Term = value_of<Values>;
  Values values;

  KOKKOS_FUNCTION static const char* routine() { return "sum"; }
  KOKKOS_FORCEINLINE_FUNCTION PartialOf<Term> operator()(index_t i, index_t column) const {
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
  using Term = std::remove_cvref_t<TermOf<Items, Function>>;
  using Sum = PartialOf<Term>;
  /// The fields of an AoS record come through a cache that holds about one record for each thread.
  static constexpr int in_flight = is_aos<Items> && sizeof(value_of<Items>) >= 32 ? 1 : is_records<Items> ? 4 : 8;
  Items items;
  Function function;
  /// The compiler may fuse this product into the sum, which changes nothing, and so cannot fuse the function's last.
  float one = detail::one_at_run_time();

  KOKKOS_FUNCTION static const char* routine() { return "transform_sum"; }
  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(index_t i, index_t /*column*/) const {
    const Sum term = call(i);
    if constexpr (Summed<Term>::is_exact) {
      return term;
    } else {
      return term * one;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum call(index_t i) const {
    if constexpr (is_records<Items>) {
      if constexpr (detail::writes_to_struct<Function, typename Items::value_type, index_t>()) {
        value_of<Items> record = items[i];
        const Sum term = function(i, static_cast<value_of<Items>&&>(record));
        items[i] = record;
        return term;
      } else {
        return function(i, items[i]);
      }
    } else {
      return function(i, items(i));
    }
  }
};

}  // namespace weft::detail
