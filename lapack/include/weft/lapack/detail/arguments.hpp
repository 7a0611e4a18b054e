#pragma once

// The boundary: checks a routine's Views and reduces them to the operands of its algorithm.

#include <weft/blas/detail/arguments.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/exec/queue.hpp>
#include <weft/lapack/detail/algorithms.hpp>

namespace weft::lapack::detail {

using blas::Op;
using blas::Uplo;

/// Stands for the result View of a call that returns its result, and so fences.
struct Returned {};

/// Calls `write(address)`, which queues the work on `a`.
template <class Value, class Exec, class Result, class View, class Write>
auto with_result(const char* routine, const Exec& exec, [[maybe_unused]] const Result& result,
                 [[maybe_unused]] const View& a, const Write& write) {
  if constexpr (std::is_same_v<Result, Returned>) {
    weft::detail::require_no_capture(routine, exec);
    const Lease lease(exec, sizeof(Value), Memory::HostVisible);
    write(lease.as<Value>());
    weft::detail::finish("weft::lapack", exec);
    return *lease.as<Value>();
  } else {
    static_assert(ResultView<Result, Value>,
                  "weft: the result must be a View of rank 0: of weft::index_t for info, or of the matrix's real type "
                  "for a log-determinant");
    weft::detail::require_reachable<Exec, Result>();
    weft::detail::require(result.data() != nullptr, routine, "the result View must be allocated", result);
    weft::detail::require_disjoint(routine, result, a);
    write(reinterpret_cast<Value*>(weft::detail::bytes_at(result.data())));
  }
}

/// The transpose of an upper factor is the lower factor of the conjugate matrix.
template <class Scalar>
KOKKOS_FUNCTION Matrix<Scalar> as_lower(Uplo uplo, const Matrix<Scalar>& a) {
  return uplo == Uplo::Lower ? a : a.transposed();
}

template <class Storage, class Exec, class MatrixA, class Result>
auto factor_stored(const char* routine, Storage storage, const Exec& exec, Uplo uplo, const MatrixA& a,
                   const Result& info) {
  const Call call(routine, exec, a);
  const auto lower = detail::as_lower(uplo, call.stored(storage, uplo, a));
  return detail::with_result<index_t>(routine, exec, info, a,
                                      [&](index_t* address) { detail::factor(routine, exec, lower, address); });
}

template <class Storage, class Exec, class MatrixA, class MatrixB>
void solve_factored(const char* routine, Storage storage, const Exec& exec, Uplo uplo, const MatrixA& a,
                    const MatrixB& b) {
  using Scalar = ScalarOf<MatrixB>;
  const Call call(routine, exec, b, a);
  static_assert(rank_of<MatrixB> == 1 || rank_of<MatrixB> == 2,
                "weft: the right-hand sides must be a View of rank 1 or 2");
  Matrix<Scalar> columns{};
  if constexpr (rank_of<MatrixB> == 1 || rank_of<MatrixB> == 2) columns = call.template columns<rank_of<MatrixB>>(b);
  const auto stored = call.stored(storage, uplo, a, columns.rows, b);
  const Operand<Scalar> plain = call.applied(Op::NoTrans, stored);
  const Operand<Scalar> adjoint = call.applied(Op::ConjTrans, stored);
  const bool is_lower = uplo == Uplo::Lower;
  blas::detail::apply_triangles<Exec, Scalar>(routine, exec,
                                              {{Action::Solve, Scalar(1), is_lower ? plain : adjoint, columns},
                                               {Action::Solve, Scalar(1), is_lower ? adjoint : plain, columns}});
}

template <class Storage, class Exec, class MatrixA, class Result>
auto log_determinant_of(const char* routine, Storage storage, const Exec& exec, Uplo uplo, const MatrixA& a,
                        const Result& result) {
  const Call call(routine, exec, Kokkos::View<value_of<MatrixA>*, typename MatrixA::memory_space>(), a);
  const auto stored = call.stored(storage, uplo, a).as_const();
  return detail::with_result<Real<MatrixA>>(routine, exec, result, a, [&](Real<MatrixA>* address) {
    detail::log_determinant(routine, exec, stored, address);
  });
}

}  // namespace weft::lapack::detail
