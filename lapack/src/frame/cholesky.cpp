// One blocked algorithm for full, packed and band storage: factor the leading block, solve for the panel under it, and
// take that panel from the rest.

#include "blas/src/generic/instantiate.hpp"

#include "blas/src/frame/thresholds.hpp"
#include "lapack/src/generic/leaf.hpp"
#ifdef WEFT_TUNED_GPU
#include "lapack/src/gpu/leaf.hpp"
#endif

namespace weft::lapack::detail {
namespace {

/// `Strips` is for a matrix that no leaf takes.
enum class CholeskyPath { Generic, Chain, Strips };
constexpr auto labels_of(CholeskyPath /*any*/) { return std::array{"generic", "chain", "strips"}; }

/// The kernel for a diagonal block.
template <class Kind>
struct Leaf {
  static constexpr CholeskyPath path = CholeskyPath::Generic;
  static constexpr index_t max_diagonals = Thresholds::max_generic_diagonals;
  static index_t workspace_bytes(index_t /*order*/) { return 0; }
  static void run(const auto& exec, const auto& leaf, const Lease& /*workspace*/) { factor_by_one_team(exec, leaf); }
};

#ifdef WEFT_TUNED_GPU
template <>
struct Leaf<OnGpu> {
  static constexpr CholeskyPath path = CholeskyPath::Chain;
  static constexpr index_t max_diagonals = GpuThresholds::max_chain_diagonals;
  static index_t workspace_bytes(index_t order) { return chain_workspace_bytes(order); }
  static void run(const auto& exec, const auto& leaf, const Lease& workspace) {
    factor_by_chain(exec, leaf, workspace);
  }
};
#endif

template <class Exec, class T>
class Cholesky {
  using OwnLeaf = Leaf<Schedule<Exec>>;

 public:
  Cholesky(const char* routine, const Exec& exec, const Matrix<T>& a, index_t* info)
      : m_routine(routine),
        m_exec(exec),
        m_info(info),
        m_for_leaves(exec, OwnLeaf::workspace_bytes(a.rows)),
        m_panel(exec, is_band(a) && !is_leaf(a) ? bytes_of<T>(a.below * strip_width(a)) : 0) {}

  /// `first` is the place of this block in the whole matrix.
  // NOLINTNEXTLINE(misc-no-recursion): halves each time
  void factor(Steps<Exec, T>& steps, Matrix<T> a, index_t first) const {
    while (!is_leaf(a)) {
      const index_t width = is_band(a) ? strip_width(a) : half_of(a.rows);
      const index_t rest = a.rows - width;
      const index_t height = min(rest, a.below);
      const Matrix<T> leading = a.block(0, 0, width, width);
      factor(steps, leading, first);
      // A device cannot be asked without a fence, so it goes on, and its leaves keep the first failure.
      if (is_host<Exec> && !steps.is_planning() && *m_info != 0) return;

      // The corner of a band's panel is not stored. In a copy it holds zeros, which stay zeros.
      const Matrix<T> stored = a.block(width, 0, height, width);
      const Matrix<T> panel = stored.is_dense() ? stored : full_matrix(m_panel.as<T>(), height, width, 1, height);
      const bool copies = !stored.is_dense() && !steps.is_planning();
      if (copies) assign(m_routine, m_exec, Operand<T>{stored.as_const()}, T(0), panel);
      steps.apply({Action::Solve, T(1), {leading.as_const(), Structure::General, is_complex<T>}, panel.transposed()});
      if (copies) assign(m_routine, m_exec, Operand<T>{panel.as_const()}, T(0), stored);
      steps.subtract_gram({panel.as_const()}, a.block(width, width, height, height));

      a = a.block(width, width, rest, rest);
      first += width;
    }
    if (steps.is_planning()) return;
    const Region region(m_exec, m_routine, OwnLeaf::path);
    OwnLeaf::run(m_exec, FactorLeaf<T>{a, first, m_info}, m_for_leaves);
  }

 private:
  static bool is_leaf(const Matrix<T>& a) {
    const Candidate<CholeskyPath> strips{CholeskyPath::Strips, true, a.diagonals() > Thresholds::smallest_block};
    return choose<CholeskyPath>("cholesky", {{OwnLeaf::path, a.diagonals() <= OwnLeaf::max_diagonals}, strips}) !=
           strips.path;
  }

  static bool is_band(const Matrix<T>& a) { return a.diagonals() < a.rows; }

  static index_t strip_width(const Matrix<T>& band) {
    /// A wider strip gains GEMM nothing. One of more than half of the band would be too much zeros.
    constexpr index_t widest = 256;
    constexpr index_t max_panel_bytes = index_t{32} << 20;
    return max(1, min(min(widest, half_of(band.below)), max_panel_bytes / bytes_of<T>(band.below)));
  }

  const char* m_routine;
  const Exec& m_exec;
  index_t* m_info;
  Lease m_for_leaves;
  Lease m_panel;
};

}  // namespace

template <class Exec, class T>
// NOLINTNEXTLINE(readability-non-const-parameter): the leaves write through it
void run_single(const char* routine, const Exec& exec, const Factorisation<T>& task, index_t* info) {
  const Matrix<T>& a = task.a;
  const Cholesky<Exec, T> cholesky(routine, exec, a, info);
  Steps<Exec, T>::run(routine, exec, [&](Steps<Exec, T>& steps) { cholesky.factor(steps, a, 0); });
}

#define WEFT_INSTANTIATE(Exec, T) template void run_single(const char*, const Exec&, const Factorisation<T>&, index_t*);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::lapack::detail
