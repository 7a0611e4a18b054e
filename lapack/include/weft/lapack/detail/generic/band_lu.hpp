#pragma once

// LU of a square band with partial pivoting, stored as LAPACK does. U has room for kl more diagonals than A.

#include <weft/detail/base/faults.hpp>
#include <weft/lapack/detail/generic/tridiagonal.hpp>

namespace weft::lapack::detail {

/// The result is `info`.
template <class Scalar>
struct BandFactorisation {
  static constexpr Grain grain = Grain::Whole;
  Matrix<Scalar> a;
  Vector<index_t> pivots;
  index_t given_above;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(a.data, pivots.first);
  }
  KOKKOS_FUNCTION Pieces pieces() const { return {1, 1, a.above + 1}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    for_each_member(where, {0, a.cols}, [&](index_t j) {
      for_each_step(where, {a.first_row(j), j - given_above}, [&](index_t i) { a(i, j) = 0; });
    });
    barrier(where);
    index_t info = 0;
    for_each_step(where, {0, a.cols}, [&](index_t k) {
      const Span under{k + 1, a.end_row(k)};
      index_t chosen = k;
      Scalar pivot = a(k, k);
      for_each_step(where, under, [&](index_t i) {
        if (abs1(a(i, k)) > abs1(pivot)) pivot = a(i, k), chosen = i;
      });
      const bool fails = !(abs1(pivot) > 0);
      if (info == 0 && fails) info = k + 1;
      barrier(where);
      on_one_member(where, [&] {
        pivots(k) = chosen;
        Kokkos::kokkos_swap(a(k, k), a(chosen, k));
        if (fails) a(k, k) = not_a_number<Scalar>();
        for_each_step(where, under, [&](index_t i) { a(i, k) = divide<Scalar>(a(i, k), pivot); });
      });
      barrier(where);
      for_each_member(where, {k + 1, a.end_col(k)}, [&](index_t j) {
        Kokkos::kokkos_swap(a(k, j), a(chosen, j));
        const Scalar factor = -a(k, j);
        // With plain steps, a host's compiler can vectorise the loop.
        Scalar* column = a.data + a.col(j);
        const Scalar* multipliers = a.data + a.col(k);
        for_each_step(where, under,
                      [&](index_t i) { add_product(column[i * a.row.step], multipliers[i * a.row.step], factor); });
      });
      barrier(where);
    });
    return info;
  }
};

/// Step k of a band's LU exchanges row k with one of [k, end).
KOKKOS_FORCEINLINE_FUNCTION bool is_pivot_row(index_t row, index_t k, index_t end) { return k <= row && row < end; }

KOKKOS_INLINE_FUNCTION void say_pivot(Message& message, index_t row, index_t k, index_t end, index_t n) {
  if (!is_within(row, n)) return say_outside(message, "pivots", row, n);
  message << "pivot " << k << " must be at least " << k << " and below " << end << ", and is " << row;
}

WEFT_COLD inline void abort_pivot(index_t row, index_t k, index_t end, index_t n) {
  Message message("lapack::gbtrs");
  detail::say_pivot(message, row, k, end, n);
  weft::detail::abort_with(message.c_str());
}

/// The row that step k exchanged with its own.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION index_t checked_pivot(const Matrix<Scalar>& lu, const Vector<const index_t>& pivots,
                                                  index_t k) {
  const index_t row = pivots(k);
  if (detail::is_pivot_row(row, k, lu.end_row(k))) return row;
  detail::abort_pivot(row, k, lu.end_row(k), lu.rows);
  return k;
}

/// A column of B to a piece.
template <class Scalar>
struct BandSolve {
  static constexpr Grain grain = Grain::Thread;
  Operand<Scalar> factors;  // not transposed
  Vector<const index_t> pivots;
  Matrix<Scalar> b;
  bool is_transposed;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(factors.stored.data, pivots.first, b.data);
  }
  KOKKOS_FUNCTION Pieces pieces() const { return {1, b.cols, b.rows}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Where& where, index_t /*i*/, index_t j) const {
    const Matrix<const Scalar>& a = factors.stored;
    const ColumnOf<Scalar> x{b, j};
    const index_t n = b.rows;
    for_each_step(where, {0, is_transposed ? 0 : n}, [&](index_t k) {
      Kokkos::kokkos_swap(x(k), x(detail::checked_pivot(a, pivots, k)));
      const Scalar factor = -x(k);
      for_each_step(where, {k + 1, a.end_row(k)}, [&](index_t i) { add_product<Scalar>(x(i), a(i, k), factor); });
    });
    Operand<Scalar> upper = factors;
    upper.stored.below = 0;
    solve_column(where, Scalar(1), is_transposed ? upper.transposed() : upper, x);
    for_each_step(where, {0, is_transposed ? n : 0}, [&](index_t done) {
      const index_t k = n - 1 - done;
      x(k) -= stored_sum(where, a.transposed(), factors.conjugated, k, {k + 1, n}, x);
      Kokkos::kokkos_swap(x(k), x(detail::checked_pivot(a, pivots, k)));
    });
  }
};

template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const BandFactorisation<Scalar>& task, index_t* info);
template <class Exec, class Scalar>
void run_single(const char* routine, const Exec& exec, const BandSolve<Scalar>& task);

}  // namespace weft::lapack::detail
