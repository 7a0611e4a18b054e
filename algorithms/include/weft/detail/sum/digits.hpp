#pragma once

// How a term becomes integers, whose sums no order can change.
//
// The exponents of reals are cut into *levels* of 32. A sum takes the level of its largest term, and keeps a few signed
// *digits* of 32 bits from there down. Each term is rounded to the last of them, to nearest, and the total is rounded
// once. A digit's value depends only on its term and its place. So a sum that meets a larger term drops its lowest
// digits, and is then as if it had had that level from the start.

#include <Kokkos_BitManipulation.hpp>
#include <limits>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/sum/integers.hpp>

namespace weft::detail {

/// A digit lies in [-2^31, 2^31], so a word of 64 bits takes so many terms without a carry.
inline constexpr index_t max_terms_in_word = (index_t{1} << 32) - 1;

/// `Scaled` is a term in units of its level's first digit. Digits are numbered from that one down.
template <class Number>
struct Digits;

/// Integers have one level, and lose nothing.
template <std::integral Integer>
struct Digits<Integer> {
  static constexpr int count = std::numeric_limits<Integer>::digits / 32 + 1;
  using Scaled = Integer;

  KOKKOS_FORCEINLINE_FUNCTION static int level_of(Integer /*term*/) { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static Scaled scaled(Integer term, int /*level*/) { return term; }
  KOKKOS_FORCEINLINE_FUNCTION static bool is_exact(Integer /*term*/, Scaled /*scaled*/) { return true; }

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t digit(Scaled term, int number) {
    const auto low = static_cast<std::int32_t>(term);  // NOLINT(bugprone-signed-char-misuse): it is a number
    if (number == count - 1) return low;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): likewise
    const std::int64_t high = (Int128(term) >> 32).as<std::int64_t>() + (low < 0 ? 1 : 0);
    if (count < 3) return high;
    return number == 1 ? static_cast<std::int32_t>(high) : (high + (std::int64_t{1} << 31)) >> 32;
  }

  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Scaled term, Word (&sums)[count]) {
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) sums[k] += digit(term, k);
  }

  template <class Target, class Word>
  KOKKOS_FUNCTION static Int128 total(const Word (&sums)[count], int /*level*/) {
    Int128 sum = 0;
    for (int k = 0; k < count; ++k) sum = (sum << 32) + sums[k];
    return sum;
  }
};

/// What the reals of each width share. At `special_level` the first digit counts the terms that are +infinity, and the
/// second those that are -infinity. A NaN counts as both.
template <class Real, class Wide>
struct RealDigits {
  /// The last lies 64 bits or more below the largest term for a float, and 96 for a double.
  static constexpr int count = (std::numeric_limits<Real>::digits + 31) / 32 + 2;
  static constexpr int special_level = 1 << 20;
  using Scaled = Wide;

  /// Whether the digits surely hold all of a term.
  KOKKOS_FORCEINLINE_FUNCTION static bool is_exact(Real term, Scaled scaled) {
    constexpr double least = 1.0 / (std::uint64_t{1} << (32 * (count - 1) - std::numeric_limits<Real>::digits + 1));
    return term == 0 || Kokkos::abs(scaled) >= least;
  }

 protected:
  KOKKOS_FORCEINLINE_FUNCTION static Scaled counted(Real term) {
    using Kokkos::Experimental::finite_max_v;
    return (term <= finite_max_v<Real> ? 0 : 1) + (term >= -finite_max_v<Real> ? 0 : 0x1p-32);
  }

  template <class Target, class Word>
  KOKKOS_FUNCTION static Target special_total(const Word (&sums)[count]) {
    constexpr Target infinity = Kokkos::Experimental::infinity_v<Target>;
    if (sums[0] != 0 && sums[1] != 0) return Kokkos::Experimental::quiet_NaN_v<Target>;
    return sums[0] != 0 ? infinity : sums[1] != 0 ? -infinity : 0;
  }

  /// Makes each sum a digit in [0, 2^32), and returns what the first carries.
  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t carry_through(const Word (&sums)[count], std::uint64_t* digits) {
    Word carry = 0;
    WEFT_UNROLL
    for (int k = count - 1; k >= 0; --k) {
      carry += sums[k];
      digits[k] = Int128(carry).as<std::uint32_t>();
      carry = carry >> 32;
    }
    return Int128(carry).as<std::int64_t>();
  }
};

/// A float passes for a double. Level 31 is [2^-15, 2^17), so that the numbers near 1 have one level.
template <class Real>
requires std::is_same_v<Real, float> || std::is_same_v<Real, double>
struct Digits<Real> : RealDigits<Real, double> {
  using Base = RealDigits<Real, double>;
  using Base::count;
  using Base::special_level;

  /// It ascends with the level, and is quicker to find.
  KOKKOS_FORCEINLINE_FUNCTION static int magnitude_of(double term) {
    return static_cast<int>(Kokkos::bit_cast<std::uint64_t>(term) >> 32) & 0x7FFFFFFF;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int level_at(int magnitude) {
    const int exponent = magnitude >> 20;
    return exponent == 0x7FF ? special_level : Kokkos::max(exponent - 16, 0) >> 5;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int level_of(Real term) { return level_at(magnitude_of(term)); }

  KOKKOS_FORCEINLINE_FUNCTION static double scale_of(int level) { return two_to(-unit_exponent(level)); }
  KOKKOS_FORCEINLINE_FUNCTION static double scaled(Real term, int level) {
    return level == special_level ? Base::counted(term) : term * scale_of(level);
  }

  /// All the digits. Adding a shifter rounds to a digit's unit, and leaves the digit in the low bits of the result.
  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION static void add(double rest, Word (&sums)[count]) {
    double shifter = first_shifter;
    WEFT_UNROLL
    for (int k = 0; k < count; ++k, shifter *= 0x1p-32) {
      const double shifted = rest + shifter;
      sums[k] += Kokkos::bit_cast<std::int64_t>(shifted) - Kokkos::bit_cast<std::int64_t>(shifter);
      rest -= shifted - shifter;
    }
  }

  /// One of them alone.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t digit(double scaled, int number) {
    const double above = scaled * two_to(32 * (number - 1));
    return Kokkos::bit_cast<std::int64_t>((above - std::rint(above)) * 0x1p32 + first_shifter) -
           Kokkos::bit_cast<std::int64_t>(double{first_shifter});
  }

  template <class Target, class Word>
  KOKKOS_FUNCTION static Target total(const Word (&sums)[count], int level) {
    if (level == special_level) return Base::template special_total<Target>(sums);
    std::uint64_t digits[4] = {};
    std::int64_t high = Base::carry_through(sums, digits);
    std::uint64_t middle = digits[0] << 32 | digits[1];
    std::uint64_t low = digits[2] << 32 | digits[3];
    int exponent = unit_exponent(level) + 32;
    WEFT_UNROLL
    for (int k = 0; k < 2; ++k) {
      if (high != static_cast<std::int64_t>(middle) >> 63) break;
      high = static_cast<std::int64_t>(middle), middle = low, low = 0, exponent -= 64;
    }
    // The leading 63 bits, made odd if any later one is set, round as the whole would.
    const int shift = Kokkos::Experimental::countl_zero_builtin(static_cast<std::uint64_t>(high ^ high >> 63)) - 1;
    const std::uint64_t leading = static_cast<std::uint64_t>(high) << shift | middle >> 1 >> (63 - shift) |
                                  ((middle << shift | low) != 0 ? 1 : 0);
    exponent -= shift;
    const double rounded = static_cast<Target>(static_cast<std::int64_t>(leading));
    return static_cast<Target>(rounded * two_to(exponent / 2) * two_to(exponent - exponent / 2));
  }

 private:
  static constexpr double first_shifter = 0x1.8p52;

  KOKKOS_FORCEINLINE_FUNCTION static int unit_exponent(int level) { return 32 * level - 1006; }
  KOKKOS_FORCEINLINE_FUNCTION static double two_to(int exponent) {
    return Kokkos::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }
};

/// Its format varies, so it goes through the library's functions. Its total may be rounded twice.
template <class Real>
requires std::is_same_v<Real, long double>
struct Digits<Real> : RealDigits<Real, Real> {
  using Base = RealDigits<Real, Real>;
  using Base::count;
  using Base::special_level;

  KOKKOS_FUNCTION static int level_of(Real term) {
    return !Kokkos::isfinite(term) ? special_level : term == 0 ? 0 : (ilogbl(term) + 1 - unit_exponent(0)) / 32;
  }
  KOKKOS_FUNCTION static Real scaled(Real term, int level) {
    return level == special_level ? Base::counted(term) : ldexpl(term, -unit_exponent(level));
  }
  KOKKOS_FUNCTION static std::int64_t digit(Real scaled, int number) {
    const Real above = ldexpl(scaled, 32 * (number - 1));
    return llrintl((above - rintl(above)) * 0x1p32);
  }
  template <class Word>
  KOKKOS_FUNCTION static void add(Real scaled, Word (&sums)[count]) {
    for (int k = 0; k < count; ++k) sums[k] += digit(scaled, k);
  }

  template <class Target, class Word>
  KOKKOS_FUNCTION static Target total(const Word (&sums)[count], int level) {
    if (level == special_level) return Base::template special_total<Target>(sums);
    std::uint64_t digits[count];
    auto sum = static_cast<Real>(Base::carry_through(sums, digits));
    for (const std::uint64_t digit : digits) sum = sum * 0x1p32 + static_cast<Real>(digit);
    return static_cast<Target>(ldexpl(sum, unit_exponent(level) - 32 * count + 32));
  }

 private:
  KOKKOS_FUNCTION static int unit_exponent(int level) { return 32 * level - 16512; }
};

}  // namespace weft::detail
