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

/// `Output::store` on some rows of column j.
template <class T>
[[gnu::noinline]] void store_column(const Output<T>& given, Span rows, index_t j, const T* sums) {
  const Output<T> out = given;  // which no store can alias
  if (out.c.row.step != 1 || out.c.row.curve != 0) {
    for (index_t i = rows.first; i < rows.end; ++i) out.store(i, j, sums[i - rows.first]);
    return;
  }
  // A triangle's diagonal is at one end.
  Span plain = rows;
  if (is_complex<T> && out.real_diagonal && rows.contains(j)) {
    out.store(j, j, sums[j - rows.first]);
    j == rows.first ? ++plain.first : --plain.end;
  }
  store_run(out.scaling, &out.c(plain.first, j), sums + (plain.first - rows.first), plain.size());
}

}  // namespace weft::blas::detail
