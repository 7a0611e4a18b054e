#pragma once

// A host's thread takes members that are large enough for its vectors one after another, as a lone call would.

#include <algorithm>
#include "blas/src/generic/batch.hpp"

#include "blas/src/host/solve.hpp"

namespace weft::blas::detail {

/// sums = A x. A triangle or a symmetric matrix has its own diagonal, which comes last, when it is in the cache.
template <class T>
void multiply_by_columns(const Operand<T>& a, bool has_own_diagonal, const T* x, T* sums) {
  const Matrix<const T> held = has_own_diagonal ? a.stored.strict() : a.stored;
  const bool down = held.runs_down_columns();
  const Matrix<const T> m = down ? held : held.transposed();
  const bool by_rows = down ? a.conjugated : a.mirror_is_conjugated();
  const bool by_columns = down ? a.mirror_is_conjugated() : a.conjugated;
  std::fill_n(sums, held.rows, -T(0));
  if (a.is_symmetric()) {
    ColumnPass<T, true, true>{m, by_rows, by_columns, x, x, sums, sums, 0}(0, m.cols, 0, m.rows);
  } else if (down) {
    ColumnPass<T, true, false>{m, by_rows, false, x, x, sums, sums, 0}(0, m.cols, 0, m.rows);
  } else {
    ColumnPass<T, false, true>{m, false, by_columns, x, x, sums, sums, 0}(0, m.cols, 0, m.rows);
  }
  for (index_t i = 0; i < held.rows && has_own_diagonal; ++i)
    sums[i] += a.structure == Structure::UnitDiagonal ? x[i] : a.diagonal(i) * x[i];
}

/// For a solve with A, and with its adjoint.
using SolveOrders = std::array<SolveOrder, 2>;

template <class T>
void run_column(const Product<T>& task, const SolveOrders& /*orders*/, index_t j, T* x) {
  const Operand<T>& a = task.a;
  T* sums = x + a.stored.cols;
  for (index_t l = 0; l < a.stored.cols; ++l) x[l] = conjugate_if(task.b.conjugated, task.b.stored(l, j));
  multiply_by_columns(a, a.is_symmetric(), x, sums);
  for (index_t i = 0; i < a.stored.rows; ++i) task.out.store(i, j, sums[i]);
}

template <class T>
void run_column(const Triangles<T>& task, const SolveOrders& orders, index_t j, T* x) {
  const Operand<T>& a = task.a;
  const index_t n = a.stored.rows;
  if (task.action == Action::Multiply) {
    T* sums = x + n;
    for (index_t i = 0; i < n; ++i) x[i] = task.b(i, j);
    multiply_by_columns(a, true, x, sums);
    for (index_t i = 0; i < n; ++i) task.b(i, j) = scaled(task.alpha, sums[i]);
    return;
  }
  for (index_t i = 0; i < n; ++i) x[i] = scaled(task.alpha, task.b(i, j));
  HostSolve<T>(a, x)(orders[0]);
  if (task.is_factor) HostSolve<T>(a.adjoint(), x)(orders[1]);
  // Each solve negates its result.
  for (index_t i = 0; i < n; ++i) task.b(i, j) = task.is_factor ? x[i] : -x[i];
}

/// A task whose pieces are the output's columns.
template <template <class> class Task, class T>
struct ByColumns {
  static constexpr Grain grain = Grain::Thread;
  Task<T> task;
  SolveOrders orders;
  Vector<T> work;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    task.for_each_pointer(visit);
  }
  Pieces pieces() const { return {1, task.pieces().cols, work.extent(0) / 2}; }

  KOKKOS_FUNCTION void operator()(Sequential /*alone*/, index_t /*i*/, [[maybe_unused]] index_t j) const {
    KOKKOS_IF_ON_HOST((run_column(task, orders, j, work.first);))
  }
};

template <class Exec, template <class> class Task, class T>
void run_by_columns(const Exec& exec, const Task<T>& task, const BatchPlan& plan, const SolveOrders& orders) {
  const Vector<T> work{nullptr, {task.a.stored.rows + task.a.stored.cols}, {1}};
  BatchSchedule<Exec, ByColumns<Task, T>>(exec, {task, orders, work}, plan).run();
}

}  // namespace weft::blas::detail
