#pragma once

// A deposit is a scatter_add in which each particle has a term for each node of its stencil.

#include <weft/detail/mesh/stencil.hpp>
#include <weft/detail/scatter_add/table.hpp>

namespace weft::detail {

template <class Visit>
struct AsBins {
  const Visit& visit;

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int slot, bool is_held, std::uint32_t bin, Number term) const {
    visit(slot, is_held ? bin : no_bin, term);
  }
};

/// The bins are the different nodes of the grid, in row-major order.
template <int Order, class Real, int Dimensions, class Positions, class Values, class Sum>
struct WeightedTerms {
  using Number = Sum;
  static constexpr int slots = Stencil<Order, Real, Dimensions>::size;
  struct Item {
    Vec<Real, Dimensions> x;
    Number value;
  };

  Domain<Real, Dimensions> domain;
  Kokkos::Array<MeshAxis<Real>, Dimensions> axes;
  Positions x;
  NumberMatrix<Values> values;
  index_t column = 0;
  FaultReport* report = nullptr;

  KOKKOS_FUNCTION index_t size() const { return x.size(); }
  KOKKOS_FORCEINLINE_FUNCTION Number bound(index_t i) const { return static_cast<Number>(values(i, column)); }
  KOKKOS_FORCEINLINE_FUNCTION Item load(index_t i) const { return {x(i), bound(i)}; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void emit(Item item, const Visit& visit) const {
    if (!detail::bring_inside("deposit", report, domain, item.x)) return;
    std::uint32_t strides[Dimensions];
    std::uint32_t stride = 1;
    detail::for_each_axis<Dimensions>([&](int back) {
      const int a = Dimensions - 1 - back;
      strides[a] = stride;
      stride *= axes[a].held;
    });
    Stencil<Order, Real, Dimensions> stencil;
    stencil.set(axes, item.x);
    stencil.for_each_node(strides, item.value, AsBins<Visit>{visit});
  }
};

template <class Real, int Dimensions, class Value>
struct GridNodes {
  MeshGrid<Real, Dimensions, Value> on;
  index_t column = 0;

  KOKKOS_FUNCTION static const char* routine() { return "deposit"; }

  index_t bins() const {
    index_t count = 1;
    for (int a = 0; a < Dimensions; ++a) count *= on.axes[a].held;
    return count;
  }

  /// A window may hold a node several times.
  template <int Axis = Dimensions - 1, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_output(index_t bin, const Visit& visit, index_t offset = 0) const {
    if constexpr (Axis < 0) {
      visit(on.grid.data()[offset + column * on.grid.stride(Dimensions)]);
    } else {
      const auto held = static_cast<std::uint32_t>(on.axes[Axis].held);
      const std::uint32_t outer = Axis == 0 ? 0 : static_cast<std::uint32_t>(bin) / held;
      WEFT_UNROLL_BY(1)
      for (index_t node = bin - outer * held; node < on.grid.extent(Axis); node += held)
        for_each_output<Axis - 1>(outer, visit, offset + node * on.grid.stride(Axis));
    }
  }
};

}  // namespace weft::detail
