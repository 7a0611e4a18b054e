// Times the calls that span ranks, each beside the bare work that it cannot avoid.
// usage: mpirun -n RANKS perf_ranks [records on each rank]. It writes a checkpoint in the working folder, and removes
// it.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <weft/for_each.hpp>
#include <weft/mpi.hpp>
#include <weft/random.hpp>

#if __has_include(<weft/hdf5.hpp>)
#include <weft/hdf5_mpi.hpp>
#endif

using weft::index_t;
using Exec = Kokkos::DefaultExecutionSpace;

struct Electron {
  weft::Vec<double, 3> x, v;
  double weight;
  int id, destination;
};
WEFT_RECORD(Electron, x, v, weight, id, destination);

/// Rank r owns r <= x[0] < r + 1. About `share` of the records lie in the next rank's slab.
struct Strew {
  double share;
  int rank, ranks;

  KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<Electron>& p) const {
    p.destination = weft::draw(weft::Uniform<double>{}, {1}, i) < share ? (rank + 1) % ranks : rank;
    p.x = {p.destination + weft::draw(weft::Uniform<double>{0, 0.999}, {2}, i), 0.5, 0.5};
  }
  KOKKOS_FUNCTION bool operator()(const weft::Row<const Electron>& p) const { return p.destination != rank; }
};

struct Push {
  KOKKOS_FUNCTION void operator()(index_t /*i*/, const weft::Row<Electron>& p) const {
    const weft::Vec<double, 3> x = p.x, v = p.v * (1 - p.weight);
    p.v = v, p.x = x + v;
  }
};

/// The median time of the slowest rank.
double microseconds_of(
    const std::function<void()>& call, const std::function<void()>& prepare = [] {}, int runs = 15) {
  std::vector<double> times(runs);
  for (double& time : times) {
    prepare();
    Kokkos::fence();
    MPI_Barrier(MPI_COMM_WORLD);
    const Kokkos::Timer timer;
    call();
    Kokkos::fence();
    time = timer.seconds();
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  std::ranges::sort(times);
  return 1e6 * times[times.size() / 2];
}

/// Each rank draws the same numbers, so it receives as many records as it sends.
struct Ring {
  int rank, ranks;
  index_t n;
  Exec exec{};
  weft::Decomposition<double, 3> blocks{
      MPI_COMM_WORLD, {.lower = {}, .upper = {ranks, 1, 1}, .periodic = {true, false, false}}, {ranks, 1, 1}};
  weft::RecordVector<Electron> q{"electrons"};

  auto x() const { return weft::field<&Electron::x>(q.records()); }

  /// From packed buffers, with their copies to and from a device.
  double bare_exchange(index_t bytes) const {
    const Kokkos::View<char*> own("own", 2 * bytes);
    const Kokkos::View<char*, Kokkos::SharedHostPinnedSpace> buffer("buffer", 2 * bytes);
    const auto copy = [&](const auto& to, const auto& from, index_t first) {
      const std::pair range(first, first + bytes);
      if (!Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible)
        Kokkos::deep_copy(exec, Kokkos::subview(to, range), Kokkos::subview(from, range));
    };
    return microseconds_of([&] {
      copy(buffer, own, 0);
      exec.fence();
      MPI_Request requests[2];
      MPI_Status statuses[2];
      MPI_Irecv(buffer.data() + bytes, static_cast<int>(bytes), MPI_BYTE, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD,
                requests);
      MPI_Isend(buffer.data(), static_cast<int>(bytes), MPI_BYTE, (rank + 1) % ranks, 0, MPI_COMM_WORLD, requests + 1);
      MPI_Waitall(2, requests, statuses);
      copy(own, buffer, bytes);
    });
  }

  /// Ranks that share a GPU wait for it at each fence after a kernel. A bare exchange has no kernel.
  void take_turns() const {
    const double turn =
        microseconds_of([&] { weft::for_each("push", exec, weft::subrange(q.records(), 0, 1), Push{}); });
    if (rank == 0) std::printf("a push of one record on each rank: %.0f us\n", turn);
  }

  bool move_records(double share) {
    const Strew strew{share, rank, ranks};
    const auto prepare = [&] { weft::for_each("strew", exec, q, strew); };
    const auto have_arrived = [&] { return q.size() == n && weft::count_if(exec, q, strew) == 0; };
    prepare();
    const index_t leaving = weft::count_if(exec, q, strew);
    const double push = microseconds_of([&] { weft::for_each("push", exec, q, Push{}); });
    const double migrate = microseconds_of(
        [&] { weft::migrate(exec, MPI_COMM_WORLD, weft::field<&Electron::destination>(q.records()), q); }, prepare);
    const bool has_migrated = have_arrived();
    const double redistribute = microseconds_of([&] { weft::redistribute(exec, blocks, x(), q); }, prepare);
    const double bare = bare_exchange(leaving * index_t{sizeof(Electron)});
    if (rank == 0) {
      std::printf("%ld of %ld leave: redistribute %.0f us, migrate %.0f us; a push %.0f us, a bare exchange %.0f us\n",
                  leaving, n, redistribute, migrate, push, bare);
    }
    return has_migrated && have_arrived();
  }

  bool fill_ghosts(double reach) {
    weft::Halo<> halo;
    const double build = microseconds_of([&] { halo.build(exec, blocks, x(), reach); });
    q.resize(exec, n + halo.size());
    const double fill = microseconds_of([&] { halo.fill(exec, x()); });
    const double bare = bare_exchange(halo.size() * 3 * index_t{sizeof(double)});
    if (rank == 0)
      std::printf("%ld ghosts: build %.0f us, fill %.0f us; a bare exchange %.0f us\n", halo.size(), build, fill, bare);
    const bool is_filled = weft::sum(exec, x())[1] == 0.5 * static_cast<double>(q.size());
    q.resize(exec, n);
    return is_filled;
  }

  bool save() const {
#if __has_include(<weft/hdf5.hpp>)
    const auto write_checkpoint = [&] {
      weft::Checkpoint file(MPI_COMM_WORLD, "perf_ranks.h5");
      file.save(exec, q, "electrons");
      file.commit();
    };
    const std::vector<char> bytes(n * sizeof(Electron), 1);
    bool is_written = true;
    const auto write_plainly = [&] {
      const int file = open("perf_ranks.h5", O_WRONLY | O_CREAT, 0666);
      is_written &=
          pwrite(file, bytes.data(), bytes.size(), rank * std::ssize(bytes)) == std::ssize(bytes) && fsync(file) == 0;
      close(file);
    };
    const auto remove = [&] {
      MPI_Barrier(MPI_COMM_WORLD);
      if (rank == 0) std::filesystem::remove("perf_ranks.h5");
    };
    const double plain = microseconds_of(write_plainly, remove, 5);
    const double own = microseconds_of(write_checkpoint, remove, 5);
    if (rank == 0)
      std::printf("%ld MB: Checkpoint %.0f ms; a plain write and sync %.0f ms\n", ranks * std::ssize(bytes) / 1'000'000,
                  own / 1e3, plain / 1e3);
    is_written &= weft::sum(exec, weft::field<&Electron::x>(weft::load<Electron>(exec, MPI_COMM_WORLD, "perf_ranks.h5",
                                                                                 "electrons"))) == weft::sum(exec, x());
    remove();
    return is_written;
#else
    return true;
#endif
  }
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  Kokkos::initialize(argc, argv);
  const index_t n = argc > 1 ? std::atoll(argv[1]) : index_t{1} << 22;
  bool is_right = ranks > 1 && n > 0 && n < index_t{1} << 24;
  if (!is_right) std::fputs("usage: mpirun -n 2-or-more perf_ranks [records on each rank, below 2^24]\n", stderr);
  if (is_right) {
    Ring ring{rank, ranks, n};
    ring.q.resize(ring.exec, n);
    ring.take_turns();
    for (const double share : {0.0, 0.01, 1.0}) is_right &= ring.move_records(share);
    for (const double reach : {0.001, 0.05}) is_right &= ring.fill_ghosts(reach);
    is_right &= ring.save();
  }
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
