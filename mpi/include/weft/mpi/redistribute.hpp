#pragma once

#include <weft/detail/exec/teams.hpp>
#include <weft/detail/mpi/departure.hpp>
#include <weft/mpi/decomposition.hpp>

namespace weft {

namespace detail {

/// A particle that only needs wrapping is listed too, with its own rank. So the others are read and no more.
template <class Real, int Dimensions, class Reader>
struct LeavesBlock {
  Decomposition<Real, Dimensions> blocks;
  Domain<Real, Dimensions> own;
  Reader x;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const { return !detail::is_inside(own, x(i)); }
  KOKKOS_FUNCTION int rank_for(index_t i) const {
    Vec<Real, Dimensions> position = x(i);
    return detail::bring_inside(blocks.domain(), position) < 0 ? blocks.owner(position) : -1;
  }
};

template <class Real, int Dimensions, class Operand>
struct WrapPosition {
  Domain<Real, Dimensions> domain;
  NumberMatrix<Operand> x;
  const Place* places;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    const Vec<Real, Dimensions> wrapped = domain.wrap(PositionReader<Operand, Dimensions>{x}(places[k]));
    detail::for_each_axis<Dimensions>([&](int a) { x(places[k], a) = wrapped[a]; });
  }
};

/// The arrivals take the leavers' places, and then new ones. The last records move into the places that are left.
template <class Arrivals, class Items>
struct Settle {
  Arrivals arrivals;
  Span own;  ///< those of them that this rank sent to itself, which stay where they are
  Items items;
  const Place* holes;
  index_t leaving;
  index_t old_size;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    const index_t arriving = arrivals.size() - own.size();
    if (k < arriving)
      return detail::copy_item(arrivals, k < own.first ? k : k + own.size(), items,
                               k < leaving ? holes[k] : old_size + k - leaving);
    const index_t from = old_size - leaving + k;
    const index_t next_hole = detail::first_not_below(holes, arriving, leaving, from);
    if (next_hole < leaving && holes[next_hole] == from) return;
    const index_t passed = next_hole - detail::first_not_below(holes, arriving, leaving, old_size - leaving + arriving);
    detail::copy_item(items, from, items, holes[k - passed]);
  }
};

}  // namespace detail

/// Wraps `x`, which is a field of `q`, and sends each record to its owner. It moves only as many records as leave or
/// arrive, and their order is the same on each run. It is collective, and fences `exec`. A bad position, or a lack of
/// memory, throws on every rank and leaves each `q` as it was.
template <detail::ExecutionSpace Exec, class Real, int Dimensions, class Positions, class Record, class Layout,
          class Space>
void redistribute(const Exec& exec, const Decomposition<Real, Dimensions>& blocks, const Positions& x,
                  RecordVector<Record, Layout, Space>& q) {
  constexpr const char* routine = "redistribute";
  using Handle = Records<Record, Layout, Space>;
  detail::require_positions<Exec, Positions, Real, Dimensions>();
  detail::require_writable<Positions>();
  detail::require_reachable<Exec, Handle>();
  const detail::LeavesBlock<Real, Dimensions, decltype(detail::read_positions(x))> leaves{
      blocks, {blocks.lower(), blocks.upper()}, detail::read_positions(x)};
  const auto check = [&] {
    detail::require(detail::extent_of(x, 0) == q.size() && (q.size() == 0 || detail::share_elements(q.records(), x)),
                    routine, "the positions must be a field of the records as they are now", x, q.records());
  };
  detail::Channel& channel = blocks.channel(routine);
  detail::Departure departure(routine, exec, channel, q);
  departure.address(check, leaves, leaves.x,
                    [&](auto position) { detail::require_in_domain(routine, blocks.domain(), position); });
  const index_t listed = departure.leaving();
  const detail::Span own{departure.arriving(channel.rank), departure.arriving(channel.rank + 1)};
  const index_t leaving = listed - own.size();
  const index_t arriving = departure.arriving() - own.size();
  detail::Place* holes = departure.leavers().items();
  std::optional<detail::Lease> of_holes;
  departure.allocate([&] {
    if (own.size() == 0 || leaving == 0) return;
    using Places = detail::Strided<detail::Place, 1>;
    const detail::Strided<const int, 1> ranks{departure.leavers().ranks(), {listed}, {1}};
    const Places all{holes, {listed}, {1}};
    holes = of_holes.emplace(exec, detail::bytes_of<detail::Place>(leaving)).template as<detail::Place>();
    detail::Selection<Exec>(routine, exec, ranks, detail::EqualTo<int>{channel.rank}, false)
        .copy(all, Places{holes, {leaving}, {1}});
  });

  using Wrap = detail::WrapPosition<Real, Dimensions, decltype(detail::writer(x))>;
  detail::for_each_index("weft::redistribute::wrap", exec, listed,
                         Wrap{blocks.domain(), detail::numbers_to_write(x), departure.leavers().items()}, 8);
  auto arrivals = departure.exchange();
  const index_t old_size = q.size();
  const index_t size = old_size - leaving + arriving;
  q.resize(exec, detail::max(size, old_size));
  detail::for_each_index(
      "weft::redistribute::settle", exec, detail::max(leaving, arriving),
      detail::Settle<decltype(arrivals), Handle>{arrivals, own, q.records(), holes, leaving, old_size}, 8);
  q.resize(exec, size);
  detail::finish("weft::redistribute", exec);
}

WEFT_USAGE(redistribute, "an execution space instance, a Decomposition, a field of positions and its RecordVector");

}  // namespace weft
