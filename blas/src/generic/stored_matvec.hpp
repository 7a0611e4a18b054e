#pragma once

#include <utility>

#include "generic/matvec.hpp"

namespace weft::blas::detail {

/// y = alpha A x + beta y for a few columns x, in the order of its storage, as the tuned schedules take it. Each held
/// element a(i, j) adds to y(i) ("by rows"), to y(j) ("by columns"), or to both. A diagonal that is not plain is added
/// on its own.
template <class T>
struct Matvec {
  Matrix<const T> a;  // memory runs down its columns, or along its diagonals
  bool by_rows = true;
  bool by_columns;
  bool conjugate_by_rows;
  bool conjugate_by_columns;
  Operand<T> whole;
  Scaling<T> scaling;
  Strided<const T, 2> x;
  Strided<T, 2> y;
  /// The rows of a triangle that are their diagonal alone. Adding that to a zero would lose the sign of a -0.
  Span lone{0, 0};

  Matvec(const Operand<T>& operand, const Strided<const T, 2>& x_in, const Scaling<T>& factors,
         const Strided<T, 2>& y_in)
      : a(operand.structure == Structure::General ? operand.stored : operand.stored.strict()),
        by_columns(operand.is_mirrored()),
        conjugate_by_rows(operand.conjugated),
        conjugate_by_columns(operand.mirror_is_conjugated()),
        whole(operand),
        scaling(factors),
        x(x_in),
        y(y_in) {
    if (is_in_place()) lone = {whole.stored.above > 0 ? outputs() - 1 : 0, whole.stored.below > 0 ? 1 : outputs()};
    if (!a.runs_down_columns()) {
      a = a.transposed();
      std::swap(by_rows, by_columns);
      std::swap(conjugate_by_rows, conjugate_by_columns);
    }
  }

  KOKKOS_FUNCTION index_t outputs() const { return y.extent(0); }
  KOKKOS_FUNCTION bool is_in_place() const { return x.data() == y.data(); }
  /// The most elements that one row or one column adds to an output.
  index_t longest_line() const { return least(a.diagonals(), x.extent(0)); }

  /// What an output needs besides its sum. A GPU thread loads this first and uses it last, so that it never waits for
  /// it.
  struct Rest {
    T diagonal{};
    T x{};
    T y{};
  };

  KOKKOS_FORCEINLINE_FUNCTION Rest load_rest(index_t i, int column = 0) const {
    Rest rest;
    if (multiplies_diagonal(i)) rest.diagonal = whole.diagonal(i);
    if (whole.structure != Structure::General || lone.holds(i)) rest.x = x(i, column);
    rest.y = scaling.old(y(i, column));
    return rest;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, int column, const T& sum, const Rest& rest) const {
    const T own = multiplies_diagonal(i) ? rest.diagonal * rest.x : rest.x;
    y(i, column) = scaling(select(lone.holds(i), own, sum + own), rest.y);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool multiplies_diagonal(index_t i) const {
    return whole.is_mirrored() || (lone.holds(i) && whole.structure == Structure::General);
  }
};

template <class T>
Strided<T, 2> one_column(const Vector<T>& x) {
  return {x.data(), {x.extent(0), 1}, {x.stride(0), 0}};
}

/// Calls `run(by_rows, by_columns)` with the product's directions as types.
template <class T, class Run>
void with_directions(const Matvec<T>& matvec, const Run& run) {
  if (!matvec.by_columns) return run(std::true_type{}, std::false_type{});
  if (!matvec.by_rows) return run(std::false_type{}, std::true_type{});
  run(std::true_type{}, std::true_type{});
}

/// Makes the product read a contiguous copy of x, at `buffer`.
template <class Exec, class T>
void copy_input(const Exec& exec, Matvec<T>& matvec, T* buffer) {
  const Strided<const T, 2>& x = matvec.x;
  matvec.x = one_column(copied(exec, Vector<const T>{x.data(), {x.extent(0)}, {x.stride(0)}}, buffer));
}

}  // namespace weft::blas::detail
