#pragma once

// The nodes that a particle touches, and their weights: centred B-splines along each axis.

#include <weft/detail/positions.hpp>

namespace weft::detail {

template <class Real>
struct MeshAxis {
  Real lower;
  Real cells_per_length;
  int cells;
  bool is_periodic;
  int first;  ///< the grid's first node, which on a periodic axis lies in [0, cells)
  int held;   ///< the different nodes that the grid holds

  KOKKOS_FUNCTION int nodes() const { return cells + (is_periodic ? 0 : 1); }

  /// The cell of a coordinate that is in the domain, and where in the cell that is, from 0 to 1.
  KOKKOS_FORCEINLINE_FUNCTION int cell_of(Real x, Real& fraction) const {
    const Real place = detail::rounded((x - lower) * cells_per_length);
    const auto cell = static_cast<int>(place);
    fraction = cell < cells ? place - static_cast<Real>(cell) : 1;
    return cell < cells ? cell : cells - 1;
  }
};

template <int Order, class Real>
struct AxisStencil {
  static constexpr int width = Order + 1;
  /// Counted from the grid's first. -1 is for a node that the grid lacks, or that an earlier one stands for.
  int nodes[width];
  Real weights[width];
  bool misses_node;  ///< whether the grid lacks one that has a weight

  /// Returns whether the nodes are consecutive. Without `Bends` it is of no use if they are not.
  template <bool Bends>
  KOKKOS_FORCEINLINE_FUNCTION bool set(const MeshAxis<Real>& axis, Real x) {
    misses_node = false;
    Real fraction = 0;
    const int cell = axis.cell_of(x, fraction);
    const int first = weigh(cell, fraction);
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) nodes[k] = first + k - axis.first;
    const bool is_straight = nodes[0] >= 0 && nodes[Order] < Kokkos::min(axis.held, axis.nodes() - axis.first);
    if (Bends && !is_straight) bend(axis, first);
    return is_straight;
  }

 private:
  /// Returns the first node.
  KOKKOS_FORCEINLINE_FUNCTION int weigh(int cell, Real after) {
    const Real before = 1 - after;
    const int nearest = after < Real(0.5) ? 0 : 1;
    if constexpr (Order == 0) {
      weights[0] = 1;
      return cell + nearest;
    } else if constexpr (Order == 1) {
      weights[0] = before;
      weights[1] = after;
      return cell;
    } else if constexpr (Order == 2) {
      const Real offset = after - static_cast<Real>(nearest);
      weights[0] = detail::rounded((Real(0.5) - offset) / 2 * (Real(0.5) - offset));
      weights[1] = Real(0.75) + detail::rounded(-offset * offset);
      weights[2] = detail::rounded((Real(0.5) + offset) / 2 * (Real(0.5) + offset));
      return cell + nearest - 1;
    } else {
      const auto outer = [](Real t) { return detail::rounded(t * t * t * Real(1.0 / 6)); };
      const auto inner = [](Real t) { return Real(2.0 / 3) + detail::rounded(t * t * (t / 2 - 1)); };
      weights[0] = outer(before);
      weights[1] = inner(after);
      weights[2] = inner(before);
      weights[3] = outer(after);
      return cell - 1;
    }
  }

  /// Near an end of the axis or of the grid. A node gets one term of each particle, so that its digits cannot overflow.
  KOKKOS_FORCEINLINE_FUNCTION void bend(const MeshAxis<Real>& axis, int first) {
    WEFT_UNROLL
    for (int k = 0; k < width; ++k) {
      int node = (axis.is_periodic ? first + k : Kokkos::clamp(first + k, 0, axis.cells)) - axis.first;
      while (axis.is_periodic && node < 0) node += axis.cells;
      while (axis.is_periodic && node >= axis.cells) node -= axis.cells;
      if (node < 0 || node >= axis.held) node = -1, misses_node = misses_node || weights[k] != 0;
      WEFT_UNROLL
      for (int earlier = 0; earlier < k; ++earlier) {
        if (node < 0 || nodes[earlier] != node) continue;
        weights[earlier] = Kokkos::min(weights[earlier] + weights[k], Real(1));
        node = -1;
      }
      nodes[k] = node;
    }
  }
};

template <int Order, class Real, int Dimensions>
struct Stencil {
  static constexpr int width = Order + 1;
  static constexpr int size = width * (Dimensions > 1 ? width : 1) * (Dimensions > 2 ? width : 1);
  AxisStencil<Order, Real> along[Dimensions];

  /// For a position in the domain. The axes are spelt out, since GCC would unroll a loop too late to use registers.
  template <bool Bends = true, int Axis = 0>
  KOKKOS_FORCEINLINE_FUNCTION bool set(const Kokkos::Array<MeshAxis<Real>, Dimensions>& axes,
                                       const Vec<Real, Dimensions>& x) {
    bool is_straight = along[Axis].template set<Bends>(axes[Axis], x[Axis]);
    if constexpr (Axis + 1 < Dimensions) is_straight &= set<Bends, Axis + 1>(axes, x);
    return is_straight;
  }

  /// Calls `visit(slot, is_held, offset, factor times weight)` for each node, in row-major order.
  template <int Axis = 0, int Node = 0, class Offset, class Number, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_node(const Offset* strides, Number factor, const Visit& visit, int slot = 0,
                                                 bool is_held = true, Offset offset = 0) const {
    if constexpr (Axis == Dimensions) {
      visit(slot, is_held, offset, factor);
    } else if constexpr (Node < width) {
      const int node = along[Axis].nodes[Node];
      for_each_node<Axis + 1>(strides, factor * along[Axis].weights[Node], visit, slot * width + Node,
                              is_held && node >= 0,
                              static_cast<Offset>(offset + static_cast<Offset>(node) * strides[Axis]));
      for_each_node<Axis, Node + 1>(strides, factor, visit, slot, is_held, offset);
    }
  }
};

/// A mesh with the grid of one call. The grid's last axis is that of the columns.
template <class Real, int Dimensions, class Value>
struct MeshGrid {
  Domain<Real, Dimensions> domain;
  Kokkos::Array<MeshAxis<Real>, Dimensions> axes;
  Strided<Value, Dimensions + 1> grid;
};

}  // namespace weft::detail
