#pragma once

// Which other blocks lie within reach of a particle. Along each axis they are consecutive, and each counts once.

#include <weft/detail/sort/pairs.hpp>
#include <weft/mpi/decomposition.hpp>

namespace weft::detail {

template <class Real, int Dimensions, class Reader>
struct BlocksInReach {
  Decomposition<Real, Dimensions> blocks;
  Reader x;
  double reach;

  /// Calls `visit(rank)` for each. A particle that is not in this rank's block gets one call, with -1.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(index_t i, const Visit& visit) const {
    const Domain<Real, Dimensions>& domain = blocks.domain();
    const Vec<Real, Dimensions> given = x(i);
    Vec<Real, Dimensions> position = given;
    if (detail::bring_inside(domain, position) >= 0) return visit(-1);
    Vec<int, Dimensions> below;
    Vec<int, Dimensions> span;
    int total = 1;
    bool is_own = true;
    detail::for_each_axis<Dimensions>([&](int a) {
      const int count = blocks.count(a);
      const int own = blocks.own_block(a);
      const double lower = domain.lower[a];
      const double upper = domain.upper[a];
      // It covers the rounding of a face, of a wrap and of a separation.
      const double size = Kokkos::abs(lower) + Kokkos::abs(upper) + Kokkos::abs(double{given[a]}) + reach;
      const double widened = reach + 8 * Kokkos::Experimental::epsilon_v<Real> * size;
      const auto reached = [&](double gap, int most) {
        return gap > widened
                   ? 0
                   : static_cast<int>(Kokkos::min<double>((widened - gap) * count / (upper - lower) + 1, most));
      };
      const double from_lower = double{position[a]} - blocks.lower()[a];
      const double to_upper = double{blocks.upper()[a]} - position[a];
      is_own = is_own && from_lower >= 0 && (to_upper > 0 || own + 1 == count);
      below[a] = reached(from_lower, domain.periodic[a] ? count - 1 : own);
      span[a] = below[a] + 1 + reached(to_upper, count - 1 - (domain.periodic[a] ? below[a] : own));
      total *= span[a];
    });
    if (!is_own) return visit(-1);
    for (int number = 0; number < total && total > 1; ++number) {
      int rest = number;
      int rank = 0;
      bool is_other = false;
      detail::for_each_axis<Dimensions>([&](int a) {
        const int step = rest % span[a] - below[a];
        rest /= span[a];
        is_other = is_other || step != 0;
        rank = rank * blocks.count(a) + (blocks.own_block(a) + step + blocks.count(a)) % blocks.count(a);
      });
      if (is_other) visit(rank);
    }
  }

  /// Throws for the position of a particle that got -1.
  void refuse(const char* routine, Vec<Real, Dimensions> position) const {
    detail::require_in_domain(routine, blocks.domain(), position);
    int a = 0;
    while (a + 1 < Dimensions && blocks.block_of(a, position[a]) == blocks.own_block(a)) ++a;
    FaultReport report;
    detail::file_position(&report, routine, "be in its rank's block", a, position[a], blocks.lower()[a],
                          blocks.upper()[a]);
    report.throw_if_filed();
  }
};

template <class Reach>
struct CountGhosts {
  Reach reach;
  index_t* counts;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    index_t count = 0;
    reach.for_each(i, [&](int /*rank*/) { ++count; });
    counts[i] = count;
  }
};

template <class Reach>
struct ListGhosts {
  Reach reach;
  const index_t* offsets;
  Place* items;
  int* ranks;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    index_t k = offsets[i];
    reach.for_each(i, [&](int rank) { items[k] = static_cast<Place>(i), ranks[k++] = rank; });
  }
};

template <class Src, class Dst>
struct StoreGhost {
  Src ghosts;
  Dst items;
  index_t first;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t k) const { detail::copy_item(ghosts, k, items, first + k); }
};

}  // namespace weft::detail
