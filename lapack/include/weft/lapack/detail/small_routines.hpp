#pragma once

// Each family of routines as a task, for a kernel or a batch.

#include <weft/blas/detail/small_routines.hpp>
#include <weft/lapack/detail/arguments.hpp>
#include <weft/lapack/detail/generic/band_lu.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>

namespace weft::lapack::detail {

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
KOKKOS_FORCEINLINE_FUNCTION void small_solve(const char* routine, Storage storage, const Where& where, Uplo uplo,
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

/// `PerRow` values for each row. A batch gives no `work`, and leases its own.
template <class Value, int PerRow, class MatrixB, class Form, class... Work>
KOKKOS_FORCEINLINE_FUNCTION Vector<Value> work_of([[maybe_unused]] const Form& call, [[maybe_unused]] MatrixB& b,
                                                  index_t n, Work&... work) {
  static_assert(((Axes<Work>::first == unknown || Axes<Work>::first >= PerRow * Axes<MatrixB>::first) && ...),
                "weft: work must have 3 n elements for gtsv, and n for ptsv");
  Vector<Value> vector{nullptr, {PerRow * n}, {1}};
  [[maybe_unused]] const auto take = [&](const auto& given) {
    call.require(given.extent(0) >= PerRow * n, "work must have 3 n elements for gtsv, and n for ptsv", work..., b);
    vector.first = reinterpret_cast<Value*>(given.first);
    vector.strides[0] = given.stride(0) * parts_of<std::remove_pointer_t<decltype(given.first)>> / parts_of<Value>;
  };
  // Where reals are needed, the real parts of B's scalar serve too.
  (take(call.template strided<1, std::conditional_t<std::is_same_v<ScalarIn<Work>, Value>, Value, ScalarIn<MatrixB>>>(
       work)),
   ...);
  return vector;
}

template <class Where, class Lower, class Diagonal, class Upper, class MatrixB, class... Work>
KOKKOS_FORCEINLINE_FUNCTION index_t small_gtsv(const Where& where, const Lower& dl, const Diagonal& d, const Upper& du,
                                               MatrixB& b, Work&... work) {
  using Scalar = ScalarIn<MatrixB>;
  const auto call = blas::detail::call_of<1 + sizeof...(Work)>("lapack::gtsv", where, b, work..., dl, d, du);
  const auto columns = detail::right_hand_sides(call, b);
  const index_t n = columns.rows;
  return call.run(GeneralTridiagonal<Scalar>{beside<const Scalar, Where>(call, dl, b, n),
                                             beside<const Scalar, Where>(call, d, b, n),
                                             beside<const Scalar, Where>(call, du, b, n), columns,
                                             work_of<Scalar, 3>(call, b, n, work...)},
                  dl, d, du, b);
}

template <class Where, class Diagonal, class Lower, class MatrixB, class... Work>
KOKKOS_FORCEINLINE_FUNCTION index_t small_ptsv(const Where& where, const Diagonal& d, const Lower& e, MatrixB& b,
                                               Work&... work) {
  using Scalar = ScalarIn<MatrixB>;
  using Part = RealIn<MatrixB>;
  const auto call = blas::detail::call_of<1 + sizeof...(Work)>("lapack::ptsv", where, b, work..., d, e);
  const auto columns = detail::right_hand_sides(call, b);
  const index_t n = columns.rows;
  return call.run(
      DefiniteTridiagonal<Scalar>{beside<const Part, Where>(call, d, b, n), beside<const Scalar, Where>(call, e, b, n),
                                  columns, work_of<Part, 1>(call, b, n, work...)},
      d, e, b);
}

/// With the room for the exchanges.
template <class Form, class BandA, class Sized>
KOKKOS_FORCEINLINE_FUNCTION auto band_of_lu(const Form& call, index_t kl, index_t ku, BandA& ab, index_t n,
                                            const Sized& sized) {
  const index_t rows = call.full(ab).rows;
  call.require(kl >= 0 && ku >= 0, "a number of diagonals must not be negative", ab);
  call.require(kl < rows && rows - 1 - 2 * kl == ku, "the storage of a band's LU must have 2 kl + ku + 1 rows", ab);
  return call.band(kl, kl + ku, ab, n, n, sized);
}

}  // namespace weft::lapack::detail
