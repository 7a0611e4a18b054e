#pragma once

// A product of a few terms into a triangle. Its time is that of moving C, so it wants many light threads.

#include <Kokkos_BitManipulation.hpp>

#include "blas/src/generic/matmul.hpp"
#include "blas/src/generic/strips.hpp"
#include "blas/src/gpu/store_column.hpp"

namespace weft::blas::detail {

template <class T>
struct SmallKTiles {
  /// With more, GEMM or the tensor cores are faster, but for complex floats, whose limit is the scratch.
  static constexpr int max_terms = !is_complex<T> ? 16 : sizeof(T) == 16 ? 8 : 28;
  static constexpr int rows_for_lane = 4;
  static constexpr int cols_together = 2;
  static constexpr int rows = rows_for_lane * warp_size;
  static constexpr int min_cols = team_size / warp_size * cols_together;
  static constexpr int max_cols = 64;
  struct Scratch {
    T a[max_terms][rows + 1];
    T b[max_terms][max_cols + 1];
  };

  struct Factors {
    T alpha;
    Operand<T> a;
    Operand<T> b;  // transposed
  };

  Factors factors[2];
  int products;
  Divisor terms;  // of each
  Output<T> out;
  Strips strips;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const Strips::Tile tile = strips.tile(out.c, team.league_rank());
    if (tile.is_empty) return;
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    prefetch_tile<rows, team_size>(out, tile.row, tile.col, strips.width, rank);
    WEFT_UNROLL_BY(1)
    for (int p = 0; p < products; ++p) {
      load(factors[p].a, tile.row, rows, rank, scratch.a + p * terms.value());
      load(factors[p].b, tile.col, strips.width, rank, scratch.b + p * terms.value());
    }
    team.team_barrier();

    const int lane = rank % warp_size;
    WEFT_UNROLL_BY(1)
    for (int j = rank / warp_size * cols_together; j < strips.width; j += min_cols) {
      T totals[cols_together][rows_for_lane];
      multiply(scratch, 0, lane, j, [&](int c, int r, const T& value) { totals[c][r] = value; });
      if (products > 1) multiply(scratch, 1, lane, j, [&](int c, int r, const T& value) { totals[c][r] += value; });
      WEFT_UNROLL
      for (int c = 0; c < cols_together; ++c)
        store_column(out, static_cast<int>(tile.row) + lane, warp_size, static_cast<int>(tile.col) + j + c, totals[c]);
    }
  }

 private:
  /// `count` is a power of two. Rows past the factor's repeat its last one.
  template <int Pitch>
  KOKKOS_FORCEINLINE_FUNCTION void load(const Operand<T>& factor, index_t top, unsigned count, int rank,
                                        T (*to)[Pitch]) const {
    const Matrix<const T>& from = factor.stored;
    const bool down = from.runs_down_columns();
    WEFT_UNROLL_BY(2)
    for (unsigned k = rank; k < count * terms.value(); k += team_size) {
      const unsigned row = down ? k & (count - 1) : terms.quotient(k);
      const unsigned term = down ? k >> Kokkos::Experimental::countr_zero_builtin(count) : terms.remainder(k);
      to[term][row] = conjugate_if(factor.conjugated, from(min(top + row, from.rows - 1), term));
    }
  }

  template <class Take>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Scratch& scratch, int p, int lane, int j, const Take& take) const {
    T sums[cols_together * rows_for_lane] = {};
    WEFT_UNROLL_BY(2)
    for (unsigned l = p * terms.value(); l < (p + 1) * terms.value(); ++l) {
      WEFT_UNROLL
      for (int k = 0; k < cols_together * rows_for_lane; ++k)
        add_product(sums[k], scratch.a[l][k % rows_for_lane * warp_size + lane], scratch.b[l][j + k / rows_for_lane]);
    }
    WEFT_UNROLL
    for (int k = 0; k < cols_together * rows_for_lane; ++k)
      take(k / rows_for_lane, k % rows_for_lane, scaled(factors[p].alpha, sums[k]));
  }
};

template <class Exec, class T>
class SmallKBlock {
  using Kernel = SmallKTiles<T>;

 public:
  explicit SmallKBlock(const Matmul<T>& p) : m_matmul(p.c.runs_down_columns() ? p : p.transposed()) {}

  index_t largest_triangle() const { return m_matmul.m(); }
  PerOperand<index_t> workspace() const { return {}; }

  void run(const char* /*routine*/, const Exec& exec, const Buffers<T>& /*buffer*/) const {
    const Matmul<T>& p = m_matmul;
    const auto factors_of = [](const Matmul<T>& q) { return typename Kernel::Factors{q.alpha, q.a, q.b.transposed()}; };
    Output<T> out = p.output();
    out.scaling.alpha = T(1);
    Strips strips(p.c, Kernel::max_cols, Kernel::rows);
    // A small triangle's time is that of one team.
    while (strips.width > Kernel::min_cols && strips.tiles() < limits_of(exec).multiprocessors)
      strips = Strips(p.c, strips.width / 2, Kernel::rows);
    launch_teams("weft::blas::small_k", exec, strips.tiles(),
                 Kernel{{factors_of(p), factors_of(p.adjoint())}, p.products(), Divisor(p.k()), out, strips});
  }

 private:
  Matmul<T> m_matmul;
};

}  // namespace weft::blas::detail
