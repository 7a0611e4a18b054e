#pragma once

// One block of a product on weft's own tensor-core kernel. It takes the shapes where staging an operand, or GEMM's
// wasted half of a diagonal block, would cost a good share of the time.

#include "generic/matmul.hpp"

namespace weft::blas::detail {

/// Older GPUs lack the instruction, and newer ones are untested.
template <class Exec, class T>
inline constexpr bool has_tensor_cores = false;
#ifdef KOKKOS_ARCH_HOPPER90
/// The kernel copies a whole element with one instruction.
template <class T>
inline constexpr bool has_tensor_cores<Kokkos::Cuda, T> = alignof(T) == sizeof(T);
#endif

template <class T>
bool suits_tensor_cores(const Matmul<T>& p) {
  // The kernel keeps indices and byte strides in 32 bits.
  constexpr index_t limit = index_t{1} << 23;
  const auto fits = [](const auto& x) {
    return std::max({x.rows, x.cols, x.row.step, x.col.step}) <= limit && least(x.row.step, x.col.step) >= 0;
  };
  if (!fits(p.a.stored) || !fits(p.b.stored) || p.m() * p.n() > limit * limit / 1024) return false;
  /// GEMM wastes nothing in a rank-2k update, and is the faster on long sums of reals along which memory runs.
  constexpr index_t many_terms = 1000;
  constexpr index_t fewest_rows = 256;
  const bool has_long_sums = !is_complex<T> && !p.a.stored.runs_down_columns() && p.k() >= many_terms;
  if (p.adds_adjoint && has_long_sums && p.m() >= fewest_rows) return false;
  if (p.has_triangle() || p.c.is_packed()) return true;
  if (!p.a.is_mirrored() && !p.a.stored.is_packed() && !p.b.stored.is_packed()) return false;
  /// With more columns and more work than this, GEMM's higher rate repays staging A.
  struct Columns {
    index_t rows_for_each, fewest, most;
  };
  constexpr Columns few = std::is_same_v<T, double> ? Columns{2, 384, 1536} : Columns{12, 128, 384};
  const index_t most_columns = std::clamp(p.m() / few.rows_for_each, few.fewest, few.most);
  constexpr index_t most_multiplications = index_t{5} << 26;
  return p.n() <= most_columns || p.m() * p.n() <= most_multiplications / p.k();
}

template <class Exec, class T>
class TensorBlock {
 public:
  /// Chooses the tile shape, and the slices of the sums, that end soonest.
  TensorBlock(const Exec& exec, const Matmul<T>& matmul);

  /// GEMM is faster on the square blocks of a larger one, unless their time goes to moving C. It gains most on a
  /// lone complex factor whose memory runs along the terms.
  index_t largest_triangle() const {
    constexpr index_t usual = 4096;
    constexpr index_t few_terms = 256;
    /// On complex doubles GEMM needs longer sums to draw level.
    constexpr index_t few_in_complex_gram = 2048;
    const index_t most_terms = sizeof(T) == 16 && m_matmul.is_gram ? few_in_complex_gram : few_terms;
    if (m_matmul.c.is_packed() || m_matmul.k() <= most_terms) return m_matmul.m();
    return is_complex<T> && !m_matmul.adds_adjoint && !m_matmul.a.stored.runs_down_columns() ? usual / 2 : usual;
  }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  index_t slices() const { return ceil_div(m_matmul.k(), m_terms_in_slice); }

  void launch(const Exec& exec, const Matmul<T>& p, int products, T* partial_sums) const;

  bool m_is_transposed;  // from the one given
  Matmul<T> m_matmul;
  int m_shape = 0;
  index_t m_terms_in_slice = 0;
};

}  // namespace weft::blas::detail
