#pragma once

// A matrix product on Hopper's double-precision tensor cores. It reads a symmetric factor where it lies, and computes
// only the tiles of a triangular result.

#include "generic/strips.hpp"
#include "gpu/hopper/tensor_panels.hpp"
#include "gpu/hopper/tensor_result.hpp"

namespace weft::blas::detail {

template <class T>
struct TensorArguments {
  Panel a;
  Panel b;        // of the transpose
  double sign_a;  // of the imaginary parts
  double sign_b;
  Output<T> result;
  Strips strips;
  int terms;
  /// With several slices, each takes a part of the terms and has a result of its own, `slice_step` after the last.
  int terms_in_slice;
  Divisor tiles;
  index_t slice_step;
};

template <class T, int Rows, int Cols, int WarpsDown, int WarpsAcross, int Terms, int Stages, PanelKind Kind>
struct TensorTiles : TensorArguments<T> {
  static constexpr int parts = sizeof(T) / sizeof(double);
  static constexpr int threads = WarpsDown * WarpsAcross * warp_size;
  static constexpr int blocks_down = Rows / WarpsDown / 16;
  static constexpr int blocks_across = Cols / WarpsAcross / 8;
  static constexpr int groups = Terms / 4;
  /// An even number of groups, so that the two sets of fragments take turns.
  static constexpr int terms_in_pass = groups == 1 ? 8 : Terms;
  using CopierOfA = PanelCopier<T, Rows / parts, Terms, threads, Kind>;
  using CopierOfB = PanelCopier<T, Cols / parts, Terms, threads, Kind == PanelKind::Mirrored ? PanelKind::Plain : Kind>;
  using Sums = double[blocks_across][blocks_down][2][2];

  struct Stage {
    typename CopierOfA::Step a;
    typename CopierOfB::Step b;
  };
  struct Scratch {
    Stage stages[Stages];
  };

  /// A lane's part of a group of four terms.
  struct Fragments {
    double a[blocks_down][2];
    double b[blocks_across];

    KOKKOS_FORCEINLINE_FUNCTION void fetch(const Stage& stage, int term, int row, int col) {
      WEFT_UNROLL
      for (int n = 0; n < blocks_across; ++n) b[n] = stage.b.real(term, col, n);
      WEFT_UNROLL
      for (int m = 0; m < 2 * blocks_down; ++m) a[m / 2][m % 2] = stage.a.real(term, row, m);
    }

    KOKKOS_FORCEINLINE_FUNCTION void multiply(Sums& sums) const {
      WEFT_UNROLL
      for (int k = 0; k < blocks_down * blocks_across; ++k) {
        tensor_multiply(sums[k % blocks_across][k / blocks_across], a[k / blocks_across], b[k % blocks_across]);
      }
    }
  };

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Strips::Tile tile = this->strips.tile(this->result.c, this->tiles.remainder(team.league_rank()));
    if (tile.is_empty) return;
    Stage* const stages = team.scratch<Scratch>().stages;
    const int rank = team.team_rank();
    const int lane = rank % warp_size;
    const int warp_row = rank / warp_size % WarpsDown * (Rows / WarpsDown);
    const int warp_col = rank / warp_size / WarpsDown * (Cols / WarpsAcross);
    const auto slice = static_cast<int>(this->tiles.quotient(team.league_rank()));
    const int first = slice * this->terms_in_slice;
    const int end = Kokkos::min(this->terms, first + this->terms_in_slice);

    const CopierOfA from_a(this->a, rank, static_cast<int>(tile.row));
    const CopierOfB from_b(this->b, rank, static_cast<int>(tile.col));
    int term = first;  // the next to be copied
    const auto copy_any_step = [&](Stage& stage) {
      if (term >= end + terms_in_pass - Terms) return;
      from_a.copy(stage.a, term, end);
      from_b.copy(stage.b, term, end);
    };
    WEFT_UNROLL_BY(1)
    for (int s = 0; s < Stages; ++s, term += Terms) {
      copy_any_step(stages[s]);
      end_copy_batch();
    }
    await_copies<Stages - 1>();
    team.team_barrier();

    Sums sums = {};
    Fragments fragments[2];
    int now = 0;
    const auto fetch = [&](int group) {
      fragments[group % 2].fetch(stages[now], group % groups * 4 + lane % 4, warp_row + lane / 4, warp_col + lane / 4);
    };
    // Each group is fetched while the one before it multiplies. So a stage is free once its last group starts.
    const auto pass = [&](const auto& refill) {
      WEFT_UNROLL
      for (int group = 0; group < terms_in_pass / 4; ++group) {
        const bool ends_step = (group + 1) % groups == 0;
        Stage& freed = stages[now];
        if (ends_step) {
          await_copies<Stages - 2>();
          team.team_barrier();
          now = now == Stages - 1 ? 0 : now + 1;
          // Before the fetch, or the assembler puts the copies off, which costs a tenth of the rate.
          refill(freed);
          end_copy_batch();
          term += Terms;
        }
        fetch(group + 1);
        fragments[group % 2].multiply(sums);
      }
    };
    fetch(0);
    WEFT_UNROLL_BY(1)
    while (term < end + Stages * Terms) {
      if (const int end_of_walk = from_a.end_of_walk(term, end); term + terms_in_pass <= end_of_walk) {
        auto walk_a = from_a.walk_from(term);
        auto walk_b = from_b.walk_from(term);
        WEFT_UNROLL_BY(1)
        while (term + terms_in_pass <= end_of_walk) {
          pass([&](Stage& stage) {
            walk_a.copy(stage.a);
            walk_b.copy(stage.b);
          });
        }
      }
      pass(copy_any_step);
    }
    await_copies<0>();

    Output<T> result = this->result;
    result.c.data += slice * this->slice_step;
    store(result, sums, static_cast<int>(tile.row) + warp_row / parts, static_cast<int>(tile.col) + warp_col / parts,
          lane);
  }

 private:
  /// The warp's part of C starts at (i, j).
  KOKKOS_FORCEINLINE_FUNCTION void store(const Output<T>& result, const Sums& sums, int i, int j, int lane) const {
    WEFT_UNROLL
    for (int n = 0; n < blocks_across; ++n) {
      if constexpr (is_complex<T>) {
        // A lane has one part of A times both parts of B. It trades with the lane that has A's other part.
        const bool imaginary = (lane & 4) != 0;
        T column[blocks_down];
        WEFT_UNROLL
        for (int m = 0; m < blocks_down; ++m) {
          const T upper(sums[n][m][0][0], this->sign_b * sums[n][m][0][1]);
          const T lower(sums[n][m][1][0], this->sign_b * sums[n][m][1][1]);
          const T traded = scalar_from_lane(select(imaginary, upper, lower), lane ^ 4);
          const T of_real = select(imaginary, traded, upper);
          const T of_imaginary = select(imaginary, lower, traded);
          column[m] = T(of_real.real() - this->sign_a * of_imaginary.imag(),
                        of_real.imag() + this->sign_a * of_imaginary.real());
        }
        store_column(result, i + lane / 8 + (lane & 4), 8, j + 4 * n + lane % 4, column);
      } else {
        WEFT_UNROLL
        for (int second = 0; second < 2; ++second) {
          T column[2 * blocks_down];
          WEFT_UNROLL
          for (int m = 0; m < 2 * blocks_down; ++m) column[m] = sums[n][m / 2][m % 2][second];
          store_column(result, i + lane / 4, 8, j + 8 * n + 2 * (lane % 4) + second, column);
        }
      }
    }
  }
};

/// Adds the slices' results, in a fixed order.
template <class T>
struct AddSlices {
  Output<T> result;
  const T* partial;
  int slices;
  index_t slice_step;
  Divisor rows;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    const auto i = static_cast<int>(rows.remainder(static_cast<std::uint32_t>(k)));
    const auto j = static_cast<int>(rows.quotient(static_cast<std::uint32_t>(k)));
    if (!result.c.holds(i, j)) return;
    T sum(0);
    WEFT_UNROLL_BY(4)
    for (int slice = 0; slice < slices; ++slice) sum += partial[slice * slice_step + k];
    result.store(i, j, sum);
  }
};

}  // namespace weft::blas::detail
