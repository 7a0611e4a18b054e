#pragma once

#include <utility>

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// y = alpha A x + beta y for a few columns x, in the order of its storage. Each stored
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
  /// The rows of a plain triangle that are their diagonal alone. A sum starts at +0, and so loses the sign of a -0.
  Span lone{0, 0};

  Matvec(const Operand<T>& operand, const Strided<const T, 2>& x_in, const Scaling<T>& factors,
         const Strided<T, 2>& y_in)
      : a(operand.structure == Structure::General ? operand.stored : operand.stored.strict()),
        by_columns(operand.is_symmetric()),
        conjugate_by_rows(operand.conjugated),
        conjugate_by_columns(operand.mirror_is_conjugated()),
        whole(operand),
        scaling(factors),
        x(x_in),
        y(y_in) {
    if (is_in_place() && whole.structure == Structure::General)
      lone = {whole.stored.above > 0 ? outputs() - 1 : 0, whole.stored.below > 0 ? 1 : outputs()};
    if (!a.runs_down_columns()) {
      a = a.transposed();
      std::swap(by_rows, by_columns);
      std::swap(conjugate_by_rows, conjugate_by_columns);
    }
  }

  KOKKOS_FUNCTION index_t outputs() const { return y.extent(0); }
  KOKKOS_FUNCTION bool is_in_place() const { return x.data() == y.data(); }
  /// The most elements that one row or one column adds to an output.
  index_t longest_line() const { return min(a.diagonals(), x.extent(0)); }

  /// What an output needs besides its sum. A GPU thread loads this first and uses it last, so that it never waits for
  /// it.
  struct Rest {
    T diagonal{};
    T x{};
    T y{};
  };

  KOKKOS_FORCEINLINE_FUNCTION Rest load_rest(index_t i, int column = 0) const {
    Rest rest;
    if (whole.is_symmetric()) rest.diagonal = whole.diagonal(i);
    if (whole.structure != Structure::General) rest.x = x(i, column);
    if (lone.contains(i)) {
      if (const T term = whole.diagonal(i) * x(i, column); term == T(0)) rest.x = term;
    }
    rest.y = scaling.old(y(i, column));
    return rest;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, int column, const T& sum, const Rest& rest) const {
    // Unlike a plain addition, this leaves the sign of the first term alone where the sum is a zero.
    y(i, column) = scaling((whole.is_symmetric() ? rest.diagonal * rest.x : rest.x) - (T(0) - sum), rest.y);
  }
};

template <class T>
Strided<T, 2> one_column(const Vector<T>& x) {
  return {x.data(), {x.extent(0), 1}, {x.stride(0), 0}};
}

template <class T>
Vector<T> first_column(const Strided<T, 2>& x) {
  return {x.data(), {x.extent(0)}, {x.stride(0)}};
}

/// Calls `run(by_rows, by_columns)` with the product's directions as types.
template <class T, class Run>
void with_directions(const Matvec<T>& matvec, const Run& run) {
  if (!matvec.by_columns) return run(std::true_type{}, std::false_type{});
  if (!matvec.by_rows) return run(std::false_type{}, std::true_type{});
  run(std::true_type{}, std::true_type{});
}

template <class T>
struct CopyVector {
  Strided<const T, 2> from;
  T* to;
  KOKKOS_FUNCTION void operator()(index_t i) const { to[i] = from(i, 0); }
};

/// Makes the product read a contiguous copy of x, at `buffer`.
template <class Exec, class T>
void copy_input(const Exec& exec, Matvec<T>& matvec, T* buffer) {
  for_each_index("weft::blas::copy_input", exec, matvec.x.extent(0), CopyVector<T>{matvec.x, buffer});
  matvec.x = one_column(Vector<const T>{buffer, {matvec.x.extent(0)}, {1}});
}

}  // namespace weft::blas::detail
