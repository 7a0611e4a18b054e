#pragma once

// A product on the GPU with no partial sums: a few lanes for each output walk its line of the matrix.
// For bands and small matrices.

#include <weft/detail/lease.hpp>

#include "product.hpp"

namespace weft::blas::detail {

/// For a product in place: the inputs just outside each team's own outputs, saved before any team overwrites them.
template <class T>
struct Halos {
  T* saved = nullptr;
  int reach = 0;
  int start = 0;  // from a team's first output to its halo

  struct Save;
};

template <class T>
struct Halos<T>::Save {
  Halos halos;
  Strided<const T, 2> x;
  int outputs_per_team;

  KOKKOS_FUNCTION void operator()(index_t slot) const {
    const index_t i = slot / halos.reach * outputs_per_team + halos.start + slot % halos.reach;
    if (i >= 0 && i < x.extent(0)) halos.saved[slot] = x(i, 0);
  }
};

enum class LineKind { Plain, Packed, InPlace };

/// Each output is a row of `matrix[0]`, plus for a symmetric product a row of `matrix[1]`. The first is walked backwards
/// and the second forwards, so that both meet the same diagonal at the same time and its second read hits the cache.
template <class T, int Walks, LineKind Kind, int Batch>
struct ProductLines {
  Product<T> product;
  Matrix<const T> matrix[Walks];
  bool conjugate[Walks];
  index_t a_bytes[Walks];  // of one step
  index_t x_bytes[Walks];
  int lane_bits;
  /// Where memory runs across the rows, each walk starts part way and wraps, so that a warp is in few columns at once.
  bool staggered;
  Halos<T> halos;

  struct Walk {
    Cursor<T> a;
    Cursor<T> x;
    index_t first;  // the column at distance 0
    unsigned count;
    unsigned start;
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const unsigned lanes = 1U << lane_bits;
    const unsigned lane = team.team_rank() & (lanes - 1);
    const int outputs_per_team = team_size >> lane_bits;
    const index_t team_first = index_t{team.league_rank()} * outputs_per_team;
    const index_t output = team_first + (team.team_rank() >> lane_bits);
    const bool active = output < product.outputs();
    const bool writes = active && lane == 0;
    const auto rest = writes ? product.load_rest(output) : typename Product<T>::Rest{};

    Walk walk[Walks];
    unsigned longest = 0;
    WEFT_UNROLL
    for (int w = 0; w < Walks; ++w) {
      const Matrix<const T>& m = matrix[w];
      const index_t end = m.end_col(output);
      const index_t first = w == 0 ? end - 1 : m.first_col(output);
      const auto count = static_cast<unsigned>(active ? greatest(0, end - m.first_col(output)) : 0);
      const index_t offset = Kind == LineKind::Packed ? m.row(output) : output * m.row.step + first * m.col.step;
      walk[w] = {Cursor<T>(m.data + offset), Cursor<T>(&product.x(first, 0)), first, count, 0};
      if (w == 0 && staggered && count > 0) walk[w].start = static_cast<unsigned>(end - m.end_col(team_first)) % count;
      longest = Kokkos::max(longest, count);
    }

    // In place, the distances from `first_own` on, and no more than a team's outputs, are in the team's own part of x.
    const int first_in_team = static_cast<int>(walk[0].first - team_first);
    const int first_own = first_in_team - (outputs_per_team - 1);
    const Cursor<T> halo(halos.saved + index_t{team.league_rank()} * halos.reach + (first_in_team - halos.start));

    T sum(0);
    WEFT_UNROLL_BY(1)
    for (unsigned done = lane; done < longest; done += Batch * lanes) {
      T a[Walks][Batch];
      T x[Walks][Batch];
      WEFT_UNROLL
      for (int w = 0; w < Walks; ++w) {
        const int sign = w == 0 ? -1 : 1;
        WEFT_UNROLL
        for (int b = 0; b < Batch; ++b) {
          const unsigned step = done + b * lanes;
          const unsigned turned = step + walk[w].start;
          const unsigned distance = w == 0 ? Kokkos::min(turned, turned - walk[w].count) : step;
          const index_t to_a = Kind == LineKind::Packed ? bytes_of<T>(matrix[w].col(walk[w].first + sign * index_t{distance})) : a_bytes[w] * distance;
          const T* of_x = walk[w].x.at(x_bytes[w] * distance);
          if (Kind == LineKind::InPlace && distance - first_own >= static_cast<unsigned>(outputs_per_team)) {
            of_x = halo.at(0) - distance;
          }
          a[w][b] = step < walk[w].count ? *walk[w].a.at(to_a) : T(0);
          x[w][b] = step < walk[w].count ? *of_x : T(0);
        }
      }
      WEFT_UNROLL
      for (int w = 0; w < Walks; ++w) {
        WEFT_UNROLL
        for (int b = 0; b < Batch; ++b) add_product(sum, conjugate_if(conjugate[w], a[w][b]), x[w][b]);
      }
    }
    sum = sum_over_lanes(sum, team.team_rank() % warp_size, static_cast<int>(lanes));
    if constexpr (Kind == LineKind::InPlace) team.team_barrier();
    if (writes) product.store(output, 0, sum, rest);
  }
};

/// The base-2 logarithm of the lanes for each output.
template <class Exec, class T>
int line_lane_bits(const Exec& exec, const Product<T>& product) {
  const index_t length = product.longest_line();
  int bits = 0;
  if (!product.a.runs_along_diagonals()) {
    // Enough that a lane's loads are one batch, while a warp's loads still fill whole sectors.
    const int most_bits = product.by_rows ? 2 : 4;
    while (bits < most_bits && length >> bits > 8) ++bits;
  }
  // More where there are too few outputs to fill the device.
  while (bits < 5 && product.outputs() << bits < exec.concurrency() / 4 && length >> bits > 4) ++bits;
  return TUNE("BITS", bits);
}

template <int Walks, LineKind Kind, class Exec, class T>
void launch_lines(const Exec& exec, const Product<T>& p, int lane_bits, const Halos<T>& halos) {
  const auto launch = [&]<int Batch, int Resident>(std::integer_sequence<int, Batch, Resident>) {
    ProductLines<T, Walks, Kind, Batch> kernel{p, {}, {}, {}, {}, lane_bits, p.by_rows && !p.a.runs_along_diagonals(), halos};
    if (p.by_rows) {
      kernel.matrix[0] = p.a;
      kernel.conjugate[0] = p.conjugate_by_rows;
    }
    if (p.by_columns) {
      kernel.matrix[Walks - 1] = p.a.transposed();
      kernel.conjugate[Walks - 1] = p.conjugate_by_columns;
    }
    for (int w = 0; w < Walks; ++w) {
      const index_t element_bytes = bytes_of<T>(w == 0 ? -1 : 1);
      kernel.a_bytes[w] = element_bytes * kernel.matrix[w].col.step;
      kernel.x_bytes[w] = element_bytes * p.x.stride(0);
    }
    launch_teams<Resident>("weft::blas::product::lines", exec, ceil_div(p.outputs(), team_size >> lane_bits), kernel);
  };
#ifdef WEFT_TUNING
  if constexpr (std::is_same_v<T, double> && Kind != LineKind::Packed) {
    switch (TUNE("BATCH", 0)) {
      case 2: return launch(std::integer_sequence<int, 2, Walks == 1 ? 8 : 5>{});
      case 3: return launch(std::integer_sequence<int, 3, Walks == 1 ? 6 : 4>{});
      case 4: return launch(std::integer_sequence<int, 4, Walks == 1 ? 6 : 4>{});
      case 5: return launch(std::integer_sequence<int, 5, Walks == 1 ? 5 : 3>{});
      case 8: return launch(std::integer_sequence<int, 8, Walks == 1 ? 4 : 2>{});
      case 9: return launch(std::integer_sequence<int, 9, Walks == 1 ? 3 : 2>{});
    }
  }
#endif
  launch(std::integer_sequence<int, 4, 4>{});
}

template <class Exec, class T>
void multiply_by_lines(const Exec& exec, Product<T> product) {
  const int lane_bits = line_lane_bits(exec, product);
  const int outputs_per_team = team_size >> lane_bits;
  const Matrix<const T> applied = product.by_rows ? product.a : product.a.transposed();
  const index_t reach = greatest(0, greatest(applied.below, applied.above));

  if (product.is_in_place() && reach <= outputs_per_team / 2 && !applied.is_packed()) {
    const index_t slots = ceil_div(product.outputs(), outputs_per_team) * reach;
    const Lease lease(exec, bytes_of<T>(slots));
    const Halos<T> halos{lease.as<T>(), static_cast<int>(reach), applied.below > 0 ? -static_cast<int>(reach) : outputs_per_team};
    for_each_index("weft::blas::product::halos", exec, slots, typename Halos<T>::Save{halos, product.x, outputs_per_team});
    return launch_lines<1, LineKind::InPlace>(exec, product, lane_bits, halos);
  }

  const Lease lease(exec, product.is_in_place() ? bytes_of<T>(product.outputs()) : 0);
  if (product.is_in_place()) copy_input(exec, product, lease.as<T>());
  const bool both = product.by_rows && product.by_columns;
  const auto launch = applied.is_packed()
                          ? (both ? launch_lines<2, LineKind::Packed, Exec, T> : launch_lines<1, LineKind::Packed, Exec, T>)
                          : (both ? launch_lines<2, LineKind::Plain, Exec, T> : launch_lines<1, LineKind::Plain, Exec, T>);
  launch(exec, product, lane_bits, {});
}

}  // namespace weft::blas::detail
