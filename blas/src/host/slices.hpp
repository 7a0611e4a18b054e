#pragma once

// A small triangular result with long sums, such as the Gram matrix of a few long vectors. It has too few tiles for the
// threads, so each thread takes a slice of the terms, and their sums are added in order.

#include <tuple>

#include "host/factor.hpp"
#include "host/sharing.hpp"
#include "host/store.hpp"
#include "host/tiles.hpp"

namespace weft::blas::detail {

/// Padding counts, since it is packed and multiplied too.
template <class T>
index_t work_in_slices(const Matmul<T>& p) {
  return work_to_share<T>(Factor<T>::elements(p.m(), p.k()) * Factor<T>::panels(p.m()));
}

template <class Exec, class T>
bool suits_host_slices(const Exec& exec, const Matmul<T>& p) {
  /// With fewer, adding the threads' sums costs more than slicing gains.
  constexpr index_t fewest_terms_per_row = 10;
  if (!p.has_triangle() || p.k() < fewest_terms_per_row * p.m() ||
      Factor<T>::panels(p.m()) > Factor<T>::most_panels_in_tile)
    return false;
  const index_t work = work_in_slices(p);
  // A few rows leave most of a panel empty, which only many threads make up for.
  return work > 0 && 2 * p.m() * host_threads(exec, work) >= 3 * Factor<T>::height;
}

template <class Exec, class T>
class SliceBlock {
 public:
  SliceBlock(const Exec& exec, const Matmul<T>& matmul)
      : m_matmul(matmul), m_tile(OneTile<T>::workspace(matmul)), m_sums(staged_size<T>(matmul.m(), matmul.n())) {
    const index_t threads =
        least(host_threads(exec, work_in_slices(matmul)), workspace_room<T>.c / (m_tile.c + m_sums));
    m_terms = round_up(ceil_div(matmul.k(), threads), Factor<T>::stretch);
    m_slices = ceil_div(matmul.k(), m_terms);
  }

  index_t largest_triangle() const { return m_matmul.m(); }

  PerOperand<index_t> workspace() const {
    return {m_slices * m_tile.a, m_slices * m_tile.b, m_slices * (m_tile.c + m_sums)};
  }

  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
    const Matmul<T>& p = m_matmul;
    const Region region(exec, routine, "slices");
    const auto sums_of = [&](index_t slice) {
      Matrix<T> sums = staged_at(buffer.c + m_slices * m_tile.c + slice * m_sums, p.m(), p.n());
      // The other triangle of a rank-2k update is the adjoint's.
      if (!p.adds_adjoint) std::tie(sums.below, sums.above) = std::pair(p.c.below, p.c.above);
      return sums;
    };
    host_tasks("weft::blas::slices", exec, m_slices, [&](index_t slice) {
      const Span terms = part_of(p.k(), m_terms, slice);
      OneTile<T>::multiply(p.part(0, p.m(), 0, p.n(), terms.first, terms.size()), sums_of(slice),
                           {buffer.a + slice * m_tile.a, buffer.b + slice * m_tile.b, buffer.c + slice * m_tile.c});
    });
    const Matrix<T> total = sums_of(0);
    host_ranges("weft::blas::slices::add", exec, p.n(), p.m() * (m_slices - 1), [&](index_t first, index_t end) {
      for (index_t slice = 1; slice < m_slices; ++slice) {
        const Matrix<T> sums = sums_of(slice);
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
  PerOperand<index_t> m_tile;  // the workspace of a slice
  index_t m_sums;              // the elements of its result
  index_t m_terms;             // of a slice
  index_t m_slices;
};

}  // namespace weft::blas::detail
