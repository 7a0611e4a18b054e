#pragma once

// The derivative of Cholesky's factor, in full, packed and band storage. Both directions work in place, and within the
// storage.

#include <weft/lapack/detail/families.hpp>

namespace weft::lapack::detail {

/// Forward, `d` goes from dA to the dL of dA = dL L^H + L dL^H. Backward, it goes from G to the Hermitian Z whose Z L
/// is G on the stored elements.
template <class T>
struct FactorDerivative {
  static constexpr Grain grain = Grain::Either;
  Matrix<const T> l;
  Matrix<T> d;
  bool is_backward;

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pointer(const Visit& visit) {
    visit(l.data, d.data);
  }
  KOKKOS_FUNCTION Pieces pieces() const { return {1, 1, d.diagonals()}; }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Where& where, index_t /*i*/, index_t /*j*/) const {
    for_each_step(where, {0, d.cols}, [&](index_t step) {
      is_backward ? backward(where, d.cols - 1 - step) : forward(where, step);
      barrier(where);
    });
  }

 private:
  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void forward(const Where& where, index_t j) const {
    const auto pivot = as_real(l(j, j));
    for_each_member(where, {j, d.end_row(j)}, [&](index_t i) {
      T rest = d(i, j);
      for_each_step(where, {d.first_col(i), j}, [&](index_t k) {
        add_product<T>(rest, -d(i, k), conjugate_if(true, l(j, k)));
        add_product<T>(rest, -l(i, k), conjugate_if(true, d(j, k)));
      });
      d(i, j) = i == j ? T(as_real(rest) / (2 * pivot)) : rest;
    });
    barrier(where);
    for_each_member(where, {j + 1, d.end_row(j)},
                    [&](index_t i) { d(i, j) = (d(i, j) - l(i, j) * as_real(d(j, j))) / pivot; });
  }

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void backward(const Where& where, index_t j) const {
    const Span under{j + 1, d.end_row(j)};
    const auto solved = [&](index_t i) {
      T rest = d(i, j);
      for_each_step(where, under,
                    [&](index_t k) { add_product<T>(rest, conjugate_if(k > i, d(max(i, k), min(i, k))), -l(k, j)); });
      return rest / as_real(l(j, j));
    };
    for_each_member(where, under, [&](index_t i) { d(i, j) = solved(i); });
    barrier(where);
    on_one_member(where, [&] { d(j, j) = real_part<T>(solved(j)); });
  }
};

/// The members must not interleave.
template <class Exec, class T>
void differentiate(const char* routine, const Exec& exec, const FactorDerivative<T>& task, const BatchPlan& plan);

}  // namespace weft::lapack::detail
