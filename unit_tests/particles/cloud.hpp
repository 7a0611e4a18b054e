#pragma once

// Random domains, and particles in them that seek out the awkward places.

#include <weft/domain.hpp>

#include "support/exact_sum.hpp"

namespace test {

template <class Real, int D>
struct Cloud {
  using Point = weft::Vec<Real, D>;
  weft::Domain<Real, D> domain;
  std::vector<Point> points;

  index_t size() const { return std::ssize(points); }

  /// Some lie on faces, a rounding error from one, periods away, or on each other.
  static Cloud random(index_t n, Dice& dice) {
    Cloud cloud;
    auto& [lower, upper, periodic] = cloud.domain;
    for (int a = 0; a < D; ++a) {
      lower[a] = dice.pick<Real>({0, 0, -3, Real(10.1)});
      upper[a] = lower[a] + dice.pick<Real>({4, 8, Real(5.3)});
      periodic[a] = dice.roll(0, 2) != 0;
    }
    for (index_t i = 0; i < n; ++i) {
      Point x;
      for (int a = 0; a < D; ++a) {
        const Real length = upper[a] - lower[a];
        x[a] = std::min(upper[a], lower[a] + length * static_cast<Real>(dice.real() + 1) / 2);
        if (dice.roll(0, 9) == 0)
          x[a] = dice.pick({lower[a], upper[a], std::nextafter(upper[a], lower[a]), std::ceil(lower[a])});
        if (periodic[a] && dice.roll(0, 19) == 0)
          x[a] = dice.pick({lower[a] - Real(1e-30), x[a] + length, x[a] - 3 * length});
      }
      cloud.points.push_back(i > 0 && dice.roll(0, 29) == 0 ? cloud.points[dice.roll(0, i - 1)] : x);
    }
    return cloud;
  }

  Cloud in_order(const std::vector<index_t>& order) const { return {domain, reordered(points, order)}; }
};

/// A cloud's positions in any layout.
template <class Real, int D, class Exec>
class Positions {
 public:
  Positions(const Cloud<Real, D>& cloud, Dice& dice)
      : m_sample(Placement::random({cloud.size(), D}, dice), by_columns(cloud), NAN) {}

  auto view() const { return Kokkos::View<const Real* [D], Kokkos::LayoutStride, Exec>(m_sample.template view<2>()); }

 private:
  static std::vector<Real> by_columns(const Cloud<Real, D>& cloud) {
    std::vector<Real> values;
    for (int a = 0; a < D; ++a) {
      for (const auto& x : cloud.points) values.push_back(x[a]);
    }
    return values;
  }

  Sample<Real, Exec> m_sample;
};

}  // namespace test
