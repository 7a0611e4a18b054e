// Cloud-in-cell deposits and interpolation, beside the loops that a user would write.

#include <Kokkos_ScatterView.hpp>
#include <weft/fill.hpp>

#include "cloud.hpp"

namespace perf {

/// Calls `visit(node, weight)`, with the nodes in row-major order.
template <class Real, int D, class X, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_corner(const X& x, index_t i, int cells, const Visit& visit) {
  int nodes[D][2];
  Real weights[D][2];
  for (int a = 0; a < D; ++a) {
    const Real place = weft::detail::rounded(x(i, a) * static_cast<Real>(cells));
    nodes[a][0] = Kokkos::min(static_cast<int>(place), cells - 1);
    nodes[a][1] = nodes[a][0] + 1 == cells ? 0 : nodes[a][0] + 1;
    weights[a][1] = place - static_cast<Real>(nodes[a][0]);
    weights[a][0] = 1 - weights[a][1];
  }
  WEFT_UNROLL
  for (int corner = 0; corner < 1 << D; ++corner) {
    int node = 0;
    Real weight = 1;
    for (int a = 0; a < D; ++a)
      node = node * cells + nodes[a][corner >> (D - 1 - a) & 1], weight *= weights[a][corner >> (D - 1 - a) & 1];
    visit(node, weight);
  }
}

template <class Real, int D, class X, class Values, class Copies>
struct DepositByHand {
  X x;
  Values values;
  int cells;
  Copies copies;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const Real value = values(i);
    auto grid = copies.access();
    for_each_corner<Real, D>(x, i, cells, [&](int node, Real weight) { grid(node) += weight * value; });
  }
};

template <class Real, int D, class X, class Nodes>
struct InterpolateByHand {
  X x;
  Nodes nodes;
  int cells;
  Nodes values;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    Real sum = 0;
    for_each_corner<Real, D>(x, i, cells, [&](int node, Real weight) { sum += weight * nodes(node); });
    values(i) = sum;
  }
};

template <class Exec, class Real, int D>
struct Grid {
  index_t cells;
  Kokkos::View<Real*, Exec> nodes;

  Grid(Contest& contest, const Cloud& cloud)
      : cells(cloud.cells), nodes(array_in<Exec, Real>(contest, std::lround(std::pow(cells, D)))) {}

  auto view() const {
    Right layout;
    for (int a = 0; a < D; ++a) layout.dimension[a] = cells;
    return Kokkos::View<typename weft::detail::DynamicData<Real, D>::type, Right, Exec>(nodes.data(), layout);
  }
};

struct Deposits {
  template <class Exec, class Real, int D, class X, class Values>
  static void run_on(Contest& contest, const Cloud& cloud, const X& x, const Values& values) {
    randomize<Exec>(values, 1);
    const Grid<Exec, Real, D> grid(contest, cloud), by_peer(contest, cloud);
    // It has a copy of the grid for each of a host's threads, and uses atomics on a GPU.
    Kokkos::Experimental::ScatterView<Real*, typename Exec::array_layout, Exec> copies(by_peer.nodes);
    const auto by_copies = [&] {
      Kokkos::parallel_for(Range<Exec>(0, cloud.n), DepositByHand<Real, D, X, Values, decltype(copies)>{
                                                        x, values, static_cast<int>(cloud.cells), copies});
      copies.contribute_into(by_peer.nodes);
      copies.reset_except(by_peer.nodes);
    };
    const auto mesh = cloud.mesh<Real, D>();
    contest.run(contest.backend().read, static_cast<double>(sizeof(Real) * ((D + 1) * cloud.n + 2 * grid.nodes.size())),
                {{"weft", [&] { weft::deposit(Exec(), mesh, weft::Spline<1>{}, x, values, grid.view()); }},
                 {"ScatterView", by_copies}},
                [&] { weft::fill(Exec(), grid.nodes, 0), weft::fill(Exec(), by_peer.nodes, 0); });
    by_copies();
    contest.check(nearly_equal(grid.nodes, by_peer.nodes));
  }

  template <class Exec, class Real, int D>
  static void run(Contest& contest, const Cloud& cloud) {
    run_on<Exec, Real, D>(contest, cloud, positions_in<Exec, Real, D>(contest, cloud),
                          array_in<Exec, Real>(contest, cloud.n));
  }

  template <class Exec>
  static void run_on_structs(Contest& contest, const Cloud& cloud) {
    const weft::Records<Electron, weft::AoS, Exec> p(contest.memory<Electron>(cloud.n), cloud.n);
    place<Exec, double, 3>(contest, cloud, weft::field<&Electron::x>(p));
    run_on<Exec, double, 3>(contest, cloud, weft::field<&Electron::x>(p), weft::field<&Electron::weight>(p));
  }
};

struct Interpolations {
  template <class Exec, class Real, int D>
  static void run(Contest& contest, const Cloud& cloud) {
    const auto x = positions_in<Exec, Real, D>(contest, cloud);
    const auto values = array_in<Exec, Real>(contest, cloud.n), by_peer = array_in<Exec, Real>(contest, cloud.n);
    const Grid<Exec, Real, D> grid(contest, cloud);
    randomize<Exec>(grid.nodes, 1);
    const Entrant peer = kokkos_loop<Exec>("plain Kokkos", cloud.n,
                                           InterpolateByHand<Real, D, decltype(x), decltype(grid.nodes)>{
                                               x, grid.nodes, static_cast<int>(cloud.cells), by_peer});
    const auto mesh = cloud.mesh<Real, D>();
    contest.run(contest.backend().copy, static_cast<double>(sizeof(Real) * ((D + 1) * cloud.n + grid.nodes.size())),
                {{"weft", [&] { weft::interpolate(Exec(), mesh, weft::Spline<1>{}, x, grid.view(), values); }}, peer});
    peer.call();
    contest.check(nearly_equal(values, by_peer));
  }
};

void add_meshes() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    const index_t n = backend<Exec>().fitted(index_t{1} << 24, index_t{1} << 22, 4 * sizeof(Electron));
    for (const Pattern pattern : {Pattern::Sorted, Pattern::NearlySorted, Pattern::Random}) {
      const Cloud cloud{n, std::lround(std::cbrt(n / 8)), pattern};
      const auto add = [&](const std::string& kernel, const char* layout, void (*run)(Contest&, const Cloud&)) {
        add_contest(backend<Exec>(), kernel + ' ' + cloud.name(), count_text(n), layout,
                    [=](Contest& contest) { run(contest, cloud); });
      };
      add("deposit", "SoA", Deposits::run<Exec, double, 3>);
      add("deposit", "AoS", Deposits::run_on_structs<Exec>);
      add("interpolate", "SoA", Interpolations::run<Exec, double, 3>);
    }
  });
}

std::vector<Family> mesh_families() {
  constexpr double bytes_each = 48;
  const auto sorted = {Pattern::Sorted, Pattern::NearlySorted};
  return {family_in_space<Deposits>("deposit, sorted or nearly", {Measure::PeerRatio, 1.2, 0.6}, bytes_each, 2, 100,
                                    sorted),
          family_in_space<Deposits>("deposit at random", {Measure::PeerRatio, 0.5, 0.25}, bytes_each, 2, 100,
                                    {Pattern::Random}),
          family_in_space<Interpolations>("interpolate", {Measure::CopyShare, 0.7, 0.35}, bytes_each, 2, 100, sorted)};
}

}  // namespace perf
