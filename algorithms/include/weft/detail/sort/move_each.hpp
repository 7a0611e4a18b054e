#pragma once

// A loop over small values. A device's thread must load several before it stores any, or too few bytes are in flight.

#include <weft/detail/exec/loops.hpp>

namespace weft::detail {

template <class Exec, class Move>
struct MoveSeveral {
  static constexpr int count = is_host<Exec> ? 1 : 4;
  Move move;
  index_t n;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t call) const {
    if constexpr (is_host<Exec>) {
      move.store(call, move.load(call));
    } else {
      const index_t first = detail::first_item<Exec>(call, count);
      if (first + (count - 1) * side_by_side<Exec> >= n) {
        for (index_t i = first; i < n; i += side_by_side<Exec>) move.store(i, move.load(i));
        return;
      }
      decltype(move.load(0)) values[count];
      WEFT_UNROLL
      for (int k = 0; k < count; ++k) values[k] = move.load(first + k * side_by_side<Exec>);
      WEFT_UNROLL
      for (int k = 0; k < count; ++k) move.store(first + k * side_by_side<Exec>, values[k]);
    }
  }
};

/// Runs `move.store(i, move.load(i))` for each i in [0, n), in no order.
template <class Exec, class Move>
void move_each(std::string_view label, const Exec& exec, index_t n, const Move& move) {
  using Several = MoveSeveral<Exec, Move>;
  detail::for_each_index(label, exec, detail::calls_for<Exec>(n, Several::count), Several{move, n});
}

}  // namespace weft::detail
