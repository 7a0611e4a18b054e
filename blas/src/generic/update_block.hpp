#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// What an update of rank 1 or 2 adds to each element.
template <class Scalar, bool RankTwo>
struct Update {
  bool hermitian;
  Scalar alpha;
  Vector<const Scalar> x;
  Vector<const Scalar> y;  // x again for rank 1

  /// What column j multiplies x and y by.
  struct Factors {
    Scalar of_x;
    Scalar of_y;
  };

  KOKKOS_FORCEINLINE_FUNCTION Scalar times_alpha(const Scalar& value) const {
    return is_complex<Scalar> ? scaled(alpha, value) : alpha * value;
  }

  KOKKOS_FORCEINLINE_FUNCTION Factors factors(index_t j) const {
    return {times_alpha(conjugate_if(hermitian, y(j))),
            RankTwo ? conjugate_if(hermitian, times_alpha(x(j))) : Scalar(0)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar updated(Scalar element, index_t i, const Factors& column) const {
    add_product(element, x(i), column.of_x);
    if constexpr (RankTwo) add_product(element, y(i), column.of_y);
    return element;
  }
};

/// Updates the `cols` of a triangle, by a team or one thread.
template <class Where, class Scalar, bool RankTwo>
KOKKOS_FUNCTION void update_block(const Where& where, const Update<Scalar, RankTwo>& update, const Matrix<Scalar>& a,
                                  Span cols) {
  for_each_thread(where, cols, [&](index_t j) {
    const auto factors = update.factors(j);
    for_each_lane(where, {a.first_row(j), a.end_row(j)}, [&](index_t i) {
      const Scalar value = update.updated(a(i, j), i, factors);
      a(i, j) = select(update.hermitian && i == j, real_part(value), value);
    });
  });
}

}  // namespace weft::blas::detail
