#pragma once

// How a thread looks at a probe: in units of one element, or of one 16-byte vector where the inputs allow it.

#include <cstring>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/search/probes.hpp>

namespace weft::detail {

/// Unit u covers the `width` indices from `begin + u * width`. `load` and `has_hit` are apart so that loads overlap.
template <class Probe>
struct ElementScan {
  static constexpr int width = 1;
  /// Eight elements of a byte or two would not cover the latency. A user's test is not unrolled further.
  static constexpr int loads_in_flight =
      weight_of<decltype(Probe::test)> == 1 ? max(8, 32 / sizeof(value_of<decltype(Probe::a)>)) : 8;
  static constexpr int per_thread = loads_in_flight / Probe::inputs;
  using Loaded = bool;
  Probe probe;
  index_t begin;

  KOKKOS_FORCEINLINE_FUNCTION Loaded load(index_t unit) const { return probe(begin + unit); }
  KOKKOS_FORCEINLINE_FUNCTION bool has_hit(Loaded hit) const { return hit; }
};

/// The host's compiler may assume that different types share no bytes. A device's needs the type to know the alignment.
KOKKOS_FORCEINLINE_FUNCTION Words load_words(const void* first, index_t unit) {
#ifdef WEFT_DEVICE_PASS
  return static_cast<const Words*>(first)[unit];
#else
  Words words;
  std::memcpy(&words, static_cast<const Words*>(first) + unit, sizeof(Words));
  return words;
#endif
}

template <class Element>
KOKKOS_FORCEINLINE_FUNCTION auto unpacked(const Words& words) {
  AlignedVector<Element, vector_access_bytes / sizeof(Element)> values;
  memcpy(static_cast<void*>(&values), &words, vector_access_bytes);
  return values;
}

/// Taking a vector apart into bytes is slower than memory, so plain equality of bytes works on whole words.
template <class Element>
inline constexpr bool is_byte = sizeof(Element) == 1 &&
                                (std::is_integral_v<Element> || std::is_same_v<Element, std::byte>);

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

/// `begin` is at a vector boundary of the first input. The second is read as whole vectors too, and shifted into line.
template <class Probe>
struct VectorScan {
  using First = value_of<decltype(Probe::a)>;
  static constexpr int width = vector_access_bytes / sizeof(First);
  static constexpr int loads_in_flight = 4;
  static constexpr int per_thread = loads_in_flight / Probe::inputs;
  struct Loaded {
    Words a, b_low, b_high;
  };
  Probe probe;
  index_t begin;

  KOKKOS_FORCEINLINE_FUNCTION int shift() const {
    return static_cast<int>(detail::misalignment(probe.b.data() + begin, vector_access_bytes));
  }

  KOKKOS_FORCEINLINE_FUNCTION Loaded load(index_t unit) const {
    Loaded loaded{detail::load_words(probe.a.data() + begin, unit), {}, {}};
    if constexpr (Probe::inputs == 2) {
      const char* b = reinterpret_cast<const char*>(probe.b.data() + begin) - shift();
      loaded.b_low = detail::load_words(b, unit);
      if (shift() != 0) loaded.b_high = detail::load_words(b, unit + 1);
    }
    return loaded;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_hit(const Loaded& loaded) const {
    using Test = decltype(Probe::test);
    [[maybe_unused]] const auto a = detail::unpacked<First>(loaded.a);
    bool hit = false;
    if constexpr (Probe::inputs == 2) {
      using Second = value_of<decltype(Probe::b)>;
      const Words aligned = shifted(loaded.b_low, loaded.b_high, shift());
      if constexpr (is_byte<First> && std::is_same_v<First, Second> && std::is_same_v<Test, Not<Equal>>) {
        WEFT_UNROLL
        for (int w = 0; w < vector_access_bytes / 4; ++w) hit |= loaded.a.at[w] != aligned.at[w];
      } else {
        const auto b = detail::unpacked<Second>(aligned);
        WEFT_UNROLL
        for (int k = 0; k < width; ++k) hit |= probe.test(a.at[k], b.at[k]);
      }
    } else if constexpr (is_byte<First> && seeks_integer<Test>) {
      const auto sought = static_cast<First>(probe.test.value);
      hit = probe.test(sought) && has_byte(loaded.a, static_cast<std::uint8_t>(sought));
    } else {
      WEFT_UNROLL
      for (int k = 0; k < width; ++k) hit |= detail::satisfies(probe.test, a.at[k]);
    }
    return hit;
  }
};

template <class Operand, class Element = value_of<Operand>>
inline constexpr bool comes_in_vectors =
    is_strided<Operand> && sizeof(Element) == alignof(Element) &&
    sizeof(Element) <=
        vector_access_bytes&& std::is_trivially_copyable_v<Element>&& std::is_default_constructible_v<Element>;

template <class Probe>
inline constexpr bool may_use_vectors = false;
template <class Test, class First>
inline constexpr bool may_use_vectors<ProbeOne<Test, First>> = comes_in_vectors<First>;
template <class Test, class First, class Second>
inline constexpr bool may_use_vectors<ProbeTwo<Test, First, Second>> =
    comes_in_vectors<First>&& comes_in_vectors<Second> && sizeof(value_of<First>) == sizeof(value_of<Second>);

template <class Probe>
bool has_unit_strides(const Probe& probe) {
  if constexpr (Probe::inputs == 2) {
    if (probe.b.stride(0) != 1) return false;
  }
  return probe.a.stride(0) == 1;
}

/// The indices before a scan's first unit, which one thread or team searches on their own.
inline constexpr index_t search_head = 256;

/// Calls `visit(scan)` with the widest scan that the inputs allow.
template <class Probe, class Visit>
void with_scan(const Probe& probe, const Visit& visit) {
  if constexpr (may_use_vectors<Probe>) {
    if (detail::has_unit_strides(probe)) {
      // From a whole cache line, so that neighbouring threads touch as few as they can.
      constexpr index_t line_bytes = 128;
      const index_t past_line =
          detail::misalignment(probe.a.data(), line_bytes) / bytes_of<typename VectorScan<Probe>::First>(1);
      return visit(VectorScan<Probe>{probe, search_head - past_line});
    }
  }
  visit(ElementScan<Probe>{probe, search_head});
}

/// A shifted vector reads into the next, so the last is left to the edges too.
template <class Scan>
index_t units_of(const Scan& scan) {
  return max(0, (scan.probe.size() - scan.begin) / Scan::width - 1);
}

}  // namespace weft::detail
