#pragma once

// How a GPU thread looks at a probe: in units of one element, or of one 16-byte packet where the inputs allow it.

#include <cstring>
#include <weft/detail/base/packet.hpp>
#include <weft/detail/search/probes.hpp>

namespace weft::detail {

/// Unit u covers the `width` indices from `begin + u * width`. `load` and `has_hit` are apart so that loads overlap.
template <class Probe>
struct ElementScan {
  static constexpr int width = 1;
  static constexpr int loads_in_flight = 8;
  static constexpr int per_thread = loads_in_flight / Probe::inputs;
  using Loaded = bool;
  Probe probe;
  index_t begin;

  KOKKOS_FORCEINLINE_FUNCTION Loaded load(index_t unit) const { return probe(begin + unit); }
  KOKKOS_FORCEINLINE_FUNCTION bool has_hit(Loaded hit) const { return hit; }
};

using Words = Packet<std::uint32_t, packet_bytes / 4>;

/// The 16 bytes that start `shift` bytes into `low` and run on into `high`.
KOKKOS_FORCEINLINE_FUNCTION Words shifted(const Words& low, const Words& high, int shift) {
  std::uint32_t word[8] = {low.at[0], low.at[1], low.at[2], low.at[3], high.at[0], high.at[1], high.at[2], high.at[3]};
  // Selects, since a run-time index would move the array out of registers.
  WEFT_UNROLL
  for (int w = 0; w < 6; ++w) word[w] = (shift & 8) != 0 ? word[w + 2] : word[w];
  WEFT_UNROLL
  for (int w = 0; w < 5; ++w) word[w] = (shift & 4) != 0 ? word[w + 1] : word[w];
  Words result;
  WEFT_UNROLL
  for (int w = 0; w < 4; ++w) {
    result.at[w] = static_cast<std::uint32_t>((std::uint64_t{word[w + 1]} << 32 | word[w]) >> (8 * (shift & 3)));
  }
  return result;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto unpacked(const Words& words) {
  Packet<T, packet_bytes / sizeof(T)> values;
  memcpy(static_cast<void*>(&values), &words, packet_bytes);
  return values;
}

/// Taking a packet apart into bytes is slower than memory, so plain equality of bytes works on whole words.
template <class T>
inline constexpr bool is_byte = sizeof(T) == 1 && (std::is_integral_v<T> || std::is_same_v<T, std::byte>);

template <class Test>
inline constexpr bool seeks_integer = false;
template <class Value>
inline constexpr bool seeks_integer<EqualTo<Value>> = std::is_integral_v<Value>;

KOKKOS_FORCEINLINE_FUNCTION bool has_byte(const Words& words, std::uint8_t byte) {
  std::uint32_t borrows = 0;
  WEFT_UNROLL
  for (const std::uint32_t word : words.at) {
    const std::uint32_t zero_at_match = word ^ byte * 0x01010101U;
    borrows |= (zero_at_match - 0x01010101U) & ~zero_at_match;
  }
  return (borrows & 0x80808080U) != 0;
}

/// `begin` is at a packet boundary of the first input. The second is read as whole packets too, and shifted into line.
template <class Probe>
struct PacketScan {
  using A = value_of<decltype(Probe::a)>;
  static constexpr int width = packet_bytes / sizeof(A);
  static constexpr int loads_in_flight = 4;
  static constexpr int per_thread = loads_in_flight / Probe::inputs;
  struct Loaded {
    Words a, b_low, b_high;
  };
  Probe probe;
  index_t begin;

  KOKKOS_FORCEINLINE_FUNCTION int shift() const {
    return static_cast<int>(misalignment(probe.b.data() + begin, packet_bytes));
  }

  KOKKOS_FORCEINLINE_FUNCTION Loaded load(index_t unit) const {
    Loaded loaded{reinterpret_cast<const Words*>(probe.a.data() + begin)[unit], {}, {}};
    if constexpr (Probe::inputs == 2) {
      const auto* b = reinterpret_cast<const Words*>(reinterpret_cast<const char*>(probe.b.data() + begin) - shift());
      loaded.b_low = b[unit];
      if (shift() != 0) loaded.b_high = b[unit + 1];
    }
    return loaded;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_hit(const Loaded& loaded) const {
    using Test = decltype(Probe::test);
    [[maybe_unused]] const auto a = unpacked<A>(loaded.a);
    bool hit = false;
    if constexpr (Probe::inputs == 2) {
      using B = value_of<decltype(Probe::b)>;
      const Words aligned = shifted(loaded.b_low, loaded.b_high, shift());
      if constexpr (is_byte<A> && std::is_same_v<A, B> && std::is_same_v<Test, Not<Equal>>) {
        WEFT_UNROLL
        for (int w = 0; w < packet_bytes / 4; ++w) hit |= loaded.a.at[w] != aligned.at[w];
      } else {
        const auto b = unpacked<B>(aligned);
        WEFT_UNROLL
        for (int k = 0; k < width; ++k) hit |= probe.test(a.at[k], b.at[k]);
      }
    } else if constexpr (is_byte<A> && seeks_integer<Test>) {
      const auto sought = static_cast<A>(probe.test.value);
      hit = probe.test(sought) && has_byte(loaded.a, static_cast<std::uint8_t>(sought));
    } else {
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) hit |= satisfies(probe.test, a.at[k]);
    }
    return hit;
  }
};

template <class V, class T = value_of<V>>
inline constexpr bool comes_in_packets =
    is_strided<V> && sizeof(T) == alignof(T) &&
    sizeof(T) <= packet_bytes&& std::is_trivially_copyable_v<T>&& std::is_default_constructible_v<T>;

template <class Probe>
inline constexpr bool may_use_packets = false;
template <class Test, class A>
inline constexpr bool may_use_packets<ProbeOne<Test, A>> = comes_in_packets<A>;
template <class Test, class A, class B>
inline constexpr bool may_use_packets<ProbeTwo<Test, A, B>> = comes_in_packets<A>&& comes_in_packets<B> &&
                                                              sizeof(value_of<A>) == sizeof(value_of<B>);

template <class Probe>
bool has_unit_strides(const Probe& probe) {
  if constexpr (Probe::inputs == 2) {
    if (probe.b.stride(0) != 1) return false;
  }
  return probe.a.stride(0) == 1;
}

}  // namespace weft::detail
