#pragma once

// From the ranks that some items are for, to routes and the order in which to pack.

#include <weft/detail/mpi/routes.hpp>
#include <weft/detail/select/fill_holes.hpp>
#include <weft/select.hpp>
#include <weft/sort.hpp>

namespace weft::detail {

template <class Reader>
struct FetchItem {
  using Value = std::remove_cvref_t<decltype(std::declval<Reader>()(0))>;
  Reader reader;
  const Place* place;
  Value* value;

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { *value = reader(*place); }
};

/// Pairs of an item and a rank. An item may be in several.
template <class Exec>
class Addressed {
 public:
  Addressed(const char* routine, const Exec& exec, index_t count)
      : m_routine(routine), m_exec(exec), m_count(count), m_lease(exec, bytes_of<Place>(3 * checked(routine, count))) {}

  Place* items() const { return m_lease.as<Place>(); }
  int* ranks() const { return m_lease.as<int>(bytes_of<Place>(m_count)); }
  /// After `route`: the items by rank, and then as they were listed.
  Place* order() const { return items() + 2 * m_count; }

  /// Fences. For the first item whose rank is outside the communicator it calls `refuse(reader(item))`, which throws.
  template <class Reader, class Refuse>
  std::vector<Route> route(int size, const Reader& reader, const Refuse& refuse) const {
    if (m_count == 0) return {};
    const Kokkos::View<const int*, typename Exec::memory_space> keys(ranks(), m_count);
    const Sorted<Exec, ByBin> sorted(m_routine, m_exec, keys, ByBin{size});
    using Places = Strided<Place, 1>;
    detail::for_each_index(
        "weft::route", m_exec, m_count,
        GatherItem<Places, Places>{{items(), {m_count}, {1}}, sorted.places(), {order(), {m_count}, {1}}});
    const Lease lease(m_exec, bytes_of<int>(size + 1), Memory::HostVisible);
    const Strided<int, 1> offsets{lease.as<int>(), {size + 1}, {1}};
    detail::store_offsets(m_exec, sorted.words(), m_count, offsets);
    detail::finish("weft::route", m_exec);
    if (offsets(size) != m_count) {
      refuse(detail::fenced_result<typename FetchItem<Reader>::Value>(m_routine, m_exec, [&](auto* value) {
        detail::for_each_index("weft::route::fetch", m_exec, 1,
                               FetchItem<Reader>{reader, order() + offsets(size), value});
      }));
    }
    std::vector<Route> routes;
    for (int rank = 0; rank < size; ++rank) {
      if (offsets(rank + 1) != offsets(rank)) routes.push_back({rank, offsets(rank + 1) - offsets(rank)});
    }
    return routes;
  }

 private:
  static index_t checked(const char* routine, index_t count) {
    detail::require(count <= INT32_MAX, routine, "a rank must send fewer than 2^31 items");
    return count;
  }

  const char* m_routine;
  const Exec& m_exec;
  index_t m_count;
  Lease m_lease;
};

/// The indices below a size, for a `Selection`.
struct EachIndexBelow {
  using value_type = const index_t;
  index_t size;

  KOKKOS_FUNCTION static constexpr int rank() { return 1; }
  KOKKOS_FUNCTION index_t extent(int /*only*/) const { return size; }
  KOKKOS_FORCEINLINE_FUNCTION index_t operator()(index_t i) const { return i; }
};

/// A call for each word of the marks. `leaves(i)` has marked the items, and `leaves.rank_for(i)` says where each goes.
template <class Leaves>
struct ListLeavers {
  Marks marks;
  Leaves leaves;
  Place* items;
  int* ranks;

  KOKKOS_FUNCTION void operator()(index_t word) const {
    std::uint32_t bits = marks.words[word];
    if (bits == 0) return;
    const index_t first = word * Marks::word_bits;
    for (index_t k = detail::marks_before(marks, first); bits != 0; bits &= bits - 1, ++k) {
      items[k] = static_cast<Place>(first + Kokkos::Experimental::countr_zero_builtin(bits));
      ranks[k] = leaves.rank_for(items[k]);
    }
  }
};

/// The items are in ascending order. Fences `exec`.
template <class Exec, class Leaves>
void list_leavers(const char* routine, const Exec& exec, index_t size, const Leaves& leaves,
                  std::optional<Addressed<Exec>>& leavers) {
  const Selection<Exec> marked(routine, exec, EachIndexBelow{size}, leaves, true);
  leavers.emplace(routine, exec, marked.count());
  detail::for_each_index("weft::leavers", exec, marked.count() == 0 ? 0 : ceil_div(size, Marks::word_bits),
                         ListLeavers<Leaves>{marked.marks(), leaves, leavers->items(), leavers->ranks()}, 8);
}

}  // namespace weft::detail
