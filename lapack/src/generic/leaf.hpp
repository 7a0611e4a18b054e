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

template <class Exec, class T>
void factor_by_one_team(const Exec& exec, const FactorLeaf<T>& leaf) {
  for_each_block("weft::lapack::factor", exec, 1, 1, {32, 1}, leaf);
}

}  // namespace weft::lapack::detail
