#pragma once

// One team factors a diagonal block in its registers. The threads form a square, over which the elements are dealt out
// in turn, so that all stay busy as the columns are finished.

#include <weft/detail/exec/device_teams.hpp>

#include "lapack/src/device/pivot_root.hpp"
#include "lapack/src/generic/leaf.hpp"

namespace weft::lapack::detail {

template <class T>
struct FactorInRegisters {
  static constexpr int side = 16;
  static constexpr int blocks = sizeof(T) == 16 ? 4 : 8;
  static constexpr int order = side * blocks;
  using Root = PivotRoot<typename RealOf<T>::type>;
  struct Scratch {
    Root root;
    T column[order];
  };

  FactorLeaf<T> leaf;

  void launch(const Device& exec) const { launch_teams("weft::lapack::factor::registers", exec, 1, *this); }

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const {
    if (leaf.first != 0 && *leaf.info != 0) return;
    Scratch& scratch = team.scratch<Scratch>();
    const Matrix<T>& a = leaf.a;
    const int row = team.team_rank() % side;
    const int col = team.team_rank() / side;
    T own[blocks][blocks] = {};
    for_each_element(row, col, [&](int r, int c, const T& element) { own[r][c] = element; });
    int failed = 0;
    WEFT_UNROLL
    for (int b = 0; b < blocks; ++b) {
      WEFT_UNROLL_BY(1)
      for (int k = 0; k < side && b * side + k < a.cols; ++k) {
        if (row == k && col == k) scratch.root = Root::of(Kokkos::real(own[b][b]));
        team.team_barrier();
        const Root root = scratch.root;
        if (failed == 0 && !(root.root > 0)) failed = b * side + k + 1;
        if (col == k) {
          WEFT_UNROLL
          for (int r = b; r < blocks; ++r)
            scratch.column[r * side + row] = own[r][b] =
                select(r == b && row == k, T(root.root), root.under(own[r][b]));
        }
        team.team_barrier();
        WEFT_UNROLL
        for (int c = b; c < blocks; ++c) {
          if (c == b && col <= k) continue;
          const T above = -conjugate_if(true, scratch.column[c * side + col]);
          WEFT_UNROLL
          for (int r = c; r < blocks; ++r) add_product(own[r][c], scratch.column[r * side + row], above);
        }
      }
    }
    for_each_element(row, col, [&](int r, int c, T& element) { element = own[r][c]; });
    if (team.team_rank() == 0) *leaf.info = failed == 0 ? 0 : leaf.first + failed;
  }

 private:
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(int row, int col, const Visit& visit) const {
    WEFT_UNROLL
    for (int c = 0; c < blocks; ++c) {
      WEFT_UNROLL
      for (int r = c; r < blocks; ++r) {
        const int i = r * side + row;
        const int j = c * side + col;
        if (i < leaf.a.rows && leaf.a.stores(i, j)) visit(r, c, leaf.a(i, j));
      }
    }
  }
};

}  // namespace weft::lapack::detail
