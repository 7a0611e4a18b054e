// Chooses and runs the path of tridiagonal solves.

#include <weft/lapack/detail/families.hpp>

#include "blas/src/frame/batch.hpp"
#include "lapack/src/device/batch_tridiagonal.hpp"
#include "lapack/src/generic/partition.hpp"
#include "lapack/src/generic/staged.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "lapack/src/host/batch.hpp"
#endif

namespace weft::lapack::detail {

template <class Task>
concept Tridiagonal = requires(const Task& task) {
  task.diagonal;
};

#ifdef WEFT_ENABLE_TUNED
template <class Exec, template <class> class Task, class T>
requires Tridiagonal<Task<T>>
void run_members(OnHost schedule, const char* routine, const Exec& exec, const Task<T>& task, const BatchPlan& plan) {
  const BatchPath path =
      choose<BatchPath>("tridiagonal", {staged_candidate<T>(schedule, task, plan, true), {BatchPath::Generic}});
  const Region region(exec, routine, path);
  path == BatchPath::Staged ? run_staged<T>(schedule, exec, task, plan) : run_generic(exec, task, plan);
}
#endif

template <DeviceSpace Exec, template <class> class Task, class T>
requires Tridiagonal<Task<T>>
void run_members(Generic /*schedule*/, const char* routine, const Exec& exec, const Task<T>& task,
                 const BatchPlan& plan) {
  using Path = BatchPath;
  const Path path = choose<Path>("tridiagonal", {staged_by_teams<T>(task, GpuThresholds::min_staged_tridiagonals),
                                                 {Path::Runs, true, fits_runs(task, plan)},
                                                 {Path::Generic}});
  const Region region(exec, routine, path);
  if (path == Path::Staged) return run_staged_by_teams<T>(exec, task, plan);
  if (path == Path::Runs) return solve_by_runs(exec, task, plan);
  run_generic(exec, task, plan);
}

template <class Exec, template <class> class Task, class T>
requires Tridiagonal<Task<T>>
void run_at_grain(const char* routine, const Exec& exec, const Task<T>& task, const BatchPlan& plan) {
  using Limits = ThresholdsOf<Exec>;
  Partition partition(exec, task, plan);
  // A host's thread takes all the columns of a member.
  const index_t chains = plan.size * (is_host<Exec> ? 1 : task.b.cols);
  const bool wants_parts = task.b.rows >= Limits::min_partitioned_rows &&
                           chains * Limits::threads_for_tridiagonal[layout_of(plan)] <= exec.concurrency();
  const GrainPath path = choose<GrainPath>(
      "grain of tridiagonals", {{GrainPath::Parts, wants_parts, partition.is_valid()}, {GrainPath::OneKernel}});
  const auto serially = [&] { run_in_one_kernel(routine, exec, task, plan); };
  if (path == GrainPath::OneKernel) return serially();
  const Region region(exec, routine, path);
  partition.run(serially);
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const GeneralTridiagonal<T>& task, index_t* info) {
  run_batch(routine, exec, task, one_member(info));
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const DefiniteTridiagonal<T>& task, index_t* info) {
  run_batch(routine, exec, task, one_member(info));
}

#define WEFT_INSTANTIATE(Exec, T)                                                             \
  template void run_single(const char*, const Exec&, const GeneralTridiagonal<T>&, index_t*); \
  template void run_single(const char*, const Exec&, const DefiniteTridiagonal<T>&, index_t*);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::lapack::detail

#define WEFT_INSTANTIATE(Exec, T)                                           \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::GeneralTridiagonal<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::DefiniteTridiagonal<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
