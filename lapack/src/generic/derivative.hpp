#pragma once

// The derivative of Cholesky's factor, in full, packed and band storage. Both directions work in place, and within the
// storage.

#include "blas/src/frame/batch.hpp"
#include "lapack/src/generic/blocked.hpp"

namespace weft::lapack::detail {

/// Forward, `d` goes from dA to the dL of dA = dL L^H + L dL^H. Backward, it goes from G to the Hermitian Z whose Z L
/// is G on the stored elements.
template <class T>
struct FactorDerivative {
  static constexpr Grain grain = Grain::Either;
  Matrix<const T> l;
  Matrix<T> d;
  bool is_backward;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(l.data, d.data);
  }
  KOKKOS_FUNCTION Pieces pieces() const { return {1, 1, d.diagonals()}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    for_each_step(where, {0, d.cols}, [&](index_t step) {
      is_backward ? backward(where, d.cols - 1 - step) : forward(where, step);
      barrier(where);
    });
  }

 private:
  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void forward(const Where& where, index_t j) const {
    const auto pivot = as_real(l(j, j));
    for_each_member(where, {j, d.end_row(j)}, [&](index_t i) {
      T rest = d(i, j);
      for_each_step(where, {d.first_col(i), j}, [&](index_t k) {
        add_product<T>(rest, -d(i, k), conjugate_if(true, l(j, k)));
        add_product<T>(rest, -l(i, k), conjugate_if(true, d(j, k)));
      });
      d(i, j) = i == j ? T(as_real(rest) / (2 * pivot)) : rest;
    });
    barrier(where);
    for_each_member(where, {j + 1, d.end_row(j)},
                    [&](index_t i) { d(i, j) = (d(i, j) - l(i, j) * as_real(d(j, j))) / pivot; });
  }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void backward(const Where& where, index_t j) const {
    const Span under{j + 1, d.end_row(j)};
    const auto solved = [&](index_t i) {
      T rest = d(i, j);
      for_each_step(where, under,
                    [&](index_t k) { add_product<T>(rest, conjugate_if(k > i, d(max(i, k), min(i, k))), -l(k, j)); });
      return rest / as_real(l(j, j));
    };
    for_each_member(where, under, [&](index_t i) { d(i, j) = solved(i); });
    barrier(where);
    on_one_member(where, [&] { d(j, j) = real_part<T>(solved(j)); });
  }
};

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

/// The members must not interleave.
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

}  // namespace weft::lapack::detail
