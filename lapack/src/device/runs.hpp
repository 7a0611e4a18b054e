#pragma once

// A thread that runs along a vector of its own takes a few elements at a time. Where those are adjacent in memory, its
// thread group loads each thread's together and trades them, so that a warp's loads are whole in any layout.

#include <weft/lapack/detail/generic/failure.hpp>
#include "blas/src/device/block_group.hpp"

namespace weft::lapack::detail {

/// Small, so that a few thousand members reach each multiprocessor.
inline constexpr int run_threads = 64;

/// A run of doubles is two sectors.
template <class T>
using RunGroup = BlockGroup<T, sizeof(T) == 16 ? 4 : 8>;

/// One vector of each piece.
template <class Element>
struct PieceVectors {
  Element* data;
  index_t step;
  index_t column_step;
  Stepping stepping;
  bool is_traded;

  PieceVectors(const Matrix<Element>& b, const Stepping& members)
      : data(b.data),
        step(b.row.step),
        column_step(b.cols > 1 ? b.col.step : 0),
        stepping(members),
        is_traded(step == 1 && b.rows > 2 && (!members.is_shared() || column_step != 0)) {}
  PieceVectors(const Vector<Element>& x, const Stepping& members)
      : PieceVectors(full_matrix(x.first, x.extent(0), 1, x.stride(0), 0), members) {}

  KOKKOS_FORCEINLINE_FUNCTION Element* of(const GroupPiece& piece) const {
    return moved(data + piece.j * column_step, stepping(piece.member));
  }

  /// Starts to load the run from element `top` on, with zeros from `end` on. `finish` gives this thread's own.
  template <class T, int Count>
  KOKKOS_FORCEINLINE_FUNCTION auto start(const BlockGroup<T, Count>& group, Element* first, int top, int end) const {
    Kokkos::Array<T, Count> run;
    for_each(group, first, top, end, [&](int k, bool exists, const Element* at) { run[k] = exists ? T(*at) : T(0); });
    return run;
  }

  template <class T, int Count>
  KOKKOS_FORCEINLINE_FUNCTION auto finish(const BlockGroup<T, Count>& group,
                                          typename BlockGroup<T, Count>::Line run) const {
    if (is_traded) run = group.transposed(run);
    return run;
  }

  /// An idle thread's `first` is null.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void store(const BlockGroup<Element, Count>& group, Element* first, int top, int end,
                                         const typename BlockGroup<Element, Count>::Line& own) const {
    const auto run = finish(group, own);
    for_each<true>(group, first, top, end, [&](int k, bool exists, Element* at) {
      if (exists) *at = run[k];
    });
  }

 private:
  template <bool MayIdle = false, class T, int Count, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(const BlockGroup<T, Count>& group, Element* first, int top, int end,
                                            const Visit& visit) const {
    if (is_traded) {
      group.for_each_thread(reinterpret_cast<std::uintptr_t>(first), [&](int k, std::uintptr_t other) {
        visit(k, top + group.rank < end && (!MayIdle || other != 0),
              Cursor<Element>(reinterpret_cast<Element*>(other)).at(bytes_of<Element>(top + group.rank)));
      });
    } else {
      Cursor<Element> cursor(first + top * step);
      WEFT_UNROLL
      for (int k = 0; k < Count; ++k, cursor.advance(bytes_of<Element>(step)))
        visit(k, top + k < end && (!MayIdle || first != nullptr), cursor.at(0));
    }
  }
};

}  // namespace weft::lapack::detail
