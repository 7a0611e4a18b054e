#pragma once

// Each family of routines checks its operands, and describes them as a task. `Rank` is 1 at level 2, and 2 at level 3.

#include <weft/blas/detail/call.hpp>

namespace weft::blas::detail {

/// The extents that a call in a kernel checks at compile time.
template <class Where, class Operand>
struct Known {
  static constexpr index_t rows = InKernel<Where> ? Axes<Operand>::first : unknown;
  static constexpr index_t cols = InKernel<Where> ? Axes<Operand>::second : unknown;
};

KOKKOS_INLINE_FUNCTION constexpr bool may_equal(index_t a, index_t b) { return a == unknown || b == unknown || a == b; }

template <class Where, class Operand>
KOKKOS_FUNCTION constexpr bool may_have_extent(index_t extent) {
  return may_equal(Known<Where, Operand>::rows, extent) ||
         (Axes<Operand>::rank == 2 && may_equal(Known<Where, Operand>::cols, extent));
}

/// The greatest order whose triangle has at most `length` elements.
KOKKOS_INLINE_FUNCTION constexpr index_t packed_order(index_t length) {
  index_t order = 0;
  for (index_t bit = index_t{1} << 30; bit > 0; bit /= 2) order += triangle_number(order + bit) <= length ? bit : 0;
  return order;
}

template <class Where, class Storage, class Operand>
KOKKOS_FUNCTION constexpr index_t known_order() {
  constexpr index_t rows = Known<Where, Operand>::rows;
  constexpr index_t cols = Known<Where, Operand>::cols;
  if constexpr (std::is_same_v<Storage, InPacked>) {
    static_assert(may_equal(rows, triangle_number(packed_order(rows))),
                  "weft: a packed matrix of order n must have n (n + 1) / 2 elements");
    return rows == unknown ? unknown : packed_order(rows);
  } else {
    static_assert(std::is_same_v<Storage, InBand> || may_equal(rows, cols), "weft: the matrix must be square");
    return cols;
  }
}

template <class Where, class Storage, class Structured, class Other>
KOKKOS_FUNCTION constexpr void require_order() {
  static_assert(may_have_extent<Where, Other>(known_order<Where, Storage, Structured>()),
                "weft: the order of the matrix must be what the other operands need");
}

/// Both as matrices.
template <int Rank, class Where, class Form, class First, class Second>
KOKKOS_FORCEINLINE_FUNCTION void require_same_extents(const Form& call, const char* rule, First& a, Second& b) {
  static_assert(may_equal(Known<Where, First>::rows, Known<Where, Second>::rows) &&
                    may_equal(Known<Where, First>::cols, Known<Where, Second>::cols),
                "weft: the two vectors, or the two general matrices, must have the same extents");
  const auto first = call.template columns<Rank>(a);
  const auto second = call.template columns<Rank>(b);
  call.require(first.rows == second.rows && first.cols == second.cols,
               Rank == 1 ? "x and y must have the same length" : rule, a, b);
}

template <int Rank, class Where, class Storage, class MatrixA, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void triangular_routine(const char* routine, Action action, Storage storage,
                                                    const Where& where, Side side, Uplo uplo, Op op, Diag diag,
                                                    ScalarIn<MatrixB> alpha, const MatrixA& a, MatrixB& b) {
  const auto call = detail::call_of(routine, where, b, a);
  require_order<Where, Storage, MatrixA, MatrixB>();
  call.check(side);
  const auto given = call.template columns<Rank>(b);
  const auto columns = side == Side::Left ? given : given.transposed();
  const auto factor = call.applied(op, call.stored(storage, uplo, a, columns.rows, b), diag);
  call.run(Triangles<ScalarIn<MatrixB>>{{action, alpha, side == Side::Left ? factor : factor.transposed(), columns}}, a,
           b);
}

template <int Rank, class Where, class Storage, class MatrixA, class MatrixB, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void symmetric_product(const char* routine, Structure structure, Storage storage,
                                                   const Where& where, Side side, Uplo uplo, ScalarIn<MatrixC> alpha,
                                                   const MatrixA& a, const MatrixB& b, ScalarIn<MatrixC> beta,
                                                   MatrixC& c) {
  const auto call = detail::call_of(routine, where, c, a, b);
  require_order<Where, Storage, MatrixA, MatrixC>();
  require_same_extents<Rank, Where>(call, "B and C must have the same extents", b, c);
  call.check(side);
  const bool is_left = side == Side::Left;
  const auto in = structured(call.template columns<Rank>(b));
  const auto out = call.template columns<Rank>(c);
  const auto factor = structured(call.stored(storage, uplo, a, is_left ? out.rows : out.cols, c), structure);
  call.run(Product<ScalarIn<MatrixC>>{is_left ? factor : factor.transposed(),
                                      is_left ? in : in.transposed(),
                                      {{alpha, beta}, is_left ? out : out.transposed()}},
           a, b, c);
}

/// With one factor, `b` is `a` again.
template <int Rank, int Factors, class Where, class Storage, class MatrixA, class MatrixB, class MatrixC>
KOKKOS_FORCEINLINE_FUNCTION void symmetric_update(const char* routine, Structure structure, Storage storage,
                                                  const Where& where, Uplo uplo, Op op, ScalarIn<MatrixC> alpha,
                                                  const MatrixA& a, const MatrixB& b, ScalarIn<MatrixC> beta,
                                                  MatrixC& c) {
  using Scalar = ScalarIn<MatrixC>;
  const auto call = detail::call_of(routine, where, c, a, b);
  require_order<Where, Storage, MatrixC, MatrixA>();
  require_same_extents<Rank, Where>(call, "A and B must have the same extents", a, b);
  const bool hermitian = structure == Structure::Hermitian;
  call.require(!is_complex<Scalar> || op != (hermitian ? Op::Trans : Op::ConjTrans),
               hermitian ? "op must be NoTrans or ConjTrans" : "op must be NoTrans or Trans", a, c);
  const Operand<Scalar> first = call.applied(op, call.template columns<Rank>(a));
  const Operand<Scalar> second = call.applied(op, call.template columns<Rank>(b));
  const Output<Scalar> out{{alpha, beta}, call.stored(storage, uplo, c, first.stored.rows, a), hermitian};
  call.run(
      Product<Scalar>{first, hermitian ? second.adjoint() : second.transposed(), out, Factors == 2, true, Factors == 1},
      a, b, c);
}

/// On all of C, or on one triangle.
template <int Rank, class Where, class MatrixA, class MatrixB, class MatrixC, class... Triangle>
KOKKOS_FORCEINLINE_FUNCTION void general_product(const char* routine, const Where& where, Op op_a, Op op_b,
                                                 ScalarIn<MatrixC> alpha, const MatrixA& a, const MatrixB& b,
                                                 ScalarIn<MatrixC> beta, MatrixC& c, Triangle... uplo) {
  const auto call = detail::call_of(routine, where, c, a, b);
  static_assert(may_have_extent<Where, MatrixA>(Known<Where, MatrixC>::rows) &&
                    (Rank == 1 ? may_have_extent<Where, MatrixA>(Known<Where, MatrixB>::rows)
                               : may_have_extent<Where, MatrixB>(Known<Where, MatrixC>::cols)),
                "weft: the factors must be m x k and k x n, for a result of m x n");
  const auto first = call.applied(op_a, call.full(a));
  const auto second = call.applied(op_b, call.template columns<Rank>(b));
  auto out = call.template columns<Rank>(c);
  const index_t k = second.stored.rows;
  const bool first_fits = first.stored.rows == out.rows && first.stored.cols == k;
  const bool is_plain = (first_fits ? op_b : op_a) == Op::NoTrans;
  const index_t rows = first_fits ? k : out.rows;
  const index_t cols = first_fits ? out.cols : k;
  call.require(first_fits && second.stored.cols == out.cols,
               Rule("the factors must be m x k and k x n, for a result of m x n")
                   .wanting(first_fits ? "the second" : "the first", is_plain ? rows : cols, is_plain ? cols : rows),
               a, b, c);
  ((out = call.triangle(uplo, c, out.rows, a)), ...);
  call.run(Product<ScalarIn<MatrixC>>{first, second, {{alpha, beta}, out}, false, sizeof...(Triangle) != 0}, a, b, c);
}

/// Copies the elements that `shape` holds.
template <class Form, class From, class Scalar, class Shape, class... Operands>
KOKKOS_FORCEINLINE_FUNCTION void copy_stored(const Form& call, const From& from, Matrix<Scalar> to, const Shape& shape,
                                             const Operands&... operands) {
  to.below = shape.below;
  to.above = shape.above;
  call.run(Assignment<Scalar>{from.as_const(), to}, operands...);
}

}  // namespace weft::blas::detail
