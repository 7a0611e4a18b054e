#pragma once

// One block of a product on weft's own tensor-core kernel. It takes the shapes where staging an operand, or GEMM's
// wasted half of a diagonal block, would cost a good share of the time.

#include "blas/src/generic/matmul.hpp"

namespace weft::blas::detail {

/// Older GPUs lack the instruction, and newer ones are untested.
template <class Exec, class T>
inline constexpr bool has_tensor_cores = false;
#ifdef KOKKOS_ARCH_HOPPER90
/// The kernel copies a whole element with one instruction.
template <class T>
inline constexpr bool has_tensor_cores<Kokkos::Cuda, T> = alignof(T) == sizeof(T);
#endif

/// The kernel keeps indices and byte strides in 32 bits.
template <class T>
bool fits_tensor_tiles(const Matmul<T>& p) {
  constexpr index_t limit = index_t{1} << 23;
  const auto fits = [](const auto& x) {
    return std::max({x.rows, x.cols, x.row.step, x.col.step}) <= limit && min(x.row.step, x.col.step) >= 0;
  };
  return fits(p.a.stored) && fits(p.b.stored) && p.m() * p.n() <= limit * limit / 1024;
}

template <class Exec, class T>
class TensorBlock {
 public:
  /// Chooses the tile shape, and the split of k, that end soonest.
  TensorBlock(const Exec& exec, const Matmul<T>& matmul);

  /// GEMM is faster on the square blocks of a larger one, unless their time goes to moving C. It gains most on a
  /// lone complex factor whose memory runs along the terms.
  index_t largest_triangle() const {
    constexpr index_t usual = 4096;
    constexpr index_t few_terms = 256;
    /// On complex doubles GEMM needs longer sums to draw level.
    constexpr index_t few_in_complex_gram = 2048;
    const index_t max_terms = sizeof(T) == 16 && m_matmul.is_gram ? few_in_complex_gram : few_terms;
    if (m_matmul.c.is_packed() || m_matmul.k() <= max_terms) return m_matmul.m();
    return is_complex<T> && !m_matmul.adds_adjoint && !m_matmul.a.stored.runs_down_columns() ? usual / 2 : usual;
  }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  index_t splits() const { return ceil_div(m_matmul.k(), m_terms_in_split); }

  void launch(const Exec& exec, const Matmul<T>& p, int products, T* partial_sums) const;

  bool m_is_transposed;  // from the one given
  Matmul<T> m_matmul;
  int m_shape = 0;
  index_t m_terms_in_split = 0;
};

}  // namespace weft::blas::detail
