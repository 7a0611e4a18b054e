// The two-stream instability, by particles in cells: two cold electron beams pass through each other in a periodic box.
// Each MPI rank owns a slab, and any number give the same bits. Time is in units of the inverse plasma frequency, and
// the beams' speed is 1.

#include <cmath>
#include <cstdio>
#include <weft/hdf5_mpi.hpp>
#include <weft/lapack/in_kernel.hpp>
#include <weft/mpi.hpp>
#include <weft/weft.hpp>

using weft::index_t;

struct Particle {
  double x;  // in cells
  double v, charge, field;
};
WEFT_RECORD(Particle, x, v, charge, field);

constexpr int cells = 64;
constexpr int per_cell = 200;
constexpr double pi = Kokkos::numbers::pi;
constexpr double spacing = 2 * pi / 0.6123724356957945 / cells;  // the box holds the fastest wave, k = sqrt(3 / 8)
constexpr double dt = 0.125;

template <class Layout>
struct Plasma {
  MPI_Comm comm;
  Kokkos::DefaultExecutionSpace exec{};
  weft::Mesh<double, 1> mesh{{.lower = {0}, .upper = {cells}, .periodic = {true}}, {cells}};
  weft::Decomposition<double, 1> blocks{comm, mesh.domain()};
  weft::RecordVector<Particle, Layout> q{"electrons"};
  weft::Halo<> halo{};
  Kokkos::View<double*> density{"density at the nodes", cells}, field{"field at the nodes", cells};

  auto x() const { return weft::field<&Particle::x>(q); }

  /// The first rank makes evenly spaced particles with a faint ripple.
  void start() {
    const Kokkos::View<int*> counts("counts", cells);
    weft::fill(exec, counts, blocks.lower()[0] == 0 ? per_cell : 0);
    q.emit(
        exec, counts, KOKKOS_LAMBDA(index_t cell, index_t k, weft::Row<Particle> p) {
          const double even = cell + (k + 0.5) / per_cell;
          p = Particle{even + 0x1p-17 * Kokkos::sin(2 * pi * even / cells), k % 2 == 0 ? 1.0 : -1.0, 1.0 / per_cell, 0};
        });
  }

  /// With its ghosts, a rank has each particle that touches its own nodes. The others add zeros there, which is exact.
  auto find_density() {
    weft::redistribute(exec, blocks, x(), q);
    const index_t n = q.size();
    halo.build(exec, blocks, x(), 1);
    q.resize(exec, n + halo.size());
    halo.fill(exec, q);
    weft::fill(exec, density, 0);
    weft::deposit(exec, mesh, weft::Spline<1>{}, x(), weft::field<&Particle::charge>(q), density);
    q.resize(exec, n);
    auto all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), density);
    for (int j = 0; j < cells; ++j) all(j) = j >= blocks.lower()[0] && j < blocks.upper()[0] ? all(j) : 0;
    MPI_Allreduce(MPI_IN_PLACE, all.data(), cells, MPI_DOUBLE, MPI_SUM, comm);
    return all;
  }

  /// Solves Poisson's equation on each rank, with a potential of 0 at the box's ends. Returns the field's mean square.
  double solve_field() {
    const auto all = find_density();
    const Kokkos::View<double*, Kokkos::HostSpace> d("d", cells - 1), e("e", cells - 1), work("work", cells - 1);
    const Kokkos::View<double*, Kokkos::HostSpace> potential("potential", cells);
    for (int j = 1; j < cells; ++j) {
      d(j - 1) = 2;
      e(j - 1) = -1;
      potential(j) = spacing * spacing * (1 - all(j));
    }
    if (weft::lapack::ptsv(weft::seq, d, e, Kokkos::subview(potential, std::pair(1, cells)), work) != 0) return NAN;
    const auto on_host = Kokkos::create_mirror_view(field);
    for (int j = 0; j < cells; ++j)
      on_host(j) = (potential((j + cells - 1) % cells) - potential((j + 1) % cells)) / (2 * spacing);
    Kokkos::deep_copy(field, on_host);
    return weft::transform_sum(
        exec, field, KOKKOS_LAMBDA(index_t, double f) { return f * f / cells; });
  }

  void advance(int steps) {
    for (int step = 0; step < steps; ++step) {
      solve_field();
      weft::interpolate(exec, mesh, weft::Spline<1>{}, x(), field, weft::field<&Particle::field>(q));
      weft::for_each(
          "push", exec, q, KOKKOS_LAMBDA(index_t, weft::Row<Particle> p) {
            p.v -= dt * p.field;
            p.x += dt * (p.v / spacing);
          });
    }
  }
};

bool grows_reproducibly() {
  constexpr int steps = 96;
  Plasma<weft::SoA> plasma{MPI_COMM_WORLD};
  plasma.start();
  plasma.advance(steps);
  const double halfway = plasma.solve_field();
  weft::Checkpoint file(MPI_COMM_WORLD, "two_stream.h5");
  file.save(plasma.exec, plasma.q, "electrons");
  file.set("step", steps);
  file.commit();
  plasma.advance(steps);
  const double last = plasma.solve_field();

  // Each rank also runs alone in another layout, from the start and then from the checkpoint.
  Plasma<weft::AoSoA<32>> twin{MPI_COMM_SELF};
  twin.start();
  twin.advance(weft::load_attribute<int>("two_stream.h5", "step"));
  bool is_same = twin.solve_field() == halfway;
  twin.q.resize(twin.exec, 0);
  twin.q.append(twin.exec, weft::load<Particle>(twin.exec, "two_stream.h5", "electrons"));
  twin.advance(steps);
  is_same = twin.solve_field() == last && is_same;

  const double rate = std::log(last / halfway) / (2 * steps * dt);
  const double theory = std::sqrt(1.0 / 8);
  std::printf("%ld particles, growth rate %.4f (theory %.4f), %s bits alone\n", plasma.q.size(), rate, theory,
              is_same ? "the same" : "other");
  return is_same && std::abs(rate / theory - 1) < 0.02;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  const bool is_right = grows_reproducibly();
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
