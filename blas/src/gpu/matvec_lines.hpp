#pragma once

// A product on the GPU with no partial sums: a few lanes for each output walk its line of the matrix.
// For wide bands and small matrices.

#include <weft/detail/exec/lease.hpp>

#include "blas/src/device/halos.hpp"

namespace weft::blas::detail {

enum class LineKind { Strided, StridedWithHalos, AnyStorage };

/// Each output is a row of `matrix[0]`, plus for a symmetric product a row of `matrix[1]`. The first is walked
/// backwards and the second forwards, so that both meet the same diagonal at the same time and its second read hits the
/// cache.
template <class T, int Walks, LineKind Kind, int Batch, int Threads>
struct MatvecLines {
  Matvec<T> matvec;
  Matrix<const T> matrix[Walks];
  bool conjugate[Walks];
  index_t a_bytes[Walks];  // of one step
  index_t x_bytes[Walks];
  int lane_bits;
  /// Where memory runs across the rows, each walk starts part way and wraps, so that a warp is in few columns at once.
  bool staggered;
  Halos<T> halos;

  struct Walk {
    Cursor<const T> a;
    Cursor<const T> x;
    index_t first;  // the column at distance 0
    unsigned count;
    unsigned start;
  };

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const unsigned lanes = 1U << lane_bits;
    const unsigned lane = team.team_rank() & (lanes - 1);
    const int outputs_per_team = Threads >> lane_bits;
    const index_t team_first = index_t{team.league_rank()} * outputs_per_team;
    const index_t output = team_first + (team.team_rank() >> lane_bits);
    const bool active = output < matvec.outputs();
    const bool writes = active && lane == 0;
    const auto rest = writes ? matvec.load_rest(output) : typename Matvec<T>::Rest{};

    Walk walk[Walks];
    unsigned longest = 0;
    WEFT_UNROLL
    for (int w = 0; w < Walks; ++w) {
      const Matrix<const T>& m = matrix[w];
      const index_t end = m.end_col(output);
      const index_t first = w == 0 ? end - 1 : m.first_col(output);
      const auto count = static_cast<unsigned>(active ? max(0, end - m.first_col(output)) : 0);
      const index_t offset = Kind == LineKind::AnyStorage ? m.row(output) : output * m.row.step + first * m.col.step;
      walk[w] = {Cursor<const T>(m.data + offset), Cursor<const T>(&matvec.x(first, 0)), first, count, 0};
      if (w == 0 && staggered && count > 0) walk[w].start = static_cast<unsigned>(end - m.end_col(team_first)) % count;
      longest = Kokkos::max(longest, count);
    }

    // In place, the distances from `first_own` on, and no more than a team's outputs, are in the team's own part of x.
    const int first_in_team = static_cast<int>(walk[0].first - team_first);
    const int first_own = first_in_team - (outputs_per_team - 1);
    const Cursor<const T> halo(halos.saved + index_t{team.league_rank()} * halos.reach + (first_in_team - halos.start));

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
          const unsigned rotated = step + walk[w].start;
          const unsigned distance = w == 0 ? Kokkos::min(rotated, rotated - walk[w].count) : step;
          const index_t to_a = Kind == LineKind::AnyStorage
                                   ? bytes_of<T>(matrix[w].col(walk[w].first + sign * index_t{distance}))
                                   : a_bytes[w] * distance;
          const T* of_x = walk[w].x.at(x_bytes[w] * distance);
          if (Kind == LineKind::StridedWithHalos && distance - first_own >= static_cast<unsigned>(outputs_per_team)) {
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
    sum = team.sub_group().sum(sum, static_cast<int>(lanes));
    if constexpr (Kind == LineKind::StridedWithHalos || Threads != team_size)
      team.team_barrier();  // all of x has been read
    if (writes) matvec.store(output, 0, sum, rest);
  }
};

/// As many loads in flight as the registers hold. An odd batch suits bands of 2^k + 1 diagonals.
inline constexpr int short_batch = 4;
inline constexpr int long_batch = 9;

/// The lanes of one output lie in one warp.
inline constexpr int max_lane_bits = std::countr_zero(unsigned{warp_size});

/// A lone team can work in place with no second kernel.
template <class T>
bool fits_one_team(const Matvec<T>& matvec) {
  /// What one SM reads in the time of a launch.
  constexpr index_t max_elements = index_t{192} * 192;
  return matvec.is_in_place() && matvec.outputs() <= largest_team &&
         matvec.outputs() * matvec.longest_line() <= max_elements;
}

/// The base-2 logarithm of the lanes for each output.
template <class Exec, class T>
int line_lane_bits(const Exec& exec, const Matvec<T>& matvec) {
  const index_t length = matvec.longest_line();
  int bits = 0;
  if (!matvec.a.runs_along_diagonals()) {
    // Lanes along a column fill whole sectors, but each lane more repeats the set-up of the walk.
    constexpr index_t short_line = 9;
    constexpr index_t middling_line = 40;
    constexpr index_t long_line = 100;
    bits = length > middling_line ? 1 : 0;
    if (!matvec.by_rows) bits += (length > short_line ? 1 : 0) + (length > long_line ? 1 : 0);
    // With more lanes fewer outputs are at work, so a mirror's second read finds its element still in the cache.
    constexpr index_t symmetric_bytes_for_bit = 768;
    if (matvec.whole.is_symmetric()) bits += static_cast<int>(min(2, bytes_of<T>(length) / symmetric_bytes_for_bit));
  }
  // More where the outputs leave most of the device idle, while a lane keeps a batch of terms.
  const index_t enough_threads = exec.concurrency() / 4;
  while (bits < max_lane_bits && matvec.outputs() << bits < enough_threads && length >> bits > short_batch) ++bits;
  return bits;
}

template <int Walks, LineKind Kind, int Threads, class Exec, class T>
void launch_lines(const Exec& exec, const Matvec<T>& p, int lane_bits, const Halos<T>& halos) {
  constexpr int batch = Walks == 2 || sizeof(T) == 16 || Kind == LineKind::AnyStorage ? short_batch : long_batch;
  /// 64 registers a thread. Packed storage takes what it needs.
  constexpr int occupancy = Threads != team_size ? 1 : Kind == LineKind::AnyStorage ? 0 : 4;
  MatvecLines<T, Walks, Kind, batch, Threads> kernel{
      p, {}, {}, {}, {}, lane_bits, p.by_rows && !p.a.runs_along_diagonals(), halos};
  for (int w = 0; w < Walks; ++w) {
    const bool by_rows = w == 0 && p.by_rows;
    kernel.matrix[w] = by_rows ? p.a : p.a.transposed();
    kernel.conjugate[w] = by_rows ? p.conjugate_by_rows : p.conjugate_by_columns;
    const index_t element_bytes = bytes_of<T>(w == 0 ? -1 : 1);
    kernel.a_bytes[w] = element_bytes * kernel.matrix[w].col.step;
    kernel.x_bytes[w] = element_bytes * p.x.stride(0);
  }
  launch_teams<occupancy, Threads>("weft::blas::matvec::lines", exec, ceil_div(p.outputs(), Threads >> lane_bits),
                                   kernel);
}

template <class Exec, class T>
void multiply_by_lines(const Exec& exec, Matvec<T> matvec, bool is_small) {
  constexpr LineKind any = LineKind::AnyStorage;
  constexpr LineKind strided = LineKind::Strided;
  if (fits_one_team(matvec)) {
    int lane_bits = 0;
    while (matvec.outputs() << (lane_bits + 1) <= largest_team &&
           matvec.longest_line() >> lane_bits > 2 * short_batch && lane_bits < max_lane_bits)
      ++lane_bits;
    if (matvec.a.is_packed()) return launch_lines<1, any, largest_team>(exec, matvec, lane_bits, {});
    return launch_lines<1, strided, largest_team>(exec, matvec, lane_bits, {});
  }

  const int lane_bits = line_lane_bits(exec, matvec);
  const int outputs_per_team = team_size >> lane_bits;
  if (matvec.is_in_place() && matvec.a.diagonals() <= outputs_per_team / 2 && !matvec.a.is_packed()) {
    const SavedHalos<T> saved(exec, matvec, outputs_per_team);
    return launch_lines<1, LineKind::StridedWithHalos, team_size>(exec, matvec, lane_bits, saved.get());
  }

  const Lease lease(exec, matvec.is_in_place() ? bytes_of<T>(matvec.outputs()) : 0);
  if (matvec.is_in_place()) copy_input(exec, matvec, lease.as<T>());
  const bool both = matvec.by_rows && matvec.by_columns;
  const auto launch =
      matvec.a.is_packed() || is_small
          ? (both ? launch_lines<2, any, team_size, Exec, T> : launch_lines<1, any, team_size, Exec, T>)
          : (both ? launch_lines<2, strided, team_size, Exec, T> : launch_lines<1, strided, team_size, Exec, T>);
  launch(exec, matvec, lane_bits, {});
}

}  // namespace weft::blas::detail
