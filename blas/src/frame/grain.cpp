// Chooses and runs the grain of products, triangles and copies.

#include "blas/src/frame/grain.hpp"

#include "blas/src/generic/blocked_batch.hpp"
#include "blas/src/generic/instantiate.hpp"
#include "blas/src/generic/staged_routines.hpp"

namespace weft::blas::detail {

template <class T, class Visit>
void for_each_matrix(Product<T>& task, const Visit& visit) {
  visit(task.a.stored, Access::Read);
  visit(task.b.stored, Access::Read);
  visit(task.out.c, task.out.scaling.reads_old() ? Access::ReadAndWrite : Access::Write);
}

template <class T, class Visit>
void for_each_matrix(Triangles<T>& task, const Visit& visit) {
  visit(task.a.stored, Access::Read);
  visit(task.b, Access::ReadAndWrite);
}

template <class Exec, class T>
GrainPath choose_grain(const Exec& exec, const Product<T>& task, const BatchPlan& plan) {
  using Limits = ThresholdsOf<Exec>;
  const Matmul<T> p = Matmul<T>::of(task);
  const index_t terms = min(p.k(), p.a.is_symmetric() ? 2 * p.a.stored.diagonals() : p.a.stored.diagonals());
  const int layout = layout_of(plan);
  const bool is_unpacked = is_host<Exec> && layout == 0 && p.n() > 1 && !p.a.is_symmetric() &&
                           max(p.m(), p.k()) <= HostThresholds::max_unpacked_order;
  const bool has_few_columns =
      p.n() < Limits::min_blocked_columns[0] && (terms < Limits::min_blocked_terms || layout != 0) && !is_unpacked;
  const bool is_level_2 =
      has_few_columns || (p.a.has_structural_zeros() && (p.n() == 1 || terms <= Limits::max_unblocked_diagonals));
  const index_t largest_tiled = max(Limits::max_tiled_order, Limits::max_tiled_bytes[layout] / bytes_of<T>(1));
  const bool is_small = (p.m() * p.n() <= largest_tiled * largest_tiled && terms <= 2 * largest_tiled) ||
                        (terms <= Limits::max_tiled_terms[layout] && max(p.m(), p.n()) <= 8 * largest_tiled);
  const bool is_staged =
      repays_staging<T>(exec, plan, staged_slots(task),
                        HostThresholds::max_staged_product_bytes[p.a.is_symmetric() || p.has_triangle() ? 1 : 0]);
  const bool has_blocks =
      p.m() > 0 && p.n() > 0 && p.k() > 0 && p.alpha != T(0) && (p.a.is_symmetric() || !p.a.has_structural_zeros());

  // Nothing but a loop shares a sum among threads.
  const bool has_long_sums = !is_host<Exec> && plan.size * p.m() * p.n() < 2 * exec.concurrency() &&
                             terms > plan.size * GpuThresholds::terms_in_a_launch[is_level_2 ? 0 : 1];
  const index_t bytes = bytes_of<T>(stored_elements(p.a.stored) + stored_elements(p.c));
  const bool wants_loop = has_long_sums || ((is_level_2 || p.n() == 1) && fills_machine(exec, plan, bytes));
  return choose<GrainPath>("grain of products",
                           {{GrainPath::OneKernel, !wants_loop && (is_level_2 || is_small || is_staged || !has_blocks)},
                            {GrainPath::Blocked, !wants_loop, has_blocks && BlockedBatch(exec, task, plan).is_valid()},
                            {GrainPath::Loop}});
}

template <class Exec, class T>
void run_at_grain(const char* routine, const Exec& exec, const Product<T>& task, const BatchPlan& plan) {
  const GrainPath path = choose_grain(exec, task, plan);
  if (path == GrainPath::OneKernel) return run_in_one_kernel(routine, exec, task, plan);
  if (path == GrainPath::Loop) return run_in_loop(routine, exec, task, plan);
  const Region region(exec, routine, path);
  const double multiplications =
      static_cast<double>(stored_elements(task.a.stored)) * static_cast<double>(task.out.c.cols);
  // The B of a rank-k update follows from its A, and needs no copy of its own.
  BatchPlan operands = plan;
  if (task.is_gram) operands.of_pointer[1] = {};
  const auto multiply = [](Steps<Exec, T>& steps, const Product<T>& stacked, const BatchPlan& /*results*/) {
    Matmul<T> p = Matmul<T>::of(stacked);
    if (p.is_gram) p.b = p.adjoint_of(p.a);
    steps.multiply(p);
  };
  BlockedBatch(exec, task, operands).run(routine, 0, own_threads(multiplications), multiply);
}

template <class Exec, class T>
void run_at_grain(const char* routine, const Exec& exec, const Assignment<T>& task, const BatchPlan& plan) {
  const bool wants_loop = fills_machine(exec, plan, bytes_of<T>(stored_elements(task.to)));
  const GrainPath path = choose<GrainPath>("grain of copies", {{GrainPath::Loop, wants_loop}, {GrainPath::OneKernel}});
  (path == GrainPath::Loop ? run_in_loop<Exec, Assignment<T>> : run_in_one_kernel<Exec, Assignment<T>>)(routine, exec,
                                                                                                        task, plan);
}

/// How far the unknowns that are kept move a row of the later slab from its equation.
struct SolveSeam {
  template <class T>
  KOKKOS_FUNCTION static bool holds(const SlabStack<T>& stack, index_t slab, index_t r) {
    using Real = typename RealOf<T>::type;
    const Matrix<T> a = stack.a.member(slab);
    const Matrix<T> x = stack.b.member(slab);
    const Matrix<T> kept = stack.b.member(slab - 1);
    const index_t i = stack.slabs.lead + r;
    bool holds = true;
    for (index_t c = 0; c < x.cols; ++c) {
      Real change = 0;
      Real size = 0;
      for (index_t j = a.first_col(i); j <= i; ++j) {
        if (j < stack.slabs.lead) change += abs1(a(i, j)) * abs1<T>(x(j, c) - kept(j + stack.slabs.own, c));
        // Under the least normal number, rounding is no longer relative.
        size += abs1(a(i, j)) * (abs1(x(j, c)) + Kokkos::Experimental::norm_min_v<Real>);
      }
      holds &= Kokkos::isfinite(change) && change <= seam_tolerance<T>(a.below) * size;
    }
    return holds;
  }
};

template <class Exec, class T>
Rounds rounds_of(const Exec& exec, const Triangles<T>& task, index_t members) {
  const index_t k = task.a.stored.diagonals() - 1;
  return Rounds::plan<T>(exec, task.b.rows, k, members * task.b.cols, Thresholds::rows_for_bit(k));
}

template <class Exec, class T>
Candidate<GrainPath> parts_candidate(const Exec& exec, const Triangles<T>& task, index_t members) {
  const bool solves = task.action == Action::Solve && task.alpha != T(0);
  if (!solves || task.a.stored.diagonals() >= task.b.rows) return {GrainPath::Parts, false, false};
  return parts_candidate(exec, task.a.stored, members * task.b.cols, rounds_of(exec, task, members));
}

template <class Exec, class T>
void solve_in_parts(const char* routine, const Exec& exec, const Triangles<T>& task, const BatchPlan& plan) {
  const Region region(exec, routine, GrainPath::Parts);
  for (int pass = 0; pass < (task.is_factor ? 2 : 1); ++pass) {
    const Triangles<T> whole{{Action::Solve, task.alpha, pass == 0 ? task.a : task.a.adjoint(), task.b}};
    const Triangular<T> t = as_lower<T>(whole);
    run_in_parts<SolveSeam>(
        exec, Chain<T>{t.a, t.b, t.b.cols, plan}, rounds_of(exec, task, plan.size),
        [&](const SlabStack<T>& stack, const BatchPlan& slabs) {
          run_in_one_kernel(routine, exec,
                            Triangles<T>{{Action::Solve, t.alpha, {stack.a.member(0).as_const()}, stack.b.member(0)}},
                            slabs);
        },
        [&] { plan.size == 1 ? apply_triangle(routine, exec, whole) : run_in_one_kernel(routine, exec, whole, plan); });
  }
}

template <class Exec, class T>
void run_single(const char* routine, const Exec& exec, const Triangles<T>& task) {
  const GrainPath path =
      choose<GrainPath>("grain of a triangle", {parts_candidate(exec, task, 1), {GrainPath::Blocked}});
  path == GrainPath::Parts ? solve_in_parts(routine, exec, task, one_member()) : apply_triangle(routine, exec, task);
}

template <class Exec, class T>
GrainPath choose_grain(const Exec& exec, const Triangles<T>& task, const BatchPlan& plan) {
  using Limits = ThresholdsOf<Exec>;
  const Matrix<const T>& a = task.a.stored;
  const index_t columns = task.b.cols;
  const bool is_narrow = a.diagonals() < a.rows && a.diagonals() <= Limits::max_unblocked_diagonals;
  const bool has_few_chains = plan.size * columns * Limits::threads_for_chain <= exec.concurrency();
  const int layout = a.rows >= Limits::large_triangle ? 0 : layout_of(plan);
  const bool fills_blocks = columns >= Limits::min_blocked_columns[layout] &&
                            a.rows > Limits::max_unblocked_triangle[layout] &&
                            a.rows * columns >= Limits::min_blocked_unknowns;
  const bool has_long_chains = !is_host<Exec> && has_few_chains && a.rows > Limits::max_unblocked_diagonals;
  const bool is_staged = repays_staging<T>(exec, plan, staged_slots(task), HostThresholds::max_staged_triangle_bytes);
  const bool wants_blocks = !is_narrow && !is_staged && (fills_blocks || has_long_chains);
  const bool has_blocks = a.rows > 0 && columns > 0 && task.alpha != T(0);

  const bool has_long_rows = !is_host<Exec> && is_narrow && a.rows > plan.size * GpuThresholds::rows_in_a_launch &&
                             (task.action == Action::Multiply || plan.size < GpuThresholds::min_members_of_chains);
  const index_t bytes = bytes_of<T>(stored_elements(a) + stored_elements(task.b));
  const bool wants_loop =
      has_long_rows || (task.action == Action::Multiply && !wants_blocks && fills_machine(exec, plan, bytes));
  return choose<GrainPath>("grain of triangles",
                           {parts_candidate(exec, task, plan.size),
                            {GrainPath::OneKernel, !wants_loop && !(wants_blocks && has_blocks)},
                            {GrainPath::Blocked, !wants_loop, has_blocks && BlockedBatch(exec, task, plan).is_valid()},
                            {GrainPath::Loop}});
}

template <class Exec, class T>
void run_at_grain(const char* routine, const Exec& exec, const Triangles<T>& task, const BatchPlan& plan) {
  const GrainPath path = choose_grain(exec, task, plan);
  if (path == GrainPath::OneKernel) return run_in_one_kernel(routine, exec, task, plan);
  if (path == GrainPath::Loop) return run_in_loop(routine, exec, task, plan);
  if (path == GrainPath::Parts) return solve_in_parts(routine, exec, task, plan);
  const Region region(exec, routine, path);
  const double multiplications =
      static_cast<double>(stored_elements(task.a.stored)) * static_cast<double>(task.b.cols) / 2;
  BlockedBatch(exec, task, plan)
      .run(routine, 0, own_threads(multiplications),
           [](Steps<Exec, T>& steps, const Triangles<T>& stacked, const BatchPlan& /*results*/) {
             steps.apply_all(stacked);
           });
}

#define WEFT_INSTANTIATE(Exec, T) template void run_single(const char*, const Exec&, const Triangles<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::blas::detail

#define WEFT_INSTANTIATE(Exec, T)                                 \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Product<T>)    \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Assignment<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::blas::detail::Triangles<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
