#pragma once

#include <weft/vec.hpp>

namespace weft {

namespace detail {

/// The compiler may fuse a product with this sum, which changes nothing, and so cannot fuse it with the next. Then a
/// result has the same bits in each layout and on each back end.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real rounded(Real product) {
  return product + Real(0);
}

/// Calls `visit(axis)` for each. GCC would unroll a loop too late to keep a Vec in registers.
template <int Dimensions, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_axis(const Visit& visit) {
  visit(0);
  if constexpr (Dimensions > 1) visit(1);
  if constexpr (Dimensions > 2) visit(2);
}

/// `value` less a whole number of periods, exactly, with its sign. Not each device has `fmod`.
template <class Real>
KOKKOS_FUNCTION Real modulo(Real value, Real period) {
  Real rest = Kokkos::abs(value);
  if (!(rest <= Kokkos::Experimental::finite_max_v<Real> && period > 0)) return Kokkos::Experimental::quiet_NaN_v<Real>;
  Real multiple = period;
  while (multiple <= rest / 2) multiple *= 2;
  for (; multiple >= period; multiple /= 2) rest -= rest >= multiple ? multiple : 0;
  return value < 0 ? -rest : rest;
}

/// The lengths of a domain's periodic axes. That of a closed axis is infinite.
template <class Real, int Dimensions>
struct Periods {
  Vec<Real, Dimensions> lengths;
  Vec<Real, Dimensions> halves = lengths / 2;

  KOKKOS_FORCEINLINE_FUNCTION Vec<Real, Dimensions> nearest_image(Vec<Real, Dimensions> difference) const {
    bool is_nearest = true;
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) is_nearest &= !(Kokkos::abs(difference[a]) > halves[a]);
    if (is_nearest) return difference;
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) {
      Real& along = difference[a];
      if (Kokkos::abs(along) > lengths[a]) along = detail::modulo(along, lengths[a]);
      if (Kokkos::abs(along) > halves[a]) along -= along > 0 ? lengths[a] : -lengths[a];
    }
    return difference;
  }
};

}  // namespace detail

/// A box of 1, 2 or 3 dimensions. Each axis is periodic or closed, and a closed axis holds its upper end.
template <class Real, int Dimensions>
struct Domain {
  static_assert((std::is_same_v<Real, float> || std::is_same_v<Real, double>)&&Dimensions >= 1 && Dimensions <= 3,
                "weft: a domain is of floats or doubles, and has 1, 2 or 3 dimensions");
  using Point = Vec<Real, Dimensions>;  ///< a position

  Point lower;                                 ///< where each axis starts
  Point upper;                                 ///< where it ends
  Kokkos::Array<bool, Dimensions> periodic{};  ///< whether its two ends are one place

  /// The image of x with lower <= x < upper on each periodic axis. No other coordinate changes.
  KOKKOS_FORCEINLINE_FUNCTION Point wrap(Point x) const {
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) {
      if (!periodic[a] || (x[a] >= lower[a] && x[a] < upper[a])) continue;
      const Real length = upper[a] - lower[a];
      if (!(x[a] >= lower[a] - length && x[a] < upper[a] + length))
        x[a] = lower[a] + detail::modulo(detail::modulo(x[a], length) - detail::modulo(lower[a], length), length);
      x[a] += x[a] < lower[a] ? length : x[a] >= upper[a] ? -length : 0;
      // Rounding may leave it at either end.
      if (x[a] < lower[a] || x[a] >= upper[a]) x[a] = lower[a];
    }
    return x;
  }

  /// a - b, to the nearest image of b. It is exactly the negative of `separation(b, a)`.
  KOKKOS_FORCEINLINE_FUNCTION Point separation(Point a, Point b) const { return periods().nearest_image(a - b); }

  /// For weft's own use.
  KOKKOS_FORCEINLINE_FUNCTION detail::Periods<Real, Dimensions> periods() const {
    Point lengths;
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a)
      lengths[a] = periodic[a] ? upper[a] - lower[a] : Real{Kokkos::Experimental::infinity_v<Real>};
    return {lengths};
  }
};

}  // namespace weft
