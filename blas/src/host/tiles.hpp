#pragma once

// A product on the host's own threads. GEMM would compute both halves of a triangle's diagonal blocks, and needs a copy
// of a packed or symmetric operand. And where the BLAS has threads of its own, each hand-over costs a millisecond.

#include <weft/detail/host/vector.hpp>

#include "blas/src/generic/matmul.hpp"

namespace weft::blas::detail {

/// Built for fewer registers than AVX2 and NEON have, weft would lose to a BLAS that picks its kernel at run time. Nor
/// would a panel hold whole groups of columns.
inline constexpr bool has_host_tiles = host_register_bytes >= 512;

/// A product whose result fits one tile, on the calling thread. It packs one block of k at a time.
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
  index_t threads() const { return m_threads; }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  const Matmul<T>& m_matmul;
  index_t m_threads;
  index_t m_tile_panels;
};

}  // namespace weft::blas::detail
