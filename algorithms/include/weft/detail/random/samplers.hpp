#pragma once

// From Philox's bits to values. A seed keeps its values in every release, so none of this arithmetic may change.

#include <Kokkos_BitManipulation.hpp>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/random/philox.hpp>
#include <weft/distributions.hpp>

namespace weft::detail {

/// The bits that one value takes.
template <class Value>
using WordFor = std::conditional_t<sizeof(Value) == 8, std::uint64_t, std::uint32_t>;

/// The values that one Philox block gives.
template <class Value>
inline constexpr int per_block = sizeof(Value) == 8 ? 2 : 4;

template <class Value>
using RandomBlock = AlignedVector<Value, per_block<Value>>;

template <class Value>
concept RandomReal = std::is_same_v<Value, float> || std::is_same_v<Value, double>;

/// The top 52 bits, or 24 for a float, as a fraction in [0, 1).
KOKKOS_FORCEINLINE_FUNCTION double fraction(std::uint64_t word) {
  return Kokkos::Experimental::bit_cast_builtin<double>(std::uint64_t{0x3FF} << 52 | word >> 12) - 1.0;
}
KOKKOS_FORCEINLINE_FUNCTION float fraction(std::uint32_t word) {
  return static_cast<float>(static_cast<std::int32_t>(word >> 8)) * 0x1p-24F;
}

/// `fault(distribution)` is the rule that its parameters break, or null.
template <class Distribution>
class Sampler {
  static_assert(sizeof(Distribution) == 0,
                "weft: the distribution must be Uniform of float, double or an integer, or Normal of float or double");

 public:
  KOKKOS_FUNCTION static const char* fault(const Distribution& distribution);
  KOKKOS_FUNCTION explicit Sampler(const Distribution& distribution);
  KOKKOS_FUNCTION RandomBlock<typename Distribution::value_type> operator()(const RandomBits& bits, const Rng& rng,
                                                                            std::uint64_t block) const;
};

template <RandomReal Value>
class Sampler<Uniform<Value>> {
 public:
  KOKKOS_FUNCTION static const char* fault(const Uniform<Value>& range) {
    const bool valid = Kokkos::isfinite(range.lo) && Kokkos::isfinite(range.hi) && range.lo <= range.hi;
    return valid ? nullptr : "Uniform needs finite bounds with lo <= hi";
  }

  KOKKOS_FUNCTION explicit Sampler(const Uniform<Value>& range)
      : m_halved(!Kokkos::isfinite(range.hi - range.lo)),
        m_lo(m_halved ? range.lo / 2 : range.lo),
        m_width((m_halved ? range.hi / 2 : range.hi) - m_lo),
        m_top(Kokkos::nextafter(range.hi, range.lo)) {}

  KOKKOS_FORCEINLINE_FUNCTION Value from_word(WordFor<Value> word) const {
    const Value value = Kokkos::fma(fraction(word), m_width, m_lo) * (m_halved ? Value{2} : Value{1});
    return value < m_top ? value : m_top;  // rounding can reach hi
  }

  KOKKOS_FORCEINLINE_FUNCTION RandomBlock<Value> operator()(const RandomBits& bits, const Rng& /*rng*/,
                                                            std::uint64_t /*block*/) const {
    RandomBlock<Value> values;
    WEFT_UNROLL
    for (int k = 0; k < per_block<Value>; ++k) values.at[k] = from_word(bits.lane<WordFor<Value>>(k));
    return values;
  }

 private:
  bool m_halved;  // where hi - lo overflows
  Value m_lo;
  Value m_width;
  Value m_top;
};

template <class Value>
concept RandomInteger = std::is_integral_v<Value> && !std::is_same_v<Value, bool> && sizeof(Value) <= 8;

/// Of a product.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t high_half(std::uint32_t a, std::uint32_t b) {
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> 32);
}
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t high_half(std::uint64_t a, std::uint64_t b) {
#ifdef __SYCL_DEVICE_ONLY__
  return sycl::mul_hi(a, b);
#else
  return static_cast<std::uint64_t>(__uint128_t{a} * b >> 64);
#endif
}

/// Lemire's method: the high half of word * range, drawn again where the low half would make it biased.
template <RandomInteger Value>
class Sampler<Uniform<Value>> {
  using Word = WordFor<Value>;

 public:
  KOKKOS_FUNCTION static const char* fault(const Uniform<Value>& range) {
    return range.lo <= range.hi ? nullptr : "Uniform needs lo <= hi";
  }

  KOKKOS_FUNCTION explicit Sampler(const Uniform<Value>& range)
      : m_lo(widened(range.lo)),
        m_range(widened(range.hi) - m_lo),
        m_biased_below(m_range == 0 ? 0 : (0 - m_range) % m_range) {}

  KOKKOS_FORCEINLINE_FUNCTION RandomBlock<Value> operator()(const RandomBits& bits, const Rng& rng,
                                                            std::uint64_t block) const {
    constexpr std::uint64_t retry_step = 0xA0761D6478BD642F;  // odd, and unlike the steps of common seed sequences
    RandomBlock<Value> values;
    WEFT_UNROLL
    for (int k = 0; k < per_block<Value>; ++k) {
      Word word = bits.lane<Word>(k);
      for (std::uint64_t key = rng.seed; is_biased(word);) {
        key += retry_step;
        word = philox(block, rng.stream, key).lane<Word>(k);
      }
      values.at[k] = from_fair_word(word);
    }
    return values;
  }

  /// Whether the word must be drawn again.
  KOKKOS_FORCEINLINE_FUNCTION bool is_biased(Word word) const { return word * m_range < m_biased_below; }
  KOKKOS_FORCEINLINE_FUNCTION Value from_fair_word(Word word) const {
    return static_cast<Value>(m_lo + detail::high_half(word, m_range));
  }

 private:
  KOKKOS_FUNCTION static Word widened(Value value) { return static_cast<Word>(+value); }

  Word m_lo;
  Word m_range;
  Word m_biased_below;
};

/// The cosine and sine of `turns` whole turns, each to a few ulp even near its zeros.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void point_on_circle(Value turns, Value& cosine, Value& sine) {
#ifdef WEFT_HAS_SINCOSPI
  if constexpr (std::is_same_v<Value, float>) {
    sincospif(2 * turns, &sine, &cosine);
  } else {
    sincospi(2 * turns, &sine, &cosine);
  }
#else
  const int quarter = static_cast<int>(Kokkos::round(4 * turns));
  const Value angle = (turns - static_cast<Value>(quarter) / 4) * (2 * Kokkos::numbers::pi_v<Value>);
  const Value quarters[4] = {Kokkos::cos(angle), Kokkos::sin(angle), -Kokkos::cos(angle), -Kokkos::sin(angle)};
  cosine = quarters[(4 - quarter) % 4];
  sine = quarters[(5 - quarter) % 4];
#endif
}

/// Box and Muller's method: each pair of words gives a pair of values.
template <RandomReal Value>
class Sampler<Normal<Value>> {
 public:
  KOKKOS_FUNCTION static const char* fault(const Normal<Value>& normal) {
    const bool valid = Kokkos::isfinite(normal.mean) && Kokkos::isfinite(normal.sd) && normal.sd >= 0;
    return valid ? nullptr : "Normal needs a finite mean and a finite sd >= 0";
  }

  KOKKOS_FUNCTION explicit Sampler(const Normal<Value>& normal) : m_normal(normal) {}

  KOKKOS_FORCEINLINE_FUNCTION RandomBlock<Value> operator()(const RandomBits& bits, const Rng& /*rng*/,
                                                            std::uint64_t /*block*/) const {
    RandomBlock<Value> values;
    WEFT_UNROLL
    for (int k = 0; k < per_block<Value>; k += 2) {
      const Value radius = Kokkos::sqrt(-2 * Kokkos::log(above_zero(bits.lane<WordFor<Value>>(k))));
      Value cosine;
      Value sine;
      detail::point_on_circle(fraction(bits.lane<WordFor<Value>>(k + 1)), cosine, sine);
      values.at[k] = Kokkos::fma(radius * cosine, m_normal.sd, m_normal.mean);
      values.at[k + 1] = Kokkos::fma(radius * sine, m_normal.sd, m_normal.mean);
    }
    return values;
  }

 private:
  /// In (0, 1]. A float uses all 32 bits, since small values make the tails.
  KOKKOS_FORCEINLINE_FUNCTION static double above_zero(std::uint64_t word) { return 1.0 - fraction(word); }
  KOKKOS_FORCEINLINE_FUNCTION static float above_zero(std::uint32_t word) {
    return Kokkos::fma(static_cast<float>(word), 0x1p-32F, 0x1p-33F);
  }

  Normal<Value> m_normal;
};

/// Element k of a block, by selects: a run-time index would move the block out of registers.
template <class Value, int Count>
KOKKOS_FORCEINLINE_FUNCTION Value pick(const AlignedVector<Value, Count>& block, int k) {
  Value value = block.at[0];
  WEFT_UNROLL
  for (int lane = 1; lane < Count; ++lane) value = k == lane ? block.at[lane] : value;
  return value;
}

/// The values of one distribution, seed and stream. Value p is lane p % width of block p / width.
template <class Distribution>
struct RandomSequence {
  using Value = typename Distribution::value_type;
  static constexpr int width = per_block<Value>;
  static constexpr std::uint64_t block_mask = ~std::uint64_t{0} / width;

  Sampler<Distribution> sampler;
  Rng rng;

  /// Places wrap at 2^64.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t place(index_t index) const {
    return rng.offset + static_cast<std::uint64_t>(index);
  }
  KOKKOS_FORCEINLINE_FUNCTION int lane_of(index_t index) const { return static_cast<int>(place(index) % width); }
  KOKKOS_FORCEINLINE_FUNCTION RandomBlock<Value> block(std::uint64_t number) const {
    return sampler(philox(number & block_mask, rng.stream, rng.seed), rng, number & block_mask);
  }
  KOKKOS_FORCEINLINE_FUNCTION RandomBlock<Value> block_of(index_t index) const { return block(place(index) / width); }
  KOKKOS_FORCEINLINE_FUNCTION Value operator[](index_t index) const {
    return detail::pick(block_of(index), lane_of(index));
  }
};

}  // namespace weft::detail
