#pragma once

#include <weft/lapack/detail/generic/band_lu.hpp>
#include "blas/src/host/staging.hpp"

#include "lapack/src/generic/staged.hpp"

namespace weft::lapack::detail {

template <class Real, int Count>
struct PivotRoot<MemberLanes<Real, Count>> {
  using Lanes = MemberLanes<Real, Count>;
  Lanes root;

  KOKKOS_FORCEINLINE_FUNCTION static PivotRoot of(const Lanes& pivot) {
    PivotRoot result;
    WEFT_SIMD
    for (int k = 0; k < Count; ++k) result.root.of[k] = Kokkos::sqrt(pivot.of[k]);
    return result;
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value under(const Value& value) const {
    return value / root;
  }
};

/// With one band's LU for all members, only their columns are staged.
template <class T>
struct StagedBandSolve {
  using Lanes = LanesOf<T>;
  BandSolve<T> task;

  void operator()(Lanes* x) const {
    const Matrix<const T>& a = task.factors.stored;
    for (const Lanes* end = x + task.b.rows * task.b.cols; x != end; x += a.rows) {
      for (index_t k = 0; k < a.rows; ++k) {
        const Lanes own = std::exchange(x[task.pivots(k)], x[k]);
        x[k] = own;
        for (index_t i = k + 1; i < a.end_row(k); ++i) add_product<Lanes>(x[i], -a(i, k), own);
      }
      for (index_t k = a.rows - 1; k >= 0; --k) {
        Lanes rest = x[k];
        for (index_t j = a.end_col(k) - 1; j > k; --j) add_product<Lanes>(rest, -a(k, j), x[j]);
        x[k] = divide(rest, Lanes(a(k, k)));
      }
    }
  }
};

template <class T>
index_t staged_slots(const BandSolve<T>& task) {
  return task.is_transposed ? 0 : task.b.rows * task.b.cols;
}

template <class Exec, class T>
void stage(HostStaging<Exec, T>& staging, const BandSolve<T>& task) {
  staging.add(task.b.transposed(), 2);
  staging.run(StagedBandSolve<T>{task});
}

}  // namespace weft::lapack::detail
