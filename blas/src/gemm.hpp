#pragma once

// The one door to KokkosBlas::gemm. It is slow to compile, so this header includes nothing of weft's that changes.

#include <mutex>
#include <weft/index.hpp>

namespace weft::blas::detail {

/// Column-major, with 'N', 'T' or 'C' as in the BLAS.
template <class T>
struct GemmOperand {
  T* data;
  index_t leading;
  char op;
};

/// KokkosKernels shares one cuBLAS handle among all threads, and sets its stream without a lock.
inline std::mutex cublas_handle_mutex;

/// C = alpha op(A) op(B) + beta C. No extent is 0, and m n fits an int.
template <class Exec, class T>
void gemm(const Exec& exec, index_t m, index_t n, index_t k, T alpha, const GemmOperand<const T>& a,
          const GemmOperand<const T>& b, T beta, const GemmOperand<T>& c);

/// Where KokkosKernels on CUDA would add with atomics, in an order that varies from run to run.
inline bool gemm_uses_atomics(index_t m, index_t n, char op_a, char op_b) {
  return op_a != 'N' && op_b == 'N' && m * n < 1600;
}

}  // namespace weft::blas::detail
