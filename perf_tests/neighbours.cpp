// Lists of neighbours and Lennard-Jones forces, beside the loops that a user would write, and a whole step.

#include <weft/for_each.hpp>
#include <weft/neighbours.hpp>
#include <weft/sum.hpp>

#include "cloud.hpp"

namespace perf {

/// In a periodic cube.
template <class Real, int D, class X>
KOKKOS_FORCEINLINE_FUNCTION weft::Vec<Real, D> separation_by_hand(const weft::Vec<Real, D>& own, const X& x, int j,
                                                                  Real side) {
  weft::Vec<Real, D> d;
  for (int a = 0; a < D; ++a) {
    d[a] = own[a] - x(j, a);
    d[a] -= d[a] > side / 2 ? side : d[a] < -side / 2 ? -side : 0;
  }
  return d;
}

template <int D, class X>
KOKKOS_FORCEINLINE_FUNCTION auto position_of(const X& x, index_t i) {
  weft::Vec<typename X::non_const_value_type, D> own;
  for (int a = 0; a < D; ++a) own[a] = x(i, a);
  return own;
}

/// Cells of half the radius, filled by atomics, and lists of one capacity. Its order changes from run to run.
template <class Exec, class Real, int D, class X>
struct CellListByHand {
  struct Count {};
  struct Fill {};
  struct Search {};
  X x;
  Real side;
  Real radius;
  int cells = static_cast<int>(2 * side / radius);
  Kokkos::View<int*, Exec> starts{"starts", static_cast<std::size_t>(std::pow(cells, D)) + 1};
  Kokkos::View<int*, Exec> places{"places", x.extent(0)}, order{"order", x.extent(0)}, counts{"counts", x.extent(0)};
  Kokkos::View<int**, Exec> lists = {};

  KOKKOS_FUNCTION int cell_along(index_t i, int a) const {
    return Kokkos::min(static_cast<int>(x(i, a) * (static_cast<Real>(cells) / side)), cells - 1);
  }
  KOKKOS_FUNCTION int cell_of(index_t i) const {
    int cell = 0;
    for (int a = 0; a < D; ++a) cell = cell * cells + cell_along(i, a);
    return cell;
  }

  KOKKOS_FUNCTION void operator()(Count /*tag*/, index_t i) const {
    places(i) = Kokkos::atomic_fetch_add(&starts(cell_of(i) + 1), 1);
  }
  KOKKOS_FUNCTION void operator()(index_t cell, int& sum, bool is_final) const {
    sum += starts(cell);
    if (is_final) starts(cell) = sum;
  }
  KOKKOS_FUNCTION void operator()(Fill /*tag*/, index_t i) const {
    order(starts(cell_of(i)) + places(i)) = static_cast<int>(i);
  }

  KOKKOS_FUNCTION void operator()(Search /*tag*/, index_t i) const {
    const auto own = position_of<D>(x, i);
    int count = 0;
    const auto search = [&](int first, int end) {
      for (int p = starts(first); p < starts(end); ++p) {
        const int j = order(p);
        const auto d = separation_by_hand(own, x, j, side);
        if (j != i && dot(d, d) < radius * radius && count++ < lists.extent_int(1)) lists(i, count - 1) = j;
      }
    };
    for (int number = 0; number < (D == 3 ? 25 : D == 2 ? 5 : 1); ++number) {
      int row = 0;
      for (int a = 0; a + 1 < D; ++a) {
        const int cell = cell_along(i, a) + (a == 0 ? number % 5 : number / 5) - 2;
        row = (row + cell + (cell < 0 ? cells : cell >= cells ? -cells : 0)) * cells;
      }
      const int first = cell_along(i, D - 1) - 2;
      if (first < 0) search(row + first + cells, row + cells);
      search(row + Kokkos::max(first, 0), row + Kokkos::min(first + 5, cells));
      if (first + 5 > cells) search(row, row + first + 5 - cells);
    }
    counts(i) = count;
  }

  void build() const {
    const auto for_each = [&]<class Tag>(Tag /*tag*/) {
      Kokkos::parallel_for(Kokkos::RangePolicy<Exec, Tag, Kokkos::IndexType<index_t>>(0, x.extent(0)), *this);
    };
    Kokkos::deep_copy(Exec(), starts, 0);
    for_each(Count{});
    Kokkos::parallel_scan(Range<Exec>(0, starts.size()), *this);
    for_each(Fill{});
    for_each(Search{});
  }

  /// It is told its capacity, which a user must guess.
  void fit_lists() {
    build();
    const auto all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), counts);
    lists = allocate<decltype(lists)>(all.size(), *std::max_element(all.data(), all.data() + all.size()));
  }
};

/// Softened by `core`, since random particles may touch.
template <class Real, int D>
struct LennardJones {
  Real inverse_square_sigma;
  Real cutoff_square;
  Real core = 0;

  KOKKOS_FORCEINLINE_FUNCTION weft::Vec<Real, D> operator()(index_t /*i*/, index_t /*j*/,
                                                            const weft::Vec<Real, D>& d) const {
    const Real square = dot(d, d);
    const Real s2 = 1 / (square * inverse_square_sigma + core);
    const Real s6 = s2 * s2 * s2;
    return d * (square < cutoff_square ? 48 * s6 * (s6 - Real(0.5)) * s2 : 0);
  }
};

template <class Real, int D, int Unrolled, class X, class Near>
struct ForcesByHand {
  X x;
  Near near;
  Real side;
  LennardJones<Real, D> pair;
  Kokkos::View<Real*, typename X::execution_space> forces;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    const auto own = position_of<D>(x, i);
    const int count = near.count(i);
    weft::Vec<Real, D> sum;
    WEFT_UNROLL_BY(Unrolled)
    for (int k = 0; k < count; ++k) sum += pair(i, 0, separation_by_hand(own, x, near(i, k), side));
    for (int a = 0; a < D; ++a) forces(a * x.extent(0) + i) = sum[a];
  }
};

template <class Near, class Counts>
struct HasCount {
  Near near;
  Counts counts;
  /// A pair at the radius may go either way.
  KOKKOS_FUNCTION bool operator()(index_t i) const { return Kokkos::abs(near.count(i) - counts(i)) <= 1; }
};

template <class Exec, class Real, int D, class X>
void run_build(Contest& contest, const weft::Domain<Real, D>& domain, const X& x, Real radius) {
  weft::Neighbours<Exec> list;
  CellListByHand<Exec, Real, D, X> peer{x, domain.upper[0], radius};
  peer.fit_lists();
  contest.run(
      contest.backend().write, 4.0 * static_cast<double>(weft::sum(Exec(), peer.counts)),
      {{"weft", [&] { list.build(Exec(), domain, x, radius); }}, {"a cell list by hand", [&] { peer.build(); }}});
  contest.check(holds_for_all<Exec>(list.size(),
                                    HasCount<decltype(list.view()), decltype(peer.counts)>{list.view(), peer.counts}));
}

template <class Exec, class Real, int D, class X>
void run_forces(Contest& contest, const weft::Domain<Real, D>& domain, const X& x, Real radius,
                const LennardJones<Real, D>& pair) {
  const auto n = static_cast<index_t>(x.extent(0));
  weft::Neighbours<Exec> list;
  list.build(Exec(), domain, x, radius);
  const auto own = array_in<Exec, Real>(contest, D * n), by_peer = array_in<Exec, Real>(contest, D * n);
  const Kokkos::View<Real* [D], Left, Exec> forces(own.data(), n);
  const auto by_hand = [&]<int Unrolled>(const char* name, std::integral_constant<int, Unrolled> /*factor*/) {
    return kokkos_loop<Exec>(
        name, n,
        ForcesByHand<Real, D, Unrolled, X, decltype(list.view())>{x, list.view(), domain.upper[0], pair, by_peer});
  };
  const std::vector<Entrant> entrants{{"weft", [&] { weft::sum_over_neighbours(Exec(), list, x, forces, pair); }},
                                      by_hand("a loop by hand", std::integral_constant<int, 1>{}),
                                      by_hand("an unrolled loop", std::integral_constant<int, 4>{})};
  contest.run(contest.backend().copy, 0, entrants);
  entrants.back().call();
  contest.check(nearly_equal(own, by_peer));
}

/// The radius is a little under a cell of the cloud.
template <bool Builds>
struct InCloud {
  template <class Exec, class Real, int D>
  static void run(Contest& contest, const Cloud& cloud) {
    const auto x = positions_in<Exec, Real, D>(contest, cloud);
    const Real radius = Real(0.99) / static_cast<Real>(cloud.cells);
    const auto domain = cloud.mesh<Real, D>().domain();
    if constexpr (Builds) {
      run_build<Exec>(contest, domain, x, radius);
    } else {
      run_forces<Exec>(contest, domain, x, radius, LennardJones<Real, D>{4 / radius / radius, 1, 1});
    }
  }
};

struct Atom {
  weft::Vec<double, 3> x, v, force;
  int cell;
};
WEFT_RECORD(Atom, x, v, force, cell);

/// The usual benchmark of molecular dynamics: an fcc crystal of density 0.8442 melts at a temperature of 1.44.
template <class Exec>
struct Liquid {
  static constexpr double radius = 2.8;
  static constexpr double dt = 0.005;
  static constexpr int steps_for_list = 20;
  static constexpr double spacing = 1.6795961913825073;
  index_t cubes;
  double side = spacing * static_cast<double>(cubes);
  weft::Mesh<double, 3> mesh{{.lower = {}, .upper = {side, side, side}, .periodic = {true, true, true}},
                             weft::Vec<double, 3>(1, 1, 1) * side / radius};
  weft::Records<Atom, weft::SoA, Exec> atoms{"atoms", 4 * cubes* cubes* cubes};
  LennardJones<double, 3> pair{1, 2.5 * 2.5};

  struct Start {};
  struct Locate {};
  template <class Job>
  struct Visit {
    Liquid liquid;
    KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<Atom>& atom) const {
      if constexpr (std::is_same_v<Job, Start>) {
        const index_t k = liquid.cubes;
        const weft::Vec<double, 3> in_cube(i % 2, i / 2 % 2, (i + i / 2) % 2);
        atom.x = spacing * (weft::Vec<double, 3>(i / 4 / k / k, i / 4 / k % k, i / 4 % k) + in_cube / 2);
        for (int a = 0; a < 3; ++a) atom.v[a] = weft::draw(weft::Normal<double>{0, 1.2}, {}, 3 * i + a);
      } else if constexpr (std::is_same_v<Job, Locate>) {
        atom.cell = static_cast<int>(liquid.mesh.cell(atom.x = liquid.mesh.domain().wrap(atom.x)));
      } else {
        const weft::Vec<double, 3> x = atom.x, v = atom.v + dt * atom.force;
        atom.v = v, atom.x = x + dt * v;
      }
    }
  };

  auto x() const { return weft::field<&Atom::x>(atoms); }

  void sort() const {
    weft::for_each("locate", Exec(), atoms, Visit<Locate>{*this});
    weft::sort_by_key(Exec(), weft::field<&Atom::cell>(atoms), atoms);
  }

  void advance(weft::Neighbours<Exec>& list) const {
    sort();
    list.build(Exec(), mesh.domain(), x(), radius);
    for (int step = 0; step < steps_for_list; ++step) {
      weft::sum_over_neighbours(Exec(), list, x(), weft::field<&Atom::force>(atoms), pair);
      weft::for_each("push", Exec(), atoms, Visit<void>{*this});
    }
  }

  static Liquid melted(index_t cubes) {
    const Liquid liquid{cubes};
    weft::for_each("start", Exec(), liquid.atoms, Visit<Start>{liquid});
    weft::Neighbours<Exec> list;
    for (int round = 0; round < (on_gpu<Exec> ? 5 : 2); ++round) liquid.advance(list);
    liquid.sort();
    return liquid;
  }

  void run_steps(Contest& contest) const {
    weft::Neighbours<Exec> list;
    contest.run(contest.backend().copy, 0, {{"weft", [&] { advance(list); }}});
    contest.remark(
        text(static_cast<double>(steps_for_list * atoms.size()) / contest.seconds(), " particle-steps a second"));
    const auto momentum = weft::sum(Exec(), weft::field<&Atom::force>(atoms));
    contest.check(norm(momentum) < 1e-6);
  }
};

void add_neighbours() {
  on_each_backend([]<class Exec>(const Exec& /*exec*/) {
    using Atoms = Liquid<Exec>;
    const index_t cubes = std::lround(std::cbrt(backend<Exec>().fitted(index_t{1} << 22, index_t{1} << 16, 1500) / 4));
    const auto add = [&](const char* kernel, const std::function<void(Contest&, const Atoms&)>& run) {
      add_contest(backend<Exec>(), kernel, count_text(4 * cubes * cubes * cubes), "SoA",
                  [=](Contest& contest) { run(contest, Atoms::melted(cubes)); });
    };
    add("Neighbours::build", [](Contest& contest, const Atoms& liquid) {
      run_build<Exec>(contest, liquid.mesh.domain(), liquid.x(), liquid.radius);
    });
    add("sum_over_neighbours", [](Contest& contest, const Atoms& liquid) {
      run_forces<Exec>(contest, liquid.mesh.domain(), liquid.x(), liquid.radius, liquid.pair);
    });
    add("20 steps of a liquid", [](Contest& contest, const Atoms& liquid) { liquid.run_steps(contest); });
  });
}

std::vector<Family> neighbour_families() {
  constexpr double bytes_each = 500;
  const auto any = {Pattern::Sorted, Pattern::NearlySorted, Pattern::Random};
  return {family_in_space<InCloud<true>>("Neighbours::build", {Measure::PeerRatio, 1.2, 0.6}, bytes_each, 2, 24, any),
          family_in_space<InCloud<false>>("sum_over_neighbours", {Measure::PeerRatio, 1, 0.5}, bytes_each, 2, 24, any)};
}

}  // namespace perf
