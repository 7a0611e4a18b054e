#pragma once

// Whether two slabs of a band in parts agree on a row of its factor, or of its inverse.

#include "blas/src/generic/parts.hpp"

namespace weft::lapack::detail {

using namespace weft::blas::detail;  // NOLINT(google-build-using-namespace): both are weft's own private names

/// A change d in row i of L changes (L L^H)(m, i) by at most |d| sqrt(a_mm), and L(i, i) is at most sqrt(a_ii). An
/// element of the inverse is measured by the two diagonal ones that bound it.
template <bool IsInverse>
struct BandSeam {
  template <class T>
  KOKKOS_FUNCTION static bool holds(const SlabStack<T>& stack, index_t slab, index_t r) {
    using Real = typename RealOf<T>::type;
    const Matrix<T> a = stack.a.member(slab);
    const Matrix<T> kept = stack.a.member(slab - 1);
    const index_t own = stack.slabs.own;
    const index_t i = stack.slabs.lead - 1 - r;
    Real change = 0;
    for (index_t j = a.first_col(i); j <= i; ++j) {
      const Real size = IsInverse ? Kokkos::sqrt(as_real(a(i, i))) * Kokkos::sqrt(as_real(a(j, j))) : as_real(a(i, i));
      change += abs1<T>(a(i, j) - kept(i + own, j + own)) / size;
    }
    return change <= seam_tolerance<T>(a.below);
  }
};

}  // namespace weft::lapack::detail
