#include <weft/mesh.hpp>
#include <weft/workspace.hpp>

#include "particles/cloud.hpp"
#include "support/paths.hpp"
#include "support/records.hpp"
#include "support/tools.hpp"

namespace test {
namespace {

SUITE_ON_EACH_SPACE(Meshes);

/// By the recurrence of Cox and de Boor.
// NOLINTNEXTLINE(misc-no-recursion): by the order
double b_spline(int order, double t) {
  if (order == 0) return t >= -0.5 && t < 0.5 ? 1 : 0;
  const double half = (order + 1) / 2.0;
  return ((half + t) * b_spline(order - 1, t + 0.5) + (half - t) * b_spline(order - 1, t - 0.5)) / order;
}

template <class Real, int D, int Order, class Exec>
class MeshTrial {
 public:
  explicit MeshTrial(int seed)
      : m_dice(seed), m_cloud(Cloud<Real, D>::random(m_dice.pick({0, 40, 900, 5000}), m_dice)) {
    for (int a = 0; a < D; ++a) {
      // The nearest node jumps, so there the reference must not round.
      if (Order == 0) m_cloud.domain.lower[a] = 0, m_cloud.domain.upper[a] = 16;
      m_cells[a] =
          Order == 0 ? m_dice.pick({1, 2, 8}) : m_dice.pick<index_t>({1, 2, 3, m_dice.roll(4, 60 / D / D + 4)});
      m_extents.push_back(m_cells[a] + (m_cloud.domain.periodic[a] ? 0 : 1));
    }
    for (auto& x : m_cloud.points) {
      for (int a = 0; a < D && Order == 0; ++a)
        x[a] = m_cloud.domain.periodic[a] ? x[a] : std::min<Real>(std::abs(x[a]), 16);
    }
    m_extents.push_back(m_dice.roll(1, 2));
    m_values = random_reals(m_cloud.size() * m_extents[D], m_dice.pick({0, 70}));
    m_grid = random_reals(product_of(m_extents), 0);
  }

  void check() {
    const weft::Mesh<Real, D> mesh{m_cloud.domain, m_cells};
    const std::vector<Real> deposited = deposit(mesh, m_cloud, m_values, m_extents, m_grid);
    const std::vector<Real> interpolated = interpolate(mesh, m_extents, m_grid);
    check_against_splines(deposited, interpolated);
    const std::vector<index_t> order = shuffled_order(m_cloud.size(), m_dice);
    const auto paths = random_paths(m_dice.roll(0, 99));
    EXPECT_TRUE(
        same_values(deposit(mesh, m_cloud.in_order(order), reordered(m_values, order), m_extents, m_grid), deposited));
    for (const bool holds_all : {false, true}) check_window(mesh, deposited, interpolated, holds_all);
  }

 private:
  std::vector<Real> random_reals(index_t n, int spread) {
    std::vector<Real> reals(n);
    for (Real& real : reals)
      real = static_cast<Real>(std::ldexp(m_dice.real(), -static_cast<int>(m_dice.roll(0, spread))));
    return reals;
  }

  std::vector<Real> deposit(const weft::Mesh<Real, D>& mesh, const Cloud<Real, D>& cloud,
                            const std::vector<Real>& values, const Extents& extents, const std::vector<Real>& old) {
    const Positions<Real, D, Exec> x(cloud, m_dice);
    const Sample<Real, Exec> given(Placement::random({cloud.size(), extents[D]}, m_dice), values, NAN);
    const Sample<Real, Exec> grid(Placement::random(extents, m_dice), old, -777);
    weft::deposit(Exec(), mesh, weft::Spline<Order>{}, x.view(), given.template view<2>(), grid.template view<D + 1>());
    return grid.values();
  }

  std::vector<Real> interpolate(const weft::Mesh<Real, D>& mesh, const Extents& extents,
                                const std::vector<Real>& nodes) {
    const Positions<Real, D, Exec> x(m_cloud, m_dice);
    const Sample<Real, Exec> values(Placement::random({m_cloud.size(), extents[D]}, m_dice), -777);
    const Sample<Real, Exec> grid(Placement::random(extents, m_dice), nodes, NAN);
    weft::interpolate(Exec(), mesh, weft::Spline<Order>{}, x.view(), grid.template view<D + 1>(),
                      values.template view<2>());
    return values.values();
  }

  /// Calls `visit(node, weight)`, with the nodes numbered by columns.
  template <class Visit>
  void for_each_weight(weft::Vec<Real, D> x, const Visit& visit) const {
    const auto& domain = m_cloud.domain;
    x = domain.wrap(x);
    std::vector<std::pair<index_t, double>> nodes{{0, 1}};
    for (int a = D - 1; a >= 0; --a) {
      const double place =
          (double{x[a]} - domain.lower[a]) / (domain.upper[a] - domain.lower[a]) * static_cast<double>(m_cells[a]);
      for (const auto& [outer, weight] : std::exchange(nodes, {})) {
        for (index_t k = static_cast<index_t>(place) - 1; k <= static_cast<index_t>(place) + 2; ++k) {
          const index_t node =
              domain.periodic[a] ? (k + m_cells[a]) % m_cells[a] : std::clamp<index_t>(k, 0, m_cells[a]);
          nodes.emplace_back(outer * m_extents[a] + node, weight * b_spline(Order, place - static_cast<double>(k)));
        }
      }
    }
    for (const auto& [node, weight] : nodes) visit(node, weight);
  }

  void check_against_splines(const std::vector<Real>& deposited, const std::vector<Real>& interpolated) const {
    constexpr double epsilon = std::numeric_limits<Real>::epsilon();
    const index_t n = m_cloud.size();
    const index_t nodes = std::ssize(m_grid) / m_extents[D];
    std::vector<double> expected(m_grid.begin(), m_grid.end()), sizes(m_grid.size(), 1), of_particles(m_values.size());
    for (index_t i = 0; i < n; ++i) {
      for_each_weight(m_cloud.points[i], [&](index_t node, double weight) {
        for (index_t c = 0; c < m_extents[D]; ++c) {
          expected[c * nodes + node] += weight * m_values[c * n + i];
          sizes[c * nodes + node] += std::abs(m_values[c * n + i]);
          of_particles[c * n + i] += weight * m_grid[c * nodes + node];
        }
      });
    }
    // The total is conserved, and the two calls are adjoint.
    ExactSum total = exact_sum(m_values), product;
    for (std::size_t k = 0; k < expected.size(); ++k) {
      ASSERT_NEAR(deposited[k], expected[k], 128 * epsilon * sizes[k]) << k;
      total.add(m_grid[k]), total.add(-deposited[k]);
      product.add(m_grid[k] * (deposited[k] - static_cast<long double>(m_grid[k])));
    }
    for (std::size_t k = 0; k < of_particles.size(); ++k) {
      ASSERT_NEAR(interpolated[k], of_particles[k], 256 * epsilon) << k;
      product.add(-static_cast<long double>(m_values[k]) * interpolated[k]);
    }
    EXPECT_TRUE(total.admits(Real(0), 16));
    EXPECT_LE(std::abs(product.value()), 8 * epsilon * static_cast<double>(m_values.size() + m_grid.size()));
  }

  void check_window(const weft::Mesh<Real, D>& mesh, const std::vector<Real>& deposited,
                    const std::vector<Real>& interpolated, bool holds_all) {
    weft::Vec<index_t, D> first;
    Extents extents = m_extents;
    for (int a = 0; a < D; ++a) {
      const index_t nodes = m_extents[a];
      first[a] = m_cloud.domain.periodic[a] ? m_dice.roll(-2 * nodes, nodes)
                 : holds_all                ? 0
                                            : m_dice.roll(0, nodes - 1);
      extents[a] = m_dice.roll(holds_all ? nodes : 1, m_cloud.domain.periodic[a] ? nodes + 3 : nodes - first[a]);
    }
    const auto part_of = [&](const std::vector<Real>& whole) {
      std::vector<Real> part;
      for (index_t k = 0; k < product_of(extents); ++k) {
        const Extents at = indices_of(k, extents);
        index_t node = at[D];
        for (int a = D - 1; a >= 0; --a)
          node = node * m_extents[a] + (first[a] + at[a] + 2 * m_extents[a]) % m_extents[a];
        part.push_back(whole[node]);
      }
      return part;
    };
    EXPECT_TRUE(
        same_values(deposit(mesh.window(first), m_cloud, m_values, extents, part_of(m_grid)), part_of(deposited)));
    if (holds_all) {
      EXPECT_TRUE(same_values(interpolate(mesh.window(first), extents, part_of(m_grid)), interpolated));
    }
  }

  Dice m_dice;
  Cloud<Real, D> m_cloud;
  weft::Vec<index_t, D> m_cells;
  Extents m_extents;  // with the columns last
  std::vector<Real> m_values;
  std::vector<Real> m_grid;
};

template <class Real, int D, int Order, class Exec>
void sweep_meshes() {
  for (int seed = 0; seed < (quick_sweeps ? 3 : 12) && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", dimensions " << D << ", order " << Order);
    MeshTrial<Real, D, Order, Exec>(100 * D + seed).check();
  }
}

TYPED_TEST(Meshes, FollowTheSplinesInAnyOrderAndWindow) {
  sweep_meshes<double, 3, 1, TypeParam>();
  sweep_meshes<float, 2, 0, TypeParam>();
  sweep_meshes<float, 3, 2, TypeParam>();
  sweep_meshes<double, 1, 3, TypeParam>();
}

TYPED_TEST(Meshes, TakeFieldsAndGiveTheSameBitsAsTheHost) {
  Dice dice(1);
  const weft::Mesh<double, 3> mesh{{.lower = {-1, -1, -1}, .upper = {1, 1, 1}, .periodic = {true, false, true}},
                                   {9, 8, 7}};
  std::vector<Particle> particles(3000);
  for (Particle& p : particles)
    p = {dice.real(), dice.real(), dice.real(), 0, static_cast<int>(dice.roll(-9, 9)), nullptr};
  const auto deposited = [&]<class Exec>(const Exec& exec, auto layout) {
    const auto p = records_of<decltype(layout), Exec>(particles);
    const Kokkos::View<double***, Kokkos::LayoutLeft, Exec> grid("grid", mesh.nodes(0), mesh.nodes(1), mesh.nodes(2));
    weft::deposit(exec, mesh, weft::Spline<3>{}, weft::fields<&Particle::x, &Particle::y, &Particle::z>(p),
                  weft::field<&Particle::value>(p), grid);
    return memory_of(grid);
  };
  EXPECT_TRUE(same_values(deposited(TypeParam(), weft::AoSoA<4>{}),
                          deposited(Kokkos::DefaultHostExecutionSpace(), weft::AoS{})));
  EXPECT_EQ(mesh.cell({1, 1, -1.01}), 7 * 7 + 6);
}

TYPED_TEST(Meshes, NameWhatIsWrongAndWriteNothing) {
  const TypeParam exec;
  const weft::Mesh<double, 1> mesh{{.lower = {0}, .upper = {8}}, {4}};
  const Sample<double, TypeParam> grid(std::vector<double>(5, 7)), values(std::vector<double>(2, 1)),
      part(std::vector<double>(3));
  const auto deposit = [&](const auto& on, double second, const auto& nodes) {
    const Sample<double, TypeParam> x(std::vector{1.0, second});
    weft::deposit(exec, on, weft::Spline<1>{}, x.view(), values.view(), nodes.view());
    Kokkos::fence();
  };
  const auto interpolate = [&](double second) {
    const Sample<double, TypeParam> x(std::vector{4.0, second});
    weft::interpolate(exec, mesh.window({0}), weft::Spline<1>{}, x.view(), part.view(), values.view());
    Kokkos::fence();
  };
  const std::string rule = "each position must be finite and in the domain, and one is ";
  expect_fault<TypeParam>([&] { deposit(mesh, 8.25, grid); },
                          "weft::deposit: " + rule + "8.25 on axis 0, which runs from 0 to 8");
  expect_fault<TypeParam>([&] { interpolate(4.5); },
                          "must have its nodes in the window, and one is 4.5 on axis 0, which runs from 0 to 4");
  if constexpr (weft::detail::is_host<TypeParam>) {
    expect_fault<TypeParam>([&] { deposit(mesh, NAN, grid); }, rule + "nan");
    expect_fault<TypeParam>([&] { deposit(mesh, -0.0125, grid); }, rule + "-0.0125 ");
    expect_fault<TypeParam>([&] { interpolate(-1.5e-30); }, "weft::interpolate: " + rule + "-1.5e-30 ");
  }
  EXPECT_TRUE(refuses([&] { deposit(mesh, 1, part); }, "along axis 0 the grid must have 5 nodes"));
  EXPECT_TRUE(refuses([&] { deposit(mesh.window({3}), 1, part); }, "must have at most 2 nodes"));
  EXPECT_TRUE(refuses([&] { mesh.window({-1}); }, "the first node must be from 0 to 5"));
  EXPECT_TRUE(refuses([&] { weft::Mesh<double, 1>(mesh.domain(), {0}); }, "axis 0 has 0"));
  EXPECT_TRUE(refuses([&] { weft::Mesh<double, 1>({.lower = {200}, .upper = {200}}, {1}); }, "runs from 200 to 200"));
  EXPECT_EQ(grid.values(), std::vector<double>(5, 7));
  EXPECT_EQ(values.values(), std::vector<double>(2, 1));
}

TYPED_TEST(Meshes, ADepositKeepsToItsWorkspace) {
  constexpr index_t n = 200'000;
  const Kokkos::View<double*, TypeParam> x("x", n), values("values", n);
  for (const index_t nodes : {30, 9000, 70'000, 900'000}) {
    const Kokkos::View<double*, TypeParam> grid("grid", nodes);
    weft::release_workspace();
    const ToolEvents events;
    weft::deposit(TypeParam(), weft::Mesh<double, 1>({.lower = {}, .upper = {1}}, {nodes - 1}), weft::Spline<1>{}, x,
                  values, grid);
    EXPECT_LE(events.max_bytes, 16 * n + 48 * nodes);
  }
}

}  // namespace
}  // namespace test
