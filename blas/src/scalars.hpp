#pragma once

#include <string>
#include <weft/blas/detail/algorithms.hpp>
#include <weft/detail/cursor.hpp>
#include <weft/detail/loops.hpp>

/// Expands APPLY(space, scalar) for each scalar, on the spaces of a list such as WEFT_FOR_EACH_SPACE.
#define WEFT_FOR_EACH_SCALAR(SPACES, APPLY) \
  SPACES(APPLY, float)                      \
  SPACES(APPLY, double) SPACES(APPLY, Kokkos::complex<float>) SPACES(APPLY, Kokkos::complex<double>)
#define WEFT_FOR_EACH_SPACE_AND_SCALAR(APPLY) WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_SPACE, APPLY)

namespace weft::blas::detail {

/// Such as "weft::blas::tpmv[tiles]". Empty with no tool to read it: a small call is over in the time that it takes.
inline std::string region_label(const char* routine, const char* path) {
  return Kokkos::Tools::profileLibraryLoaded() ? std::string("weft::") + routine + '[' + path + ']' : std::string();
}

/// sum += a b. A complex product and sum would be six operations; this contracts to four.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_product(T& sum, const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    sum = T(sum.real() + a.real() * b.real() - a.imag() * b.imag(),
            sum.imag() + a.real() * b.imag() + a.imag() * b.real());
  } else {
    sum += a * b;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(const T& value) {
  return Kokkos::isfinite(Kokkos::real(value)) && (!is_complex<T> || Kokkos::isfinite(Kokkos::imag(value)));
}

/// `?:` on a complex would choose between two addresses, and so move both out of registers.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T select(bool first, T a, T b) {
  if constexpr (is_complex<T>) {
    return T(select<typename T::value_type>(first, a.real(), b.real()),
             select<typename T::value_type>(first, a.imag(), b.imag()));
  } else {
    return first ? a : b;
  }
}

/// factor * value, where a complex factor of 1 keeps an infinite value as it is.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scaled(const T& factor, const T& value) {
  return is_complex<T> && factor == T(1) ? value : factor * value;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T scalar_from_lane(const T& value, int source) {
  if constexpr (is_complex<T>) {
    return T(from_lane(value.real(), source), from_lane(value.imag(), source));
  } else {
    return from_lane(value, source);
  }
}

/// The sum over each aligned group of `lanes` lanes, a power of two, in each of them.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T sum_over_lanes(T value, int lane, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) value += scalar_from_lane(value, lane ^ distance);
  return value;
}

}  // namespace weft::blas::detail
