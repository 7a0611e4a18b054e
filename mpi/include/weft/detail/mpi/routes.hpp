#pragma once

// Who sends how many items to whom. A rank learns its senders without a word to any other rank, by the nonblocking
// consensus of Hoefler, Siebert and Lumsdaine (2010).

#include <algorithm>
#include <vector>
#include <weft/detail/mpi/communicator.hpp>

namespace weft::detail {

struct Route {
  int rank;
  int count;
};

class Routes {
 public:
  /// Each by ascending rank, and none is empty. A rank may send to itself.
  std::vector<Route> out;
  std::vector<Route> in;

  static index_t total(const std::vector<Route>& routes, int below_rank = INT32_MAX) {
    index_t count = 0;
    for (const Route& route : routes) count += route.rank < below_rank ? route.count : 0;
    return count;
  }

  /// Runs `step`, which sets `out`, and then finds `in`. If the step throws on any rank, all throw.
  template <class Step>
  void agree(Channel& channel, const Step& step) {
    const Attempt attempt(channel.rank, step);
    if (attempt.verdict().result != Attempt::Done) out.clear();
    const int tag = channel.next_tag_of_counts();
    in.clear();
    m_requests.clear();
    for (const Route& route : out) {
      if (route.rank == channel.rank) {
        in.push_back(route);
      } else {
        check_mpi(MPI_Issend(&route.count, 1, MPI_INT, route.rank, tag, channel.comm, &m_requests.emplace_back()));
      }
    }
    // Once each rank knows that its own counts have been received, all have been.
    listen_until_done(channel, tag);
    Attempt::Verdict worst{};
    m_requests.resize(1);
    check_mpi(MPI_Iallreduce(&attempt.verdict(), &worst, 1, MPI_2INT, MPI_MAXLOC, channel.comm, m_requests.data()));
    listen_until_done(channel, tag);
    attempt.conclude(channel.comm, worst);
    std::ranges::sort(in, {}, &Route::rank);
    m_requests.reserve(in.size() + out.size());
  }

  /// Items of `item_bytes` each, side by side in the order of the routes, in memory that the host reaches.
  void exchange(const Channel& channel, const std::byte* sent, std::byte* received, index_t item_bytes) const {
    m_requests.clear();
    for_each_message(channel, in, item_bytes, [&](index_t first, int bytes, int rank) {
      return MPI_Irecv(received + first, bytes, MPI_BYTE, rank, Channel::tag_of_data, channel.comm,
                       &m_requests.emplace_back());
    });
    for_each_message(channel, out, item_bytes, [&](index_t first, int bytes, int rank) {
      return MPI_Isend(sent + first, bytes, MPI_BYTE, rank, Channel::tag_of_data, channel.comm,
                       &m_requests.emplace_back());
    });
    const index_t first_own = total(out, channel.rank);
    std::copy_n(sent + first_own * item_bytes, (total(out, channel.rank + 1) - first_own) * item_bytes,
                received + total(in, channel.rank) * item_bytes);
    for (MPI_Request& request : m_requests) check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE));
  }

 private:
  void listen_until_done(const Channel& channel, int tag) {
    for (MPI_Request& request : m_requests) {
      for (int is_done = 0; is_done == 0; check_mpi(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE))) {
        int has_come = 0;
        MPI_Status status;
        check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, channel.comm, &has_come, &status));
        if (has_come == 0) continue;
        Route& route = in.emplace_back(Route{status.MPI_SOURCE, 0});
        check_mpi(MPI_Recv(&route.count, 1, MPI_INT, route.rank, tag, channel.comm, MPI_STATUS_IGNORE));
      }
    }
  }

  /// MPI counts a message's bytes in an int.
  template <class Start>
  static void for_each_message(const Channel& channel, const std::vector<Route>& routes, index_t item_bytes,
                               const Start& start) {
    constexpr index_t max_bytes = index_t{1} << 30;
    index_t end = 0;
    for (const Route& route : routes) {
      index_t first = std::exchange(end, end + route.count * item_bytes);
      for (; first < end && route.rank != channel.rank; first += max_bytes)
        check_mpi(start(first, static_cast<int>(std::min(max_bytes, end - first)), route.rank));
    }
  }

  mutable std::vector<MPI_Request> m_requests;
};

}  // namespace weft::detail
