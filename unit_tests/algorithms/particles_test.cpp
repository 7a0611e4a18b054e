#include <limits>
#include <weft/cross.hpp>
#include <weft/eigen.hpp>
#include <weft/random.hpp>
#include <weft/wait_for.hpp>

#include "support/paths.hpp"
#include "support/records.hpp"

namespace test {

SUITE_ON_EACH_SPACE(Particles);

constexpr index_t particle_count = 10'000;
constexpr double epsilon = std::numeric_limits<double>::epsilon();

template <class R>
auto xyz(const R& p) {
  return weft::fields<&Particle::x, &Particle::y, &Particle::z>(p);
}

template <class RowOrStruct>
KOKKOS_FUNCTION void set_pattern(RowOrStruct&& p, index_t i) {
  p.x = 11.0 * static_cast<double>(i);
  p.y = 22.0 * static_cast<double>(i);
  p.z = 33.0 * static_cast<double>(i);
  p.colour = static_cast<std::uint16_t>(i);
  p.value = static_cast<std::int32_t>(0x10001 * i);
  p.py = &p.y;
}

template <class Exec, class Layout>
weft::Records<Particle, Layout, Exec> patterned() {
  const weft::Records<Particle, Layout, Exec> p("pattern", particle_count);
  Kokkos::parallel_for(
      Range<Exec>(0, particle_count), KOKKOS_LAMBDA(index_t i) { set_pattern(p[i], i); });
  Kokkos::fence();
  return p;
}

template <class R>
void expect_other_fields_keep_the_pattern(const R& p, const std::vector<Particle>& values) {
  for (index_t i = 0; i < particle_count; ++i) {
    ASSERT_EQ(values[i].colour, i);
    ASSERT_EQ(values[i].value, 0x10001 * i);
    ASSERT_EQ(values[i].py, &p[i].y);
  }
}

TYPED_TEST(Particles, OneTemplateSetsRowsAndStructs) {
  for_each_layout([](auto layout) {
    const auto p = patterned<TypeParam, decltype(layout)>();
    const std::vector<Particle> values = values_of(p);
    expect_other_fields_keep_the_pattern(p, values);
    for (index_t i = 0; i < particle_count; ++i) {
      Particle expected{};
      set_pattern(expected, i);
      expected.py = values[i].py;
      ASSERT_TRUE(values[i] == expected) << i;
    }

    weft::cross(TypeParam(), xyz(p), xyz(p), xyz(p));
    const std::vector<Particle> crossed = values_of(p);
    for (index_t i = 0; i < particle_count; ++i) {
      ASSERT_LE(std::max({std::abs(crossed[i].x), std::abs(crossed[i].y), std::abs(crossed[i].z)}),
                epsilon * values[i].z * values[i].z);
    }
  });
}

template <class A, class B, class R>
KOKKOS_FUNCTION void generic_cross(const A& a, const B& b, R&& r) {
  r.x = a.y * b.z - a.z * b.y;
  r.y = a.z * b.x - a.x * b.z;
  r.z = a.x * b.y - a.y * b.x;
}

enum class Way { Generic, SpelledOut, Columns, EigenMaps, Library };

template <class Exec, class R>
void cross_in_way(Way way, const Exec& exec, const R& a, const R& b, const R& r) {
  const auto va = xyz(a);
  const auto vb = xyz(b);
  const auto vr = xyz(r);
  if (way == Way::Library) return weft::cross(exec, va, vb, vr);
  const auto ax = weft::field<&Particle::x>(a);
  const auto ay = weft::field<&Particle::y>(a);
  const auto az = weft::field<&Particle::z>(a);
  Kokkos::parallel_for(
      Range<Exec>(exec, 0, particle_count), KOKKOS_LAMBDA(index_t i) {
        if (way == Way::Generic) {
          generic_cross(a[i], b[i], r[i]);
        } else if (way == Way::SpelledOut) {
          r[i].x = a[i].y * b[i].z - a[i].z * b[i].y;
          r[i].y = a[i].z * b[i].x - a[i].x * b[i].z;
          r[i].z = a[i].x * b[i].y - a[i].y * b[i].x;
        } else if (way == Way::Columns) {
          vr(i, 0) = ay(i) * vb(i, 2) - az(i) * vb(i, 1);
          vr(i, 1) = az(i) * vb(i, 0) - ax(i) * vb(i, 2);
          vr(i, 2) = ax(i) * vb(i, 1) - ay(i) * vb(i, 0);
        } else {
          weft::as_eigen(vr, i) = weft::as_eigen(va, i).cross(weft::as_eigen(vb, i));
        }
      });
}

TYPED_TEST(Particles, EachWayOfCrossingOnThreeInstancesMatchesTheHost) {
  for_each_layout([](auto layout) {
    const OwnInstance<TypeParam> instances[3];
    const auto a = patterned<TypeParam, decltype(layout)>();
    const auto b = patterned<TypeParam, decltype(layout)>();
    const auto r = patterned<TypeParam, decltype(layout)>();
    const weft::Uniform<double> unit{-1, 1};
    int seed = 0;
    for (const Way way : {Way::Generic, Way::SpelledOut, Way::Columns, Way::EigenMaps, Way::Library}) {
      weft::fill_random(*instances[0], xyz(a), unit, {.seed = ++seed});
      weft::fill_random(*instances[1], xyz(b), unit, {.seed = ++seed});
      weft::fill_random(*instances[2], xyz(r), unit, {.seed = ++seed});
      weft::wait_for(*instances[2], *instances[0]);
      weft::wait_for(*instances[2], *instances[1]);
      const Kokkos::Timer timer;
      for (int repeat = 0; repeat < 20; ++repeat) cross_in_way(way, *instances[2], a, b, r);
      (*instances[2]).fence();
      testing::Test::RecordProperty("seconds", std::to_string(timer.seconds()));

      const std::vector<Particle> of_a = values_of(a);
      const std::vector<Particle> of_b = values_of(b);
      const std::vector<Particle> of_r = values_of(r);
      expect_other_fields_keep_the_pattern(r, of_r);
      for (index_t i = 0; i < particle_count; ++i) {
        ASSERT_EQ(of_a[i].y, weft::draw(unit, {.seed = seed - 2}, 3 * i + 1));
        Particle expected{};
        generic_cross(of_a[i], of_b[i], expected);
        ASSERT_NEAR(of_r[i].x, expected.x, epsilon) << "way " << static_cast<int>(way);
        ASSERT_NEAR(of_r[i].y, expected.y, epsilon);
        ASSERT_NEAR(of_r[i].z, expected.z, epsilon);
      }
    }
  });
}

TYPED_TEST(Particles, CrossTakesAnyStridesAndWorksInPlace) {
  Dice dice(3);
  for (int trial = 0; trial < 60; ++trial) {
    const auto paths = paths_of_trial(trial);
    const index_t n = trial < 4 ? trial : dice.roll(0, 40'000 >> dice.roll(0, 9));
    std::vector<float> u(3 * n);
    std::vector<float> v(3 * n);
    std::vector<float> expected(3 * n);
    for (auto* values : {&u, &v}) {
      for (float& value : *values) value = static_cast<float>(dice.roll(-99, 99));
    }
    for (index_t k = 0; k < 3 * n; ++k) {
      const index_t next = (k + n) % (3 * n);
      const index_t last = (k + 2 * n) % (3 * n);
      expected[k] = u[next] * v[last] - u[last] * v[next];
    }
    const Sample<float, TypeParam> a(Placement::random({n, 3}, dice), u, -1);
    const Sample<float, TypeParam> b(Placement::random({n, 3}, dice), v, -1);
    const Sample<float, TypeParam> apart(Placement::random({n, 3}, dice), -1);
    const auto& r = *dice.pick({&a, &b, &apart});
    weft::cross(TypeParam(), a.template view<2>(), b.template view<2>(), r.template view<2>());
    ASSERT_TRUE(same_values(r.values(), expected)) << a.describe() << b.describe() << r.describe();
  }
}

TYPED_TEST(Particles, CrossRefusesWrongExtentsAndPartialOverlap) {
  const TypeParam exec;
  const std::vector<float> ones(24, 1);
  const Sample<float, TypeParam> sample(Placement::compact({4, 6}), ones, 0);
  const auto columns = [&](int first) {
    return Kokkos::subview(sample.template view<2>(), Kokkos::ALL, std::pair(first, first + 3));
  };
  const Kokkos::View<float**, TypeParam> wrong("wrong", 5, 3);
  EXPECT_TRUE(refuses(
      [&] { weft::cross(exec, wrong, wrong, columns(0)); },
      "weft::cross: a, b and r must each be n x 3; got \"wrong\" (5 x 3), \"wrong\" (5 x 3), unlabelled (4 x 3)"));
  EXPECT_TRUE(refuses([&] { weft::cross(exec, columns(0), columns(0), columns(1)); }, "must not partly overlap"));
  EXPECT_EQ(sample.values(), ones);
  weft::cross(exec, columns(0), columns(0), columns(3));
  EXPECT_EQ(sample.values().back(), 0);
}

}  // namespace test
