#pragma once

// The CPU's vectors, for the few loops that compilers vectorise badly. Their width follows the compiler's flags, so
// only weft's own source files may include this.

#include <cstring>
#include <utility>

namespace weft::detail {

#if defined(__AVX512F__)
inline constexpr int host_vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int host_vector_bytes = 32;
#else
inline constexpr int host_vector_bytes = 16;
#endif

/// The size of the CPU's file of vector registers.
#if defined(__AVX512F__) || defined(__aarch64__)
inline constexpr int host_register_bytes = 32 * host_vector_bytes;
#else
inline constexpr int host_register_bytes = 16 * host_vector_bytes;
#endif

template <class Value, int Bytes = host_vector_bytes>
struct HostVector {
  static constexpr int lanes = Bytes / sizeof(Value);
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
  typedef Value type __attribute__((vector_size(Bytes)));

  static Value sum(const type& vector) {
    Value lane[lanes];
    std::memcpy(lane, &vector, Bytes);
    for (int half = lanes / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k) lane[k] += lane[k + half];
    }
    return lane[0];
  }

  /// Lane k of the result is lane `Pick{}(k)` of `a` followed by `b`. Compilers make one instruction of it.
  template <class Pick>
  [[gnu::always_inline]] static type shuffled(const type& a, const type& b) {
    return picked<Pick>(a, b, std::make_integer_sequence<int, lanes>{});
  }

  /// Of complex numbers, each with its two parts exchanged.
  [[gnu::always_inline]] static type exchanged(type a) {
#ifdef __AVX512F__
    asm("" : "+v"(a));  // else GCC loads the floats of a vector in memory one by one
#endif
    return shuffled<OtherPart>(a, a);
  }
  /// One complex number, repeated.
  [[gnu::always_inline]] static type pairs_of(Value first, Value second) {
    return shuffled<InPairs>(first - type{}, second - type{});
  }

 private:
  struct OtherPart {
    constexpr int operator()(int lane) const { return lane ^ 1; }
  };
  struct InPairs {
    constexpr int operator()(int lane) const { return lane + lane % 2 * lanes; }
  };

  template <class Pick, int... Lane>
  [[gnu::always_inline]] static type picked(const type& a, const type& b,
                                            std::integer_sequence<int, Lane...> /*lanes*/) {
    return type{(Pick{}(Lane) < lanes ? a[Pick{}(Lane) % lanes] : b[Pick{}(Lane) % lanes])...};
  }
};

/// GCC would else load a vector again for each use, or lane by lane for a shuffle.
template <class Vector>
[[gnu::always_inline]] inline Vector in_register(Vector loaded) {
#ifdef __AVX2__
  asm("" : "+v"(loaded));
#elif defined(__aarch64__)
  asm("" : "+w"(loaded));
#endif
  return loaded;
}

// For a vector or a scalar. nvcc refuses a vector in any function that the device may also call.
template <class Value>
[[gnu::always_inline]] inline Value load_unaligned(const void* address) {
  Value value;
  std::memcpy(&value, address, sizeof(Value));
  return value;
}

template <class Value>
[[gnu::always_inline]] inline void store_unaligned(void* address, const Value& value) {
  std::memcpy(address, &value, sizeof(Value));
}

}  // namespace weft::detail
