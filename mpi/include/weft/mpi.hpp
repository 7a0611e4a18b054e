#pragma once

// Every MPI call is in this header, so that any MPI serves. MPI sees only memory that the host can read.

#include <mpi.h>

#include <exception>
#include <limits>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <vector>
#include <weft/record_vector.hpp>
#include <weft/sort.hpp>

namespace weft {

namespace detail {

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw std::runtime_error("weft::migrate: MPI failed: " + std::string(text, length));
}

inline void require_intracommunicator(MPI_Comm comm) {
  detail::require(comm != MPI_COMM_NULL, "migrate", "the communicator must not be MPI_COMM_NULL");
  int is_inter = 0;
  check_mpi(MPI_Comm_test_inter(comm, &is_inter));
  detail::require(is_inter == 0, "migrate", "the communicator must not be an intercommunicator");
}

/// Runs `step` on each rank. If it throws on any, all throw, and so none is left waiting for another.
template <class Step>
void all_or_none(MPI_Comm comm, int rank, const Step& step) {
  enum Outcome { Done, Failed, Refused };
  struct {
    int outcome;
    int rank;
  } own{Done, rank}, worst{};
  std::exception_ptr error;
  try {
    step();
  } catch (const std::invalid_argument&) {
    own.outcome = Refused;
    error = std::current_exception();
  } catch (...) {
    own.outcome = Failed;
    error = std::current_exception();
  }
  check_mpi(MPI_Allreduce(&own, &worst, 1, MPI_2INT, MPI_MAXLOC, comm));
  if (error) std::rethrow_exception(error);
  if (worst.outcome == Done) return;
  const std::string culprit = "rank " + std::to_string(worst.rank);
  if (worst.outcome == Refused) detail::refuse("migrate", culprit + " has a bad destination, or too many records");
  throw std::runtime_error("weft::migrate: " + culprit + " failed, perhaps for lack of memory");
}

/// The records that go to each other rank, or come from each, side by side in memory that the host and a device reach.
template <class Exec, class Record>
class Parcels {
 public:
  Parcels(const Exec& exec, std::vector<int> counts, int rank)
      : m_counts(std::move(counts)), m_starts(m_counts.size()) {
    m_counts[rank] = 0;
    const index_t size = std::accumulate(m_counts.begin(), m_counts.end(), index_t{0});
    detail::require(size <= std::numeric_limits<int>::max(), "migrate", "a rank must receive fewer than 2^31 records");
    std::exclusive_scan(m_counts.begin(), m_counts.end(), m_starts.begin(), 0);
    m_lease.emplace(exec, bytes_of<Record>(size), Memory::HostVisible);
    m_records = {static_cast<void*>(m_lease->as<std::byte>()), size};
    m_below = m_starts[rank];
  }

  auto of_lower_ranks() const { return weft::subrange(m_records, 0, m_below); }
  auto of_higher_ranks() const { return weft::subrange(m_records, m_below, m_records.size()); }
  index_t size() const { return m_records.size(); }

  /// Counting whole records lets a message pass 2^31 bytes.
  void exchange_for(const Parcels& incoming, MPI_Comm comm) const {
    MPI_Datatype record{};
    check_mpi(MPI_Type_contiguous(sizeof(Record), MPI_BYTE, &record));
    check_mpi(MPI_Type_commit(&record));
    const int status = MPI_Alltoallv(address(), m_counts.data(), m_starts.data(), record, incoming.address(),
                                     incoming.m_counts.data(), incoming.m_starts.data(), record, comm);
    MPI_Type_free(&record);
    check_mpi(status);
  }

 private:
  /// An MPI may refuse two buffers at one address, even two empty ones at null.
  void* address() const { return size() == 0 ? const_cast<Parcels*>(this) : m_records.data(); }

  std::vector<int> m_counts;
  std::vector<int> m_starts;
  std::optional<Lease> m_lease;
  Records<Record, AoS, typename Exec::memory_space> m_records;
  index_t m_below = 0;
};

template <class Ranks>
struct FetchDestination {
  Ranks ranks;
  const Place* place;
  value_of<Ranks>* destination;

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { *destination = ranks(*place); }
};

/// How many of the sorted records go to each rank. Fences `exec`.
template <class Exec, class Ranks>
std::vector<int> count_by_rank(const Exec& exec, const Sorted<Exec, ByBin>& sorted, const Ranks& ranks, int world) {
  const index_t n = detail::extent_of(ranks, 0);
  const Lease lease(exec, bytes_of<int>(world + 1), Memory::HostVisible);
  const Strided<int, 1> offsets{lease.as<int>(), {world + 1}, {1}};
  detail::for_each_index("weft::migrate::count", exec, world + 1,
                         StoreOffset<Strided<int, 1>>{sorted.words(), n, offsets});
  detail::finish("weft::migrate", exec);
  if (offsets(world) != n) {
    const Lease bad(exec, sizeof(value_of<Ranks>), Memory::HostVisible);
    using Fetch = FetchDestination<decltype(detail::reader(ranks))>;
    detail::for_each_index("weft::migrate::fetch", exec, 1,
                           Fetch{detail::reader(ranks), sorted.places() + offsets(world), bad.as<value_of<Ranks>>()});
    detail::finish("weft::migrate", exec);
    detail::throw_outside("migrate", "destinations", *bad.as<value_of<Ranks>>(), world);
  }
  std::vector<int> counts(world);
  for (int r = 0; r < world; ++r) counts[r] = offsets(r + 1) - offsets(r);
  return counts;
}

}  // namespace detail

/// Sends record i of `q` to rank `ranks(i)` of `comm`, all of whose ranks must call. Afterwards a rank holds its
/// records by source rank, then by their old index. `ranks` may be a field of `q`. A rank has and receives fewer than
/// 2^31 records. A bad destination, or a lack of memory, throws on every rank and leaves each `q` as it was. A record
/// travels as its bytes, so a pointer in it means nothing on another rank. Fences `exec`.
template <detail::ExecutionSpace Exec, class Ranks, class Record, class Layout, class Space>
void migrate(const Exec& exec, MPI_Comm comm, const Ranks& ranks, RecordVector<Record, Layout, Space>& q) {
  using Handle = Records<Record, Layout, Space>;
  static_assert(detail::IndexView<Ranks>, "weft: the destinations must be a View of integers, of rank 1");
  detail::require_reachable<Exec, Ranks, Handle>();
  detail::require_intracommunicator(comm);
  int rank = 0;
  int world = 0;
  detail::check_mpi(MPI_Comm_rank(comm, &rank));
  detail::check_mpi(MPI_Comm_size(comm, &world));

  std::optional<detail::Sorted<Exec, detail::ByBin>> sorted;
  std::vector<int> sent;
  detail::all_or_none(comm, rank, [&] {
    detail::require_no_capture("migrate", exec);
    detail::require(detail::extent_of(ranks, 0) == q.size() && q.size() <= std::numeric_limits<int>::max(), "migrate",
                    "there must be one destination for each record, and fewer than 2^31", ranks, q.records());
    sent = detail::count_by_rank(exec, sorted.emplace("migrate", exec, ranks, detail::ByBin{world}), ranks, world);
  });
  std::vector<int> received(world);
  detail::check_mpi(MPI_Alltoall(sent.data(), 1, MPI_INT, received.data(), 1, MPI_INT, comm));

  std::optional<detail::Parcels<Exec, Record>> outgoing;
  std::optional<detail::Parcels<Exec, Record>> incoming;
  std::optional<detail::StagedRecords<Exec, Handle>> staying;
  // A rank keeps its storage, and so its fields, until all have theirs.
  RecordVector<Record, Layout, Space> grown(q.label());
  detail::all_or_none(comm, rank, [&] {
    outgoing.emplace(exec, sent, rank);
    const index_t size = incoming.emplace(exec, received, rank).size() + sent[rank];
    staying.emplace(exec, q.records(), sent[rank]);
    if (size > q.capacity()) grown.reserve(exec, detail::max(size, q.capacity() * 3 / 2));
  });

  const detail::Place* places = sorted->places();
  const auto take = [&](const auto& next) {
    detail::gather_records(exec, q.records(), std::exchange(places, places + next.size()), next);
  };
  take(outgoing->of_lower_ranks());
  take(staying->get());
  take(outgoing->of_higher_ranks());
  detail::finish("weft::migrate", exec);
  outgoing->exchange_for(*incoming, comm);

  if (grown.capacity() != 0) q = std::move(grown);
  q.resize(exec, 0);
  q.append(exec, incoming->of_lower_ranks());
  q.append(exec, staying->get());
  q.append(exec, incoming->of_higher_ranks());
  detail::finish("weft::migrate", exec);
}

WEFT_USAGE(migrate, "an execution space instance, a communicator, a View of destinations and a RecordVector");

}  // namespace weft
