#include "mpi/world.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): MPI's names
int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
  ++test::traffic.data;
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Issend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
  ++test::traffic.counts;
  return PMPI_Issend(data, count, type, to, tag, comm, request);
}

int MPI_Allreduce(const void* own, void* all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++test::traffic.reductions;
  return PMPI_Allreduce(own, all, count, type, op, comm);
}

int MPI_Iallreduce(const void* own, void* all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                   MPI_Request* request) {
  ++test::traffic.reductions;
  return PMPI_Iallreduce(own, all, count, type, op, comm, request);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &test::rank);
  MPI_Comm_size(MPI_COMM_WORLD, &test::ranks);
  testing::InitGoogleTest(&argc, argv);
  Kokkos::initialize(argc, argv);
  test::large_cases = argc > 1 && std::string_view(argv[1]) == "--large";
  const int status = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return status;
}
