// Chooses and runs the one kernel of a batch of Cholesky's factors, inverses or log-determinants.

#include <weft/lapack/detail/families.hpp>

#include "blas/src/frame/batch.hpp"
#include "lapack/src/device/batch_cholesky.hpp"
#include "lapack/src/generic/staged.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "lapack/src/host/batch.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "lapack/src/gpu/batch_inverse.hpp"
#include "lapack/src/gpu/batch_warps.hpp"
#endif

namespace weft::lapack::detail {

#ifdef WEFT_ENABLE_TUNED
template <class Exec, template <class> class Task, class T>
requires std::same_as<Task<T>, Factorisation<T>> || std::same_as<Task<T>, Inversion<T>>
void run_members(OnHost schedule, const char* routine, const Exec& exec, const Task<T>& task, const BatchPlan& plan) {
  const BatchPath path =
      choose<BatchPath>("batched cholesky", {staged_candidate<T>(schedule, task, plan, true), {BatchPath::Generic}});
  const Region region(exec, routine, path);
  path == BatchPath::Staged ? run_staged<T>(schedule, exec, task, plan) : run_generic(exec, task, plan);
}
#endif

/// A warp for each member, which only the tuned schedules have.
template <class Task>
struct Warps {
  static bool fits(const auto& /*a*/) { return false; }
  static void run(const auto& /*exec*/, const BatchPlan& /*plan*/, const auto& /*a*/) {}
};

#ifdef WEFT_TUNED_GPU
template <class T>
struct Warps<Factorisation<T>> : CholeskyWarps<T> {};
template <class T>
struct Warps<Inversion<T>> : InverseWarps<T> {};
#endif

template <DeviceSpace Exec, class T>
void run_members(Generic /*schedule*/, const char* routine, const Exec& exec, const Factorisation<T>& task,
                 const BatchPlan& plan) {
  using Path = BatchPath;
  using Limits = GpuThresholds;
  const Matrix<T>& a = task.a;
  // Thread groups are faster on smaller members, and on those that interleave, of which scratch holds too few to fill a
  // sector.
  const bool wants_warps = a.rows > warp_size && !plan.interleaves;
  const bool fits_groups = MemberMatrix<T>::fits(a) && GroupPlan::fits(plan, 1, 1);
  const Path path =
      choose<Path>("batched cholesky", {staged_by_teams<T>(task, Limits::min_staged_factorisations),
                                        {Path::Warps, wants_warps, Warps<Factorisation<T>>::fits(a)},
                                        {Path::Groups, a.diagonals() <= Limits::max_group_diagonals, fits_groups},
                                        {Path::Generic}});
  const Region region(exec, routine, path);
  if (path == Path::Staged) return run_staged_by_teams<T>(exec, task, plan);
  if (path == Path::Warps) return Warps<Factorisation<T>>::run(exec, plan, a);
  if (path == Path::Groups) return factor_by_groups(exec, task, plan);
  run_generic(exec, task, plan);
}

template <DeviceSpace Exec, class T>
void run_members(Generic /*schedule*/, const char* routine, const Exec& exec, const Inversion<T>& task,
                 const BatchPlan& plan) {
  using Path = BatchPath;
  Candidate<Path> staged = staged_by_teams<T>(task, 1);
  staged.is_preferred = task.a.rows <= GpuThresholds::max_staged_inverse;
  const Path path = choose<Path>("batched inverse",
                                 {staged, {Path::Warps, true, Warps<Inversion<T>>::fits(task.a)}, {Path::Generic}});
  const Region region(exec, routine, path);
  if (path == Path::Staged) return run_staged_by_teams<T>(exec, task, plan);
  if (path == Path::Warps) return Warps<Inversion<T>>::run(exec, plan, task.a);
  run_generic(exec, task, plan);
}

}  // namespace weft::lapack::detail

#define WEFT_INSTANTIATE(Exec, T)                                        \
  WEFT_INSTANTIATE_KERNEL(Exec, weft::lapack::detail::Factorisation<T>)  \
  WEFT_INSTANTIATE_KERNEL(Exec, weft::lapack::detail::LogDeterminant<T>) \
  WEFT_INSTANTIATE_KERNEL(Exec, weft::lapack::detail::Inversion<T>)      \
  WEFT_INSTANTIATE_KERNEL(Exec, weft::lapack::detail::BandInversion<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
