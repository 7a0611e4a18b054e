// Times weft::migrate beside a bare MPI_Alltoallv of the bytes that leave, from and to host memory.
// usage: mpirun -n RANKS perf_migrate [records on each rank]

#include <algorithm>
#include <cstdio>
#include <weft/for_each.hpp>
#include <weft/mpi.hpp>
#include <weft/random.hpp>

using weft::index_t;

struct Electron {
  weft::Vec<double, 3> x, v;
  double weight;
  int id, destination;
};
WEFT_RECORD(Electron, x, v, weight, id, destination);

/// Sends about `share` of the records to the next rank.
struct Send {
  double share;
  int rank, ranks;

  KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<Electron>& p) const {
    p.weight = weft::draw(weft::Uniform<double>{}, {}, i);
    p.destination = p.weight < share ? (rank + 1) % ranks : rank;
  }
  KOKKOS_FUNCTION bool operator()(const weft::Row<const Electron>& p) const { return p.destination != rank; }
};

/// The median time of the slowest rank.
template <class Prepare, class Call>
double seconds_of(const Prepare& prepare, const Call& call) {
  std::vector<double> times(9);
  for (double& time : times) {
    prepare();
    Kokkos::fence();
    MPI_Barrier(MPI_COMM_WORLD);
    const Kokkos::Timer timer;
    call();
    time = timer.seconds();
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Each rank draws the same weights, so it receives as many records as it sends.
bool measure(index_t n, const Send& send) {
  const Kokkos::DefaultExecutionSpace exec;
  weft::RecordVector<Electron> q("electrons");
  q.resize(exec, n);
  const auto prepare = [&] { weft::for_each("send", exec, q.records(), send); };
  prepare();
  const index_t leaving = weft::count_if(exec, q.records(), send);
  const double own = seconds_of(
      prepare, [&] { weft::migrate(exec, MPI_COMM_WORLD, weft::field<&Electron::destination>(q.records()), q); });

  constexpr int doubles = sizeof(Electron) / sizeof(double);
  std::vector<double> out(leaving * doubles), in(leaving * doubles);
  std::vector<int> sent(send.ranks), received(send.ranks), starts(send.ranks);
  sent[(send.rank + 1) % send.ranks] = received[(send.rank + send.ranks - 1) % send.ranks] =
      static_cast<int>(out.size());
  const double bare = seconds_of([] {},
                                 [&] {
                                   MPI_Alltoallv(out.data(), sent.data(), starts.data(), MPI_DOUBLE, in.data(),
                                                 received.data(), starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
                                 });
  if (send.rank == 0)
    std::printf("%ld of %ld leave: migrate %.0f us, MPI_Alltoallv %.0f us\n", leaving, n, 1e6 * own, 1e6 * bare);
  return q.size() == n && weft::count_if(exec, q.records(), send) == 0;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Send send{};
  MPI_Comm_rank(MPI_COMM_WORLD, &send.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &send.ranks);
  Kokkos::initialize(argc, argv);
  const index_t n = argc > 1 ? std::atoll(argv[1]) : index_t{1} << 22;
  bool is_right = send.ranks > 1 && n > 0 && n < index_t{1} << 28;
  if (!is_right) std::fputs("usage: mpirun -n 2-or-more perf_migrate [records on each rank, below 2^28]\n", stderr);
  if (is_right) {
    for (const double share : {0.01, 1.0}) is_right = measure(n, {share, send.rank, send.ranks}) && is_right;
  }
  Kokkos::finalize();
  MPI_Finalize();
  return is_right ? 0 : 1;
}
