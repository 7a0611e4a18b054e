#pragma once

// Packs the items that a rank sends, and holds those that it receives. MPI sees only memory that the host can read.

#include <weft/copy.hpp>
#include <weft/detail/mpi/routes.hpp>
#include <weft/sort.hpp>

namespace weft::detail {

/// `count` items like those of `model`, each in one piece.
template <class Space, class Model>
auto packed_like([[maybe_unused]] const Model& model, std::byte* bytes, index_t count) {
  if constexpr (is_records<Model>) {
    return Records<value_of<Model>, AoS, Space>(static_cast<void*>(bytes), count);
  } else {
    Strided<value_of<Model>, rank_of<Model>> packed{reinterpret_cast<value_of<Model>*>(bytes), {}, {}};
    index_t stride = 1;
    for (int axis = rank_of<Model> - 1; axis >= 0; --axis) {
      packed.extents[axis] = axis == 0 ? count : detail::extent_of(model, axis);
      packed.strides[axis] = std::exchange(stride, stride * packed.extents[axis]);
    }
    return packed;
  }
}

template <class Items>
index_t bytes_of_item([[maybe_unused]] const Items& items) {
  index_t bytes = sizeof(value_of<Items>);
  if constexpr (!is_records<Items>) {
    for (int axis = 1; axis < rank_of<Items>; ++axis) bytes *= detail::extent_of(items, axis);
  }
  return bytes;
}

/// The constructor takes all the memory, so that nothing fails once the ranks have agreed.
template <class Exec>
class Parcels {
 public:
  template <class Items>
  Parcels(const Exec& exec, const Routes& routes, const Items& model)
      : m_exec(exec),
        m_routes(routes),
        m_item_bytes(detail::bytes_of_item(model)),
        m_sent(Routes::total(routes.out)),
        m_received(Routes::total(routes.in)),
        m_start_of_received(round_up(m_sent * m_item_bytes, Lease::alignment)),
        m_own(exec, m_start_of_received + m_received * m_item_bytes),
        m_visible(exec, is_host<Exec> ? 0 : m_start_of_received + m_received * m_item_bytes, Memory::HostVisible) {}

  index_t received() const { return m_received; }

  /// Sends `items[places[k]]`, and returns what has arrived, in the memory of the instance.
  template <class Items>
  auto exchange(const Channel& channel, const Items& items, const Place* places) const {
    using Space = typename Exec::memory_space;
    std::byte* const own = m_own.as<std::byte>();
    std::byte* const visible = is_host<Exec> ? own : m_visible.as<std::byte>();
    const auto packed = detail::packed_like<Space>(items, own, m_sent);
    using Pack = GatherItem<decltype(detail::reader(items)), std::remove_const_t<decltype(packed)>>;
    detail::for_each_index("weft::pack", m_exec, m_sent, Pack{detail::reader(items), places, packed});
    if constexpr (!is_host<Exec>) detail::send_bytes(m_exec, Direction::ToHost, own, visible, m_sent * m_item_bytes);
    detail::finish("weft::pack", m_exec);
    m_routes.exchange(channel, visible, visible + m_start_of_received, m_item_bytes);
    if constexpr (!is_host<Exec>) {
      detail::send_bytes(m_exec, Direction::ToDevice, visible + m_start_of_received, own + m_start_of_received,
                         m_received * m_item_bytes);
    }
    return detail::packed_like<Space>(items, own + m_start_of_received, m_received);
  }

 private:
  const Exec& m_exec;
  const Routes& m_routes;
  index_t m_item_bytes;
  index_t m_sent;
  index_t m_received;
  index_t m_start_of_received;
  Lease m_own;
  Lease m_visible;
};

}  // namespace weft::detail
