#pragma once

// The generic schedule with hints to the L2 cache, which matter for AoS and AoSoA.

#include <weft/detail/cross/generic.hpp>
#include <weft/detail/gpu/cache_hints.hpp>

namespace weft::detail {

template <class A, class B, class R>
struct CrossRowWithHints {
  CrossRow<A, B, R> row;
  /// A GPU must read a sector to write part of it, and does that sooner when told.
  bool writes_part_of_sectors;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    if (writes_part_of_sectors) {
      prefetch(&row.r(i, 0));
      prefetch(&row.r(i, 2));
    }
    if constexpr (is_strided<R>) {
      row(i);
    } else {
      const auto product = row.product_at(i);
      WEFT_UNROLL
      for (int k = 0; k < 3; ++k)
        store_streaming(row.r(i, k), product[k]);  // else the gaps between blocks cost a tenth
    }
  }
};

template <class Exec, class A, class B, class R>
void cross_rows(OnGpu /*schedule*/, const Exec& exec, const A& a, const B& b, const R& r) {
  const Region region("cross", "rows");
  for_each_index("weft::cross", exec, extent_of(r, 0), CrossRowWithHints<A, B, R>{{a, b, r}, has_gaps(r)});
}

}  // namespace weft::detail
