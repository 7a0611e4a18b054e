#include "tables/mesh.hpp"

namespace weft::python {
namespace {

constexpr auto from_grid = [](const auto& exec, const auto& x, const auto& grid, const auto& values,
                              const auto&... keywords) {
  on_mesh("interpolate", x, values, grid, keywords...,
          [&](const auto& mesh, auto spline, const auto& points, const auto& out, const auto& nodes) {
            weft::interpolate(exec, mesh, spline, points, nodes, out);
          });
};

}  // namespace

void add_interpolate(Table& table) {
  add_mesh_row(
      table, "interpolate", from_grid,
      "Each value becomes the sum of the nodes of `grid` times its weights there. It is the adjoint of `deposit`.",
      AnyIn{"x", 2}, AnyIn{"grid", 4}, AnyOut{"values", 2});
}

}  // namespace weft::python
