#pragma once

// A product on the GPU with a band of a few diagonals, where setting up a walk for each output would take longer than
// the memory does. A team keeps its stretch of x in scratch, and each thread adds one diagonal at a time to a few
// outputs.

#include "gpu/matvec_lines.hpp"

namespace weft::blas::detail {

/// With more, a warp's load from a column-major band touches too many cache lines.
inline constexpr int most_narrow_diagonals = 6;

template <class T>
struct MatvecDiagonals {
  static constexpr int per_thread = 4;
  static constexpr int outputs = team_size * per_thread;
  static constexpr int margin = most_narrow_diagonals;
  /// 40 registers a thread, or 64 for complex doubles.
  static constexpr int resident = sizeof(T) == 16 ? 4 : 6;
  struct Scratch {
    T x[margin + outputs + margin];
  };

  Matvec<T> matvec;
  Halos<T> halos;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    T* x = team.scratch<Scratch>().x + margin;
    const int rank = team.team_rank();
    const index_t first = index_t{team.league_rank()} * outputs;
    // The team's inputs and outputs that exist, counted from its first.
    const int first_input = static_cast<int>(greatest(-margin, -first));
    const int end_input = static_cast<int>(greatest(-margin, least(outputs + margin, matvec.x.extent(0) - first)));
    const int end_output = static_cast<int>(least(outputs, matvec.outputs() - first));

    T sum[per_thread];
    const Cursor<const T> own_x(&matvec.x(first + rank, 0));
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      sum[k] = rank + k * team_size < end_input ? *own_x.at(bytes_of<T>(k * team_size) * matvec.x.stride(0)) : T(0);
    }
    if (rank < 2 * margin) {
      const int j = rank < margin ? rank - margin : outputs + rank - margin;
      x[j] = j >= first_input && j < end_input ? outside_input(team.league_rank(), first, j) : T(0);
    }
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      x[rank + k * team_size] = sum[k];
      if (matvec.whole.structure != Structure::UnitDiagonal) sum[k] = T(0);
    }
    team.team_barrier();

    const auto add_diagonals = [&](const Matrix<const T>& a, int lowest, int highest, bool conjugate, bool real) {
      Cursor<const T> cursor(a.data + (first + rank) * (a.row.step + a.col.step) + lowest * a.col.step);
      const index_t to_next_output = bytes_of<T>(team_size) * (a.row.step + a.col.step);
      WEFT_UNROLL_BY(1)
      for (int d = lowest; d <= highest; ++d, cursor.advance(bytes_of<T>(a.col.step))) {
        const int begin = first_input - d;
        const int end = Kokkos::min(end_output, end_input - d);
        T element[per_thread];
        WEFT_UNROLL
        for (int k = 0; k < per_thread; ++k) {
          const int i = rank + k * team_size;
          element[k] = i >= begin && i < end ? *cursor.at(k * to_next_output) : T(0);
        }
        WEFT_UNROLL
        for (int k = 0; k < per_thread; ++k) {
          add_product(sum[k], real ? real_part(element[k]) : conjugate_if(conjugate, element[k]),
                      x[rank + k * team_size + d]);
        }
      }
    };
    const Matrix<const T>& a = matvec.a;
    const int below = static_cast<int>(a.below);
    const int above = static_cast<int>(a.above);
    if (matvec.by_rows) add_diagonals(a, -below, above, matvec.conjugate_by_rows, false);
    if (matvec.by_columns) add_diagonals(a.transposed(), -above, below, matvec.conjugate_by_columns, false);
    if (matvec.whole.is_mirrored())
      add_diagonals(a, 0, 0, matvec.whole.conjugated, matvec.whole.structure == Structure::Hermitian);

    // A row that is its diagonal alone keeps the sign of a zero.
    if (matvec.is_in_place()) {
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        const index_t i = first + rank + k * team_size;
        if (sum[k] != T(0) || i >= matvec.outputs()) continue;
        const T input = x[rank + k * team_size];
        if (matvec.lone.holds(i)) sum[k] = matvec.whole.diagonal(i) * input;
        if (matvec.whole.structure == Structure::UnitDiagonal && input == T(0)) sum[k] = input;
      }
    }

    T* y = &matvec.y(first + rank, 0);
    const index_t to_next_y = team_size * matvec.y.stride(0);
    T old[per_thread];
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k)
      old[k] = rank + k * team_size < end_output ? matvec.scaling.old(y[k * to_next_y]) : T(0);
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (rank + k * team_size < end_output) y[k * to_next_y] = matvec.scaling(sum[k], old[k]);
    }
  }

 private:
  /// In place, another team may already have overwritten x there.
  KOKKOS_FUNCTION T outside_input(index_t team_number, index_t first, int j) const {
    if (!matvec.is_in_place()) return matvec.x(first + j, 0);
    const int k = j - halos.start;
    return k >= 0 && k < halos.reach ? halos.saved[team_number * halos.reach + k] : T(0);
  }
};

template <class T>
bool suits_narrow_band(const Matvec<T>& matvec) {
  /// With a longer step along a diagonal, a team's stretch of the band leaves the L1 cache before its next pass.
  constexpr index_t longest_step_bytes = 24;
  const Matrix<const T>& a = matvec.a;
  if (a.is_packed() || a.diagonals() > most_narrow_diagonals) return false;
  if (is_small(matvec)) return matvec.is_in_place();
  return bytes_of<T>(Kokkos::abs(a.row.step + a.col.step)) <= longest_step_bytes;
}

template <class Exec, class T>
void multiply_narrow_band(const Exec& exec, const Matvec<T>& matvec) {
  using Kernel = MatvecDiagonals<T>;
  const SavedHalos<T> saved(exec, matvec, Kernel::outputs);
  launch_teams<Kernel::resident>("weft::blas::matvec::diagonals", exec, ceil_div(matvec.outputs(), Kernel::outputs),
                                 Kernel{matvec, saved.get()});
}

}  // namespace weft::blas::detail
