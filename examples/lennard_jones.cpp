// A crystal of Lennard-Jones atoms melts, on any number of ranks. It keeps its energy. Its bits depend neither on the
// ranks, nor on the layout, nor on the order of the atoms. An argument gives the cubes of 4 atoms along each axis.

#include <cstdio>
#include <weft/hdf5_mpi.hpp>
#include <weft/mpi.hpp>
#include <weft/weft.hpp>

using weft::index_t;
using Vec = weft::Vec<double, 3>;

struct Atom {
  Vec x, v, force;
  double energy;
  index_t cell;
};
WEFT_RECORD(Atom, x, v, force, energy, cell);

constexpr double spacing = 1.68, cutoff = 2.5, reach = 2.9, dt = 1.0 / 256;

KOKKOS_FUNCTION double potential(double square) {
  return 4 * (1 / (square * square * square) - 1) / (square * square * square);
}

template <class Layout>
struct Liquid {
  MPI_Comm comm;
  index_t cubes;
  Kokkos::DefaultExecutionSpace exec{};
  weft::Mesh<double, 3> mesh{{.lower = {}, .upper = Vec(cubes, cubes, cubes) * spacing, .periodic = {true, true, true}},
                             {cubes, cubes, cubes}};
  weft::Decomposition<double, 3> blocks{comm, mesh.domain()};
  weft::RecordVector<Atom, Layout> atoms{"atoms"};  // this rank's, and then its ghosts
  weft::Halo<> halo{};
  weft::Neighbours<> list{};

  auto own() const { return weft::subrange(atoms, 0, list.size()); }
  auto x() const { return weft::field<&Atom::x>(atoms); }

  /// One rank makes all the atoms, in an order that a prime `shuffle` sets.
  void start(index_t shuffle) {
    const index_t k = cubes, n = blocks.lower() == Vec() ? 4 * k * k * k : 0;
    atoms.resize(exec, n);
    weft::for_each(
        "start", exec, atoms, KOKKOS_LAMBDA(index_t place, weft::Row<Atom> atom) {
          const index_t i = place * shuffle % n;
          atom.x = spacing / 2 *
                   Vec(i / 4 / k / k * 2 + i % 2, i / 4 / k % k * 2 + i / 2 % 2, i / 4 % k * 2 + (i + i / 2) % 2);
          for (int a = 0; a < 3; ++a) atom.v[a] = weft::draw(weft::Normal<double>{0, 1.2}, weft::Rng{7}, 3 * i + a);
        });
    find_neighbours(n);
    find_forces();
  }

  void find_neighbours(index_t owned) {
    const auto cells = mesh;
    atoms.resize(exec, owned);
    weft::redistribute(exec, blocks, x(), atoms);
    weft::for_each(
        "locate", exec, atoms, KOKKOS_LAMBDA(index_t, weft::Row<Atom> atom) { atom.cell = cells.cell(atom.x); });
    weft::sort_by_key(exec, weft::field<&Atom::cell>(atoms), atoms);
    halo.build(exec, blocks, x(), reach);
    atoms.resize(exec, atoms.size() + halo.size());
    halo.fill(exec, x());
    list.build(exec, mesh.domain(), x(), reach, atoms.size() - halo.size());
  }

  void find_forces() {
    weft::sum_over_neighbours(
        exec, list, x(), weft::field<&Atom::force>(atoms), KOKKOS_LAMBDA(index_t, index_t, const Vec& d) {
          const double square = dot(d, d), s2 = 1 / square, s6 = s2 * s2 * s2;
          return d * (square < cutoff * cutoff ? 48 * s6 * (s6 - 0.5) * s2 : 0);
        });
  }

  /// Velocity Verlet.
  void advance(int steps) {
    for (int step = 1; step <= steps; ++step) {
      weft::for_each(
          "kick and drift", exec, own(), KOKKOS_LAMBDA(index_t, weft::Row<Atom> atom) {
            atom.v += dt / 2 * atom.force;
            atom.x += dt * atom.v;
          });
      step % 10 == 0 ? find_neighbours(list.size()) : halo.fill(exec, x());
      find_forces();
      weft::for_each(
          "kick", exec, own(), KOKKOS_LAMBDA(index_t, weft::Row<Atom> atom) { atom.v += dt / 2 * atom.force; });
    }
  }

  double energy() {
    weft::sum_over_neighbours(
        exec, list, x(), weft::field<&Atom::energy>(atoms), KOKKOS_LAMBDA(index_t, index_t, const Vec& d) {
          return dot(d, d) < cutoff * cutoff ? potential(dot(d, d)) - potential(cutoff * cutoff) : 0;
        });
    return weft::transform_sum(
        exec, comm, own(),
        KOKKOS_LAMBDA(index_t, weft::Row<const Atom> atom) { return (atom.energy + dot(atom.v, atom.v)) / 2; });
  }
};

bool melts_reproducibly(index_t cubes) {
  Liquid<weft::SoA> liquid{MPI_COMM_WORLD, cubes};
  liquid.start(1);
  const double first = liquid.energy();
  liquid.advance(100);
  const std::string path = "lennard_jones.h5";
  weft::Checkpoint file(MPI_COMM_WORLD, path);
  file.save(liquid.exec, liquid.own(), "atoms");
  file.add_to_xdmf("atoms", "x");
  file.commit();
  const double started = MPI_Wtime();
  liquid.advance(100);
  const double last = liquid.energy(), seconds = MPI_Wtime() - started;

  // Each rank also runs alone: once from a shuffled start, and once from the checkpoint.
  Liquid<weft::AoS> shuffled{MPI_COMM_SELF, cubes};
  shuffled.start(499);
  shuffled.advance(200);
  Liquid<weft::AoSoA<32>> restarted{MPI_COMM_SELF, cubes};
  restarted.atoms.append(restarted.exec, weft::load<Atom>(restarted.exec, path, "atoms"));
  restarted.find_neighbours(restarted.atoms.size());
  restarted.advance(100);
  const bool is_same = shuffled.energy() == last && restarted.energy() == last;
  std::printf("energy %.6f, then %a, with %s bits alone; %.3f ms a step\n", first, last, is_same ? "the same" : "other",
              10 * seconds);
  return is_same && std::abs(last / first - 1) < 2e-4;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool is_right = melts_reproducibly(argc > 1 ? std::atoi(argv[1]) : 6);
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
