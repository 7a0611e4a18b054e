#pragma once

// A matrix product on Hopper's double-precision tensor cores, which are as fast as its units for floats and so serve
// those too. It reads a symmetric or packed factor where it lies, and computes only the tiles of a triangular result.

#include <Kokkos_BitManipulation.hpp>

#include "blas/src/generic/strips.hpp"
#include "blas/src/gpu/hopper/tensor_panels.hpp"
#include "blas/src/gpu/store_column.hpp"

namespace weft::blas::detail {

template <class T>
struct TensorArguments {
  Panel a;
  Panel b;  // of the transpose
  bool a_is_hermitian;
  /// With 2, the panels change places for a second product.
  int products;
  Output<T> result;
  Strips strips;
  int terms;
  /// The result is a stack: of a batch's members, or of the splits of one product, which each take a part of the terms.
  int terms_in_split;
  /// The teams of so many strips alternate, so that they share the rows of A while those are in the cache.
  Divisor strips_together;
  Divisor tiles;
};

/// By its bits: a negation would take a cycle of the tensor cores' own unit.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real negated_if(bool negates, Real value) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  using Kokkos::Experimental::bit_cast_builtin;
  return bit_cast_builtin<Real>(bit_cast_builtin<Bits>(value) ^ Bits{negates} << (8 * sizeof(Real) - 1));
}

template <class T, int Rows, int Cols, int WarpsDown, int WarpsAcross, int Terms, int Stages, PanelKind Kind>
struct TensorTiles : TensorArguments<T> {
  using Real = typename RealOf<T>::type;
  static constexpr int parts = parts_of<T>;
  static constexpr int threads = WarpsDown * WarpsAcross * warp_size;
  static constexpr int blocks_down = Rows / WarpsDown / 16;
  static constexpr int blocks_across = Cols / WarpsAcross / 8;
  static constexpr int groups = Terms / 4;
  /// An even number of groups, so that the two sets of fragments alternate.
  static constexpr int terms_in_pass = groups == 1 ? 8 : Terms;
  using CopierOfA = PanelCopier<T, Rows / parts, Terms, threads, Kind>;
  using CopierOfB = PanelCopier<T, Cols / parts, Terms, threads, PanelKind::Plain>;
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
    Real a[blocks_down][2];
    Real b[blocks_across];

    KOKKOS_FORCEINLINE_FUNCTION void fetch(const Stage& stage, int term, int row, int col) {
      WEFT_UNROLL
      for (int n = 0; n < blocks_across; ++n) b[n] = stage.b.real(term, col, n);
      WEFT_UNROLL
      for (int m = 0; m < 2 * blocks_down; ++m) a[m / 2][m % 2] = stage.a.real(term, row, m);
    }

    /// The lane's term is `past_diagonal` after its first row. If it has imaginary parts of a Hermitian A, those change
    /// sign after the diagonal, and are zero on it.
    KOKKOS_FORCEINLINE_FUNCTION void multiply(Sums& sums, [[maybe_unused]] int past_diagonal) const {
      double wide[blocks_down][2];
      WEFT_UNROLL
      for (int m = 0; m < 2 * blocks_down; ++m) {
        Real value = a[m / 2][m % 2];
        if constexpr (is_complex<T> && Kind == PanelKind::Symmetric)
          value = past_diagonal == 4 * m ? Real(0) : negated_if(past_diagonal > 4 * m, value);
        wide[m / 2][m % 2] = value;
      }
      WEFT_UNROLL
      for (int k = 0; k < blocks_down * blocks_across; ++k) {
        tensor_multiply(sums[k % blocks_across][k / blocks_across], wide[k / blocks_across], b[k % blocks_across]);
      }
    }
  };

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Strips::Tile tile = tile_of(this->tiles.remainder(team.league_rank()));
    if (tile.is_empty || tile.col >= this->result.c.cols) return;
    const int rank = team.team_rank();
    const auto member = static_cast<int>(this->tiles.quotient(team.league_rank()));
    const int split = this->terms_in_split < this->terms ? member : 0;
    prefetch_tile<Rows / parts, threads>(this->result.member(member), tile.row, tile.col, Cols / parts, rank);
    const int first = split * this->terms_in_split;
    const int end = Kokkos::min(this->terms, first + this->terms_in_split);
    Sums sums = {};
    WEFT_UNROLL_BY(1)
    for (int product = 0; product < this->products; ++product) {
      if (product != 0) team.team_barrier();
      add_product_of(team,
                     CopierOfA(product == 0 ? this->a : this->b, member - split, rank, static_cast<int>(tile.row)),
                     CopierOfB(product == 0 ? this->b : this->a, member - split, rank, static_cast<int>(tile.col)),
                     first, end, static_cast<int>(tile.row), sums);
    }
    store_tile(team, this->result.member(member), static_cast<int>(tile.row), static_cast<int>(tile.col), sums);
  }

  /// For another kernel, whose scratch starts with this one's. A barrier must come between two calls.
  KOKKOS_FORCEINLINE_FUNCTION void add_terms(const GpuTeam& team, int top, int left, int first, int end,
                                             Sums& sums) const {
    add_product_of(team, CopierOfA(this->a, 0, team.team_rank(), top), CopierOfB(this->b, 0, team.team_rank(), left),
                   first, end, top, sums);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_tile(const GpuTeam& team, const Output<T>& out, int top, int left,
                                              const Sums& sums) const {
    const int rank = team.team_rank();
    store(out, sums, top + row_of_warp(rank) / parts, left + col_of_warp(rank) / parts, team.sub_group());
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int row_of_warp(int rank) {
    return rank / warp_size % WarpsDown * (Rows / WarpsDown);
  }
  KOKKOS_FORCEINLINE_FUNCTION static int col_of_warp(int rank) {
    return rank / warp_size / WarpsDown * (Cols / WarpsAcross);
  }

  KOKKOS_FORCEINLINE_FUNCTION Strips::Tile tile_of(std::uint32_t number) const {
    const Divisor& in_strip = this->strips.tiles_in_strip;
    const std::uint32_t place = this->strips_together.quotient(number);
    const std::uint32_t strip =
        in_strip.quotient(place) * this->strips_together.value() + this->strips_together.remainder(number);
    return this->strips.tile(this->result.c, strip * in_strip.value() + in_strip.remainder(place));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product_of(const GpuTeam& team, const CopierOfA& from_a, const CopierOfB& from_b,
                                                  int first, int end, int top, Sums& sums) const {
    Stage* const stages = team.scratch<Scratch>().stages;
    const int lane = team.team_rank() % warp_size;
    const int warp_row = row_of_warp(team.team_rank());
    const int warp_col = col_of_warp(team.team_rank());
    constexpr int never = -(1 << 30);
    int past_diagonal =
        this->a_is_hermitian && (lane & 4) != 0 ? first + lane % 4 - (top + warp_row / 2 + lane / 8) : never;
    int term = first;  // the next to be copied
    const auto copy_any_step = [&](Stage& stage) {
      if (term >= end + terms_in_pass - Terms) return;
      from_a.copy(stage.a, term, end);
      from_b.copy(stage.b, term, end);
    };
    WEFT_UNROLL_BY(1)
    for (int s = 0; s < Stages; ++s, term += Terms) {
      copy_any_step(stages[s]);
      commit_copies();
    }
    await_copies<Stages - 1>();
    team.team_barrier();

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
          commit_copies();
          term += Terms;
        }
        fetch(group + 1);
        fragments[group % 2].multiply(sums, past_diagonal);
        past_diagonal += 4;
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
  }

  /// The warp's part of C starts at (i, j).
  KOKKOS_FORCEINLINE_FUNCTION void store(const Output<T>& result, const Sums& sums, int i, int j,
                                         SubGroup sub_group) const {
    const int lane = sub_group.lane();
    WEFT_UNROLL
    for (int n = 0; n < blocks_across; ++n) {
      if constexpr (is_complex<T>) {
        // A lane has one part of A times both parts of B. It trades with the lane that has A's other part.
        using Wide = Kokkos::complex<double>;
        const bool imaginary = (lane & 4) != 0;
        T column[blocks_down];
        WEFT_UNROLL
        for (int m = 0; m < blocks_down; ++m) {
          const Wide upper(sums[n][m][0][0], this->b.sign * sums[n][m][0][1]);
          const Wide lower(sums[n][m][1][0], this->b.sign * sums[n][m][1][1]);
          const Wide traded = sub_group.shuffle(select(imaginary, upper, lower), lane ^ 4);
          const Wide of_real = select(imaginary, traded, upper);
          const Wide of_imaginary = select(imaginary, lower, traded);
          column[m] = T(static_cast<Real>(of_real.real() - this->a.sign * of_imaginary.imag()),
                        static_cast<Real>(of_real.imag() + this->a.sign * of_imaginary.real()));
        }
        store_column(result, i + lane / 8 + (lane & 4), 8, j + 4 * n + lane % 4, column);
      } else {
        WEFT_UNROLL
        for (int second = 0; second < 2; ++second) {
          T column[2 * blocks_down];
          WEFT_UNROLL
          for (int m = 0; m < 2 * blocks_down; ++m) column[m] = static_cast<T>(sums[n][m / 2][m % 2][second]);
          store_column(result, i + lane / 4, 8, j + 8 * n + 2 * (lane % 4) + second, column);
        }
      }
    }
  }
};

/// Adds the splits' results, in a fixed order.
template <class T>
struct AddSplits {
  Output<T> result;
  const T* partial;
  int splits;
  index_t split_step;
  Divisor rows;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    const auto i = static_cast<int>(rows.remainder(static_cast<std::uint32_t>(k)));
    const auto j = static_cast<int>(rows.quotient(static_cast<std::uint32_t>(k)));
    if (!result.c.stores(i, j)) return;
    T sum(0);
    WEFT_UNROLL_BY(4)
    for (int split = 0; split < splits; ++split) sum += partial[split * split_step + k];
    result.store(i, j, sum);
  }
};

}  // namespace weft::blas::detail
