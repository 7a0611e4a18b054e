#pragma once

// From particles to the nodes of a regular mesh, and back. A position outside a periodic axis is wrapped. One outside a
// closed axis, or one that is not finite, throws on a host and aborts on a device. Neither call fences.

#include <weft/detail/mesh/deposit.hpp>
#include <weft/detail/mesh/interpolate.hpp>

namespace weft {

/// The centred B-spline of that order: 0 is the nearest node, 1 cloud-in-cell, 2 quadratic and 3 cubic.
template <int Order>
struct Spline {
  static_assert(Order >= 0 && Order <= 3, "weft: a spline has an order from 0 to 3");
};

/// Equal cells that fill a domain. Node i of an axis lies at lower + i h. A periodic axis of n cells has n nodes, and a
/// closed one n + 1.
template <class Real, int Dimensions>
class Mesh {
 public:
  using Indices = Vec<index_t, Dimensions>;  ///< an integer for each axis

  /// Each axis has from 1 to 2^30 cells.
  Mesh(const Domain<Real, Dimensions>& domain, const Indices& cells) : m_domain(domain) {
    detail::require_domain("Mesh", domain);
    double total = 1;
    for (int a = 0; a < Dimensions; ++a) {
      const Real cells_per_length = static_cast<Real>(cells[a]) / (domain.upper[a] - domain.lower[a]);
      total *= static_cast<double>(cells[a]);
      if (cells[a] < 1 || cells[a] > 1 << 30 || !std::isfinite(cells_per_length) || total > 0x1p62) {
        detail::refuse(
            "Mesh", "each axis must have from 1 to 2^30 cells that are wider than 0, and the mesh at most 2^62; axis " +
                        std::to_string(a) + " has " + std::to_string(cells[a]));
      }
      m_axes[a] = {domain.lower[a], cells_per_length, static_cast<int>(cells[a]), domain.periodic[a], 0, 0};
    }
  }

  /// The domain that it fills.
  KOKKOS_FUNCTION const Domain<Real, Dimensions>& domain() const { return m_domain; }
  /// The cells along an axis.
  KOKKOS_FUNCTION index_t cells(int axis) const { return m_axes[axis].cells; }
  /// The nodes along an axis, which is the extent of a whole grid.
  KOKKOS_FUNCTION index_t nodes(int axis) const { return m_axes[axis].nodes(); }
  /// The width of a cell.
  KOKKOS_FUNCTION Real spacing(int axis) const {
    return (m_domain.upper[axis] - m_domain.lower[axis]) / static_cast<Real>(cells(axis));
  }

  /// The row-major number of a position's cell, which is a key for `sort_by_key`. A bad position aborts.
  KOKKOS_FORCEINLINE_FUNCTION index_t cell(Vec<Real, Dimensions> x) const {
    if (!detail::bring_inside("Mesh::cell", nullptr, m_domain, x)) return 0;
    index_t number = 0;
    Real fraction = 0;
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) number = number * cells(a) + m_axes[a].cell_of(x[a], fraction);
    return number;
  }

  /// The same mesh, for a grid that holds only the nodes from `first` on. On a periodic axis such a grid may start
  /// below 0, pass the end, and hold a node twice.
  Mesh window(const Indices& first) const {
    Mesh part = *this;
    part.m_is_window = true;
    for (int a = 0; a < Dimensions; ++a) {
      if (!m_domain.periodic[a] && (first[a] < 0 || first[a] > nodes(a))) {
        detail::refuse("Mesh::window", "on a closed axis the first node must be from 0 to " + std::to_string(nodes(a)) +
                                           ", and on axis " + std::to_string(a) + " it is " + std::to_string(first[a]));
      }
      part.m_axes[a].first =
          static_cast<int>(m_domain.periodic[a] ? (first[a] % cells(a) + cells(a)) % cells(a) : first[a]);
    }
    return part;
  }

  /// For weft's own use: checks a call's operands, and joins its grid to the mesh.
  template <class Exec, class Value, class Positions, class Values, class Grid>
  auto with_grid(const char* routine, const Positions& x, const Values& values, const Grid& grid) const {
    using detail::rank_of;
    detail::require_positions<Exec, Positions, Real, Dimensions>();
    static_assert(detail::ViewLike<Values> && detail::KokkosView<Grid> &&
                      (rank_of<Values> == 1 || rank_of<Values> == 2) &&
                      rank_of<Grid> == Dimensions + rank_of<Values> - 1,
                  "weft: the values must be n or n x C, and the grid a View with the mesh's axes and then any C");
    static_assert(std::is_floating_point_v<Value> && std::is_arithmetic_v<detail::value_of<Values>>,
                  "weft: a grid holds reals, and the values are real numbers");
    detail::require_reachable<Exec, Values, Grid>();
    detail::require(detail::extent_of(x, 0) == detail::extent_of(values, 0), routine,
                    "there must be one value for each position", x, values);
    detail::require(rank_of<Values> == 1 || detail::extent_of(values, 1) == detail::extent_of(grid, Dimensions),
                    routine, "the grid's last axis must be as long as the values' second", values, grid);

    detail::MeshGrid<Real, Dimensions, Value> joined{m_domain, m_axes, {grid.data(), {}, {}}};
    for (int a = 0; a < rank_of<Grid>; ++a) {
      joined.grid.extents[a] = detail::extent_of(grid, a);
      joined.grid.strides[a] = static_cast<index_t>(grid.stride(a));
    }
    for (int a = 0; a < Dimensions; ++a) {
      const index_t extent = joined.grid.extent(a);
      const index_t most = nodes(a) - m_axes[a].first;
      if (m_is_window ? !m_domain.periodic[a] && extent > most : extent != nodes(a)) {
        detail::refuse(routine,
                       "along axis " + std::to_string(a) + " the grid must have " + (m_is_window ? "at most " : "") +
                           std::to_string(most) + " nodes",
                       {detail::describe(grid)});
      }
      joined.axes[a].held = static_cast<int>(detail::min(extent, nodes(a)));
    }
    return joined;
  }

 private:
  Domain<Real, Dimensions> m_domain;
  Kokkos::Array<detail::MeshAxis<Real>, Dimensions> m_axes;
  bool m_is_window = false;
};

/// Each node of `grid` gains each particle's value times its weight there. The result does not depend on the particles'
/// order. `values` are n, or n x C for a grid with C as a last axis. A window skips the nodes that it lacks. There are
/// fewer than 2^32 particles and nodes.
template <detail::ExecutionSpace Exec, class Real, int Dimensions, int Order, class Positions, class Values, class Grid>
void deposit(const Exec& exec, const Mesh<Real, Dimensions>& mesh, Spline<Order> /*spline*/, const Positions& x,
             const Values& values, const Grid& grid) {
  using Value = detail::value_of<Grid>;
  detail::require_writable<Grid>();
  const detail::GridNodes<Real, Dimensions, Value> nodes{
      mesh.template with_grid<Exec, Value>("deposit", x, values, grid)};
  detail::require_disjoint("deposit", grid, x, values);
  detail::require(detail::max(detail::extent_of(x, 0), nodes.bins()) <= detail::max_terms_in_word, "deposit",
                  "there must be fewer than 2^32 particles and nodes", x, grid);
  using Terms = detail::WeightedTerms<Order, Real, Dimensions, decltype(detail::read_positions(x)),
                                      decltype(detail::reader(values)),
                                      std::common_type_t<Real, Value, detail::value_of<Values>>>;
  const Terms terms{nodes.on.domain, nodes.on.axes, detail::read_positions(x), detail::numbers_to_read(values)};
  detail::add_through_table(exec, terms, nodes, terms.values.columns());
}

/// Each particle's value becomes the sum of the nodes of `grid` times its weights there. This is the adjoint of
/// `deposit`. A node that a window lacks is a fault.
template <detail::ExecutionSpace Exec, class Real, int Dimensions, int Order, class Positions, class Grid, class Values>
void interpolate(const Exec& exec, const Mesh<Real, Dimensions>& mesh, Spline<Order> /*spline*/, const Positions& x,
                 const Grid& grid, const Values& values) {
  using Value = const detail::value_of<Grid>;
  detail::require_writable<Values>();
  static_assert(std::is_floating_point_v<detail::value_of<Values>>, "weft: interpolated values must be reals");
  const auto on = mesh.template with_grid<Exec, Value>("interpolate", x, values, grid);
  detail::require_disjoint("interpolate", values, x, grid);
  using Work = detail::Interpolation<Order, Real, Dimensions, Value, decltype(detail::read_positions(x)),
                                     decltype(detail::writer(values))>;
  detail::run_interpolation(exec, Work{on, detail::read_positions(x), detail::numbers_to_write(values)});
}

WEFT_USAGE(deposit, "an execution space instance, a mesh, a spline, positions, values and a grid");
WEFT_USAGE(interpolate, "an execution space instance, a mesh, a spline, positions, a grid and values");

}  // namespace weft
