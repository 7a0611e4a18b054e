#include <cmath>
#include <weft/for_each.hpp>
#include <weft/vec.hpp>

#include "support/records.hpp"

namespace test {

using Vec3 = weft::Vec<double, 3>;

struct Body {
  std::uint8_t kind;
  Vec3 x, v;
  weft::Vec<float, 2> spin[2];
  bool operator==(const Body&) const = default;
};
WEFT_RECORD(Body, kind, x, v, spin);

struct BodyOfArrays {
  std::uint8_t kind;
  double x[3], v[3];
  float spin[2][2];
};
WEFT_RECORD(BodyOfArrays, kind, x, v, spin);

static_assert(sizeof(Vec3) == sizeof(double[3]) && alignof(Vec3) == alignof(double) &&
              std::is_trivially_copyable_v<Vec3>);
static_assert(std::is_same_v<decltype(2 * weft::Vec<float, 2>{}), weft::Vec<float, 2>>);
static_assert(std::is_same_v<decltype(weft::Vec<int, 3>{} / 2.0), Vec3>);

TEST(Vec, EmptyBracesKeepTheirPlaceAmongAStructsMembers) {
  constexpr Body body{7, {}, {1, 2, 3}, {{}, {4, 5}}};
  static_assert(body.x[0] == 0 && body.v[0] == 1 && body.spin[0][0] == 0 && body.spin[1][0] == 4);
  EXPECT_EQ(body.v, Vec3(1, 2, 3));
}

TEST(Vec, ArithmeticGoesByComponents) {
  constexpr Vec3 u{1, 2, 3};
  constexpr Vec3 v{4, -6, 12};
  EXPECT_EQ(u + v, Vec3(5, -4, 15));
  EXPECT_EQ(u - v, Vec3(-3, 8, -9));
  EXPECT_EQ(u * v, Vec3(4, -12, 36));
  EXPECT_EQ(v / u, Vec3(4, -3, 4));
  EXPECT_EQ(12 / -v, Vec3(-3, 2, -1));
  EXPECT_NE(u, Vec3(1, 2, 4));
  EXPECT_EQ(dot(u, v), 28);
  EXPECT_EQ(cross(u, v), Vec3(42, 0, -14));
  Vec3 w = v;
  (w /= w[0]) -= u;
  EXPECT_EQ(w, Vec3(0, -3.5, 0));
}

TEST(Vec, NormSurvivesHugeAndTinyComponents) {
  for (const double scale : {1.0, 0x1p1000, 0x1p-1070, 0.0}) EXPECT_EQ(norm(scale * Vec3(3, -4, 12)), 13 * scale);
  EXPECT_EQ(norm(weft::Vec<int, 2>(300'000, -400'000)), 500'000);
  EXPECT_EQ(norm(weft::Vec<Kokkos::complex<float>, 2>(Kokkos::complex<float>(3, 4), 12)), 13);
  EXPECT_EQ(norm(Vec3(1, -INFINITY, 0)), INFINITY);
  EXPECT_TRUE(std::isnan(norm(Vec3(1, NAN, 0))));
}

TEST(Vec, InARowIsAReference) {
  const weft::Records<Body, weft::SoA, Kokkos::HostSpace> p("p", 2);
  p[0].v = {1, 2, 3};
  const auto alias = p[0].v;
  const Vec3 copy = p[0].v;
  p[1].v = alias;
  alias *= 2;
  EXPECT_EQ(p[0].v, 2 * copy);
  EXPECT_EQ(p[1].v, copy);
  const weft::Records<const Body, weft::SoA, Kokkos::HostSpace> read_only = p;
  p[1].x = read_only[0].v;
  p[1].x = cross(p[1].x, Vec3(0, 0, 1));
  EXPECT_EQ(read_only[1].x, Vec3(4, -2, 0));

  auto other = p[1].v;
  auto own = p[0].v;
  std::swap(own, other);
  EXPECT_EQ(std::exchange(own, {0, 0, 0}), copy);
  Kokkos::kokkos_swap(own, other);
  Vec3 plain = copy;
  swap(p[0].v, plain);
  EXPECT_EQ(std::vector<Vec3>({plain, p[0].v, p[1].v}), std::vector({2 * copy, copy, Vec3{}}));
}

constexpr double time_step = 0.5;

struct Advance {
  KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<Body>& p) const {
    p.v = {i, 1, -2};
    p.x += time_step * p.v;
    p.spin[1] = {weft::dot(p.v, p.x), weft::norm(p.v - p.v + Vec3(0, 3, 4))};
  }
};

SUITE_ON_EACH_SPACE(VecMembers);

TYPED_TEST(VecMembers, LieAsArraysDoInEachLayout) {
  for_each_layout([](auto layout) {
    using Layout = decltype(layout);
    const TypeParam exec;
    const weft::Records<Body, Layout, TypeParam> p("p", 7);
    weft::for_each("advance", exec, p, Advance{});
    const weft::Records<BodyOfArrays, Layout, TypeParam> same_bytes(p.data(), 7);
    EXPECT_EQ(same_bytes.size_bytes(), p.size_bytes());
    static_assert(
        std::is_same_v<decltype(weft::field<&Body::v>(p)), decltype(weft::field<&BodyOfArrays::v>(same_bytes))>);
    EXPECT_EQ(values_of(p)[5], (Body{0, {2.5, 0.5, -1}, {5, 1, -2}, {{}, {15, 5}}}));
    const BodyOfArrays plain = values_of(same_bytes)[5];
    EXPECT_EQ(std::vector<double>({plain.x[0], plain.v[2], plain.spin[1][0]}), std::vector({2.5, -2.0, 15.0}));
  });
}

template <class Bodies>
struct AddToFirst {
  Bodies p;
  weft::Vec<double, 2>* pair;

  KOKKOS_FUNCTION void operator()(index_t i, Vec3& sum) const {
    const auto first = p[0];
    Kokkos::atomic_add(&first.x, Vec3(1, 2, i));
    Kokkos::atomic_add(p[0].v, {0, -1, 0});
    Kokkos::atomic_add(pair, {1, 0.5});
    sum += Vec3(i, 1, 0);
  }
};

TYPED_TEST(VecMembers, AddAtomicallyAndInAReduction) {
  const weft::Records<Body, weft::SoA, TypeParam> p("p", 2);
  const Kokkos::View<double*, TypeParam> misaligned("misaligned", 3);
  Vec3 sum;
  Kokkos::parallel_reduce(Range<TypeParam>(0, 5000),
                          AddToFirst<decltype(p)>{p, reinterpret_cast<weft::Vec<double, 2>*>(misaligned.data() + 1)},
                          Kokkos::Sum<Vec3>(sum));
  EXPECT_EQ(sum, Vec3(2500 * 4999, 5000, 0));
  EXPECT_EQ(values_of(p)[0], (Body{0, {5000, 10'000, 2500 * 4999}, {0, -5000, 0}, {}}));
  EXPECT_EQ(memory_of(misaligned), (std::vector<double>{0, 5000, 2500}));
}

}  // namespace test
