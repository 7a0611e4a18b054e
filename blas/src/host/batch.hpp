#pragma once

// Chooses a host's schedule for a batch of products or triangles.

#include <weft/blas/detail/host/staging.hpp>

#include "generic/staged.hpp"
#include "host/batch_columns.hpp"
#include "host/batch_runs.hpp"

namespace weft::blas::detail {

/// Whether each column of the output is one pass over A.
template <class T>
bool goes_by_columns(const Product<T>& task) {
  return task.out.c.rows > 1 && task.out.c.holds_all() && task.out.scaling.alpha != T(0);
}
template <class T>
bool goes_by_columns(const Triangles<T>& task) {
  return task.alpha != T(0);
}

/// The elements of A, for each column of the output, from which those passes are faster than staging.
template <class T>
index_t least_for_columns(const Product<T>& task) {
  return task.a.is_mirrored() ? 400 : 144;
}
template <class T>
index_t least_for_columns(const Triangles<T>& task) {
  return task.action == Action::Solve ? 1400 : 400;
}

template <class Exec, template <class> class Task, class T>
requires requires(const Task<T>& task) { goes_by_columns(task); }
void run_members(OnHost /*schedule*/, const char* routine, const Exec& exec, const Task<T>& task,
                 const BatchPlan& plan) {
  const Matrix<const T>& a = task.a.stored;
  const index_t columns = task.pieces().cols;
  const bool has_passes = goes_by_columns(task) && least(least(a.rows, a.cols), columns) > 0 &&
                          bytes_of<T>(a.rows + a.cols) <= most_cached_bytes;
  const bool has_runs = has_passes && suits_runs(a, plan);
  // Staging copies A, which pays where it is small or serves several columns.
  [[maybe_unused]] const bool copy_pays =
      !has_passes ||
      (has_runs ? columns > 2
                : plan.of_pointer[0].interleaves() || a.rows * a.cols < columns * least_for_columns(task));
  if constexpr (!is_complex<T>) {
    if (HostStaging<Exec, T> staging(routine, exec, plan); copy_pays && stage(staging, task)) return;
  }
  if (has_runs) return run_in_runs(routine, exec, task, plan);
  /// Under this, a pass takes longer to start than to run.
  constexpr index_t shortest = 6;
  if (has_passes && greatest(a.rows, a.cols) >= shortest) return run_by_columns(routine, exec, task, plan);
  run_members(Generic{}, routine, exec, task, plan);
}

}  // namespace weft::blas::detail
