// Chooses and runs the grain of Cholesky's factorisation, for one matrix and for a batch.

#include "blas/src/frame/grain.hpp"
#include "blas/src/generic/instantiate.hpp"
#include "lapack/src/device/leaf.hpp"
#include "lapack/src/generic/blocked.hpp"
#include "lapack/src/generic/leaf.hpp"
#include "lapack/src/generic/seams.hpp"
#include "lapack/src/generic/staged.hpp"
#ifdef WEFT_TUNED_GPU
#include "lapack/src/gpu/leaf.hpp"
#endif

namespace weft::lapack::detail {
namespace {

/// `Panels` and `Strips` are for a matrix that no leaf takes.
enum class CholeskyPath { Generic, Chain, Panels, Strips };
constexpr auto labels_of(CholeskyPath /*any*/) { return std::array{"generic", "chain", "panels", "strips"}; }

/// The kernel for a diagonal block.
template <class Kind>
struct Leaf {
  static constexpr CholeskyPath path = CholeskyPath::Generic;
  template <class Exec, class T>
  static bool prefers(const Matrix<T>& a) {
    return a.diagonals() <= Thresholds::max_generic_diagonals ||
           (!is_host<Exec> && a.rows <= FactorInRegisters<T>::order);
  }
  static index_t workspace_bytes(index_t /*order*/) { return 0; }
  template <class Exec, class T>
  static void run(const Exec& exec, const FactorLeaf<T>& leaf, const Lease& /*workspace*/) {
    if constexpr (!is_host<Exec>) {
      if (leaf.a.rows <= FactorInRegisters<T>::order) return FactorInRegisters<T>{leaf}.launch(exec);
    }
    factor_by_one_team(exec, leaf);
  }
  template <class Exec>
  static bool takes_panels_of(const auto& /*a*/) {
    return false;
  }
};

#ifdef WEFT_TUNED_GPU
template <>
struct Leaf<OnGpu> {
  static constexpr CholeskyPath path = CholeskyPath::Chain;
  template <class Exec, class T>
  static bool prefers(const Matrix<T>& a) {
    return a.diagonals() <= GpuThresholds::max_chain_diagonals;
  }
  static index_t workspace_bytes(index_t order) { return chain_workspace_bytes(order); }
  static void run(const auto& exec, const auto& leaf, const Lease& workspace) {
    factor_by_chain(exec, leaf, workspace);
  }
  template <class Exec, class T>
  static bool takes_panels_of(const Matrix<T>& a) {
    return UpdateOf<Exec, T>::takes(a);
  }
};
#endif

template <class Exec, class T>
class LeavesOfOne {
  using OwnLeaf = Leaf<Schedule<Exec>>;
  using Path = CholeskyPath;

 public:
  LeavesOfOne(const char* routine, const Exec& exec, index_t order, index_t* info)
      : m_routine(routine), m_exec(exec), m_info(info), m_workspace(exec, OwnLeaf::workspace_bytes(order)) {}

  void factor(Steps<Exec, T>& steps, const Matrix<T>& a) const {
    const bool has_panels = OwnLeaf::template takes_panels_of<Exec>(a) &&
                            choose<Path>("blocks of a factor", {{Path::Panels}, {Path::Strips}}) == Path::Panels;
    has_panels ? factor_in_panels(steps, a, 0, *this) : factor_in_blocks(steps, a, 0, *this);
  }

  static bool takes(const Matrix<T>& a) {
    const Candidate<Path> strips{Path::Strips, true, a.diagonals() > Thresholds::smallest_block};
    return choose<Path>("cholesky", {{OwnLeaf::path, OwnLeaf::template prefers<Exec>(a)}, strips}) != strips.path;
  }

  static bool takes_panel(const Matrix<T>& a) {
    using Limits = GpuThresholds;
    const index_t most = a.rows == a.cols ? Limits::max_tensor_chain_order[std::is_same_v<T, double> ? 0 : 1]
                                          : Limits::max_chain_columns;
    /// The chain's tile, at a multiple of which a tall panel must end.
    constexpr index_t tile = 64;
    const Candidate<Path> halves{Path::Panels, true, a.cols > tile && half_of(a.cols) % tile == 0};
    return choose<Path>("panel", {{Path::Chain, a.cols <= most}, halves}) == Path::Chain;
  }

  void run(const Matrix<T>& a, index_t first) const {
    const Region region(m_exec, m_routine, OwnLeaf::path);
    OwnLeaf::run(m_exec, FactorLeaf<T>{a, first, m_info}, m_workspace);
  }

  /// A device cannot be asked without a fence, so it goes on, and its leaves keep the first failure.
  bool have_failed() const { return is_host<Exec> && *m_info != 0; }

 private:
  const char* m_routine;
  const Exec& m_exec;
  index_t* m_info;
  Lease m_workspace;
};

/// Each leaf is a batch of its own. The NaN that a failure leaves gives `info` afterwards.
template <class Exec, class T>
struct LeavesOfBatch {
  const Steps<Exec, T>& steps;
  BatchPlan plan;

  static bool takes(const Matrix<T>& a) { return a.diagonals() <= ThresholdsOf<Exec>::factor_leaf; }
  static bool have_failed() { return false; }

  void run(const Matrix<T>& a, index_t /*first*/) const {
    BatchPlan of_leaf = plan;
    of_leaf.of_pointer[0] = {bytes_of<T>(a.stack.step)};
    run_in_one_kernel(steps.routine(), steps.exec(), Factorisation<T>{{a.member(0)}}, of_leaf);
  }
};

/// A factor forgets twice as fast as a substitution, since it is a square root.
template <class Exec, class T>
Rounds rounds_of(const Exec& exec, const Matrix<T>& a, index_t members) {
  return Rounds::plan<T>(exec, a.rows, a.below, members, 0.6 * Thresholds::rows_for_bit(a.below));
}

template <class Exec, class T>
Candidate<GrainPath> parts_of_factor(const Exec& exec, const Matrix<T>& a, index_t members) {
  if (!is_band(a)) return {GrainPath::Parts, false, false};
  return parts_candidate(exec, a, members, rounds_of(exec, a, members));
}

template <class Exec, class T>
void factor_in_parts(const char* routine, const Exec& exec, const Factorisation<T>& task, const BatchPlan& plan) {
  const Region region(exec, routine, GrainPath::Parts);
  const Matrix<T>& a = task.a;
  BatchPlan in_place = plan;
  in_place.of_pointer[1] = plan.of_pointer[0];
  run_in_parts<BandSeam<false>>(
      exec, Chain<T>{{a.as_const()}, a, 0, in_place}, rounds_of(exec, a, plan.size),
      [&](const SlabStack<T>& stack, const BatchPlan& slabs) {
        run_in_one_kernel(routine, exec, Factorisation<T>{{stack.a.member(0)}}, slabs);
      },
      [&] {
        if (plan.size > 1) return run_in_one_kernel(routine, exec, task, plan);
        LeavesOfOne<Exec, T>(routine, exec, a.rows, static_cast<index_t*>(plan.results)).run(a, 0);
      });
}

}  // namespace

template <class Exec, class T>
// NOLINTNEXTLINE(readability-non-const-parameter): the leaves write through it
void run_single(const char* routine, const Exec& exec, const Factorisation<T>& task, index_t* info) {
  if (choose<GrainPath>("grain of a factor", {parts_of_factor(exec, task.a, 1), {GrainPath::Blocked}}) ==
      GrainPath::Parts)
    return factor_in_parts(routine, exec, task, one_member(info));
  const LeavesOfOne<Exec, T> leaves(routine, exec, task.a.rows, info);
  Steps<Exec, T>::run(routine, exec, [&](Steps<Exec, T>& steps) { leaves.factor(steps, task.a); });
}

template <class Exec, class T>
void run_at_grain(const char* routine, const Exec& exec, const Factorisation<T>& task, const BatchPlan& plan) {
  using Limits = ThresholdsOf<Exec>;
  const Matrix<T>& a = task.a;
  const BlockedBatch blocked(exec, task, plan);
  const bool is_narrow = a.diagonals() <= Limits::max_unblocked_factor[layout_of(plan)] ||
                         repays_staging<T>(exec, plan, staged_slots(task), HostThresholds::max_staged_factor_bytes);
  const bool wants_loop =
      !is_host<Exec> && a.rows > plan.size * GpuThresholds::rows_in_a_launch &&
      plan.size < (is_band(a) ? GpuThresholds::min_members_of_chains : GpuThresholds::min_blocked_factors);
  const GrainPath path =
      choose<GrainPath>("grain of factors", {parts_of_factor(exec, a, plan.size),
                                             {GrainPath::OneKernel, is_narrow && !wants_loop},
                                             {GrainPath::Blocked, !wants_loop, a.rows > 0 && blocked.is_valid()},
                                             {GrainPath::Loop}});
  if (path == GrainPath::OneKernel) return run_in_one_kernel(routine, exec, task, plan);
  if (path == GrainPath::Loop) return run_in_loop(routine, exec, task, plan);
  if (path == GrainPath::Parts) return factor_in_parts(routine, exec, task, plan);
  const Region region(exec, routine, path);
  const auto order = static_cast<double>(a.diagonals());
  blocked.run(routine, is_band(a) ? a.below * strip_width(a) : 0, own_threads(order * order * order / 16),
              [](Steps<Exec, T>& steps, const Factorisation<T>& stacked, const BatchPlan& results) {
                factor_in_blocks(steps, stacked.a, 0, LeavesOfBatch<Exec, T>{steps, results});
                find_failures(steps, stacked.a, results);
              });
}

template <class Exec, class T>
void run_at_grain(const char* routine, const Exec& exec, const LogDeterminant<T>& task, const BatchPlan& plan) {
  const bool wants_loop = is_host<Exec> ? fills_machine(exec, plan, bytes_of<T>(task.a.rows))
                                        : task.a.rows > plan.size * GpuThresholds::rows_in_a_launch;
  const GrainPath path =
      choose<GrainPath>("grain of determinants", {{GrainPath::Loop, wants_loop}, {GrainPath::OneKernel}});
  path == GrainPath::Loop ? run_in_loop(routine, exec, task, plan) : run_in_one_kernel(routine, exec, task, plan);
}

#define WEFT_INSTANTIATE(Exec, T) template void run_single(const char*, const Exec&, const Factorisation<T>&, index_t*);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::lapack::detail

#define WEFT_INSTANTIATE(Exec, T)                                      \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::Factorisation<T>) \
  WEFT_INSTANTIATE_BATCH(Exec, weft::lapack::detail::LogDeterminant<T>)
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE
