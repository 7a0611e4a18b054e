#pragma once

// What the lanes of a sub-group do together. Each lane must make each call.

#include <Kokkos_BitManipulation.hpp>
#include <cstdint>
#include <cstring>
#include <weft/detail/base/pragmas.hpp>
#include <weft/detail/gpu/limits.hpp>
#include <weft/detail/gpu/native.hpp>

namespace weft::detail {

/// The `warp_size` lanes of a warp. It is passed as a value, since on other hardware it may be half of a wavefront.
class SubGroup {
 public:
  KOKKOS_FUNCTION explicit SubGroup(int lane) : m_lane(lane) {}

  KOKKOS_FORCEINLINE_FUNCTION int lane() const { return m_lane; }

  /// The `value` of lane `source` modulo `warp_size`.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value shuffle(Value value, int source) const {
    if constexpr (std::is_arithmetic_v<Value>) {
      value = native::shuffle(value, source);
    } else if constexpr (requires { value.imag(); }) {
      value = Value(shuffle(value.real(), source), shuffle(value.imag(), source));
    } else {
      std::uint32_t words[(sizeof(Value) + 3) / 4] = {};
      memcpy(words, static_cast<const void*>(&value), sizeof(Value));
      for (std::uint32_t& word : words) word = shuffle(word, source);
      memcpy(static_cast<void*>(&value), words, sizeof(Value));
    }
    return value;
  }

  /// One bit for each lane, set where `flag` is.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t ballot(bool flag) const { return native::ballot(flag); }
  KOKKOS_FORCEINLINE_FUNCTION bool any(bool flag) const { return ballot(flag) != 0; }

  /// One bit for each lane, set where its low byte equals this lane's.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t match_byte(unsigned byte) const {
    std::uint32_t alike = ~0U;
    WEFT_UNROLL
    for (int bit = 0; bit < 8; ++bit) alike &= native::agreeing(byte, 1U << bit);
    return alike;
  }

  /// How many of the lanes before this one have their bit set.
  KOKKOS_FORCEINLINE_FUNCTION int count_before(std::uint32_t bits) const {
    return Kokkos::Experimental::popcount_builtin(bits & ((1U << m_lane) - 1));
  }

  /// Orders the lanes' accesses to memory.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { native::sub_group_barrier(); }

  /// Folds each aligned group of `lanes` lanes, a power of two, by halves. Each of them gets the result.
  template <class Value, class Combine>
  KOKKOS_FORCEINLINE_FUNCTION Value reduce(Value value, const Combine& combine, int lanes = warp_size) const {
    for (int half = lanes / 2; half > 0; half /= 2) value = combine(value, shuffle(value, m_lane ^ half));
    return value;
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value sum(Value value, int lanes = warp_size) const {
    const auto add = [](const Value& a, const Value& b) -> Value { return a + b; };
    return reduce(value, add, lanes);
  }

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION Value inclusive_sum(Value value) const {
    WEFT_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const Value earlier = shuffle(value, m_lane - distance);
      if (m_lane >= distance) value += earlier;
    }
    return value;
  }

 private:
  int m_lane;
};

}  // namespace weft::detail
