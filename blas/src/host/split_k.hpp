#pragma once

// A small triangular result with long sums, such as the Gram matrix of a few long vectors. It has too few tiles for the
// threads, so each thread takes a split of the terms, and their sums are added in order.

#include <tuple>

#include "blas/src/host/packed_panels.hpp"
#include "blas/src/host/sharing.hpp"
#include "blas/src/host/store.hpp"
#include "blas/src/host/tiles.hpp"

namespace weft::blas::detail {

/// Padding counts, since it is packed and multiplied too.
template <class T>
index_t work_in_splits(const Matmul<T>& p) {
  return work_to_share<T>(PackedPanels<T>::elements(p.m(), p.k()) * PackedPanels<T>::panels(p.m()));
}

template <class Exec, class T>
class SplitKBlock {
 public:
  SplitKBlock(const Exec& exec, const Matmul<T>& matmul)
      : m_matmul(matmul), m_tile(OneTile<T>::workspace(matmul)), m_sums(staged_size<T>(matmul.m(), matmul.n())) {
    const index_t threads = min(host_threads(exec, work_in_splits(matmul)), workspace_room<T>.c / (m_tile.c + m_sums));
    m_terms = round_up(ceil_div(matmul.k(), threads), PackedPanels<T>::k_block);
    m_splits = ceil_div(matmul.k(), m_terms);
  }

  index_t largest_triangle() const { return m_matmul.m(); }

  PerOperand<index_t> workspace() const {
    return {m_splits * m_tile.a, m_splits * m_tile.b, m_splits * (m_tile.c + m_sums)};
  }

  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
    const Matmul<T>& p = m_matmul;
    const auto sums_of = [&](index_t split) {
      Matrix<T> sums = staged_at(buffer.c + m_splits * m_tile.c + split * m_sums, p.m(), p.n());
      // The other triangle of a rank-2k update is the adjoint's.
      if (!p.adds_adjoint) std::tie(sums.below, sums.above) = std::pair(p.c.below, p.c.above);
      return sums;
    };
    host_tasks("weft::blas::splits", exec, m_splits, [&](index_t split) {
      const Span terms = part_of(p.k(), m_terms, split);
      OneTile<T>::multiply(p.part(0, p.m(), 0, p.n(), terms.first, terms.size()), sums_of(split),
                           {buffer.a + split * m_tile.a, buffer.b + split * m_tile.b, buffer.c + split * m_tile.c});
    });
    const Matrix<T> total = sums_of(0);
    host_ranges("weft::blas::splits::add", exec, p.n(), p.m() * (m_splits - 1), [&](index_t first, index_t end) {
      for (index_t split = 1; split < m_splits; ++split) {
        const Matrix<T> sums = sums_of(split);
        for (index_t j = first; j < end; ++j) {
          const index_t top = total.first_row(j);
          store_run<T>({.alpha = 1, .beta = 1}, &total(top, j), &sums(top, j), total.end_row(j) - top);
        }
      }
    });
    store_sums(routine, exec, p, staged_at(total.data, p.m(), p.n()));
  }

 private:
  const Matmul<T>& m_matmul;
  PerOperand<index_t> m_tile;  // the workspace of a split
  index_t m_sums;              // the elements of its result
  index_t m_terms;             // of a split
  index_t m_splits;
};

}  // namespace weft::blas::detail
