#pragma once

// A block of a matrix times a vector, by a team or one thread: row by row, or in the order of its memory.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// The terms that a lane of a device loads before it adds any.
inline constexpr int terms_in_flight = 8;

/// The sum of a(i, j) x(j) over those `cols` that row i holds.
template <class Where, class Scalar, class Input>
KOKKOS_FORCEINLINE_FUNCTION Scalar held_sum(const Where& where, const Matrix<const Scalar>& a, bool conjugate,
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
  if (const index_t j = a.stored.first_col(i); !a.is_mirrored() && j + 1 == a.stored.end_col(i) && cols.holds(j)) {
    return is_plain ? a(i, j) * x(j) : x(j);
  }
  const Matrix<const Scalar> stored = is_plain ? a.stored : a.stored.strict();
  Scalar sum = held_sum(where, stored, a.conjugated, i, cols, x);
  if (a.is_mirrored()) sum += held_sum(where, stored.transposed(), a.mirror_is_conjugated(), i, cols, x);
  if (!is_plain && cols.holds(i)) sum += a.is_mirrored() ? a.diagonal(i) * x(i) : x(i);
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

/// The sums of the columns that a lane reads together.
template <class Scalar>
struct ColumnSums {
  static constexpr int count = sizeof(Scalar) > 8 ? terms_in_flight / 2 : terms_in_flight;
  Scalar of[count] = {};

  KOKKOS_FORCEINLINE_FUNCTION ColumnSums& operator+=(const ColumnSums& other) {
    WEFT_UNROLL
    for (int c = 0; c < count; ++c) of[c] += other.of[c];
    return *this;
  }
};

/// Where a tile's sums go, from its first row and column on. Null for those that are not wanted.
template <class Scalar>
struct TileSums {
  Scalar* of_rows;
  Scalar* of_columns;
  bool conjugate_by_rows;
  bool conjugate_by_columns;
};

/// Inside `for_each_thread`: sums a(i, j) x(j) along each row of a tile and a(i, j) x(i) down each column, in one pass.
/// Memory runs down the columns, and the lanes lie along it.
template <class Where, class Scalar, class Input>
KOKKOS_FORCEINLINE_FUNCTION void sum_tile(const Where& where, const Matrix<const Scalar>& a, Span rows, Span cols,
                                          const Input& x, const TileSums<Scalar>& to) {
  using Sums = ColumnSums<Scalar>;
  WEFT_UNROLL_BY(1)
  for (index_t first = cols.first; first < cols.end; first += Sums::count) {
    const int count = static_cast<int>(least(Sums::count, cols.end - first));
    const Scalar* top = &a(rows.first, first);
    Scalar factor[Sums::count];
    WEFT_UNROLL
    for (int c = 0; c < Sums::count; ++c) factor[c] = to.of_rows != nullptr && c < count ? x(first + c) : Scalar(0);
    // Row k of the tile holds the columns from k + lowest to k + highest of these.
    const auto clamped = [&](index_t c) { return static_cast<int>(greatest(-rows.size(), least(c, Sums::count))); };
    const int lowest = clamped(rows.first - a.below - first);
    const int highest = clamped(rows.first + a.above - first);

    const auto add_row = [&](int k, Sums& own) {
      const auto is_held = [&](int c) { return c < count && c >= k + lowest && c <= k + highest; };
      const Scalar* address = top + k * a.row.step;
      Spacing::Walk walk = a.col.walk(first, 1);
      Scalar element[Sums::count];
      WEFT_UNROLL
      for (int c = 0; c < Sums::count; ++c, address += walk.next()) element[c] = is_held(c) ? *address : Scalar(0);
      if (to.of_rows != nullptr) {
        Scalar sum = first == cols.first ? Scalar(0) : to.of_rows[k];
        WEFT_UNROLL
        for (int c = 0; c < Sums::count; ++c) {
          if (is_held(c)) add_product(sum, conjugate_if(to.conjugate_by_rows, element[c]), factor[c]);
        }
        to.of_rows[k] = sum;
      }
      if (to.of_columns == nullptr) return;
      const Scalar input = x(rows.first + k);
      WEFT_UNROLL
      for (int c = 0; c < Sums::count; ++c) {
        if (is_held(c)) add_product(own.of[c], conjugate_if(to.conjugate_by_columns, element[c]), input);
      }
    };
    if (to.of_columns == nullptr) {
      Sums unused;
      for_each_lane(where, {0, rows.size()}, [&](index_t k) { add_row(static_cast<int>(k), unused); });
      continue;
    }
    const Sums sums = lane_sum<Sums>(where, static_cast<int>(rows.size()), add_row);
    on_one_lane(where, [&] {
      WEFT_UNROLL
      for (int c = 0; c < Sums::count; ++c) {
        if (c < count) to.of_columns[first - cols.first + c] = sums.of[c];
      }
    });
  }
}

}  // namespace weft::blas::detail

template <class Scalar>
struct Kokkos::reduction_identity<weft::blas::detail::ColumnSums<Scalar>> {
  KOKKOS_FUNCTION static weft::blas::detail::ColumnSums<Scalar> sum() { return {}; }
};
