#pragma once

// The generic schedule with hints to the L2 cache, which matter for AoS and AoSoA.

#include <weft/detail/cross/generic.hpp>
#include <weft/detail/gpu/cache_hints.hpp>

namespace weft::detail {

template <class First, class Second, class Result>
struct CrossRowWithHints {
  CrossRow<First, Second, Result> row;
  /// A GPU must read a sector to write part of it, and does that sooner when told.
  bool writes_part_of_sectors;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    if (writes_part_of_sectors) {
      detail::prefetch(&row.r(i, 0));
      detail::prefetch(&row.r(i, 2));
    }
    if constexpr (is_strided<Result>) {
      row(i);
    } else {
      const auto product = row.product_at(i);
      WEFT_UNROLL
      for (int k = 0; k < 3; ++k)
        detail::store_streaming(row.r(i, k), product[k]);  // else the gaps between blocks cost a tenth
    }
  }
};

template <class Exec, class First, class Second, class Result>
void cross_rows(OnGpu /*schedule*/, const Exec& exec, const First& a, const Second& b, const Result& r) {
  const Region region(exec, "cross", "rows");
  detail::for_each_index("weft::cross", exec, detail::extent_of(r, 0),
                         CrossRowWithHints<First, Second, Result>{{a, b, r}, detail::has_gaps(r)});
}

}  // namespace weft::detail
