#pragma once

// A product on the host's own threads. GEMM would compute both halves of a triangle's diagonal blocks, and needs a copy
// of a packed or mirrored operand. And where the BLAS has threads of its own, each hand-over costs a millisecond.

#include <weft/detail/host/vector.hpp>

#include "generic/matmul.hpp"

namespace weft::blas::detail {

/// Built for a narrower vector, weft would lose to a BLAS that picks its kernel at run time.
inline constexpr bool has_host_tiles = host_vector_bytes >= 32;

template <class T>
bool suits_host_tiles(const Matmul<T>& p) {
  /// A smaller triangle has too few tiles for the threads, which matters where its sums are long.
  constexpr index_t smallest_order = 96;
  constexpr index_t most_terms_if_smaller = 256;
  return !p.has_triangle() || p.m() >= smallest_order || p.k() <= most_terms_if_smaller;
}

/// A product whose result fits one tile, on the calling thread. It packs one stretch of terms at a time.
template <class T>
struct OneTile {
  static PerOperand<index_t> workspace(const Matmul<T>& matmul);
  /// sums = alpha A B
  static void multiply(const Matmul<T>& matmul, const Matrix<T>& sums, const PerOperand<T*>& buffer);
};

template <class Exec, class T>
class TileBlock {
 public:
  TileBlock(const Exec& exec, const Matmul<T>& matmul);

  index_t largest_triangle() const { return m_matmul.m(); }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  const Matmul<T>& m_matmul;
  index_t m_threads;
  index_t m_tile_panels;
};

}  // namespace weft::blas::detail
