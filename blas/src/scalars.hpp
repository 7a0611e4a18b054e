#pragma once

#include <string>
#include <weft/blas/detail/algorithms.hpp>
#include <weft/detail/loops.hpp>

/// Expands APPLY(space, scalar) for all that the library is compiled for.
#define WEFT_FOR_EACH_SPACE_AND_SCALAR(APPLY)        \
  WEFT_FOR_EACH_SPACE(APPLY, float)                  \
  WEFT_FOR_EACH_SPACE(APPLY, double)                 \
  WEFT_FOR_EACH_SPACE(APPLY, Kokkos::complex<float>) \
  WEFT_FOR_EACH_SPACE(APPLY, Kokkos::complex<double>)

#define WEFT_TUNING
#ifdef WEFT_TUNING
inline int TUNE(const char* name, int value) { const char* s = getenv(name); return s ? atoi(s) : value; }
#else
#define TUNE(name, ...) (__VA_ARGS__)
#endif

namespace weft::blas::detail {

/// Such as "weft::blas::tpmv[tiles]".
inline std::string region_label(const char* routine, const char* path) {
  return std::string("weft::") + routine + '[' + path + ']';
}

/// Steps through memory by a run-time stride. nvcc would fold the strides that made `first` into each access, at a dozen
/// instructions where two do, so the pointer is hidden from it.
template <class T>
class Cursor {
 public:
  Cursor() = default;
  KOKKOS_FORCEINLINE_FUNCTION explicit Cursor(const T* first) : m_address(reinterpret_cast<const char*>(first)) { hide(); }

  KOKKOS_FORCEINLINE_FUNCTION const T* at(index_t bytes) const {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(m_address));
#endif
    return reinterpret_cast<const T*>(m_address + bytes);
  }
  KOKKOS_FORCEINLINE_FUNCTION void advance(index_t bytes) {
    m_address += bytes;
    hide();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void hide() {
#ifdef __CUDA_ARCH__
    asm volatile("" : "+l"(m_address));
#endif
  }

  const char* m_address;
};

/// sum += a b. A complex product and sum would be six operations; this contracts to four.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void add_product(T& sum, const T& a, const T& b) {
  if constexpr (is_complex<T>) {
    sum = T(sum.real() + a.real() * b.real() - a.imag() * b.imag(), sum.imag() + a.real() * b.imag() + a.imag() * b.real());
  } else {
    sum += a * b;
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
