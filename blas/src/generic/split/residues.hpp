#pragma once

// Doubles from 8-bit residues, after Ozaki, Uchino and Imamura. Each line is scaled by a power of two and rounded to
// integers. Their product is found exactly, modulo each of several numbers up to 256, and then rebuilt by the Chinese
// remainder theorem. Where -1 has a square root j modulo m, a complex x + iy becomes the pair x + jy and x - jy, which
// multiply apart.
//
// The error, for lines a and b of k terms with L = |a| . |b|, and `steps` for the 1 / scale that each is rounded to:
// rounding moves each part of a by at most step(a) / 2, so by Cauchy and Schwarz the sum moves by at most
// sqrt(parts k) / 2 E, where E = step(a) norm(b) + step(b) norm(a). The guard requires 0.15 E <= u L, which makes that
// 3.4 sqrt(parts k) u L. Rebuilding adds 2 u L, and the total is under parts (k + 8) u L for each k. Rounding errors
// that are independent have a standard deviation of at most 1.5 u L.

#include <numeric>

#include "blas/src/generic/split/lines.hpp"

namespace weft::blas::detail {

/// An integer of 111 bits, in limbs that leave a double room for the sums of their multiples.
struct Limbs {
  static constexpr int bits = 37;
  static constexpr double base = index_t{1} << bits;
  double at[3] = {1, 0, 0};

  constexpr Limbs times(int factor) const {
    Limbs product;
    index_t carry = 0;
    for (int k = 0; k < 3; ++k) {
      const index_t limb = static_cast<index_t>(at[k]) * factor + carry;
      carry = k == 2 ? 0 : limb >> bits;
      product.at[k] = static_cast<double>(limb - (carry << bits));
    }
    return product;
  }
  KOKKOS_FUNCTION constexpr double value() const { return (at[2] * base + at[1]) * base + at[0]; }
};

template <class T>
class Residues {
  static constexpr int parts = parts_of<T>;
  /// Their product is over 2^110, so that a line's norm has 53.5 bits or more.
  static constexpr int count = is_complex<T> ? 15 : 14;

 public:
  using Piece = std::int8_t;
  using Sum = std::int32_t;
  static constexpr int planes = parts * count;
  static constexpr int pieces_of_term = 1;
  static constexpr int sums_of_element = 1;
  /// A call of the rebuilding takes at least so many sums from each plane.
  static constexpr int sums_in_call = 1;
  static constexpr index_t min_terms = 1;
  /// A sum of so many products of residues is within 2^28, and the workspace holds enough lines for wide tiles.
  static constexpr index_t max_terms = 16384 / parts;
  static constexpr float need_of_peaks = 0;

  static index_t chunks(index_t /*terms*/) { return 1; }

  constexpr Residues() {
    int moduli[count] = {};
    for (int found = 0, m = 256; found < count; --m) {
      bool suits = !is_complex<T> || root_of_minus_one(m) != 0;
      for (int k = 0; k < found; ++k) suits = suits && std::gcd(m, moduli[k]) == 1;
      if (suits) moduli[found++] = m;
    }
    for (int k = 0; k < count; ++k) {
      m_product = m_product.times(moduli[k]);
      m_moduli[k] = modulus_of(moduli, k);
    }
    m_reciprocal = 1 / m_product.value();
  }

  int modulus(int plane) const { return m_moduli[plane / parts].integer; }

  /// By Cauchy and Schwarz each sum then stays within half of the moduli's product. A term must also fit its digits.
  KOKKOS_FUNCTION int shift(double norm, double /*largest*/) const {
    return std::ilogb(Kokkos::fmin(Kokkos::sqrt(0.499 * m_product.value()), 0.999 * 0x1p55) / norm);
  }
  KOKKOS_FUNCTION static float need(double scaled_norm) { return static_cast<float>(0.15 * 0x1p53 / scaled_norm); }

  /// Calls `store(plane, 0, 0, pieces)` for each plane.
  template <class Store>
  KOKKOS_FORCEINLINE_FUNCTION void split(const Run<T>& values, const Line& line, Role /*any*/,
                                         const Store& store) const {
    Digits digits[Patch::run][parts];
    WEFT_UNROLL
    for (int k = 0; k < Patch::run; ++k) {
      digits[k][0] = Digits(Kokkos::real(values[k]) * line.scale<double>());
      if constexpr (is_complex<T>) digits[k][1] = Digits(values[k].imag() * line.scale<double>());
    }
    WEFT_UNROLL_BY(1)
    for (int number = 0; number < count; ++number) {
      const Modulus& modulus = m_moduli[number];
      AlignedVector<Piece, Patch::run> pieces[parts];
      WEFT_UNROLL
      for (int k = 0; k < Patch::run; ++k) {
        const float x = digits[k][0].weighted(modulus.places[0]);
        if constexpr (is_complex<T>) {
          const float jy = digits[k][1].weighted(modulus.places[1]);
          pieces[0].at[k] = modulus.residue(x + jy);
          pieces[1].at[k] = modulus.residue(x - jy);
        } else {
          pieces[0].at[k] = modulus.residue(x);
        }
      }
      WEFT_UNROLL
      for (int part = 0; part < parts; ++part) store(parts * number + part, 0, 0, pieces[part]);
    }
  }

  /// `sum(plane, 0)` is the element's sum in that plane.
  template <class Load>
  KOKKOS_FORCEINLINE_FUNCTION T rebuild(const Load& sum, const Line& a, const Line& b) const {
    Limbs totals[parts];
    WEFT_UNROLL
    for (Limbs& total : totals) total.at[0] = 0;
    WEFT_UNROLL
    for (int number = 0; number < count; ++number) {
      const Sum first = sum(parts * number, 0);
      if constexpr (is_complex<T>) {
        const Sum second = sum(parts * number + 1, 0);
        m_moduli[number].add(first + second, 0, totals[0]);
        m_moduli[number].add(first - second, 1, totals[1]);
      } else {
        m_moduli[number].add(first, 0, totals[0]);
      }
    }
    const auto unscaled = [&](const Limbs& total) {
      return reduced(total) * a.unscale<double>() * b.unscale<double>();
    };
    if constexpr (is_complex<T>) {
      return T(unscaled(totals[0]), unscaled(totals[1]));
    } else {
      return unscaled(totals[0]);
    }
  }

 private:
  /// A number rounded to an integer of 56 bits, as four digits from -2^13 to 2^13. Their sums with weights of at most
  /// 128 are exact in floats, which a GPU multiplies twice as fast as integers.
  struct Digits {
    static constexpr int bits = 14;
    static constexpr index_t base = 1 << bits;
    static constexpr index_t half = base / 2;
    float at[4];

    Digits() = default;
    KOKKOS_FORCEINLINE_FUNCTION explicit Digits(double value) {
      constexpr index_t halves = half * (1 + base * (1 + base * (1 + base)));
      const index_t biased = static_cast<index_t>(std::rint(value)) + halves;
      WEFT_UNROLL
      for (int k = 0; k < 4; ++k)
        at[k] = static_cast<float>(static_cast<int>((biased >> (bits * k) & (base - 1)) - half));
    }
    KOKKOS_FORCEINLINE_FUNCTION float weighted(const float (&places)[4]) const {
      return at[0] * places[0] + at[1] * places[1] + at[2] * places[2] + at[3] * places[3];
    }
  };

  struct Modulus {
    float places[parts][4] = {};  // the residue of each digit's place, and j times that
    float value = 0;
    float reciprocal = 0;
    int integer = 0;
    int multiplier = 0;       // 2^32 over the modulus
    Limbs units[parts] = {};  // what a residue of 1 adds to the real part, and to the imaginary part

    /// From -128 to 127. Adding `magic` rounds to an integer, and leaves that in the low bits.
    KOKKOS_FORCEINLINE_FUNCTION Piece residue(float number) const {
      constexpr float magic = 0x1.8p23F;
      const float quotient = (number * reciprocal + magic) - magic;
      return static_cast<Piece>(Kokkos::Experimental::bit_cast_builtin<int>((number - quotient * value) + magic));
    }

    /// The quotient may be 1 off, which the limbs have room for.
    KOKKOS_FORCEINLINE_FUNCTION void add(Sum sum, int part, Limbs& total) const {
      const auto rest = static_cast<double>(sum - static_cast<int>(index_t{sum} * multiplier >> 32) * integer);
      WEFT_UNROLL
      for (int k = 0; k < 3; ++k) total.at[k] += rest * units[part].at[k];
    }
  };

  /// 0 if there is none.
  static constexpr int root_of_minus_one(int m) {
    for (int j = 1; j < m && m % 2 == 1; ++j) {
      if ((j * j + 1) % m == 0) return j;
    }
    return 0;
  }

  static constexpr Modulus modulus_of(const int (&moduli)[count], int number) {
    const int m = moduli[number];
    Limbs others;
    int others_modulo = 1;
    for (const int other : moduli) {
      if (other != m) others = others.times(other), others_modulo = others_modulo * other % m;
    }
    Modulus modulus{.value = static_cast<float>(m),
                    .reciprocal = 1 / static_cast<float>(m),
                    .integer = m,
                    .multiplier = static_cast<int>((index_t{1} << 32) / m)};
    for (int part = 0; part < parts; ++part) {
      const int unit = part == 0 ? 1 : root_of_minus_one(m);
      for (int k = 0, place = unit; k < 4; ++k, place = (place << Digits::bits) % m)
        modulus.places[part][k] = static_cast<float>(2 * place > m ? place - m : place);
      // The sum of a complex number's two planes is twice its real part, and their difference 2 j times the other.
      int inverse = 1;
      while (others_modulo * parts * unit * inverse % m != 1) ++inverse;
      modulus.units[part] = others.times(inverse);
    }
    return modulus;
  }

  /// The integer nearest to 0 that is congruent to `total`. It is exact wherever a double can hold it.
  KOKKOS_FORCEINLINE_FUNCTION double reduced(Limbs total) const {
    const double multiple = std::rint(total.value() * m_reciprocal);
    WEFT_UNROLL
    for (int k = 0; k < 3; ++k) total.at[k] -= multiple * m_product.at[k];
    const double carry = std::rint(total.at[0] * (1 / Limbs::base));
    total.at[0] -= carry * Limbs::base;
    total.at[1] += carry;
    return total.value();
  }

  Modulus m_moduli[count] = {};
  Limbs m_product;
  double m_reciprocal = 0;
};

}  // namespace weft::blas::detail
