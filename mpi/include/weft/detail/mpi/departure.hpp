#pragma once

// What `migrate` and `redistribute` share: all that can fail comes first, and changes no record.

#include <weft/detail/mpi/addressed.hpp>
#include <weft/detail/mpi/parcels.hpp>
#include <weft/record_vector.hpp>

namespace weft::detail {

template <class Exec, class Vector>
class Departure {
 public:
  Departure(const char* routine, const Exec& exec, Channel& channel, Vector& q)
      : m_routine(routine), m_exec(exec), m_channel(channel), m_q(q), m_grown(q.label()) {}

  /// Collective. `check()` throws for a bad operand, and `reader` and `refuse` are those of `Addressed::route`.
  template <class Check, class Leaves, class Reader, class Refuse>
  void address(const Check& check, const Leaves& leaves, const Reader& reader, const Refuse& refuse) {
    m_routes.agree(m_channel, [&] {
      detail::require_no_capture(m_routine, m_exec);
      detail::require(m_q.size() <= INT32_MAX, m_routine, "a rank must have fewer than 2^31 records", m_q.records());
      check();
      detail::list_leavers(m_routine, m_exec, m_q.size(), leaves, m_leavers);
      m_routes.out = m_leavers->route(m_channel.size, reader, refuse);
    });
  }

  /// Collective. `more()` takes any other memory. A rank keeps its storage, and so its fields, until all have theirs.
  template <class More>
  void allocate(const More& more) {
    m_channel.all_or_none([&] {
      detail::require(arriving() <= INT32_MAX, m_routine, "a rank must receive fewer than 2^31 records");
      m_parcels.emplace(m_exec, m_routes, m_q.records());
      const index_t size = m_q.size() - leaving() + arriving();
      if (size > m_q.capacity()) m_grown.reserve(m_exec, max(size, m_q.capacity() * 3 / 2));
      more();
    });
  }

  index_t leaving() const { return Routes::total(m_routes.out); }
  index_t arriving(int below_rank = INT32_MAX) const { return Routes::total(m_routes.in, below_rank); }
  /// In ascending order, with their ranks.
  const Addressed<Exec>& leavers() const { return *m_leavers; }

  /// Collective. Returns the arrivals by their source, and gives `q` room for them.
  auto exchange() {
    const auto arrivals = m_parcels->exchange(m_channel, m_q.records(), m_leavers->order());
    if (m_grown.capacity() != 0) {
      m_grown.append(m_exec, m_q.records());
      m_q = std::move(m_grown);
    }
    return arrivals;
  }

 private:
  const char* m_routine;
  const Exec& m_exec;
  Channel& m_channel;
  Vector& m_q;
  Vector m_grown;
  Routes m_routes;
  std::optional<Addressed<Exec>> m_leavers;
  std::optional<Parcels<Exec>> m_parcels;
};

}  // namespace weft::detail
