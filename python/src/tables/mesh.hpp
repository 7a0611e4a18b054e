#pragma once

// Turns the arrays and the keywords of a call into a mesh, a spline and Views.

#include <weft/mesh.hpp>

#include "tables/row.hpp"

namespace weft::python {

/// Calls `visit(constant)` for the one of the `Values` that is `value`, and returns whether there is one.
template <int... Values>
bool with_constant(index_t value, const auto& visit) {
  return ((value == Values && (visit(std::integral_constant<int, Values>()), true)) || ...);
}

inline Array with_last_axis(Array array, int rank) {
  if (array.rank == rank) return array;
  array.extents[array.rank] = array.strides[array.rank] = 1;
  ++array.rank;
  return array;
}

/// Calls `transfer(mesh, spline, x, values, grid)`, where the values and the grid have an axis of columns.
template <class Real, class Space, class Value, class Node>
void on_mesh(const char* routine, const RawArray<const Real, Space>& x, const RawArray<Value, Space>& values,
             const RawArray<Node, Space>& grid, const ForAxes<Real>& lower, const ForAxes<Real>& upper,
             const ForAxes<bool>& periodic, index_t order, const auto& transfer) {
  const Array positions = with_last_axis(x.array, 2);
  const bool has_form = with_constant<1, 2, 3>(positions.extents[1], [&]<int D>(std::integral_constant<int, D>) {
    detail::require(grid.array.rank == D + values.array.rank - 1, routine,
                    "the grid must have an axis for each column of x, and a last one if the values have two");
    detail::require(lower.fits(D) && upper.fits(D) && periodic.fits(D), routine,
                    "lower, upper and periodic must each be one value, or one for each column of x");
    Domain<Real, D> domain;
    Vec<index_t, D> cells;
    for (int a = 0; a < D; ++a) {
      domain.lower[a] = lower.values[a];
      domain.upper[a] = upper.values[a];
      domain.periodic[a] = periodic.values[a];
      cells[a] = grid.array.extents[a] - (periodic.values[a] ? 0 : 1);
    }
    const Mesh<Real, D> mesh(domain, cells);
    const Kokkos::View<const Real* [D], Kokkos::LayoutStride, Space> points = view_of<const Real, 2, Space>(positions);
    const bool has_order = with_constant<0, 1, 2, 3>(order, [&]<int Order>(std::integral_constant<int, Order>) {
      transfer(mesh, Spline<Order>{}, points, view_of<Value, 2, Space>(with_last_axis(values.array, 2)),
               view_of<Node, D + 1, Space>(with_last_axis(grid.array, D + 1)));
    });
    detail::require(has_order, routine, "order must be from 0 to 3");
  });
  detail::require(has_form, routine, "x must have 1, 2 or 3 columns");
}

/// A row with its three arrays, and the keywords that describe a mesh.
void add_mesh_row(Table& table, const char* name, auto function, const char* doc, const auto&... arrays) {
  Rows<Dtypes<float, double>>{table, "weft"}(name, function, doc, arrays..., NumberForAxes{"lower", 0},
                                             NumberForAxes{"upper"}, FlagForAxes{"periodic"}, Count{"order", 1});
}

}  // namespace weft::python
