#pragma once

// Storage says where element (i, j) lives and which elements are stored. Structure says what the rest means.

#include <Kokkos_Core.hpp>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/base/operands.hpp>

namespace weft::blas::detail {

using namespace weft::detail;  // NOLINT(google-build-using-namespace): both are weft's own private names

template <class Scalar>
using Vector = Strided<Scalar, 1>;

template <class Scalar>
Vector<Scalar> reversed(const Vector<Scalar>& x) {
  return {&x(x.extent(0) - 1), {x.extent(0)}, {-x.stride(0)}};
}

KOKKOS_INLINE_FUNCTION constexpr index_t triangle_number(index_t n) { return n * (n + 1) >> 1; }

/// The part of an element's offset that one of its indices gives. Packed storage has a `curve`.
struct Spacing {
  index_t step;
  index_t curve = 0;

  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(index_t index) const {
    return index * step + curve * triangle_number(index);
  }

  /// For indices that count from `first`.
  KOKKOS_FUNCTION Spacing from(index_t first) const { return {step + curve * first, curve}; }

  /// The offset's change over each `stride` indices from `index` on, by two additions in place of those products.
  struct Walk {
    index_t change;
    index_t growth;

    KOKKOS_FORCEINLINE_FUNCTION index_t next() {
      change += growth;
      return change;
    }
  };
  KOKKOS_FORCEINLINE_FUNCTION Walk walk(index_t index, index_t stride) const {
    return {stride * step + curve * (stride * index - triangle_number(stride - 1)), curve * stride * stride};
  }
};

/// Matrices of one shape, each `step` elements after the last, which a device's blocked algorithms take together.
struct Stack {
  index_t members = 1;
  index_t step = 0;
};

/// Full, packed or band storage. It holds the elements from `below` diagonals under the main one to `above` over it;
/// -1 leaves out the main one too.
template <class Scalar>
struct Matrix {
  Scalar* data;  // where (0, 0) is, or would be
  index_t rows;
  index_t cols;
  Spacing row;
  Spacing col;
  index_t below;
  index_t above;
  Stack stack = {};

  KOKKOS_FORCEINLINE_FUNCTION Scalar& operator()(index_t i, index_t j) const { return data[row(i) + col(j)]; }
  KOKKOS_FORCEINLINE_FUNCTION bool stores(index_t i, index_t j) const { return i - j <= below && j - i <= above; }

  // The stored part of a column or a row, which is empty where the end is not past the first.
  KOKKOS_FORCEINLINE_FUNCTION index_t first_row(index_t j) const { return max(0, j - above); }
  KOKKOS_FORCEINLINE_FUNCTION index_t end_row(index_t j) const { return min(rows, j + below + 1); }
  KOKKOS_FORCEINLINE_FUNCTION index_t first_col(index_t i) const { return max(0, i - below); }
  KOKKOS_FORCEINLINE_FUNCTION index_t end_col(index_t i) const { return min(cols, i + above + 1); }

  KOKKOS_FUNCTION index_t diagonals() const { return max(0, below + above + 1); }
  KOKKOS_FUNCTION bool is_packed() const { return row.curve != 0 || col.curve != 0; }

  /// Whether memory runs down the columns rather than along the rows.
  KOKKOS_FUNCTION bool runs_down_columns() const {
    return is_packed() ? col.curve != 0 : Kokkos::abs(row.step) <= Kokkos::abs(col.step);
  }
  /// Whether it runs along the diagonals rather than either, as a band in LayoutRight does.
  KOKKOS_FUNCTION bool runs_along_diagonals() const {
    return !is_packed() && Kokkos::abs(row.step + col.step) < min(Kokkos::abs(row.step), Kokkos::abs(col.step));
  }

  KOKKOS_FUNCTION Matrix transposed() const { return {data, cols, rows, col, row, above, below, stack}; }
  KOKKOS_FUNCTION Matrix<const Scalar> as_const() const { return {data, rows, cols, row, col, below, above, stack}; }

  /// `count` members of the stack, from `first` on.
  KOKKOS_FORCEINLINE_FUNCTION Matrix member(index_t first, index_t count = 1) const {
    return {data + first * stack.step, rows, cols, row, col, below, above, {count, stack.step}};
  }

  /// A triangle or a triangular band, without its diagonal.
  KOKKOS_FUNCTION Matrix strict() const {
    return {data, rows, cols, row, col, above == 0 ? below : -1, above == 0 ? -1 : above, stack};
  }

  KOKKOS_FUNCTION bool is_dense() const { return below >= rows - 1 && above >= cols - 1; }

  KOKKOS_FUNCTION Matrix block(index_t i, index_t j, index_t block_rows, index_t block_cols) const {
    return {data + row(i) + col(j),
            block_rows,
            block_cols,
            row.from(i),
            col.from(j),
            min(below - (i - j), block_rows - 1),
            min(above - (j - i), block_cols - 1),
            stack};
  }
};

template <class Scalar>
KOKKOS_FUNCTION Matrix<Scalar> full_matrix(Scalar* data, index_t rows, index_t cols, index_t row_step,
                                           index_t col_step) {
  return {data, rows, cols, {row_step}, {col_step}, rows - 1, cols - 1};
}

enum class Structure {
  General,       ///< what is not stored is zero
  UnitDiagonal,  ///< the same, with ones on the diagonal
  Symmetric,
  Hermitian
};

template <class Scalar>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<Kokkos::complex<Real>> = true;

template <class Scalar>
inline constexpr int parts_of = is_complex<Scalar> ? 2 : 1;

template <class Scalar>
struct RealOf {
  using type = Scalar;
};
template <class Real>
struct RealOf<Kokkos::complex<Real>> {
  using type = Real;
};

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar conjugate_if([[maybe_unused]] bool conjugate, Scalar value) {
  if constexpr (is_complex<Scalar>) value.imag(conjugate ? -value.imag() : value.imag());
  return value;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar real_part(Scalar value) {
  if constexpr (is_complex<Scalar>) value.imag(0);
  return value;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION typename RealOf<Scalar>::type as_real(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return value.real();
  } else {
    return value;
  }
}

/// A matrix as an algorithm reads it.
template <class Scalar>
struct Operand {
  Matrix<const Scalar> stored;
  Structure structure = Structure::General;
  bool conjugated = false;

  KOKKOS_FUNCTION bool is_symmetric() const {
    return structure == Structure::Symmetric || structure == Structure::Hermitian;
  }
  KOKKOS_FUNCTION bool mirror_is_conjugated() const { return conjugated != (structure == Structure::Hermitian); }
  KOKKOS_FUNCTION Operand transposed() const { return {stored.transposed(), structure, conjugated}; }
  KOKKOS_FORCEINLINE_FUNCTION Operand member(index_t first, index_t count = 1) const {
    return {stored.member(first, count), structure, conjugated};
  }
  KOKKOS_FUNCTION Operand adjoint() const {
    return {stored.transposed(), structure, is_complex<Scalar> && !conjugated};
  }

  /// Whether some elements are zeros or ones that no formula multiplies by, and so GEMM must not.
  KOKKOS_FUNCTION bool has_structural_zeros() const {
    return is_symmetric() ? stored.diagonals() < stored.rows
                          : structure == Structure::UnitDiagonal || !stored.is_dense();
  }

  /// Element (i, j) of the whole matrix, which has no unit diagonal.
  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(index_t i, index_t j) const {
    const bool own = stored.stores(i, j);
    if (!own && !is_symmetric()) return Scalar(0);
    const Scalar value = conjugate_if(own ? conjugated : mirror_is_conjugated(), stored(own ? i : j, own ? j : i));
    return i == j && structure == Structure::Hermitian ? real_part(value) : value;
  }

  /// Reads only what the structure allows.
  KOKKOS_FORCEINLINE_FUNCTION Scalar diagonal(index_t i) const {
    if (structure == Structure::UnitDiagonal) return Scalar(1);
    return structure == Structure::Hermitian ? real_part(stored(i, i)) : conjugate_if(conjugated, stored(i, i));
  }
};

}  // namespace weft::blas::detail
