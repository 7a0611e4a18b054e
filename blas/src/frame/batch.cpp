// Chooses and runs the one kernel of a batch of products, triangles or copies.

#include "blas/src/frame/batch.hpp"

#include "blas/src/device/batch.hpp"
#include "blas/src/generic/product_tiles.hpp"
#include "blas/src/generic/staged_routines.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "blas/src/frame/solve_order.hpp"
#include "blas/src/host/batch_columns.hpp"
#include "blas/src/host/batch_runs.hpp"
#endif

namespace weft::blas::detail {

/// Whether each column of the output is one pass over A.
template <class T>
bool has_passes(const Product<T>& task) {
  const Matrix<T>& c = task.out.c;
  return c.rows > 1 && c.cols > 0 && c.is_dense() && task.a.stored.cols > 0 && task.out.scaling.alpha != T(0);
}
template <class T>
bool has_passes(const Triangles<T>& task) {
  return task.alpha != T(0) && task.b.rows > 0 && task.b.cols > 0;
}

template <class Task>
concept HasPasses = requires(const Task& task) {
  has_passes(task);
};

/// A tile of fewer columns would be mostly waste.
template <class T>
Candidate<BatchPath> tiles_candidate(const Product<T>& task) {
  return {BatchPath::RegisterTiles, min(task.out.c.rows, task.out.c.cols) >= Thresholds::min_tiled_columns,
          fits_register_tiles(task)};
}

/// For the members that no other kernel takes.
template <class Exec, class T>
void run_plainly(const char* routine, const Exec& exec, const Product<T>& task, const BatchPlan& plan) {
  const BatchPath path = choose<BatchPath>("batched product", {tiles_candidate(task), {BatchPath::Generic}});
  const Region region(exec, routine, path);
  path == BatchPath::RegisterTiles ? multiply_by_register_tiles(exec, task, plan) : run_generic(exec, task, plan);
}

#ifdef WEFT_ENABLE_TUNED
template <class T>
index_t max_staged(const Product<T>& task) {
  return task.a.is_symmetric() ? HostThresholds::max_staged_symmetric : HostThresholds::max_staged_general;
}
template <class T>
index_t max_staged(const Triangles<T>& task) {
  return task.action == Action::Solve ? HostThresholds::max_staged_solve : HostThresholds::max_staged_symmetric;
}

template <class Exec, template <class> class Task, class T>
requires HasPasses<Task<T>>
void run_members(OnHost schedule, const char* routine, const Exec& exec, const Task<T>& task, const BatchPlan& plan) {
  using Path = BatchPath;
  const Matrix<const T>& a = task.a.stored;
  const index_t columns = task.pieces().cols;
  const bool passes_fit = has_passes(task) && bytes_of<T>(a.rows + a.cols) <= max_cached_bytes;
  const bool runs_fit = passes_fit && has_runs(a, plan);
  const bool wants_runs = runs_fit && bytes_of<T>(plan.size) >= HostThresholds::min_run_bytes;
  // Staging copies A, which pays where it is small or serves several columns.
  const bool copy_pays =
      wants_runs ? columns > 2 : plan.of_pointer[0].interleaves() || a.rows * a.cols < columns * max_staged(task);
  const bool leaves_to_tiles =
      std::is_same_v<Task<T>, Product<T>> && columns >= Thresholds::min_tiled_columns && a.is_dense();
  const bool wants_columns = max(a.rows, a.cols) >= HostThresholds::min_rows_by_columns && !leaves_to_tiles;
  const Path path = choose<Path>("batched BLAS", {staged_candidate<T>(schedule, task, plan, !passes_fit || copy_pays),
                                                  {Path::Runs, wants_runs, runs_fit},
                                                  {Path::Columns, wants_columns, passes_fit},
                                                  {Path::Generic}});
  if (path == Path::Generic) return run_plainly(routine, exec, task, plan);
  const Region region(exec, routine, path);
  if (path == Path::Staged) return run_staged<T>(schedule, exec, task, plan);
  if (path == Path::Runs) return run_in_runs(exec, task, plan);
  run_by_columns(exec, task, plan, {choose_solve_order(a), choose_solve_order(a.transposed())});
}
#endif

template <class T>
BatchPath choose_on_device(const Product<T>& task, const BatchPlan& plan) {
  const Matrix<const T>& a = task.a.stored;
  const Matrix<T>& c = task.out.c;
  const bool fits_groups = has_passes(task) && MemberMatrix<const T>::fits(a) && GroupPlan::fits(plan, c.rows, c.cols);
  const bool fills_blocks = a.diagonals() >= min(GpuThresholds::min_group_diagonals, c.rows);
  const Candidate<BatchPath> tiles = tiles_candidate(task);
  const bool leaves_to_tiles = tiles.is_preferred && tiles.is_valid;
  Candidate<BatchPath> staged = staged_by_teams<T>(task, GpuThresholds::min_staged_products);
  staged.is_preferred &= !leaves_to_tiles || c.rows * c.cols * a.cols <= GpuThresholds::max_staged_multiplications;
  return choose<BatchPath>(
      "batched product",
      {staged, {BatchPath::Groups, fills_blocks && !leaves_to_tiles, fits_groups}, {BatchPath::Generic}});
}

template <class T>
BatchPath choose_on_device(const Triangles<T>& task, const BatchPlan& plan) {
  using Limits = GpuThresholds;
  const Matrix<const T>& a = task.a.stored;
  const bool fits_groups = has_passes(task) && MemberMatrix<const T>::fits(a) &&
                           MemberMatrix<const T>::fits(reversed(a)) && GroupPlan::fits(plan, 1, task.b.cols);
  // Thread groups read A again for each column.
  const index_t min_staged =
      (task.is_factor ? Limits::min_staged_solves : Limits::min_staged_products) / (task.b.cols > 2 ? 2 : 1);
  return choose<BatchPath>("batched triangle",
                           {staged_by_teams<T>(task, min_staged),
                            {BatchPath::Groups, a.diagonals() <= Limits::max_group_diagonals, fits_groups},
                            {BatchPath::Generic}});
}

template <DeviceSpace Exec, template <class> class Task, class T>
requires HasPasses<Task<T>>
void run_members(Generic /*schedule*/, const char* routine, const Exec& exec, const Task<T>& task,
                 const BatchPlan& plan) {
  const BatchPath path = choose_on_device(task, plan);
  if (path == BatchPath::Generic) return run_plainly(routine, exec, task, plan);
  const Region region(exec, routine, path);
  if (path == BatchPath::Staged) return run_staged_by_teams<T>(exec, task, plan);
  run_by_groups(exec, task, plan);
}

}  // namespace weft::blas::detail

#define WEFT_INSTANTIATE(Exec, T)                                  \
  WEFT_INSTANTIATE_KERNEL(Exec, weft::blas::detail::Product<T>)    \
  WEFT_INSTANTIATE_KERNEL(Exec, weft::blas::detail::Assignment<T>) \
  WEFT_INSTANTIATE_KERNEL(Exec, weft::blas::detail::Triangles<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
