#pragma once

// The host BLAS for any scalar, on column-major arrays. The benchmarks call it too.

#include <cblas.h>

#include <Kokkos_Complex.hpp>
#include <tuple>
#include <weft/blas/options.hpp>

namespace test {

using weft::blas::Diag;
using weft::blas::Op;
using weft::blas::Side;
using weft::blas::Uplo;
using ComplexFloat = Kokkos::complex<float>;
using ComplexDouble = Kokkos::complex<double>;

template <class T>
inline constexpr bool is_complex = !std::is_floating_point_v<T>;

/// An argument that stands for a vector and its increment, or for a matrix and its leading dimension.
template <class T>
struct WithStep {
  T* data;
  int step;
};

inline auto for_cblas(Uplo uplo) { return std::tuple(uplo == Uplo::Lower ? CblasLower : CblasUpper); }
inline auto for_cblas(Side side) { return std::tuple(side == Side::Left ? CblasLeft : CblasRight); }
inline auto for_cblas(Diag diag) { return std::tuple(diag == Diag::Unit ? CblasUnit : CblasNonUnit); }
inline auto for_cblas(Op op) {
  return std::tuple(op == Op::NoTrans ? CblasNoTrans : op == Op::Trans ? CblasTrans : CblasConjTrans);
}
template <class T>
auto for_cblas(const WithStep<T>& operand) {
  return std::tuple(operand.data, operand.step);
}
template <class Real>
auto for_cblas(const Kokkos::complex<Real>& scalar) {
  return std::tuple(&scalar);
}
template <class T>
auto for_cblas(const T& other) {
  return std::tuple(other);
}

template <class T>
inline constexpr int scalar_number = (is_complex<T> ? 2 : 0) + (sizeof(T) == (is_complex<T> ? 16 : 8) ? 1 : 0);

/// Calls the one of four routines that takes `T`.
template <class T, class Routines, class... Arguments>
void call_host_blas(const Routines& routines, const Arguments&... arguments) {
  std::apply(std::get<scalar_number<T>>(routines), std::tuple_cat(std::tuple(CblasColMajor), for_cblas(arguments)...));
}

}  // namespace test

/// The real and the complex name differ where the complex routine is Hermitian.
#define HOST_BLAS(real, complex, ...) \
  call_host_blas<T>(std::make_tuple(cblas_s##real, cblas_d##real, cblas_c##complex, cblas_z##complex), __VA_ARGS__)
