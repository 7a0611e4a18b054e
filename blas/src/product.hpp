#pragma once

#include <utility>

#include "scalars.hpp"

namespace weft::blas::detail {

/// y = alpha A x + beta y for a few columns x, in the terms that every schedule shares. Each held element a(i, j) adds
/// to y(i) ("by rows"), to y(j) ("by columns"), or to both. A diagonal that is not plain is added on its own.
template <class T>
struct Product {
  Matrix<const T> a;  // memory runs down its columns, or along its diagonals
  bool by_rows = true;
  bool by_columns;
  bool conjugate_by_rows;
  bool conjugate_by_columns;
  Operand<T> whole;
  T alpha;
  T beta;
  Strided<const T, 2> x;
  Strided<T, 2> y;

  Product(T alpha_in, const Operand<T>& operand, const Strided<const T, 2>& x_in, T beta_in, const Strided<T, 2>& y_in)
      : a(operand.structure == Structure::General ? operand.stored : operand.stored.strict()),
        by_columns(operand.is_mirrored()),
        conjugate_by_rows(operand.conjugated),
        conjugate_by_columns(operand.mirror_is_conjugated()),
        whole(operand),
        alpha(alpha_in),
        beta(beta_in),
        x(x_in),
        y(y_in) {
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
    if (whole.is_mirrored()) rest.diagonal = whole.diagonal(i);
    if (whole.structure != Structure::General) rest.x = x(i, column);
    if (beta != T(0)) rest.y = y(i, column);
    return rest;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, int column, const T& sum, const Rest& rest) const {
    y(i, column) = scaled(alpha, sum + (whole.is_mirrored() ? rest.diagonal * rest.x : rest.x)) + scaled(beta, rest.y);
  }
};

/// Whether a GPU is done in little more than the time of a launch.
template <class T>
bool is_small(const Product<T>& product) {
  return product.outputs() * product.longest_line() <= index_t{1} << 20;
}

template <class T>
Strided<T, 2> one_column(const Vector<T>& x) {
  return {x.data(), {x.extent(0), 1}, {x.stride(0), 0}};
}

template <class T>
struct CopyVector {
  Strided<const T, 2> from;
  T* to;
  KOKKOS_FUNCTION void operator()(index_t i) const { to[i] = from(i, 0); }
};

/// Makes the product read a contiguous copy of x, at `buffer`.
template <class Exec, class T>
void copy_input(const Exec& exec, Product<T>& product, T* buffer) {
  const index_t n = product.x.extent(0);
  for_each_index("weft::blas::copy_input", exec, n, CopyVector<T>{product.x, buffer});
  product.x = one_column(Vector<const T>{buffer, {n}, {1}});
}

}  // namespace weft::blas::detail
