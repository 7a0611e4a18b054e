#pragma once

// The one door to KokkosBlas::gemm. It is slow to compile, so this header includes nothing of weft's that changes.

#include <weft/detail/exec/spaces.hpp>
#include <weft/index.hpp>

namespace weft::blas::detail {

using weft::detail::is_host;

/// Column-major, with 'N', 'T' or 'C' as in the BLAS.
template <class T>
struct GemmOperand {
  T* data;
  index_t leading;
  char op;
  index_t member_step = 0;
};

/// C = alpha op(A) op(B) + beta C. No extent is 0, and each fits an int, as m n does.
template <class T>
struct Gemm {
  index_t m, n, k;
  T alpha;
  GemmOperand<const T> a, b;
  T beta;
  GemmOperand<T> c;
  index_t members = 1;  ///< which only `device_gemm` reads
};

inline constexpr bool host_has_vendor = WEFT_HOST_HAS_VENDOR;
inline constexpr bool device_has_vendor = WEFT_DEVICE_HAS_VENDOR;

/// Whether KokkosKernels was built with a vendor's library for this space.
template <class Exec>
inline constexpr bool reaches_vendor = (is_host<Exec> && host_has_vendor) || (!is_host<Exec> && device_has_vendor);

/// Whether weft calls that library itself.
template <class Exec>
inline constexpr bool calls_vendor = is_host<Exec> ? host_has_vendor : WEFT_CALLS_DEVICE_VENDOR;

/// It leads to rocBLAS, and stands in for a host's BLAS. On a device, weft's tiles are faster than its own.
template <class Exec>
inline constexpr bool uses_kokkos_gemm = !calls_vendor<Exec> && (is_host<Exec> || reaches_vendor<Exec>);

template <class Exec, class T>
void kokkos_gemm(const Exec& exec, const Gemm<T>& gemm);

/// Where KokkosKernels on a device would add with atomics, in an order that varies from run to run.
template <class Exec>
bool gemm_uses_atomics(index_t m, index_t n, char op_a, char op_b) {
  constexpr index_t smallest_without = 1600;
  return !is_host<Exec> && uses_kokkos_gemm<Exec> && op_a != 'N' && op_b == 'N' && m * n < smallest_without;
}

}  // namespace weft::blas::detail
