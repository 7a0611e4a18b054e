#pragma once

// The CPU's vectors, for the few loops that compilers vectorise badly. Their width follows the compiler's flags, so
// only weft's own source files may include this.

namespace weft::detail {

#if defined(__AVX512F__)
inline constexpr int host_vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int host_vector_bytes = 32;
#else
inline constexpr int host_vector_bytes = 16;
#endif

template <class T>
struct HostVector {
  static constexpr int lanes = host_vector_bytes / sizeof(T);
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
  typedef T type __attribute__((vector_size(host_vector_bytes)));
};

}  // namespace weft::detail
