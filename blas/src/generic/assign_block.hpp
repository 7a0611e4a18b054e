#pragma once

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// Stores the elements of `src` that `out` holds among `rows` and `cols`, by a team or one thread.
template <class Where, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void assign_block(const Where& where, const Operand<Scalar>& src, const Output<Scalar>& out,
                                              Span rows, Span cols) {
  for_each_thread(where, cols, [&](index_t j) {
    for_each_lane(where, rows.within({out.c.first_row(j), out.c.end_row(j)}),
                  [&](index_t i) { out.store(i, j, src(i, j)); });
  });
}

}  // namespace weft::blas::detail
