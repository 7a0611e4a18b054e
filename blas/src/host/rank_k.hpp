#pragma once

// A rank-k update on the host's own threads. As calls of GEMM it would be many small ones, which threads share badly,
// or a few that waste half of their work.

#include <weft/detail/host/vector.hpp>

#include "generic/matmul.hpp"

namespace weft::blas::detail {

template <class T>
bool suits_host_tiles(const Matmul<T>& p) {
  /// Built for a narrower vector, weft would lose to a BLAS that picks its kernel at run time.
  constexpr int narrowest_vector = 32;
  /// A smaller triangle has too few tiles for the threads.
  constexpr index_t smallest_order = 257;
  return host_vector_bytes >= narrowest_vector && p.has_triangle() && !p.adds_adjoint && p.m() >= smallest_order;
}

template <class Exec, class T>
class RankKBlock {
 public:
  RankKBlock(const Exec& exec, const Matmul<T>& matmul);

  /// The square blocks of a larger one are enough work for all of GEMM's threads.
  static constexpr index_t largest_triangle() { return 4096; }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  const Matmul<T>& m_matmul;
  index_t m_threads;
};

}  // namespace weft::blas::detail
