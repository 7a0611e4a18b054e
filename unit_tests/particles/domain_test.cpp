#include "particles/cloud.hpp"

namespace test {
namespace {

template <class Real>
void check_domain(Dice& dice) {
  const auto cloud = Cloud<Real, 3>::random(300, dice);
  const auto& domain = cloud.domain;
  const double rounding = 64 * std::numeric_limits<Real>::epsilon();
  for (const auto& x : cloud.points) {
    const auto& other = cloud.points[dice.roll(0, 299)];
    const auto wrapped = domain.wrap(x);
    const auto separation = domain.separation(x, other);
    EXPECT_EQ(separation, -domain.separation(other, x));
    for (int a = 0; a < 3; ++a) {
      const double length = domain.upper[a] - domain.lower[a];
      if (!domain.periodic[a] || (x[a] >= domain.lower[a] && x[a] < domain.upper[a])) {
        EXPECT_EQ(wrapped[a], x[a]);
      }
      if (!domain.periodic[a]) {
        EXPECT_EQ(separation[a], x[a] - other[a]);
        continue;
      }
      EXPECT_TRUE(wrapped[a] >= domain.lower[a] && wrapped[a] < domain.upper[a]) << x[a];
      EXPECT_NEAR(std::remainder(double{wrapped[a]} - x[a], length), 0, rounding);
      EXPECT_EQ(std::abs(separation[a]), std::abs(std::remainder(x[a] - other[a], length)));
      EXPECT_NEAR(std::remainder(separation[a] - double{x[a] - other[a]}, length), 0, rounding);
    }
  }
}

TEST(Domain, WrapsAndFindsTheNearestImage) {
  Dice dice(1);
  for (int trial = 0; trial < 20; ++trial) trial % 2 == 0 ? check_domain<float>(dice) : check_domain<double>(dice);
}

TEST(Domain, WrapsFromAnyDistanceAndKeepsANan) {
  const weft::Domain<double, 2> domain{.lower = {0, -1}, .upper = {3, 2}, .periodic = {true, true}};
  EXPECT_EQ(domain.wrap({-1e-300, 2}), (weft::Vec<double, 2>{0, -1}));
  EXPECT_EQ(domain.wrap({0x1p1000, -0x1p1001}), (weft::Vec<double, 2>{1, 1}));
  EXPECT_TRUE(std::isnan(domain.wrap({INFINITY, 0})[0]));
  EXPECT_TRUE(std::isnan(domain.wrap({0, NAN})[1]));
}

}  // namespace
}  // namespace test
