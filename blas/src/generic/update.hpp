#pragma once

#include "blas/src/generic/update_block.hpp"

namespace weft::blas::detail {

template <class T, bool RankTwo>
struct UpdateColumns {
  /// A thread for each column, and its lanes side by side in memory.
  static constexpr TeamWish team{8, 32};
  Update<T, RankTwo> update;
  Matrix<T> a;

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t block) const {
    update_block(where, update, a, part_of(a.cols, team.threads, block));
  }
};

template <class Exec, class T, bool RankTwo>
void run_update(Generic /*schedule*/, const char* routine, const Exec& exec, const Update<T, RankTwo>& update,
                const Matrix<T>& a) {
  constexpr TeamWish team = UpdateColumns<T, RankTwo>::team;
  const Region region(exec, routine, "generic");
  for_each_block("weft::blas::update", exec, ceil_div(a.cols, team.threads), team.threads * a.rows / 2, team,
                 UpdateColumns<T, RankTwo>{update, a});
}

}  // namespace weft::blas::detail
