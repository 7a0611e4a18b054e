#pragma once

// The box around the particles, and the first of them that is not in the domain.

#include <mutex>
#include <weft/detail/neighbours/lists.hpp>

namespace weft::detail {

template <class Real, int Dimensions>
struct Bounds {
  Vec<Real, Dimensions> min;
  Vec<Real, Dimensions> max;
  index_t stray;  ///< the number of particles if there is none
  Vec<Real, Dimensions> of_stray;
};

template <class Real, int Dimensions>
struct FindBounds {
  using value_type = Bounds<Real, Dimensions>;
  Domain<Real, Dimensions> domain;
  PositionColumns<Real, Dimensions> x;

  KOKKOS_FUNCTION void init(value_type& bounds) const { bounds = {domain.upper, domain.lower, x.size(), {}}; }

  KOKKOS_FORCEINLINE_FUNCTION void join(value_type& bounds, const value_type& other) const {
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) {
      bounds.min[a] = other.min[a] < bounds.min[a] ? other.min[a] : bounds.min[a];
      bounds.max[a] = other.max[a] > bounds.max[a] ? other.max[a] : bounds.max[a];
    }
    if (other.stray < bounds.stray) bounds.stray = other.stray, bounds.of_stray = other.of_stray;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i, value_type& bounds) const {
    Vec<Real, Dimensions> position = x(i);
    const bool is_inside = bring_inside(domain, position) < 0;
    join(bounds, {position, position, is_inside ? x.size() : i, position});
  }
};

/// Of the wrapped positions. Fences `exec`, and throws for one that is not in the domain.
template <class Exec, class Real, int Dimensions>
Bounds<Real, Dimensions> bounds_of(const char* routine, const Exec& exec, const FindBounds<Real, Dimensions>& find) {
  Bounds<Real, Dimensions> bounds;
  find.init(bounds);
  if constexpr (is_host<Exec>) {
    std::mutex joining;
    host_ranges("weft::neighbours::bounds", exec, find.x.size(), 1, [&](index_t first, index_t last) {
      Bounds<Real, Dimensions> own;
      find.init(own);
      for (index_t i = first; i < last; ++i) find(i, own);
      const std::scoped_lock lock(joining);
      find.join(bounds, own);
    });
  } else {
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>, Bounded<usual_team>>;
    Kokkos::parallel_reduce(for_tools("weft::neighbours::bounds"), Policy(exec, 0, find.x.size()), find, bounds);
  }
  FaultReport report;
  if (bounds.stray != find.x.size()) bring_inside(routine, &report, find.domain, bounds.of_stray);
  report.throw_if_filed();
  return bounds;
}

}  // namespace weft::detail
