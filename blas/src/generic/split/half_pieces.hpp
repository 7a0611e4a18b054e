#pragma once

// Floats from pieces in half precision. A line is scaled so that its largest magnitude is from 2^14 to 2^15, and each
// term becomes high + low. One GEMM then adds low x high, high x low and high x high, in that order. A complex product
// is a real one of twice the terms and twice the columns.
//
// The tensor cores truncate their sums, so a GEMM takes only a chunk of c terms, and the chunks are added with
// rounding. The error, for lines a and b of k terms with L = |a| . |b|: two pieces miss a term by 2 u of itself or
// 2^-39 of the line's largest, and low x low is at most 4 u of a product. The guard requires L >= 4 max|a| max|b|, so
// these come to (8 + k / 2^16) u L. Truncation adds 2 c u L, and q chunks add q u L. With c <= k / 4 + 112 and k >= 256
// the total is under (k + 8) u L, and for complex numbers sqrt(2) times it is under twice that. The guard also makes
// each sum an average of several terms' errors.

#include <Kokkos_Half.hpp>

#include "blas/src/generic/split/lines.hpp"

namespace weft::blas::detail {

template <class T>
struct HalfPieces {
  static constexpr int parts = parts_of<T>;
  using Piece = Kokkos::Experimental::half_t;
  using Sum = float;
  static constexpr int planes = 1;
  static constexpr int pieces_of_term = 3 * parts;
  static constexpr int sums_of_element = parts;
  static constexpr int sums_in_call = 8;
  static constexpr index_t min_terms = 256;
  /// So that a tile's panels fit the default workspace of a large card.
  static constexpr index_t max_terms = 16384 / parts;
  static constexpr float need_of_peaks = 4;

  /// On positive data truncation costs about c u / 10, and a sum of k terms in floats loses about sqrt(k) u.
  static index_t chunks(index_t terms) {
    constexpr index_t longest = 1280;
    const auto accurate = static_cast<index_t>(10 * std::sqrt(static_cast<double>(parts * terms)));
    return max(4 * parts, ceil_div(ceil_div(terms, Patch::terms), min(longest, accurate) / (parts * Patch::terms)));
  }

  KOKKOS_FUNCTION static int shift(double /*norm*/, double largest) { return 14 - std::ilogb(largest); }
  KOKKOS_FUNCTION static float need(double /*scaled_norm*/) { return 0; }

  /// Calls `store(0, sum, section, pieces)` for each section of a chunk, and for a column of B for each of its sums.
  template <class Store>
  KOKKOS_FORCEINLINE_FUNCTION void split(const Run<T>& values, const Line& line, Role role, const Store& store) const {
    WEFT_UNROLL
    for (int sum = 0; sum < parts; ++sum) {
      if (sum == 1 && !role.is_of_b) break;
      WEFT_UNROLL
      for (int part = 0; part < parts; ++part) {
        AlignedVector<Piece, Patch::run> high;
        AlignedVector<Piece, Patch::run> low;
        WEFT_UNROLL
        for (int k = 0; k < Patch::run; ++k) {
          // A has (re, im). B has (re, -im) for the real part of the sum, and (im, re) for the imaginary part.
          const float imaginary = role.is_of_b && sum == 0 ? -Kokkos::imag(values[k]) : Kokkos::imag(values[k]);
          const float scaled = (part == sum ? Kokkos::real(values[k]) : imaginary) * line.scale<float>();
          const float rounded = rounded_to_half(scaled);
          high.at[k] = Piece(rounded);
          low.at[k] = Piece(rounded_to_half(scaled - rounded));
        }
        const bool starts_high = role.is_of_b && !role.is_compact;
        store(0, sum, (starts_high ? parts : 0) + part, low);
        store(0, sum, (starts_high ? 0 : parts) + part, high);
        if (!role.is_compact) store(0, sum, 2 * parts + part, high);
      }
    }
  }

  /// `sum(0, part)` is that part of the element's sum.
  template <class Load>
  KOKKOS_FORCEINLINE_FUNCTION T rebuild(const Load& sum, const Line& a, const Line& b) const {
    const auto unscaled = [&](int part) { return sum(0, part) * a.unscale<float>() * b.unscale<float>(); };
    if constexpr (is_complex<T>) {
      return T(unscaled(0), unscaled(1));
    } else {
      return unscaled(0);
    }
  }

 private:
  /// Without a device, Kokkos's half is a float.
  KOKKOS_FORCEINLINE_FUNCTION static float rounded_to_half(float value) {
    if constexpr (sizeof(Piece) == 2) {
      return static_cast<float>(Piece(value));
    } else {
      const float magic = std::ldexp(0x1.8p13F, std::ilogb(Kokkos::fmax(Kokkos::abs(value), 0x1p-14F)));
      return (value + magic) - magic;
    }
  }
};

}  // namespace weft::blas::detail
