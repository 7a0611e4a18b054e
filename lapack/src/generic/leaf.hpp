#pragma once

#include <weft/blas/detail/steps.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>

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

inline constexpr int leaf_diagonals = 32;

template <class T>
bool is_leaf(Generic /*schedule*/, const Matrix<T>& a) {
  return a.diagonals() <= leaf_diagonals;
}

inline index_t leaf_workspace_bytes(Generic /*schedule*/, index_t /*order*/) { return 0; }

template <class Exec, class T>
void factor_leaf(Generic /*schedule*/, const char* routine, const Exec& exec, const FactorLeaf<T>& leaf,
                 const Lease& /*workspace*/) {
  const Region region(exec, routine, "generic");
  for_each_block("weft::lapack::factor", exec, 1, 1, {leaf_diagonals, 1}, leaf);
}

}  // namespace weft::lapack::detail
