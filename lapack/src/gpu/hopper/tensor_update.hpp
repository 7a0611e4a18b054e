#pragma once

// Lets a team of Cholesky's chain subtract most of its tile's products on the tensor cores. They then keep up with the
// chain of the diagonal tiles at far larger orders, and are hidden behind it.

#include "blas/src/gpu/hopper/tensor_block.hpp"
#include "blas/src/gpu/hopper/tensor_tiles.hpp"
#include "lapack/src/generic/leaf.hpp"

namespace weft::lapack::detail {

template <class T, int Order>
class TensorUpdate {
  /// A step holds 64 bytes of each row, and five steps fill the scratch.
  using Tiles = TensorTiles<T, Order * parts_of<T>, Order * parts_of<T>, 2, 4, 64 / sizeof(T), 5, PanelKind::Plain>;
  static_assert(Tiles::threads == team_size);

 public:
  using Scratch = typename Tiles::Scratch;

  /// The tensor cores would multiply a band's structural zeros.
  static bool takes(const Matrix<T>& a) {
    const Operand<T> factor{a.as_const()};
    return a.diagonals() >= a.rows && fits_tensor_tiles(Matmul<T>{T(1), factor, factor, T(1), a});
  }

  /// The kernel stores down the columns.
  explicit TensorUpdate(const Matrix<T>& a)
      : m_is_on(takes(a)),
        m_is_transposed(!a.runs_down_columns()),
        m_tiles{{.a = Panel::of(Operand<T>{a.as_const(), Structure::General, m_is_transposed}),
                 .b = Panel::of(Operand<T>{a.as_const(), Structure::General, !m_is_transposed}),
                 .a_is_hermitian = false,
                 .products = 1,
                 .result = {{T(-1), T(1)}, m_is_transposed ? a.transposed() : a, true},
                 .strips = {a, Order, Order},
                 .terms = 0,
                 .terms_in_split = 0,
                 .strips_together = {},
                 .tiles = {}}} {}

  KOKKOS_FUNCTION bool is_on() const { return m_is_on; }

  /// Subtracts the products of the first `end` columns from tile (i, j). `await(column)` waits for more than that many,
  /// and returns how many are there.
  template <class Await>
  KOKKOS_FORCEINLINE_FUNCTION void subtract(const GpuTeam& team, int i, int j, int end, const Await& await) const {
    const int top = (m_is_transposed ? j : i) * Order;
    const int left = (m_is_transposed ? i : j) * Order;
    typename Tiles::Sums sums = {};
    WEFT_UNROLL_BY(1)
    for (int done = 0; done < end;) {
      const int ready = Kokkos::min(end, await(done));
      m_tiles.add_terms(team, top, left, done, ready, sums);
      done = ready;
    }
    m_tiles.store_tile(team, m_tiles.result, top, left, sums);
    team.team_barrier();
  }

 private:
  bool m_is_on;
  bool m_is_transposed;
  Tiles m_tiles;
};

}  // namespace weft::lapack::detail
