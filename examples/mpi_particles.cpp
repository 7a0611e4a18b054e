// Each rank draws its share of the particles and sends it to the others as one message. With any number of ranks, they
// are the particles that one rank draws alone.

#include <mpi.h>

#include <cstdio>
#include <weft/weft.hpp>

struct Particle {
  double x, y, z;
  float mass;
};
WEFT_RECORD(Particle, x, y, z, mass);

using Particles = weft::Records<Particle, weft::SoA>;
using Exec = Kokkos::DefaultExecutionSpace;

/// An offset counts values, and each particle before `first` has taken three positions and one mass.
Particles draw_particles(const Exec& exec, weft::index_t first, weft::index_t last) {
  const Particles p("particles", last - first);
  weft::fill_random(exec, weft::fields<&Particle::x, &Particle::y, &Particle::z>(p), weft::Uniform<double>{-1, 1},
                    {.seed = 7, .stream = 0, .offset = 3 * first});
  weft::fill_random(exec, weft::field<&Particle::mass>(p), weft::Uniform<float>{1, 2},
                    {.seed = 7, .stream = 1, .offset = first});
  return p;
}

bool gathers_the_same_particles(int rank, int ranks) {
  const Exec exec;
  constexpr weft::index_t n = 10'007;
  const Particles all("all", n);
  for (int owner = 0; owner < ranks; ++owner) {
    const weft::index_t first = n * owner / ranks;
    const weft::index_t last = n * (owner + 1) / ranks;
    const auto message = weft::create_mirror(weft::subrange(all, first, last));
    if (owner == rank) weft::copy(exec, draw_particles(exec, first, last), message);
    exec.fence();
    MPI_Bcast(message.data(), static_cast<int>(message.size_bytes()), MPI_BYTE, owner, MPI_COMM_WORLD);
    weft::copy(exec, message, weft::subrange(all, first, last));
    exec.fence();
  }
  return weft::equal(exec, all, draw_particles(exec, 0, n));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const bool same = gathers_the_same_particles(rank, ranks);
  std::printf("rank %d of %d has %s particles\n", rank, ranks, same ? "the same" : "different");
  Kokkos::finalize();
  MPI_Finalize();
  return same ? 0 : 1;
}
