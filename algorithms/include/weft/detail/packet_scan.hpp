#pragma once

// How a GPU thread looks at a probe: in units of one element, or of one 16-byte packet where the inputs allow it.

#include <cstring>
#include <weft/detail/probes.hpp>

namespace weft::detail {

/// Unit u covers the `width` indices from `begin + u * width`. `load` and `has_hit` are apart so that loads overlap.
template <class Probe>
struct ElementScan {
  static constexpr int width = 1;
  static constexpr int per_thread = 8 / Probe::inputs;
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

/// `begin` is at a packet boundary of the first input. The second is read as whole packets too, and shifted into line.
template <class Probe>
struct PacketScan {
  using A = value_of<decltype(Probe::a)>;
  static constexpr int width = packet_bytes / sizeof(A);
  static constexpr int per_thread = 4 / Probe::inputs;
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
    const auto a = unpacked<A>(loaded.a);
    bool hit = false;
    if constexpr (Probe::inputs == 2) {
      const auto b = unpacked<value_of<decltype(Probe::b)>>(shifted(loaded.b_low, loaded.b_high, shift()));
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) hit |= probe.test(a.at[k], b.at[k]);
    } else {
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) hit |= static_cast<bool>(probe.test(a.at[k]));
    }
    return hit;
  }
};

template <class V, class T = value_of<V>>
inline constexpr bool comes_in_packets = is_strided<V> && sizeof(T) == alignof(T) && sizeof(T) <= packet_bytes &&
                                         std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T>;

template <class Probe>
inline constexpr bool may_use_packets = false;
template <class Test, class A>
inline constexpr bool may_use_packets<ProbeOne<Test, A>> = comes_in_packets<A>;
template <class Test, class A, class B>
inline constexpr bool may_use_packets<ProbeTwo<Test, A, B>> =
    comes_in_packets<A> && comes_in_packets<B> && sizeof(value_of<A>) == sizeof(value_of<B>);

template <class Probe>
bool has_unit_strides(const Probe& probe) {
  if constexpr (Probe::inputs == 2) {
    if (probe.b.stride(0) != 1) return false;
  }
  return probe.a.stride(0) == 1;
}

}  // namespace weft::detail
