#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// What an update of rank 1 or 2 adds to each element.
template <class T, bool RankTwo>
struct Update {
  bool hermitian;
  T alpha;
  Vector<const T> x;
  Vector<const T> y;  // x again for rank 1

  /// What column j multiplies x and y by.
  struct Factors {
    T of_x;
    T of_y;
  };

  KOKKOS_FORCEINLINE_FUNCTION Factors factors(index_t j) const {
    return {scaled(alpha, conjugate_if(hermitian, y(j))),
            RankTwo ? conjugate_if(hermitian, scaled(alpha, x(j))) : T(0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION T updated(T element, index_t i, const Factors& column) const {
    add_product(element, x(i), column.of_x);
    if constexpr (RankTwo) add_product(element, y(i), column.of_y);
    return element;
  }
};

/// Updates the `cols` of a triangle, by a team or one thread.
template <class Where, class T, bool RankTwo>
KOKKOS_FUNCTION void update_block(const Where& where, const Update<T, RankTwo>& update, const Matrix<T>& a, Span cols) {
  for_each_thread(where, cols, [&](index_t j) {
    const auto factors = update.factors(j);
    for_each_lane(where, {a.first_row(j), a.end_row(j)}, [&](index_t i) {
      const T value = update.updated(a(i, j), i, factors);
      a(i, j) = select(update.hermitian && i == j, real_part(value), value);
    });
  });
}

}  // namespace weft::blas::detail
