#pragma once

#include <KokkosBlas3_gemm.hpp>
#include <weft/detail/spaces.hpp>

#include "gemm.hpp"

namespace weft::blas::detail {

/// The vendor's GEMM is reached only when all three Views have one layout type and the instance's own execution space.
template <class Exec, class T>
auto gemm_view(const GemmOperand<T>& operand, index_t rows, index_t cols) {
  using View = Kokkos::View<T**, Kokkos::LayoutLeft, Kokkos::Device<Exec, typename Exec::memory_space>,
                            Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  if (operand.op != 'N') std::swap(rows, cols);
  return View(
      Kokkos::subview(View(operand.data, operand.leading, cols), Kokkos::make_pair(index_t{0}, rows), Kokkos::ALL));
}

template <class Exec, class T>
void gemm(const Exec& exec, index_t m, index_t n, index_t k, T alpha, const GemmOperand<const T>& a,
          const GemmOperand<const T>& b, T beta, const GemmOperand<T>& c) {
  std::unique_lock lock(cublas_handle_mutex, std::defer_lock);
  if constexpr (weft::detail::is_cuda<Exec>) lock.lock();
  const char op_a[] = {a.op, '\0'};
  const char op_b[] = {b.op, '\0'};
  KokkosBlas::gemm(exec, op_a, op_b, alpha, gemm_view<Exec>(a, m, k), gemm_view<Exec>(b, k, n), beta,
                   gemm_view<Exec>(c, m, n));
}

}  // namespace weft::blas::detail

#define WEFT_INSTANTIATE_GEMM(Exec, T)                                                                           \
  template void weft::blas::detail::gemm(const Exec&, index_t, index_t, index_t, T, const GemmOperand<const T>&, \
                                         const GemmOperand<const T>&, T, const GemmOperand<T>&);
