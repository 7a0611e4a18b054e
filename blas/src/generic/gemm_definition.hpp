#pragma once

#include <KokkosBlas3_gemm.hpp>
#include <mutex>

#include "blas/src/generic/gemm.hpp"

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

/// KokkosKernels shares one handle of the device's library among all threads, and sets its stream without a lock.
inline std::mutex device_handle_mutex;

template <class Exec, class T>
void kokkos_gemm([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Gemm<T>& gemm) {
  if constexpr (uses_kokkos_gemm<Exec>) {
    std::unique_lock lock(device_handle_mutex, std::defer_lock);
    if constexpr (!is_host<Exec>) lock.lock();
    const auto& [m, n, k, alpha, a, b, beta, c, members] = gemm;
    const char op_a[] = {a.op, '\0'};
    const char op_b[] = {b.op, '\0'};
    KokkosBlas::gemm(exec, op_a, op_b, alpha, gemm_view<Exec>(a, m, k), gemm_view<Exec>(b, k, n), beta,
                     gemm_view<Exec>(c, m, n));
  }
}

}  // namespace weft::blas::detail

#define WEFT_INSTANTIATE_GEMM(Exec, T) template void weft::blas::detail::kokkos_gemm(const Exec&, const Gemm<T>&);
