#pragma once

// A block of a matrix times a vector, by a team or one thread. A thread takes a row, and its lanes share the terms.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// The terms that a lane loads before it adds any.
inline constexpr int terms_in_flight = 8;

/// The sum of a(i, j) x(j) over those `cols` that row i holds.
template <class Where, class T, class Input>
KOKKOS_FORCEINLINE_FUNCTION T held_sum(const Where& where, const Matrix<const T>& a, bool conjugate, index_t i,
                                       Span cols, const Input& x) {
  const Span held = cols.within({a.first_col(i), a.end_col(i)});
  if (held.size() <= 0) return T(0);
  const index_t apart = ceil_div(held.size(), terms_in_flight);
  const T* row = a.data + a.row(i);
  return lane_sum<T>(where, apart, [&](index_t k, T& sum) {
    index_t j = held.first + k;
    index_t offset = a.col(j);
    Spacing::Walk walk = a.col.walk(j, apart);
    T element[terms_in_flight];
    T input[terms_in_flight];
    WEFT_UNROLL
    for (int t = 0; t < terms_in_flight; ++t, j += apart, offset += walk.next()) {
      element[t] = j < held.end ? row[offset] : T(0);
      input[t] = j < held.end ? x(j) : T(0);
    }
    WEFT_UNROLL
    for (int t = 0; t < terms_in_flight; ++t) add_product(sum, conjugate_if(conjugate, element[t]), input[t]);
  });
}

/// The same for the whole row, with all that its structure implies.
template <class Where, class T, class Input>
KOKKOS_FORCEINLINE_FUNCTION T row_sum(const Where& where, const Operand<T>& a, index_t i, Span cols, const Input& x) {
  const bool is_plain = a.structure == Structure::General;
  // Adding to zero would lose the sign of a lone term of -0.
  if (const index_t j = a.stored.first_col(i); !a.is_mirrored() && j + 1 == a.stored.end_col(i) && cols.holds(j)) {
    return is_plain ? a(i, j) * x(j) : x(j);
  }
  const Matrix<const T> stored = is_plain ? a.stored : a.stored.strict();
  T sum = held_sum(where, stored, a.conjugated, i, cols, x);
  if (a.is_mirrored()) sum += held_sum(where, stored.transposed(), a.mirror_is_conjugated(), i, cols, x);
  if (!is_plain && cols.holds(i)) sum += a.is_mirrored() ? a.diagonal(i) * x(i) : x(i);
  return sum;
}

/// Calls `store(i, sum)` once for each of the `rows`, with its sum over the `cols`.
template <class Where, class T, class Input, class Store>
KOKKOS_FORCEINLINE_FUNCTION void multiply_block(const Where& where, const Operand<T>& a, Span rows, Span cols,
                                                const Input& x, const Store& store) {
  for_each_thread(where, rows, [&](index_t i) {
    const T sum = row_sum(where, a, i, cols, x);
    on_one_lane(where, [&] { store(i, sum); });
  });
}

}  // namespace weft::blas::detail
