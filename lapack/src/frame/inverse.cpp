// Chooses and runs the grain of an inverse, for one matrix and for a batch.

#include "blas/src/frame/grain.hpp"
#include "blas/src/generic/instantiate.hpp"
#include "blas/src/generic/reversed.hpp"
#include "lapack/src/generic/blocked.hpp"
#include "lapack/src/generic/seams.hpp"

namespace weft::lapack::detail {
namespace {

/// The recurrence runs up the columns, which are the rows of this matrix from the first down.
template <class T>
Matrix<T> turned_round(const Matrix<T>& a) {
  return reversed(a).transposed();
}

template <class Exec, class T>
Rounds rounds_of_inverse(const Exec& exec, const Matrix<T>& a, index_t members) {
  return Rounds::plan<T>(exec, a.rows, a.below, members, Thresholds::rows_for_bit(a.below));
}

template <class Exec, class T>
void invert_in_parts(const char* routine, const Exec& exec, const BandInversion<T>& task, const BatchPlan& plan) {
  const Matrix<T> a = turned_round(task.a);
  BatchPlan in_place = plan;
  in_place.of_pointer[1] = plan.of_pointer[0];
  run_in_parts<BandSeam<true>>(
      exec, Chain<T>{{a.as_const()}, a, 0, in_place}, rounds_of_inverse(exec, a, plan.size),
      [&](const SlabStack<T>& stack, const BatchPlan& slabs) {
        run_in_one_kernel(routine, exec, BandInversion<T>{{turned_round(stack.a.member(0))}, task.work}, slabs);
      },
      [&] { run_in_one_kernel(routine, exec, task, plan); });
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): a single call is a batch of one, which takes no loop
template <class Task, class T>
concept Inverts = std::is_same_v<Task, Inversion<T>> || std::is_same_v<Task, BandInversion<T>>;

template <class Exec, template <class> class Task, class T>
requires Inverts<Task<T>, T>
void run_at_grain(const char* routine, const Exec& exec, const Task<T>& task, const BatchPlan& plan) {
  using Limits = ThresholdsOf<Exec>;
  const Matrix<T>& a = task.a;
  const BlockedBatch blocked(exec, task, plan);
  const Candidate<GrainPath> parts = is_band(a)
                                         ? parts_candidate(exec, a, plan.size, rounds_of_inverse(exec, a, plan.size))
                                         : Candidate<GrainPath>{GrainPath::Parts, false, false};
  constexpr bool has_warps = std::is_same_v<Schedule<Exec>, OnGpu> && !NeedsWork<Task<T>>;
  const index_t max_order =
      has_warps ? GpuThresholds::max_warp_inverse : Limits::max_unblocked_inverse[layout_of(plan)];
  const bool is_narrow = a.diagonals() <= (is_band(a) ? Limits::max_unblocked_diagonals : max_order);
  const GrainPath path =
      choose<GrainPath>("grain of inverses", {parts,
                                              {GrainPath::OneKernel, is_narrow},
                                              {GrainPath::Blocked, true, a.rows > 0 && blocked.is_valid()},
                                              {GrainPath::Loop, true, plan.size > 1}});
  if (path == GrainPath::OneKernel) return run_in_one_kernel(routine, exec, task, plan);
  if (path == GrainPath::Loop) return run_in_loop(routine, exec, task, plan);
  const Region region(exec, routine, path);
  if constexpr (NeedsWork<Task<T>>) {
    if (path == GrainPath::Parts) return invert_in_parts(routine, exec, task, plan);
  }
  const auto order = static_cast<double>(a.diagonals());
  blocked.run(routine, staged_size<T>(a.diagonals(), a.diagonals()), own_threads(order * order * order / 8),
              [&](Steps<Exec, T>& steps, const Task<T>& stacked, const BatchPlan& results) {
                find_failures(steps, stacked.a, results);
                invert_in_blocks(steps, stacked.a, Limits::inverse_leaf[plan.size == 1]);
              });
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const Inversion<T>& task, index_t* info) {
  run_batch(routine, exec, task, one_member(info));
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const BandInversion<T>& task, index_t* info) {
  run_batch(routine, exec, task, one_member(info));
}
// NOLINTEND(misc-no-recursion)

#define WEFT_INSTANTIATE(Exec, T)                                                    \
  template void run_single(const char*, const Exec&, const Inversion<T>&, index_t*); \
  template void run_single(const char*, const Exec&, const BandInversion<T>&, index_t*);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::lapack::detail

#define WEFT_INSTANTIATE(Exec, T)                                  \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::Inversion<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::BandInversion<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
