#pragma once

// A batch first chooses its grain: how much of the machine works on one member at a time. A task with more than one
// overloads `run_at_grain`.

#include "blas/src/frame/thresholds.hpp"
#include "blas/src/generic/parts.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/host/complex_lanes.hpp"
#endif

namespace weft::blas::detail {

enum class GrainPath {
  OneKernel,  ///< a thread, or up to a team, for each member or each piece of it
  Blocked,    ///< the steps of a blocked algorithm, each for all members
  Loop,       ///< the whole machine for one member after another
  Parts       ///< a long chain is cut into parts
};
constexpr auto labels_of(GrainPath /*any*/) { return std::array{"one kernel", "blocked", "loop", "parts"}; }

template <class Exec>
using ThresholdsOf = std::conditional_t<is_host<Exec>, HostThresholds, GpuThresholds>;

/// Chooses the kernel, and launches nothing of a vendor's.
template <class Exec, class Task>
void run_in_one_kernel(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan);

template <class Exec, class Task>
// NOLINTNEXTLINE(misc-no-recursion): a single call may be a batch of one, which takes no loop
void run_in_loop(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan) {
  const Region region(exec, routine, GrainPath::Loop);
  for (index_t member = 0; member < plan.size; ++member) {
    const Task own = task_of_member(task, plan, member);
    if constexpr (Task::grain == Grain::Whole) {
      run_single(routine, exec, own, moved(static_cast<ResultOf<Task>*>(plan.results), plan.of_results(member)));
    } else {
      run_single(routine, exec, own);
    }
  }
}

/// Which of a pair of thresholds holds.
inline int layout_of(const BatchPlan& plan) {
  return plan.interleaves && plan.size >= Thresholds::min_interleaved_members ? 1 : 0;
}

template <class Element>
index_t stored_elements(const Matrix<Element>& a) {
  return a.cols * min(a.rows, a.diagonals());
}

/// Whether a host's one kernel would stage the members, and so beat their blocks. A group of them may take
/// `max_bytes`, or more where the blocks would have to be copied too.
template <class T, class Exec>
bool repays_staging([[maybe_unused]] const Exec& exec, [[maybe_unused]] const BatchPlan& plan,
                    [[maybe_unused]] index_t slots, [[maybe_unused]] index_t max_bytes) {
#ifdef WEFT_ENABLE_TUNED
  if constexpr (is_host<Exec>) {
    return fits_in_lanes<T>(slots, layout_of(plan) == 0 ? max_bytes : max_cached_bytes) &&
           plan.size >= HostThresholds::min_staged_members * host_threads(exec, plan.size * slots);
  }
#endif
  return false;
}

/// Whether a member is so large that its own call runs at the machine's rate, while the batch has too few to share out.
template <class Exec>
bool fills_machine(const Exec& exec, const BatchPlan& plan, index_t member_bytes) {
  return member_bytes >= ThresholdsOf<Exec>::min_looped_bytes && !plan.interleaves &&
         (!is_host<Exec> || plan.size < exec.concurrency());
}

/// For `chains` bands of the shape of `a`, which are so few that the machine would wait for their rows.
template <class Exec, class Element>
Candidate<GrainPath> parts_candidate(const Exec& exec, const Matrix<Element>& a, index_t chains, const Rounds& rounds) {
  using Limits = ThresholdsOf<Exec>;
  const bool is_long = a.rows >= max(Limits::min_rows_in_parts, Limits::min_slabs * rounds.of[0].order());
  return {GrainPath::Parts, is_long && chains * Limits::threads_for_chain <= exec.concurrency(),
          chains > 0 && a.rows > 0 && !a.is_packed() && a.diagonals() <= Limits::max_diagonals_in_parts};
}

/// The threads of a host that one member of so many multiplications keeps busy.
inline index_t own_threads(double multiplications) {
  return static_cast<index_t>(multiplications / HostThresholds::multiplications_for_thread);
}

template <class Exec, class Task>
void run_at_grain(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan) {
  run_in_one_kernel(routine, exec, task, plan);
}

template <class Exec, class Task>
// NOLINTNEXTLINE(misc-no-recursion): through `run_in_loop`
void run_batch(const char* routine, const Exec& exec, const Task& task, const BatchPlan& plan) {
  constexpr index_t max_pieces = index_t{1} << 30;
  weft::detail::require(task.pieces().rows * task.pieces().cols <= max_pieces, routine,
                        "a member's output must have at most 2^30 elements");
  run_at_grain(routine, exec, task, plan);
}

}  // namespace weft::blas::detail

#define WEFT_INSTANTIATE_BATCH(Exec, Task)                                           \
  template void weft::blas::detail::run_batch(const char*, const Exec&, const Task&, \
                                              const weft::blas::detail::BatchPlan&);
