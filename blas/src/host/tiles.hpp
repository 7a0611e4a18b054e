#pragma once

// A product on the host's own threads, where GEMM would waste much of the time. It would compute both halves of a
// triangle's diagonal blocks, and needs a copy of a packed operand.

#include <weft/detail/host/vector.hpp>

#include "generic/matmul.hpp"

namespace weft::blas::detail {

template <class T>
bool suits_host_tiles(const Matmul<T>& p) {
  /// Built for a narrower vector, weft would lose to a BLAS that picks its kernel at run time.
  constexpr int narrowest_vector = 32;
  /// A smaller triangle has too few tiles for the threads, which matters where its sums are long.
  constexpr index_t smallest_order = 48;
  constexpr index_t most_terms_if_smaller = 256;
  if (host_vector_bytes < narrowest_vector || p.a.is_mirrored()) return false;
  if (p.has_triangle()) return p.m() >= smallest_order || p.k() <= most_terms_if_smaller;
  return p.a.stored.is_packed() || p.b.stored.is_packed() || p.c.is_packed();
}

template <class Exec, class T>
class TileBlock {
 public:
  TileBlock(const Exec& exec, const Matmul<T>& matmul);

  /// The square blocks of a larger one are enough work for all of GEMM's threads, unless moving C takes the time.
  index_t largest_triangle() const {
    constexpr index_t few_terms = 256;
    return m_matmul.k() <= few_terms ? m_matmul.m() : 4096;
  }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  const Matmul<T>& m_matmul;
  index_t m_threads;
  index_t m_tile_panels;
};

}  // namespace weft::blas::detail
