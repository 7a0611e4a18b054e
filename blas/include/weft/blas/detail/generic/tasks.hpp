#pragma once

// A task describes one call, and can also do it, in independent pieces: on a team, on a lone thread, or for each member
// of a batch. It has
//   `grain` and `pieces()`;
//   `operator()(where, i, j)`, which runs a piece;
//   `for_each_pointer(visit)`, through which a batch moves it to another member.
// The library holds a `run_single` for each task, which gives it a whole device.

#include <weft/blas/detail/generic/triangular.hpp>

namespace weft::blas::detail {

/// Who runs a piece.
enum class Grain {
  Thread,
  Either,  ///< a thread, or several
  Whole    ///< likewise, and it is the only piece and has a result
};

/// They lie in a grid.
struct Pieces {
  index_t rows = 1;
  index_t cols = 1;
  index_t width = 1;             ///< the threads that one piece can keep busy
  bool run_down_columns = true;  ///< in memory
};

/// C = alpha A B + beta C on the elements that C holds, an element to a piece.
template <class Scalar>
struct Product {
  static constexpr Grain grain = Grain::Thread;
  Operand<Scalar> a;
  Operand<Scalar> b;  // in full
  Output<Scalar> out;
  /// Whether C also gets the transpose of alpha A B, conjugated if its diagonal is real.
  bool adds_adjoint = false;
  bool is_triangle = false;  ///< C, which at order 1 its shape does not show
  bool is_gram = false;      ///< whether B is that transpose of A

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(a.stored.data, b.stored.data, out.c.data);
  }

  KOKKOS_FORCEINLINE_FUNCTION Pieces pieces() const { return {out.c.rows, out.c.cols, 1, out.c.runs_down_columns()}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Where& where, index_t i, index_t j) const {
    const auto [alpha, beta] = out.scaling;
    const bool has_terms = alpha != Scalar(0) && a.stored.cols != 0;
    if (!out.c.stores(i, j) || (!has_terms && beta == Scalar(1))) return;
    Scalar total = has_terms ? scaled(alpha, sum(where, i, j)) : Scalar(0);
    if (has_terms && adds_adjoint) total += conjugate_if(out.real_diagonal, scaled(alpha, sum(where, j, i)));
    Scaling<Scalar>{Scalar(1), beta}.store(out.c(i, j), total, out.real_diagonal && i == j);
  }

 private:
  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION Scalar sum(const Where& where, index_t i, index_t j) const {
    const Scalar* column = b.stored.data + j * b.stored.col.step;
    return row_sum(where, a, i, {0, a.stored.cols},
                   [&](index_t l) { return conjugate_if(b.conjugated, column[l * b.stored.row.step]); });
  }
};

/// Copies the elements that `to` holds.
template <class Scalar>
struct Assignment {
  static constexpr Grain grain = Grain::Thread;
  Matrix<const Scalar> from;
  Matrix<Scalar> to;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(from.data, to.data);
  }

  KOKKOS_FORCEINLINE_FUNCTION Pieces pieces() const { return {to.rows, to.cols, 1, to.runs_down_columns()}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Where& /*where*/, index_t i, index_t j) const {
    if (to.stores(i, j)) to(i, j) = from(i, j);
  }
};

enum class Action { Multiply, Solve };

/// B = alpha A B or B = alpha inverse(A) B, for a triangular A.
template <class Scalar>
struct Triangular {
  Action action;
  Scalar alpha;
  Operand<Scalar> a;
  Matrix<Scalar> b;
};

/// Applies a triangle to B, a column to a piece.
template <class Scalar>
struct Triangles : Triangular<Scalar> {
  static constexpr Grain grain = Grain::Either;
  /// A solve with the adjoint follows, as after Cholesky.
  bool is_factor = false;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(this->a.stored.data, this->b.data);
  }

  KOKKOS_FORCEINLINE_FUNCTION Pieces pieces() const { return {1, this->b.cols, this->a.stored.diagonals()}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Where& where, index_t /*i*/, index_t j) const {
    const ColumnOf<Scalar> x{this->b, j};
    if (this->alpha == Scalar(0)) return for_each_member(where, {0, this->b.rows}, [&](index_t i) { x(i) = 0; });
    if (this->action == Action::Multiply) return multiply_column(where, this->alpha, this->a, x);
    for_each_step(where, {0, is_factor ? 2 : 1},
                  [&](index_t pass) { solve_column(where, this->alpha, pass == 0 ? this->a : this->a.adjoint(), x); });
  }
};

template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const Product<Scalar>& task);
template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const Assignment<Scalar>& task);
template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const Triangles<Scalar>& task);

template <class Where, class Task>
KOKKOS_FORCEINLINE_FUNCTION auto run_pieces(const Where& where, const Task& task) {
  barrier(where);
  if constexpr (Task::grain == Grain::Whole) {
    const auto result = task(where, 0, 0);
    barrier(where);
    return result;
  } else {
    const Pieces pieces = task.pieces();
    if (is_alone<Where> || Task::grain == Grain::Thread || pieces.cols >= pieces.width) {
      for_each_element(where, {0, pieces.rows}, {0, pieces.cols},
                       [&](index_t i, index_t j) { task(Alone<Where>{}, i, j); });
    } else if constexpr (!is_alone<Where> && Task::grain == Grain::Either) {
      for (index_t j = 0; j < pieces.cols; ++j) task(where, 0, j);
    }
    barrier(where);
  }
}

/// It begins and ends with a barrier. Only unrolled loops must be compiled again at each call.
template <class Where, class Task>
KOKKOS_FUNCTION auto run_task(const Where& where, const Task& task) {
  return detail::run_pieces(where, task);
}
template <class Task>
KOKKOS_FORCEINLINE_FUNCTION auto run_task(const Unrolled& where, const Task& task) {
  return detail::run_pieces(where, task);
}

}  // namespace weft::blas::detail
