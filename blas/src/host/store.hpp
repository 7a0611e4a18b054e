#pragma once

#include <weft/blas/detail/scalars.hpp>

namespace weft::blas::detail {

/// `Scaling::store` on a run of elements, in vectors where alpha and beta are real.
template <class T>
[[gnu::always_inline]] inline void store_run(const Scaling<T> scaling, T* target, const T* sums, index_t count) {
  using Real = typename RealOf<T>::type;
  if (Kokkos::imag(scaling.alpha) != 0 || Kokkos::imag(scaling.beta) != 0) {
    for (index_t i = 0; i < count; ++i) scaling.store(target[i], sums[i]);
    return;
  }
  Real* __restrict to = reinterpret_cast<Real*>(target);
  const Real* __restrict from = reinterpret_cast<const Real*>(sums);
  const Real alpha = Kokkos::real(scaling.alpha);
  const Real beta = Kokkos::real(scaling.beta);
  const index_t reals = is_complex<T> ? 2 * count : count;
  if (beta == 0) {
    for (index_t k = 0; k < reals; ++k) to[k] = alpha * from[k];
  } else {
    for (index_t k = 0; k < reals; ++k) to[k] = alpha * from[k] + beta * to[k];
  }
}

}  // namespace weft::blas::detail
