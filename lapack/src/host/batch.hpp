#pragma once

#include <weft/blas/detail/host/staging.hpp>
#include <weft/lapack/detail/generic/band_lu.hpp>

#include "generic/staged.hpp"

namespace weft::lapack::detail {

template <class Real>
struct PivotRoot<MemberLanes<Real>> {
  using Lanes = MemberLanes<Real>;
  Lanes root;

  KOKKOS_FORCEINLINE_FUNCTION static PivotRoot of(const Lanes& pivot) {
    return {Lanes::each([&](int k) { return Kokkos::sqrt(pivot.of[k]); })};
  }
  KOKKOS_FORCEINLINE_FUNCTION Lanes under(const Lanes& value) const { return value / root; }
};

/// With one band's LU for all members, only their columns are staged.
template <class Real>
struct StagedBandSolve {
  using Lanes = MemberLanes<Real>;
  BandSolve<Real> task;

  void operator()(Lanes* x) const {
    const Matrix<const Real>& a = task.factors.stored;
    for (const Lanes* end = x + task.b.rows * task.b.cols; x != end; x += a.rows) {
      for (index_t k = 0; k < a.rows; ++k) {
        const Lanes own = std::exchange(x[task.pivots(k)], x[k]);
        x[k] = own;
        for (index_t i = k + 1; i < a.end_row(k); ++i) add_product<Lanes>(x[i], -a(i, k), own);
      }
      for (index_t k = a.rows - 1; k >= 0; --k) {
        Lanes rest = x[k];
        for (index_t j = a.end_col(k) - 1; j > k; --j) add_product<Lanes>(rest, -a(k, j), x[j]);
        x[k] = rest / a(k, k);
      }
    }
  }
};

template <class Exec, class Real>
bool stage(HostStaging<Exec, Real>& staging, const BandSolve<Real>& task) {
  if (!staging.shares(0) || !staging.shares(1) || task.is_transposed || least(task.b.rows, task.b.cols) == 0 ||
      !staging.holds(task.b.rows * task.b.cols, 1))
    return false;
  staging.add(task.b.transposed(), 2);
  staging.run(StagedBandSolve<Real>{task});
  return true;
}

template <class Exec, template <class> class Task, std::floating_point Real>
requires requires(HostStaging<Exec, Real>& staging, const Task<Real>& task) { stage(staging, task); }
void run_members(OnHost /*schedule*/, const char* routine, const Exec& exec, const Task<Real>& task,
                 const BatchPlan& plan) {
  if (HostStaging<Exec, Real> staging(routine, exec, plan); !stage(staging, task))
    run_members(Generic{}, routine, exec, task, plan);
}

}  // namespace weft::lapack::detail
