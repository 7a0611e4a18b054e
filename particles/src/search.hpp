#pragma once

// Finds one particle's neighbours in a cell list. Along each axis it visits the images of the domain in order, and
// within each the rows in order. Of a row it takes only the cells that the sphere reaches.

#include "particles/src/cells.hpp"

namespace weft::detail {

/// Up to 32 consecutive particles of the cell list, with a bit set for each neighbour.
struct alignas(8) Hits {
  Place first;
  std::uint32_t bits;
};

template <class Exec, class Real, int Dimensions>
class SphereSearch {
  using Point = Vec<Real, Dimensions>;
  using Grid = CellGrid<Dimensions>;
  static constexpr int last = Dimensions - 1;

 public:
  SphereSearch(const NeighbourSearch<Real, Dimensions>& given, const Bounds<Real, Dimensions>& bounds, const Grid& grid,
               const CellList<Exec, Real, Dimensions>& cells)
      : m_grid(grid), m_directory(cells.directory()), m_x(cells.positions()), m_square(given.radius * given.radius) {
    for (int a = 0; a < Dimensions; ++a) {
      const double scale = grid.axes[a].cells_per_length;
      const double farthest = std::max(std::abs(bounds.min[a]), std::abs(bounds.max[a]));
      const Real period = given.domain.periodic[a] ? given.domain.upper[a] - given.domain.lower[a] : 0;
      // It covers the rounding of a separation, of a place in cells, and of the floats below.
      const double slack =
          1e-3 * given.radius + std::numeric_limits<Real>::epsilon() * period + 0x1p-51 * (farthest + period);
      const double reach = given.radius + slack;
      const double never = std::numeric_limits<double>::infinity();
      m_axes[a] = {period, period == 0 ? -never : bounds.max[a] - double{period} + reach,
                   period == 0 ? never : bounds.min[a] + double{period} - reach,
                   static_cast<float>(given.radius * scale), static_cast<float>(slack * scale)};
    }
  }

  /// Calls `visit(hits)` for the neighbours of the p-th particle of the cell list.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Place p, const Visit& visit) const {
    Centre centre{m_x(p), {}, {}, p};
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) centre.spots[a] = spot_of(a, centre.x[a]);
    along<0>(centre, 0, 1, visit);
  }

 private:
  struct Axis {
    Real period;
    /// A coordinate below the first is near some particle's image before the domain, and one above the second likewise.
    double near_before;
    double near_after;
    float radius;  // in cells
    float slack;
  };

  /// A coordinate in cells, from the grid's first.
  struct Spot {
    index_t cell;
    float fraction;
  };

  struct Centre {
    Point x;
    Point shift;  // of the image that is being searched
    Spot spots[Dimensions];
    Place own;
  };

  KOKKOS_FORCEINLINE_FUNCTION Spot spot_of(int a, double x) const {
    const double place = x * m_grid.axes[a].cells_per_length;
    const double cell = Kokkos::floor(place);
    return {static_cast<index_t>(cell) - m_grid.axes[a].first, static_cast<float>(place - cell)};
  }

  /// Of a number that is not far below 0.
  KOKKOS_FORCEINLINE_FUNCTION static int floor_of(float number) { return static_cast<int>(number + 256) - 256; }

  /// `room` is what the earlier axes leave of the radius's square, as a share of it.
  template <int Number, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void along(Centre& centre, std::uint64_t row, float room, const Visit& visit) const {
    const Axis& axis = m_axes[Number];
    const Real x = centre.x[Number];
    WEFT_UNROLL_BY(1)
    for (int image = x < axis.near_before ? -1 : 0; image <= (x > axis.near_after ? 1 : 0); ++image) {
      centre.shift[Number] = image < 0 ? -axis.period : image > 0 ? axis.period : 0;
      const Spot spot = image == 0 ? centre.spots[Number] : spot_of(Number, double{x} - centre.shift[Number]);
      // The threads of one row visit the same rows together, whatever each can leave out.
      const float reach = (Number == last ? Kokkos::sqrt(room) * axis.radius : axis.radius) + axis.slack;
      const index_t first = max(spot.cell + floor_of(spot.fraction - reach), 0);
      const index_t end = min(spot.cell + floor_of(spot.fraction + reach) + 1, m_grid.axes[Number].count);
      if constexpr (Number == last) {
        if (first >= end) continue;
        compare(centre, m_directory.first_from(Grid::key_in(row, first)),
                m_directory.first_from(Grid::key_in(row, end)), visit);
      } else {
        WEFT_UNROLL_BY(1)
        for (index_t cell = first; cell < end; ++cell) {
          const float start = static_cast<float>(static_cast<int>(cell - spot.cell)) - spot.fraction;
          const float gap = Kokkos::max(Kokkos::max(start, -start - 1) - axis.slack, 0.0F) / Grid::rows_per_radius;
          if (gap * gap < room)
            along<Number + 1>(centre, row + cell * m_grid.axes[Number].stride, room - gap * gap, visit);
        }
      }
    }
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void compare(const Centre& centre, Place first, Place end, const Visit& visit) const {
    constexpr int in_flight = 4;
    static_assert(in_flight <= OrderInCell<Real, Dimensions>::padding);
    WEFT_UNROLL_BY(1)
    for (; first < end; first += 32) {
      const Place count = Kokkos::min(end - first, Place{32});
      std::uint32_t bits = 0;
      WEFT_UNROLL_BY(1)
      for (Place done = 0; done < count; done += in_flight) {
        Real squares[in_flight] = {};
        WEFT_UNROLL
        for (int a = 0; a < Dimensions; ++a) {
          const Real* others = m_x.columns[a] + (first + done);
          WEFT_UNROLL
          for (int k = 0; k < in_flight; ++k) {
            const Real distance = (centre.x[a] - others[k]) - centre.shift[a];
            squares[k] += distance * distance;
          }
        }
        std::uint32_t found = 0;
        WEFT_UNROLL
        for (int k = 0; k < in_flight; ++k) found |= squares[k] < m_square ? 1U << k : 0;
        bits |= found << done;
      }
      bits &= ~0U >> (32 - count);
      if (centre.own - first < count) bits &= ~(1U << (centre.own - first));
      if (bits != 0) visit(Hits{first, bits});
    }
  }

  Grid m_grid;
  Directory m_directory;
  PositionColumns<Real, Dimensions> m_x;
  Real m_square;
  Axis m_axes[Dimensions];
};

}  // namespace weft::detail
