// Chooses and runs the grain of a factor's derivative.

#include "linalg/derivative.hpp"

#include "blas/src/frame/batch.hpp"
#include "lapack/src/generic/blocked.hpp"

namespace weft::lapack::detail {

template <class T, class Visit>
void for_each_matrix(FactorDerivative<T>& task, const Visit& visit) {
  visit(task.l, Access::Read);
  visit(task.d, Access::ReadAndWrite);
}

/// The same recurrences on strips of columns, whose panels go through workspace. There a band's corner holds zeros.
template <class Exec, class T>
// NOLINTNEXTLINE(misc-no-recursion): it halves
void differentiate_in_blocks(Steps<Exec, T>& steps, const FactorDerivative<T>& task) {
  const auto& [l, d, is_backward] = task;
  const index_t members = d.stack.members;
  if (d.diagonals() <= ThresholdsOf<Exec>::factor_leaf) {
    const BatchPlan plan{members, {{bytes_of<T>(l.stack.step)}, {bytes_of<T>(d.stack.step)}}, false, nullptr, {}};
    if (!steps.is_planning()) run_generic(steps.exec(), task, plan);
    return;
  }
  const auto add = [&](const Matrix<const T>& from, T beta, const Matrix<T>& to) {
    if (!steps.is_planning()) assign(steps.routine(), steps.exec(), Operand<T>{from}, beta, to);
  };
  const index_t width = strip_width(d);
  const index_t strips = ceil_div(d.rows, width);
  for (index_t done = 0; done < strips; ++done) {
    const Span own = part_of(d.rows, width, is_backward ? strips - 1 - done : done);
    const index_t height = min(d.rows - own.end, d.below);
    const FactorDerivative<T> leading{l.block(own.first, own.first, own.size(), own.size()),
                                      d.block(own.first, own.first, own.size(), own.size()), is_backward};
    if (!is_backward) differentiate_in_blocks(steps, leading);
    if (height != 0) {
      const Matrix<T> panel = d.block(own.end, own.first, height, own.size());
      const Matrix<T> trailing = d.block(own.end, own.end, height, height);
      const index_t size = members * staged_size<T>(height, own.size());
      const Matrix<T> w = staged_at(steps.temporary(2 * size), height, own.size(), members);
      const Matrix<T> z = staged_at(w.data + size, height, own.size(), members);
      const Operand<T> of_l{w.as_const()};
      const Operand<T> of_d{z.as_const()};
      add(l.block(own.end, own.first, height, own.size()), 0, w);
      if (is_backward) {
        // Z21 = (G21 - Z22 L21) inverse(L11), and G11 loses Z21^H L21.
        steps.copy(panel, z);
        steps.multiply({T(-1), {trailing.as_const(), Structure::Hermitian}, of_l, T(1), z});
        steps.apply({Action::Solve, T(1), {leading.l.transposed()}, z.transposed()});
        steps.multiply({T(-1), of_d.adjoint(), of_l, T(1), leading.d, Structure::Hermitian});
      } else {
        // dL21 = (dA21 - L21 dL11^H) inverse(L11^H), and dA22 loses dL21 L21^H and its adjoint.
        steps.copy(w, z);
        steps.apply(
            {Action::Multiply, T(-1), {leading.d.as_const(), Structure::General, is_complex<T>}, z.transposed()});
        add(panel.as_const(), 1, z);
        steps.apply({Action::Solve, T(1), {leading.l, Structure::General, is_complex<T>}, z.transposed()});
        steps.multiply({T(-1), of_d, of_l.adjoint(), T(1), trailing, Structure::Hermitian, true});
      }
      steps.copy(z, panel);
    }
    if (is_backward) differentiate_in_blocks(steps, leading);
  }
}

template <class Exec, class T>
void differentiate(const char* routine, const Exec& exec, const FactorDerivative<T>& task, const BatchPlan& plan) {
  const Matrix<T>& d = task.d;
  using Limits = ThresholdsOf<Exec>;
  if (d.diagonals() <= (is_band(d) ? Limits::max_unblocked_diagonals : Limits::factor_leaf))
    return run_generic(exec, task, plan);
  const auto order = static_cast<double>(d.diagonals());
  BlockedBatch(exec, task, plan)
      .run(routine, 2 * staged_size<T>(d.below, strip_width(d)), own_threads(order * order * order / 8),
           [](Steps<Exec, T>& steps, const FactorDerivative<T>& stacked, const BatchPlan& /*results*/) {
             differentiate_in_blocks(steps, stacked);
           });
}

#define WEFT_INSTANTIATE(Exec, T) \
  template void differentiate(const char*, const Exec&, const FactorDerivative<T>&, const BatchPlan&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#undef WEFT_INSTANTIATE

}  // namespace weft::lapack::detail
