#pragma once

// One block of a product on weft's own tensor-core kernel. It takes the shapes where mirroring a factor, or GEMM's
// wasted half of a diagonal block, would cost a good share of the time.

#include "generic/matmul.hpp"

namespace weft::blas::detail {

/// Older GPUs lack the instruction, and newer ones are untested.
template <class Exec, class T>
inline constexpr bool has_tensor_cores = false;
#ifdef KOKKOS_ARCH_HOPPER90
template <>
inline constexpr bool has_tensor_cores<Kokkos::Cuda, double> = true;
/// The kernel copies a whole element with one instruction.
template <>
inline constexpr bool has_tensor_cores<Kokkos::Cuda, Kokkos::complex<double>> = alignof(Kokkos::complex<double>) == 16;
#endif

template <class T>
bool suits_tensor_cores(const Matmul<T>& p) {
  // The kernel keeps indices and byte strides in 32 bits.
  constexpr index_t limit = index_t{1} << 23;
  const auto is_strided = [](const auto& x) { return !x.is_packed() && least(x.row.step, x.col.step) >= 0; };
  if (std::max({p.m(), p.n(), p.k(), p.a.stored.row.step, p.a.stored.col.step, p.b.stored.row.step,
                p.b.stored.col.step}) > limit ||
      !is_strided(p.a.stored) || !is_strided(p.c)) {
    return false;
  }
  if (p.has_triangle()) return p.is_gram;
  /// With more columns and more work than this, GEMM's higher rate repays mirroring A.
  constexpr index_t most_columns = 384;
  constexpr index_t most_multiplications = index_t{5} << 26;
  return !is_complex<T> && p.a.is_mirrored() &&
         (p.n() <= most_columns || p.m() * p.n() <= most_multiplications / p.k());
}

template <class Exec, class T>
class TensorBlock {
 public:
  /// Chooses the tile shape, and the slices of the sums, that end soonest.
  TensorBlock(const Exec& exec, const Matmul<T>& matmul);

  /// GEMM is as fast on the square blocks of a larger one, and reads less. It gains on a complex factor whose memory
  /// runs along the terms.
  index_t largest_triangle() const {
    constexpr index_t usual = 4096;
    return is_complex<T> && !m_matmul.a.stored.runs_down_columns() ? usual / 2 : usual;
  }

  PerOperand<index_t> workspace() const;
  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const;

 private:
  index_t slices() const { return ceil_div(m_matmul.k(), m_terms_in_slice); }

  const Matmul<T>& m_matmul;
  int m_shape = 0;
  index_t m_terms_in_slice = 0;
};

}  // namespace weft::blas::detail
