#pragma once

#include <algorithm>
#include <weft/detail/mesh/stencil.hpp>

namespace weft::detail {

template <int Order, class Real, int Dimensions, class Value, class Positions, class Values>
struct Interpolation {
  using Number = std::common_type_t<Real, std::remove_const_t<Value>, value_of<Values>>;
  using Nodes = Stencil<Order, Real, Dimensions>;
  /// The positions that a device's thread loads at once.
  template <class Exec>
  static constexpr int in_flight = is_host<Exec> || Order > 1 ? 1 : min(8, 96 / sizeof(Vec<Real, Dimensions>));

  MeshGrid<Real, Dimensions, Value> on;
  Positions x;
  NumberMatrix<Values> values;

  /// Sets the stencil, or files a fault and returns false.
  KOKKOS_FORCEINLINE_FUNCTION bool find(FaultReport* report, Vec<Real, Dimensions> position, Nodes& stencil) const {
    if (!detail::bring_inside("interpolate", report, on.domain, position)) return false;
    stencil.set(on.axes, position);
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) {
      if (!stencil.along[a].misses_node) continue;
      const MeshAxis<Real>& axis = on.axes[a];
      detail::file_position(report, "interpolate", "have its nodes in the window", a, position[a],
                            axis.lower + axis.first / double{axis.cells_per_length},
                            axis.lower + (axis.first + axis.held - 1) / double{axis.cells_per_length});
      return false;
    }
    return true;
  }

  /// Stores the value of a particle that is far from each end, and returns false for any other.
  KOKKOS_FORCEINLINE_FUNCTION bool store_if_straight(index_t i, const Vec<Real, Dimensions>& position) const {
    Nodes stencil;
    if (!detail::is_inside(on.domain, position) || !stencil.template set<false>(on.axes, position)) return false;
    add_up<true>(i, stencil);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i) const {
    if (Nodes stencil; find(nullptr, x(i), stencil)) add_up<false>(i, stencil);
  }

  template <bool IsStraight>
  KOKKOS_FORCEINLINE_FUNCTION void add_up(index_t i, const Nodes& stencil) const {
    WEFT_UNROLL_BY(1)
    for (index_t column = 0; column < values.columns(); ++column) {
      const Value* grid = on.grid.data() + column * on.grid.stride(Dimensions);
      Number sum = 0;
      stencil.for_each_node(on.grid.strides.data(), Number(1),
                            [&](int /*slot*/, bool is_held, index_t at, Number weight) {
                              sum += detail::rounded(weight * (IsStraight || is_held ? grid[at] : 0));
                            });
      values(i, column) = static_cast<value_of<Values>>(sum);
    }
  }
};

template <class Exec, class Work>
struct InterpolateSeveral {
  static constexpr int count = Work::template in_flight<Exec>;
  Work work;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t call) const {
    const index_t first = detail::first_item<Exec>(call, count);
    decltype(work.x(0)) positions[count];
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) positions[k] = work.x(min(first + k * side_by_side<Exec>, work.x.size() - 1));
    unsigned left = 0;
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) {
      const index_t i = first + k * side_by_side<Exec>;
      if (i < work.x.size() && !work.store_if_straight(i, positions[k])) left |= 1U << k;
    }
    for (; left != 0; left &= left - 1)
      work.store(first + Kokkos::Experimental::countr_zero_builtin(left) * side_by_side<Exec>);
  }
};

template <class Exec, class Work>
void run_interpolation(const Exec& exec, const Work& work) {
  using Several = InterpolateSeveral<Exec, Work>;
  constexpr index_t weight = 16;
  const Region region(exec, "interpolate", "generic");
  const auto& axes = work.on.axes;
  const bool is_whole =
      std::all_of(axes.data(), axes.data() + axes.size(), [](const auto& axis) { return axis.held == axis.nodes(); });
  detail::require_each_position(exec, work.x, [&](FaultReport* report, auto position) {
    if (is_whole) return detail::bring_inside("interpolate", report, work.on.domain, position);
    typename Work::Nodes stencil;
    return work.find(report, position, stencil);
  });
  detail::for_each_index("weft::interpolate", exec, detail::calls_for<Exec>(work.x.size(), Several::count),
                         Several{work}, weight);
}

}  // namespace weft::detail
