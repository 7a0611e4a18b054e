#pragma once

// What the choosers of a batch's kernel share, in weft::blas and in weft::lapack. A task with more paths than the
// generic one overloads `run_members`.

#include "blas/src/device/staging.hpp"
#include "blas/src/frame/grain.hpp"
#include "blas/src/generic/batch.hpp"
#include "blas/src/generic/instantiate.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/host/staging.hpp"
#endif

namespace weft::blas::detail {

enum class BatchPath { Generic, Staged, Runs, Columns, Groups, Warps, RegisterTiles };
constexpr auto labels_of(BatchPath /*any*/) {
  return std::array{"generic", "staged", "runs", "columns", "thread groups", "warps", "register tiles"};
}

#ifdef WEFT_ENABLE_TUNED
template <class T, class Task>
Candidate<BatchPath> staged_candidate(OnHost /*schedule*/, const Task& task, const BatchPlan& plan, bool is_preferred) {
  return {BatchPath::Staged, is_preferred && plan.size >= HostThresholds::min_staged_members,
          fits_in_lanes<T>(staged_slots(task))};
}

template <class T, class Exec, class Task>
void run_staged(OnHost /*schedule*/, const Exec& exec, const Task& task, const BatchPlan& plan) {
  HostStaging<Exec, T> staging(exec, plan, staged_slots(task));
  stage(staging, task);
}
#endif

/// It is preferred if a team's scratch holds `fewest` members.
template <class T, class Task>
Candidate<BatchPath> staged_by_teams(const Task& task, index_t fewest) {
  const index_t slots = staged_slots(task);
  return {BatchPath::Staged, DeviceStaging<T>::capacity / fewest > slots,
          slots > 0 && slots <= DeviceStaging<T>::max_slots};
}

template <class T, class Exec, class Task>
void run_staged_by_teams(const Exec& exec, const Task& task, const BatchPlan& plan) {
  DeviceStaging<T> staging(exec, plan);
  stage(staging, task);
}

template <class Exec, class Task>
void run_generic(const Exec& exec, const Task& task, const BatchPlan& plan) {
  BatchSchedule<Exec, Task>(exec, task, plan).run();
}

template <class Exec, class Task>
void run_plainly(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan) {
  const Region region(exec, routine, BatchPath::Generic);
  run_generic(exec, task, plan);
}

template <class Exec, class Task>
void run_members(Generic /*schedule*/, const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan) {
  run_plainly(routine, exec, task, plan);
}

template <class Exec, class Task>
void run_in_one_kernel(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan) {
  run_members(Schedule<Exec>{}, routine, exec, task, plan);
}

}  // namespace weft::blas::detail

#define WEFT_INSTANTIATE_KERNEL(Exec, Task)                                                  \
  template void weft::blas::detail::run_in_one_kernel(const char*, const Exec&, const Task&, \
                                                      const weft::blas::detail::BatchPlan&);
