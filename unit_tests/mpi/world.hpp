#pragma once

// The tests run under mpirun, on any number of ranks. Each rank can work out what every other holds.

#include <weft/mpi.hpp>

#include "support/records.hpp"
#include "support/tools.hpp"

namespace test {

using Exec = Kokkos::DefaultExecutionSpace;
inline int rank = 0;
inline int ranks = 0;

/// What this rank has asked of MPI, as its profiling interface sees it.
struct Traffic {
  int data = 0;
  int counts = 0;
  int reductions = 0;
};
inline Traffic traffic;

template <class Record, class Layout>
std::vector<Record> held_by(const weft::RecordVector<Record, Layout>& q) {
  std::vector<Record> values(q.size());
  weft::copy(Exec(), q.records(), std::span(values));
  Exec().fence();
  return values;
}

template <class Layout, class Record>
weft::RecordVector<Record, Layout> vector_of(const std::vector<Record>& held) {
  weft::RecordVector<Record, Layout> q("q");
  q.append(Exec(), std::span(held));
  Exec().fence();
  return q;
}

}  // namespace test
