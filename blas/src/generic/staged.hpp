#pragma once

// A schedule may stage small members: copy each one's elements to consecutive slots, where its work needs few
// instructions in any storage. `staged_slots` counts those of a task, and is 0 if it has no such form. Its `stage`
// lists its operands and gives the work, to a staging that has
//   `Value`, the type of a slot: the scalar, or one of each of several members;
//   `add(matrix, pointer, is_read)`, which gives slots to the operand of that number in the plan, row by row, and
//   returns the first. The last operand is the output;
//   `run(work)`, which calls `work(slots)` for each member. What that returns, if anything, is `info`.

#include <algorithm>
#include "blas/src/generic/batch.hpp"

namespace weft::blas::detail {

/// An element of the first member.
struct StagedElement {
  index_t bytes;
  int slot;
};

/// Lists what `a` holds from `slot` on, and returns the next slot. Unless members interleave, the list is in the order
/// of memory.
template <class Element>
int list_elements(const Matrix<Element>& a, const Stepping& stepping, StagedElement* elements, int slot) {
  StagedElement* const first = elements + slot;
  for (index_t i = 0; i < a.rows; ++i) {
    for (index_t j = a.first_col(i); j < a.end_col(i); ++j, ++slot)
      elements[slot] = {bytes_of<Element>(a.row(i) + a.col(j)), slot};
  }
  if (!stepping.interleaves() && !stepping.is_shared())
    std::sort(first, elements + slot, [](const StagedElement& x, const StagedElement& y) { return x.bytes < y.bytes; });
  return slot;
}

/// Whether it holds the whole of its lower triangle, and nothing else.
template <class Element>
bool is_lower_triangle(const Matrix<Element>& a) {
  return a.rows > 0 && a.above == 0 && a.below >= a.rows - 1;
}

/// `sum` and the products of `count` elements of a row in scratch with a vector there.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar with_row(Scalar sum, const Scalar* row, bool conjugates, const Scalar* x, int count,
                                            bool conjugates_x = false) {
  WEFT_UNROLL_BY(4)
  for (int k = 0; k < count; ++k) add_product(sum, conjugate_if(conjugates, row[k]), conjugate_if(conjugates_x, x[k]));
  return sum;
}

/// The same for a triangle of order n that is staged by rows, down the column under its element (j, j).
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar with_column(Scalar sum, const Scalar* diagonal, bool conjugates, const Scalar* x,
                                               int j, int n) {
  WEFT_UNROLL_BY(4)
  for (int i = j + 1; i < n; ++i) add_product(sum, conjugate_if(conjugates, *(diagonal += i)), x[i]);
  return sum;
}

}  // namespace weft::blas::detail
