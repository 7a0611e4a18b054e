// Chooses and runs the path of a band's LU, and of its solve.

#include <weft/lapack/detail/families.hpp>

#include "blas/src/frame/batch.hpp"
#include "lapack/src/device/batch_band.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "lapack/src/host/batch.hpp"
#endif

namespace weft::lapack::detail {

template <class Exec, class T>
void require_valid_pivots(const char* routine, const Exec& exec, const BandSolve<T>& task, const BatchPlan& plan) {
  const Matrix<const T>& lu = task.factors.stored;
  const Stepping& stepping = plan.of_pointer[1];
  const auto pivot = [&](index_t member, index_t k) { return *moved(&task.pivots(k), stepping(member)); };
  const auto first_bad = [&](index_t member) {
    index_t k = 0;
    while (k < lu.rows && is_pivot_row(pivot(member, k), k, lu.end_row(k))) ++k;
    return k;
  };
  const index_t members = stepping.is_shared() ? 1 : plan.size;
  const index_t bad = host_find(
      "weft::check_pivots", exec, members, [&](index_t member) { return first_bad(member) != lu.rows; }, lu.rows);
  if (bad == members) return;
  const index_t k = first_bad(bad);
  Message message(routine);
  say_pivot(message, pivot(bad, k), k, lu.end_row(k), lu.rows);
  throw_fault(message);
}

/// A host looks for a bad pivot before it writes.
template <class Exec, class T>
void run_at_grain(const char* routine, const Exec& exec, const BandSolve<T>& task, const BatchPlan& plan) {
  if constexpr (is_host<Exec>) require_valid_pivots(routine, exec, task, plan);
  run_in_one_kernel(routine, exec, task, plan);
}

inline bool shares_factors(const BatchPlan& plan) {
  return plan.of_pointer[0].is_shared() && plan.of_pointer[1].is_shared();
}

#ifdef WEFT_ENABLE_TUNED
template <class Exec, class T>
void run_members(OnHost schedule, const char* routine, const Exec& exec, const BandSolve<T>& task,
                 const BatchPlan& plan) {
  Candidate<BatchPath> staged = staged_candidate<T>(schedule, task, plan, true);
  staged.is_valid &= shares_factors(plan);
  const BatchPath path = choose<BatchPath>("band solve", {staged, {BatchPath::Generic}});
  const Region region(exec, routine, path);
  path == BatchPath::Staged ? run_staged<T>(schedule, exec, task, plan) : run_generic(exec, task, plan);
}
#endif

template <DeviceSpace Exec, class T>
void run_members(Generic /*schedule*/, const char* routine, const Exec& exec, const BandSolve<T>& task,
                 const BatchPlan& plan) {
  const BatchPath path = choose<BatchPath>(
      "band solve", {{BatchPath::Runs, true, shares_factors(plan) && fits_runs(task, plan)}, {BatchPath::Generic}});
  const Region region(exec, routine, path);
  path == BatchPath::Runs ? solve_by_runs(exec, task, plan) : run_generic(exec, task, plan);
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const BandFactorisation<T>& task, index_t* info) {
  run_batch(routine, exec, task, one_member(info));
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const BandSolve<T>& task) {
  run_batch(routine, exec, task, one_member());
}

#define WEFT_INSTANTIATE(Exec, T)                                                            \
  template void run_single(const char*, const Exec&, const BandFactorisation<T>&, index_t*); \
  template void run_single(const char*, const Exec&, const BandSolve<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::lapack::detail

#define WEFT_INSTANTIATE(Exec, T)                                          \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::BandFactorisation<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::BandSolve<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
