#pragma once

// A block of a matrix times a vector, row by row, by a team or one thread.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// The terms that a lane of a device loads before it adds any.
inline constexpr int terms_in_flight = 8;

/// The sum of a(i, j) x(j) over those `cols` that row i holds.
template <class Where, class Scalar, class Input>
KOKKOS_FORCEINLINE_FUNCTION Scalar stored_sum(const Where& where, const Matrix<const Scalar>& a, bool conjugate,
                                              index_t i, Span cols, const Input& x) {
  const Span held = cols.within({a.first_col(i), a.end_col(i)});
  if (held.size() <= 0) return Scalar(0);
  const Scalar* row = a.data + a.row(i);
  bool is_in_order = is_unrolled<Where>;
  KOKKOS_IF_ON_HOST((is_in_order = is_alone<Where>;))
  if (is_in_order) {
    Scalar sum = -Scalar(0);  // to which adding costs nothing
    index_t offset = a.col(held.first);
    Spacing::Walk walk = a.col.walk(held.first, 1);
    for_each_step(where, held, [&](index_t j) {
      add_product<Scalar>(sum, conjugate_if(conjugate, row[offset]), x(j));
      offset += walk.next();
    });
    return sum;
  }
  const index_t apart = ceil_div(held.size(), terms_in_flight);
  return lane_sum<Scalar>(where, apart, [&](index_t k, Scalar& sum) {
    index_t j = held.first + k;
    index_t offset = a.col(j);
    Spacing::Walk walk = a.col.walk(j, apart);
    Scalar element[terms_in_flight];
    Scalar input[terms_in_flight];
    WEFT_UNROLL
    for (int t = 0; t < terms_in_flight; ++t, j += apart, offset += walk.next()) {
      element[t] = j < held.end ? row[offset] : Scalar(0);
      input[t] = j < held.end ? x(j) : Scalar(0);
    }
    WEFT_UNROLL
    for (int t = 0; t < terms_in_flight; ++t) add_product(sum, conjugate_if(conjugate, element[t]), input[t]);
  });
}

/// The same for the whole row, with all that its structure implies.
template <class Where, class Scalar, class Input>
KOKKOS_FORCEINLINE_FUNCTION Scalar row_sum(const Where& where, const Operand<Scalar>& a, index_t i, Span cols,
                                           const Input& x) {
  const bool is_plain = a.structure == Structure::General;
  // Adding to zero would lose the sign of a lone term of -0.
  if (const index_t j = a.stored.first_col(i); !a.is_symmetric() && j + 1 == a.stored.end_col(i) && cols.contains(j)) {
    return is_plain ? a(i, j) * x(j) : x(j);
  }
  const Matrix<const Scalar> stored = is_plain ? a.stored : a.stored.strict();
  Scalar sum = stored_sum(where, stored, a.conjugated, i, cols, x);
  if (a.is_symmetric()) sum += stored_sum(where, stored.transposed(), a.mirror_is_conjugated(), i, cols, x);
  if (!is_plain && cols.contains(i)) sum += a.is_symmetric() ? a.diagonal(i) * x(i) : x(i);
  return sum;
}

/// Calls `store(i, sum)` once for each of the `rows`, with its sum over the `cols`.
template <class Where, class Scalar, class Input, class Store>
KOKKOS_FORCEINLINE_FUNCTION void multiply_block(const Where& where, const Operand<Scalar>& a, Span rows, Span cols,
                                                const Input& x, const Store& store) {
  for_each_thread(where, rows, [&](index_t i) {
    const Scalar sum = row_sum(where, a, i, cols, x);
    on_one_lane(where, [&] { store(i, sum); });
  });
}

}  // namespace weft::blas::detail
