#pragma once

#include <weft/detail/mpi/departure.hpp>

namespace weft {

namespace detail {

template <class Ranks>
struct HasOtherRank {
  Ranks ranks;
  int own;
  int size;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const { return rank_for(i) != own; }
  KOKKOS_FORCEINLINE_FUNCTION int rank_for(index_t i) const {
    return detail::is_within(ranks(i), size) ? static_cast<int>(ranks(i)) : size;
  }
};

}  // namespace detail

/// Sends record i of `q` to rank `ranks(i)` of `comm`, all of whose ranks must call. Afterwards a rank holds its
/// records by source rank, then by their old index. `ranks` may be a field of `q`. A rank has and receives fewer than
/// 2^31 records. A bad destination, or a lack of memory, throws on every rank and leaves each `q` as it was. A record
/// travels as its bytes, so a pointer in it means nothing on another rank. Fences `exec`.
template <detail::ExecutionSpace Exec, class Ranks, class Record, class Layout, class Space>
void migrate(const Exec& exec, MPI_Comm comm, const Ranks& ranks, RecordVector<Record, Layout, Space>& q) {
  constexpr const char* routine = "migrate";
  using Handle = Records<Record, Layout, Space>;
  static_assert(detail::IndexView<Ranks>, "weft: the destinations must be a View of integers, of rank 1");
  detail::require_reachable<Exec, Ranks, Handle>();
  detail::Channel& channel = detail::Channel::of(routine, comm);
  const detail::HasOtherRank<decltype(detail::reader(ranks))> leaves{detail::reader(ranks), channel.rank, channel.size};
  const auto check = [&] {
    detail::require(detail::extent_of(ranks, 0) == q.size(), routine, "there must be one destination for each record",
                    ranks, q.records());
  };
  detail::Departure departure(routine, exec, channel, q);
  departure.address(check, leaves, leaves.ranks,
                    [&](auto rank) { detail::throw_outside(routine, "destinations", rank, channel.size); });

  // The records that stay move only if one leaves, or if one comes before them.
  const index_t below = departure.arriving(channel.rank);
  std::optional<detail::StagedRecords<Exec, Handle>> staying;
  departure.allocate([&] {
    if (departure.leaving() + below == 0) return;
    const detail::Selection<Exec> kept(routine, exec, detail::EachIndexBelow{q.size()}, leaves, false);
    kept.copy(detail::reader(q.records()), staying.emplace(exec, q.records(), kept.count()).get());
  });
  const auto arrivals = departure.exchange();
  if (staying) {
    q.resize(exec, 0);
    q.append(exec, weft::subrange(arrivals, 0, below));
    q.append(exec, staying->get());
  }
  q.append(exec, weft::subrange(arrivals, below, arrivals.size()));
  detail::finish("weft::migrate", exec);
}

WEFT_USAGE(migrate, "an execution space instance, a communicator, a View of destinations and a RecordVector");

}  // namespace weft
