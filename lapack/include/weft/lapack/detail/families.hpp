#pragma once

// Each family of routines checks its operands, and describes them as a task.

#include <weft/blas/detail/families.hpp>
#include <weft/lapack/detail/generic/band_lu.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>

namespace weft::lapack::detail {

using blas::Op;
using blas::Uplo;

/// The transpose of an upper factor is the lower factor of the conjugate matrix.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Matrix<Scalar> as_lower(Uplo uplo, const Matrix<Scalar>& a) {
  return uplo == Uplo::Lower ? a : a.transposed();
}

/// Runs a task on one triangle, as a lower one.
template <template <class> class Task, int Outputs, class Where, class Storage, class MatrixA>
KOKKOS_FORCEINLINE_FUNCTION auto on_triangle(const char* routine, Storage storage, const Where& where, Uplo uplo,
                                             MatrixA& a) {
  const auto call = blas::detail::call_of<Outputs>(routine, where, a);
  constexpr index_t order = known_order<Where, Storage, MatrixA>();
  const auto lower = detail::as_lower(
      uplo, order == unknown ? call.stored(storage, uplo, a) : call.stored(storage, uplo, a, order, a));
  if constexpr (Outputs == 0) {
    return call.run(Task<ScalarIn<MatrixA>>{{lower.as_const()}}, a);
  } else {
    return call.run(Task<ScalarIn<MatrixA>>{{lower}}, a);
  }
}

template <class Form, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION auto right_hand_sides(const Form& call, MatrixB& b) {
  constexpr int rank = Axes<MatrixB>::rank - Form::batch_axes;
  static_assert(rank == 1 || rank == 2, "weft: the right-hand sides of one matrix must have rank 1 or 2");
  return call.template columns<rank>(b);
}

template <class Where, class Storage, class MatrixA, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION void factored_solve(const char* routine, Storage storage, const Where& where, Uplo uplo,
                                                const MatrixA& a, MatrixB& b) {
  using Scalar = ScalarIn<MatrixB>;
  const auto call = blas::detail::call_of(routine, where, b, a);
  static_assert(may_equal(known_order<Where, Storage, MatrixA>(), Known<Where, MatrixB>::rows),
                "weft: the order of the matrix must be what the other operands need");
  const auto columns = detail::right_hand_sides(call, b);
  const auto stored = call.stored(storage, uplo, a, columns.rows, b);
  const Operand<Scalar> first = call.applied(uplo == Uplo::Lower ? Op::NoTrans : Op::ConjTrans, stored);
  call.run(Triangles<Scalar>{{Action::Solve, Scalar(1), first, columns}, true}, a, b);
}

/// A vector with an element for each row of B.
template <class Element, class Where, class Form, class Given, class MatrixB>
KOKKOS_FORCEINLINE_FUNCTION Vector<Element> beside(const Form& call, Given& vector, MatrixB& b, index_t n) {
  static_assert(may_equal(Known<Where, Given>::rows, Known<Where, MatrixB>::rows),
                "weft: each diagonal, and the pivots, must have an element for each row");
  const auto given = call.template strided<1, std::remove_const_t<Element>>(vector);
  call.require(given.extent(0) == n, "each diagonal, and the pivots, must have an element for each row", vector, b);
  return {given.first, given.extents, given.strides};
}

/// Only a call in a kernel gives `work`, of `size` elements or more. Any other leases its own.
template <class Value, class Scalar, index_t KnownSize, class Form, class... Work>
KOKKOS_FORCEINLINE_FUNCTION Vector<Value> work_of([[maybe_unused]] const Form& call, index_t size, Work&... work) {
  static_assert(sizeof...(Work) == (Form::is_in_kernel ? 1 : 0),
                "weft: work is the last argument of a call in a kernel, and of no other");
  static_assert(((Axes<Work>::first == unknown || Axes<Work>::first >= KnownSize) && ...),
                "weft: work must have 3 n elements for gtsv, n for ptsv and k for pbtri");
  Vector<Value> vector{nullptr, {size}, {1}};
  [[maybe_unused]] const auto take = [&](const auto& given) {
    call.require(given.extent(0) >= size, "work must have 3 n elements for gtsv, n for ptsv and k for pbtri", work...);
    vector.first = reinterpret_cast<Value*>(given.first);
    vector.strides[0] = given.stride(0) * parts_of<std::remove_pointer_t<decltype(given.first)>> / parts_of<Value>;
  };
  // Where reals are needed, the real parts of the scalar serve too.
  (take(call.template strided<1, std::conditional_t<std::is_same_v<ScalarIn<Work>, Value>, Value, Scalar>>(work)), ...);
  return vector;
}

/// With the room for the exchanges.
template <class Form, class BandA, class Sized>
KOKKOS_FORCEINLINE_FUNCTION auto band_of_lu(const Form& call, index_t kl, index_t ku, BandA& ab, index_t n,
                                            const Sized& sized) {
  const index_t rows = call.full(ab).rows;
  call.require(kl >= 0 && ku >= 0, "a number of diagonals must not be negative", ab);
  call.require(kl < rows && rows - 1 - 2 * kl == ku,
               Rule("the storage of a band's LU must have 2 kl + ku + 1 rows")
                   .wanting("it", 2 * min(kl, max_diagonals) + min(ku, max_diagonals) + 1, n),
               ab);
  return call.band(kl, kl + ku, ab, n, n, sized);
}

}  // namespace weft::lapack::detail
