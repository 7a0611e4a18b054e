#include "tables/mesh.hpp"

namespace weft::python {
namespace {

constexpr auto to_grid = [](const auto& exec, const auto& x, const auto& values, const auto& grid,
                            const auto&... keywords) {
  on_mesh("deposit", x, values, grid, keywords..., [&](const auto&... operands) { weft::deposit(exec, operands...); });
};

}  // namespace

void add_deposit(Table& table) {
  add_mesh_row(table, "deposit", to_grid,
               "Each node of `grid` gains each value times its B-spline's weight there, reproducibly. `x` is n x D. "
               "The nodes run from `lower` to `upper`, which on a periodic axis is the first again.",
               AnyIn{"x", 2}, AnyIn{"values", 2}, AnyOut{"grid", 4});
}

}  // namespace weft::python
