// A crystal of Lennard-Jones atoms melts. The energy stays, and the bits depend neither on the layout nor on the order.

#include <cstdio>
#include <weft/weft.hpp>

using weft::index_t;
using Exec = Kokkos::DefaultExecutionSpace;
using Vec = weft::Vec<double, 3>;

struct Atom {
  Vec x, v, force;
  double energy;
  index_t key;
};
WEFT_RECORD(Atom, x, v, force, energy, key);

constexpr int cubes = 6;  // along each axis, with 4 atoms each
constexpr double spacing = 1.68, side = cubes * spacing;
constexpr double cutoff = 2.5, skin = 0.4, dt = 1.0 / 256;

KOKKOS_FUNCTION double potential(double square) {
  const double s6 = 1 / (square * square * square);
  return 4 * s6 * (s6 - 1);
}

template <class Layout>
struct Liquid {
  Exec exec;
  weft::Mesh<double, 3> mesh{{.lower = {}, .upper = {side, side, side}, .periodic = {true, true, true}}, {4, 4, 4}};
  weft::Records<Atom, Layout> atoms{"atoms", 4 * cubes* cubes* cubes};
  weft::Neighbours<> list;

  /// Place i gets atom `shuffle` times i, modulo their number.
  void start(index_t shuffle) {
    const index_t n = atoms.size();
    weft::for_each(
        "start", exec, atoms, KOKKOS_LAMBDA(index_t place, weft::Row<Atom> atom) {
          const index_t i = place * shuffle % n, cube = i / 4;
          atom.x = spacing / 2 *
                   Vec(cube / cubes / cubes * 2 + i % 2, cube / cubes % cubes * 2 + i / 2 % 2,
                       cube % cubes * 2 + (i + i / 2) % 2);
          for (int a = 0; a < 3; ++a) atom.v[a] = weft::draw(weft::Normal<double>{0, 1.2}, weft::Rng{7}, 3 * i + a);
        });
    find_neighbours();
    find_forces();
  }

  void find_neighbours() {
    const auto cells = mesh;
    weft::for_each(
        "locate", exec, atoms, KOKKOS_LAMBDA(index_t, weft::Row<Atom> atom) {
          atom.x = cells.domain().wrap(atom.x);
          atom.key = cells.cell(atom.x);
        });
    weft::sort_by_key(exec, weft::field<&Atom::key>(atoms), atoms);
    list.build(exec, mesh.domain(), weft::field<&Atom::x>(atoms), cutoff + skin);
  }

  void find_forces() {
    weft::sum_over_neighbours(
        exec, list, weft::field<&Atom::x>(atoms), weft::field<&Atom::force>(atoms),
        KOKKOS_LAMBDA(index_t, index_t, const Vec& d) {
          const double square = dot(d, d), s2 = 1 / square, s6 = s2 * s2 * s2;
          return d * (square < cutoff * cutoff ? 48 * s6 * (s6 - 0.5) * s2 : 0);
        });
  }

  /// Velocity Verlet.
  void advance(int steps) {
    for (int step = 1; step <= steps; ++step) {
      weft::for_each(
          "kick and drift", exec, atoms, KOKKOS_LAMBDA(index_t, weft::Row<Atom> atom) {
            atom.v += dt / 2 * atom.force;
            atom.x += dt * atom.v;
          });
      if (step % 10 == 0) find_neighbours();
      find_forces();
      weft::for_each(
          "kick", exec, atoms, KOKKOS_LAMBDA(index_t, weft::Row<Atom> atom) { atom.v += dt / 2 * atom.force; });
    }
  }

  double energy() {
    weft::sum_over_neighbours(
        exec, list, weft::field<&Atom::x>(atoms), weft::field<&Atom::energy>(atoms),
        KOKKOS_LAMBDA(index_t, index_t, const Vec& d) {
          return dot(d, d) < cutoff * cutoff ? potential(dot(d, d)) - potential(cutoff * cutoff) : 0;
        });
    return weft::transform_sum(
        exec, atoms,
        KOKKOS_LAMBDA(index_t, weft::Row<const Atom> atom) { return (atom.energy + dot(atom.v, atom.v)) / 2; });
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  Liquid<weft::SoA> liquid;
  liquid.start(1);
  const double first = liquid.energy();
  liquid.advance(200);
  const double last = liquid.energy();

  const auto rerun = [](auto twin, index_t shuffle) {
    twin.start(shuffle);
    twin.advance(200);
    return twin.energy();
  };
  const bool is_same = rerun(Liquid<weft::AoS>(), 385) == last && rerun(Liquid<weft::AoSoA<32>>(), 499) == last;
  std::printf("energy %.6f, then %.6f, with %s bits in other layouts and orders\n", first, last,
              is_same ? "the same" : "other");
  return is_same && std::abs(last / first - 1) < 2e-4 ? 0 : 1;
}
