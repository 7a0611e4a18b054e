#pragma once

#include <weft/lapack/detail/generic/cholesky.hpp>
#include "blas/src/generic/steps.hpp"

namespace weft::lapack::detail {

/// A diagonal block that one kernel factors. The generic one is a single team.
template <class T>
struct FactorLeaf {
  Matrix<T> a;
  index_t first;  ///< its place in the whole matrix
  index_t* info;

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t /*only*/) const {
    if (first != 0 && *info != 0) return;
    const index_t failed = factor_block(where, a);
    on_one_member(where, [&] { *info = failed == 0 ? 0 : first + failed; });
  }
};

/// Each step waits for the last one's stores, which scratch returns far sooner than a device's memory does.
template <class T>
struct FactorInScratch {
  static constexpr int order = 32;
  struct Scratch {
    T elements[order * order];
  };
  FactorLeaf<T> leaf;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    if (leaf.first != 0 && *leaf.info != 0) return;
    const Matrix<T>& a = leaf.a;
    Matrix<T> copy = full_matrix(scratch.elements, a.rows, a.rows, 1, order);
    copy.below = a.below, copy.above = a.above;
    const auto move = [&](const Matrix<T>& from, const Matrix<T>& to) {
      for_each_element(team, {0, a.rows}, {0, a.rows}, [&](index_t i, index_t j) {
        if (a.stores(i, j)) to(i, j) = from(i, j);
      });
      barrier(team);
    };
    move(a, copy);
    FactorLeaf<T>{copy, leaf.first, leaf.info}(team, 0);
    move(copy, a);
  }
};

template <class Exec, class T>
void factor_by_one_team(const Exec& exec, const FactorLeaf<T>& leaf) {
  if constexpr (!is_host<Exec>) {
    if (leaf.a.rows <= FactorInScratch<T>::order)
      return for_each_team<128>(Generic{}, "weft::lapack::factor", exec, 1, FactorInScratch<T>{leaf});
  }
  for_each_block("weft::lapack::factor", exec, 1, 1, {32, 1}, leaf);
}

}  // namespace weft::lapack::detail
