#pragma once

// Small products of a batch. A thread keeps a tile of C in its registers, so each element that it loads serves several
// sums, and its neighbours find the rest of each sector in the cache.

#include "blas/src/generic/batch.hpp"
#include "blas/src/generic/matmul.hpp"

namespace weft::blas::detail {

/// A thread's rows of a factor, which it reads term by term. A symmetric factor stores its lower triangle.
template <class T, int Count, bool MayMirror>
class TileRows {
 public:
  /// Rows past the last repeat it.
  KOKKOS_FORCEINLINE_FUNCTION TileRows(const Operand<T>& factor, int first, int apart) : m_factor(factor) {
    WEFT_UNROLL
    for (int r = 0; r < Count; ++r) {
      const int row = Kokkos::min(first + r * apart, static_cast<int>(factor.stored.rows) - 1);
      m_at[r] = factor.stored.data + factor.stored.row(row);
      m_diagonal[r] = MayMirror && factor.is_symmetric() ? row : never;
    }
  }

  /// For each term in order.
  KOKKOS_FORCEINLINE_FUNCTION void load(int term, T (&values)[Count]) {
    const Matrix<const T>& a = m_factor.stored;
    const index_t along_row = a.col.step + (MayMirror ? a.col.curve * (term + 1) : 0);
    const index_t down_column = a.row.step + a.row.curve * (term + 1);
    WEFT_UNROLL
    for (int r = 0; r < Count; ++r) {
      const bool is_mirrored = MayMirror && term > m_diagonal[r];
      const bool is_real = MayMirror && term == m_diagonal[r] && m_factor.structure == Structure::Hermitian;
      const T value = conjugate_if(is_mirrored ? m_factor.mirror_is_conjugated() : m_factor.conjugated, *m_at[r]);
      values[r] = select(is_real, real_part(value), value);
      m_at[r] += MayMirror && term >= m_diagonal[r] ? down_column : along_row;
    }
  }

 private:
  static constexpr int never = std::numeric_limits<int>::max();
  const Operand<T>& m_factor;
  const T* m_at[Count];
  int m_diagonal[Count];
};

/// A task whose piece is a tile. Its rows are `tiles_down` apart, so that neighbouring threads store neighbours.
template <class T, bool MayMirror>
struct ProductTiles {
  static constexpr Grain grain = Grain::Thread;
  static constexpr int rows = 4;
  static constexpr int cols = sizeof(T) == 16 ? 2 : 4;
  Operand<T> a;
  Operand<T> b;  // transposed
  Output<T> out;
  int tiles_down = static_cast<int>(ceil_div(out.c.rows, rows));

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(a.stored.data, b.stored.data, out.c.data);
  }
  Pieces pieces() const { return {tiles_down, ceil_div(out.c.cols, cols), a.stored.cols}; }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Sequential /*alone*/, index_t top, index_t tile_across) const {
    const auto left = static_cast<int>(tile_across) * cols;
    TileRows<T, rows, MayMirror> of_a(a, static_cast<int>(top), tiles_down);
    TileRows<T, cols, MayMirror> of_b(b, left, 1);
    T sums[cols * rows];
    WEFT_UNROLL
    for (T& sum : sums) sum = -T(0);
    WEFT_UNROLL_BY(2)
    for (int term = 0; term < static_cast<int>(a.stored.cols); ++term) {
      T column[rows];
      T row[cols];
      of_a.load(term, column);
      of_b.load(term, row);
      WEFT_UNROLL
      for (int k = 0; k < cols * rows; ++k) add_product(sums[k], column[k % rows], row[k / rows]);
    }

    index_t of_row[rows];
    WEFT_UNROLL
    for (int r = 0; r < rows; ++r) of_row[r] = out.c.row(top + r * tiles_down);
    WEFT_UNROLL
    for (int c = 0; c < cols; ++c) {
      const int j = left + c;
      if (j >= out.c.cols) break;
      T* column = out.c.data + out.c.col(j);
      const auto first = static_cast<int>(out.c.first_row(j) - top);
      const auto end = static_cast<int>(out.c.end_row(j) - top);
      const auto is_stored = [&](int r) { return r * tiles_down >= first && r * tiles_down < end; };
      T old[rows];
      WEFT_UNROLL
      for (int r = 0; r < rows; ++r) old[r] = is_stored(r) ? out.scaling.old(column[of_row[r]]) : T(0);
      WEFT_UNROLL
      for (int r = 0; r < rows; ++r) {
        if (is_stored(r))
          column[of_row[r]] = out.scaling(sums[c * rows + r], old[r], out.real_diagonal && top + r * tiles_down == j);
      }
    }
  }
};

template <class T>
bool fits_register_tiles(const Product<T>& task) {
  const index_t terms = task.a.stored.cols;
  return terms > 0 && terms < Divisor::limit && task.out.scaling.alpha != T(0) && !task.a.has_structural_zeros();
}

template <class Exec, class T>
void multiply_by_register_tiles(const Exec& exec, const Product<T>& task, const BatchPlan& given) {
  const auto as_lower = [](const Operand<T>& factor) -> Operand<T> {
    if (!factor.is_symmetric() || factor.stored.above <= 0) return factor;
    return {factor.stored.transposed(), factor.structure, factor.mirror_is_conjugated()};
  };
  const auto run = [&](const Matmul<T>& p, bool swaps_steppings) {
    Operand<T> a = as_lower(p.a);
    Operand<T> b = p.b.transposed();
    Output<T> out = p.output();
    BatchPlan plan = given;
    if (!p.c.runs_down_columns()) std::swap(a, b), out.c = p.c.transposed();
    if (swaps_steppings == p.c.runs_down_columns()) std::swap(plan.of_pointer[0], plan.of_pointer[1]);
    if (p.a.is_symmetric()) return BatchSchedule<Exec, ProductTiles<T, true>>(exec, {a, b, out}, plan).run();
    BatchSchedule<Exec, ProductTiles<T, false>>(exec, {a, b, out}, plan).run();
  };
  const Matmul<T> p = Matmul<T>::of(task);
  run(p, false);
  if (p.adds_adjoint) run(p.adjoint(), true);
}

}  // namespace weft::blas::detail
