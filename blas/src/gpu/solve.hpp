#pragma once

// Forward substitution on the GPU in one kernel. A team takes a block of rows, subtracts each earlier block's share as
// soon as that block is solved, and then solves its own.

#include <weft/detail/exec/lease.hpp>

#include "gpu/lanes.hpp"

namespace weft::blas::detail {

struct SolveProgress {
  int started;  // teams take blocks in the order that they start, so none waits for a team that is not running
  int solved;
};

struct ResetProgress {
  SolveProgress* progress;
  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { *progress = {0, 0}; }
};

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scalar_fresh(const T& value) {
  if constexpr (is_complex<T>) {
    const auto* parts = reinterpret_cast<const typename T::value_type*>(&value);
    return T(load_fresh(parts), load_fresh(parts + 1));
  } else {
    return load_fresh(&value);
  }
}

/// value / divisor, given the reciprocal, in a fraction of a division's time. One correction restores the last bit.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T quotient(const T& value, const T& divisor, const T& reciprocal) {
  T result = value * reciprocal;
  T residual = value;
  add_product(residual, -result, divisor);
  add_product(result, residual, reciprocal);
  return result;
}

template <class T>
struct SolveBlocks {
  /// Each block costs a round trip between teams, so it is as large as scratch allows.
  static constexpr int block = sizeof(T) <= 8 ? 2 * warp_size : warp_size;
  static constexpr int rows_per_lane = block / warp_size;
  static constexpr int threads_per_row = team_size / block;
  static constexpr int per_thread = block / threads_per_row;
  /// 128 registers a thread, for its part of a block.
  static constexpr int resident = 2;
  struct Scratch {
    T diagonal_block[block][block + 1];  // by column
    T reciprocal[block];
    T solution[block];
    T sums[threads_per_row][block];
    int number;
  };

  Operand<T> a;  // lower triangular
  Vector<T> x;
  SolveProgress* progress;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    if (rank == 0) scratch.number = Kokkos::atomic_fetch_add(&progress->started, 1);
    team.team_barrier();
    const int own = scratch.number;
    const index_t top = index_t{own} * block;
    const bool down_columns = a.stored.runs_down_columns();
    const int row = down_columns ? rank % block : rank / threads_per_row;
    const int part = down_columns ? rank / block : rank % threads_per_row;

    T element[per_thread];
    load(element, top + row, top + part);
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const int col = part + k * threads_per_row;
      if (col == row) element[k] = top + row < x.extent(0) ? a.diagonal(top + row) : T(1);
      scratch.diagonal_block[col][row] = element[k];
    }
    team.team_barrier();
    if (rank < block) {
      const T diagonal = scratch.diagonal_block[rank][rank];
      scratch.reciprocal[rank] = is_moderate(diagonal) ? divide(T(1), diagonal) : T(NAN);
    }

    // Adding -0 changes nothing, not even the sign of a zero.
    T sum = part == 0 && top + row < x.extent(0) ? x(top + row) : -T(0);
    int solved = 0;
    // The block before is awaited even if it has no share, so that `solved` only ever rises by one.
    for (int earlier = static_cast<int>(least(a.stored.first_col(top) / block, greatest(own - 1, 0))); earlier < own;
         ++earlier) {
      const index_t left = index_t{earlier} * block;
      load(element, top + row, left + part);
      if (rank < warp_size) {
        if (solved <= earlier) {
          while ((solved = load_fresh(&progress->solved)) <= earlier) {
          }
          Kokkos::memory_fence();
        }
        WEFT_UNROLL
        for (int r = rank; r < block; r += warp_size) scratch.solution[r] = scalar_fresh(x(left + r));
      }
      team.team_barrier();
      WEFT_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        const int col = part + k * threads_per_row;
        if (top + row - (left + col) <= a.stored.below) add_product(sum, -element[k], scratch.solution[col]);
      }
      if (earlier + 1 < own) team.team_barrier();
    }
    scratch.sums[part][row] = sum;
    team.team_barrier();

    if (rank < warp_size) solve_own(scratch, top, rank);
    if (rank < warp_size) Kokkos::memory_fence();
    team.team_barrier();
    if (rank == 0) Kokkos::atomic_inc(&progress->solved);
  }

 private:
  /// The elements under the diagonal in row i, from column `first` on.
  KOKKOS_FORCEINLINE_FUNCTION void load(T (&element)[per_thread], index_t i, index_t first) const {
    const T* line = a.stored.data + a.stored.row(i);
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const index_t j = first + k * threads_per_row;
      const bool held = i < x.extent(0) && j < i && i - j <= a.stored.below;
      element[k] = held ? conjugate_if(a.conjugated, line[a.stored.col(j)]) : T(0);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void solve_own(const Scratch& scratch, index_t top, int lane) const {
    T value[rows_per_lane];
    // Each value that defeats the reciprocal shows in a result that is not finite.
    if (warp_ballot(!substitute<false>(scratch, value, lane)) != 0) substitute<true>(scratch, value, lane);
    WEFT_UNROLL
    for (int r = 0; r < rows_per_lane; ++r) {
      const index_t i = top + (r * warp_size + lane);
      if (i < x.extent(0)) x(i) = value[r];
    }
  }

  /// Returns whether the lane's results are finite.
  template <bool Divide>
  KOKKOS_FORCEINLINE_FUNCTION bool substitute(const Scratch& scratch, T (&value)[rows_per_lane], int lane) const {
    WEFT_UNROLL
    for (int r = 0; r < rows_per_lane; ++r) {
      value[r] = -T(0);
      WEFT_UNROLL
      for (int part = 0; part < threads_per_row; ++part) value[r] += scratch.sums[part][r * warp_size + lane];
    }
    const auto reach = static_cast<unsigned>(least(a.stored.below, block));
    bool finite = true;
    WEFT_UNROLL
    for (int r = 0; r < rows_per_lane; ++r) {
      WEFT_UNROLL_BY(Divide ? 1 : 8)
      for (int source = 0; source < warp_size; ++source) {
        const int j = r * warp_size + source;
        const T& diagonal = scratch.diagonal_block[j][j];
        const T remainder = scalar_from_lane(value[r], source);
        const T solution = Divide ? divide(remainder, diagonal) : quotient(remainder, diagonal, scratch.reciprocal[j]);
        WEFT_UNROLL
        for (int later = r; later < rows_per_lane; ++later) {
          const int i = later * warp_size + lane;
          const T factor = -scratch.diagonal_block[j][i];
          if (static_cast<unsigned>(i - j - 1) < reach) add_product(value[later], factor, solution);
        }
        // The correction would lose the sign of a zero.
        const bool is_zero = !is_complex<T> && !Divide && remainder == T(0);
        if (lane == source) value[r] = select(is_zero, remainder * scratch.reciprocal[j], solution);
      }
      finite = finite && is_finite(value[r]);
    }
    return finite;
  }
};

/// The same triangle with its rows and its columns in reverse order.
template <class T>
Matrix<T> reversed(const Matrix<T>& a) {
  const auto backwards = [n = a.rows](const Spacing& spacing) {
    return Spacing{-spacing.step - n * spacing.curve, spacing.curve};
  };
  return {&a(a.rows - 1, a.cols - 1), a.rows, a.cols, backwards(a.row), backwards(a.col), a.above, a.below};
}

template <class Exec, class T>
void run_solve(OnGpu /*schedule*/, const char* routine, const Exec& exec, Operand<T> a, Vector<T> x) {
  const Region region(exec, routine, "blocks");
  if (a.stored.above > 0) {
    a.stored = reversed(a.stored);
    x = reversed(x);
  }
  const Lease lease(exec, sizeof(SolveProgress));
  auto* progress = lease.as<SolveProgress>();
  for_each_index("weft::blas::solve::reset", exec, 1, ResetProgress{progress});
  launch_teams<SolveBlocks<T>::resident>("weft::blas::solve::blocks", exec,
                                         ceil_div(x.extent(0), SolveBlocks<T>::block), SolveBlocks<T>{a, x, progress});
}

}  // namespace weft::blas::detail
