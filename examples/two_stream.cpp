// The two-stream instability, by particles in cells: two cold electron beams pass through each other in a periodic box.
// Each MPI rank owns a slab of cells. Time is in units of the inverse plasma frequency, and the beams' speed is 1.

#include <cmath>
#include <cstdio>
#include <weft/lapack/in_kernel.hpp>
#include <weft/mpi.hpp>
#include <weft/weft.hpp>

#if __has_include(<weft/hdf5.hpp>)
#include <weft/hdf5.hpp>
#endif

using weft::index_t;
using Exec = Kokkos::DefaultExecutionSpace;

struct Particle {
  double x;  // in cells
  weft::Vec<double, 3> v;
  weft::Vec<double, 2> share;  // of its charge, for the two ends of its cell
  int cell, rank;
};
WEFT_RECORD(Particle, x, v, share, cell, rank);

constexpr int cells = 64;
constexpr int per_cell = 200;
constexpr double pi = Kokkos::numbers::pi;
constexpr double spacing = 2 * pi / 0.6123724356957945 / cells;  // the box holds the fastest wave, k = sqrt(3 / 8)
constexpr double dt = 0.1;

KOKKOS_FUNCTION void locate(const weft::Row<Particle>& p, int ranks) {
  p.x -= cells * Kokkos::floor(p.x / cells);
  p.cell = Kokkos::min(static_cast<int>(p.x), cells - 1);
  p.share = {p.cell + 1 - p.x, p.x - p.cell};
  p.rank = p.cell * ranks / cells;
}

template <class Layout>
struct Plasma {
  Exec exec;
  int rank = 0;
  int ranks = 0;
  weft::RecordVector<Particle, Layout> q{"electrons"};
  Kokkos::View<double*> field{"field at the nodes", cells + 1};

  /// Rank 0 makes evenly spaced particles with a faint ripple, and sends them to their owners.
  void start() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const Kokkos::View<int*> counts("counts", cells);
    weft::fill(exec, counts, rank == 0 ? per_cell : 0);
    const int world = ranks;
    q.emit(
        exec, counts, KOKKOS_LAMBDA(index_t cell, index_t k, weft::Row<Particle> p) {
          p.x = cell + (k + 0.5) / per_cell;
          p.x += 1e-5 * Kokkos::sin(2 * pi * p.x / cells);
          p.v = {k % 2 == 0 ? 1 : -1, 0, 0};
          locate(p, world);
        });
    weft::migrate(exec, MPI_COMM_WORLD, weft::field<&Particle::rank>(q.records()), q);
  }

  /// Solves Poisson's equation on each rank, with a potential of 0 at the box's ends. Returns the field's mean square.
  double solve_field() {
    const auto p = q.records();
    const Kokkos::View<double* [2]> charge("charge", cells);
    weft::scatter_add(exec, weft::field<&Particle::share>(p), weft::field<&Particle::cell>(p), charge);
    const auto all = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), charge);
    MPI_Allreduce(MPI_IN_PLACE, all.data(), 2 * cells, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

    const Kokkos::View<double*, Kokkos::HostSpace> d("d", cells - 1), e("e", cells - 1), work("work", cells - 1);
    const Kokkos::View<double*, Kokkos::HostSpace> potential("potential", cells + 1);
    for (int j = 1; j < cells; ++j) {
      d(j - 1) = 2;
      e(j - 1) = -1;
      potential(j) = spacing * spacing * (1 - (all(j - 1, 1) + all(j, 0)) / per_cell);
    }
    if (weft::lapack::ptsv(weft::seq, d, e, Kokkos::subview(potential, std::pair(1, cells)), work) != 0) return NAN;
    const auto on_host = Kokkos::create_mirror_view(field);
    for (int j = 0; j <= cells; ++j)
      on_host(j) = (potential((j + cells - 1) % cells) - potential((j + 1) % cells)) / (2 * spacing);
    Kokkos::deep_copy(field, on_host);
    return weft::transform_sum(
        exec, field, KOKKOS_LAMBDA(index_t j, double f) { return j < cells ? f * f / cells : 0; });
  }

  void advance(int steps) {
    const auto e = field;
    const int world = ranks;
    for (int step = 0; step < steps; ++step) {
      solve_field();
      weft::for_each(
          "push", exec, q.records(), KOKKOS_LAMBDA(index_t, weft::Row<Particle> p) {
            p.v -= dt * weft::Vec<double, 3>(dot(p.share, weft::Vec<double, 2>(e(p.cell), e(p.cell + 1))), 0, 0);
            p.x += dt / spacing * p.v[0];
            locate(p, world);
          });
      weft::migrate(exec, MPI_COMM_WORLD, weft::field<&Particle::rank>(q.records()), q);
      if (step % 10 == 9) weft::sort_by_key(exec, weft::field<&Particle::cell>(q.records()), q.records());
    }
  }
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  bool is_right = false;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    constexpr int steps = 120;
    Plasma<weft::SoA> plasma;
    plasma.start();
    plasma.advance(steps);
    const double halfway = plasma.solve_field();

    // A second run has another layout, and halfway it restarts from a checkpoint of the first.
    Plasma<weft::AoSoA<32>> twin;
    twin.start();
    twin.advance(steps);
    bool is_same = weft::equal(plasma.exec, plasma.q.records(), twin.q.records());
#if __has_include(<weft/hdf5.hpp>)
    const std::string path =
        "two_stream_" + std::to_string(plasma.rank) + "_of_" + std::to_string(plasma.ranks) + ".h5";
    weft::save(plasma.exec, plasma.q.records(), path, "electrons");
    twin.q.resize(twin.exec, 0);
    twin.q.append(twin.exec, weft::load<Particle, weft::AoSoA<32>>(twin.exec, path, "electrons"));
#endif
    plasma.advance(steps);
    twin.advance(steps);
    is_same = is_same && weft::equal(plasma.exec, plasma.q.records(), twin.q.records());

    const double rate = std::log(plasma.solve_field() / halfway) / (2 * steps * dt);
    const double theory = std::sqrt(1.0 / 8);
    std::printf("rank %d: %ld particles, growth rate %.4f (theory %.4f), %s bits in the second run\n", plasma.rank,
                plasma.q.size(), rate, theory, is_same ? "the same" : "other");
    is_right = is_same && std::abs(rate / theory - 1) < 0.02;
  }
  MPI_Finalize();
  return is_right ? 0 : 1;
}
