#pragma once

// A first pass searches, counts and keeps its hits. Once the lists have their room, a second pass turns the hits into
// indices, and a device's neighbouring threads then store neighbouring entries.

#include <weft/detail/exec/teams.hpp>
#include <weft/detail/select/marks.hpp>

#include "particles/src/search.hpp"

namespace weft::detail {

inline constexpr const char* building = "Neighbours::build";

/// What the first pass has found for a particle.
struct alignas(8) Finding {
  Place place : 31;   // in the cell list
  Place is_kept : 1;  // whether its hits had room
  std::int32_t count;
};

template <class Exec>
struct KeptHits {
  Hits* hits;
  index_t particles;
  int slots;

  KOKKOS_FORCEINLINE_FUNCTION Hits& operator()(Place p, int slot) const {
    return hits[is_host<Exec> ? index_t{p} * slots + slot : slot * particles + p];
  }
};

template <class Exec, class Search>
struct CountNeighbours {
  Search search;
  const Place* order;
  index_t listed;
  KeptHits<Exec> kept;
  Finding* findings;

  KOKKOS_FUNCTION void operator()(index_t number) const {
    const auto p = static_cast<Place>(number);
    if (order[p] >= listed) return;
    int slot = 0;
    int count = 0;
    search(p, [&](Hits hits) {
      if (slot < kept.slots) kept(p, slot) = hits;
      ++slot;
      count += Kokkos::Experimental::popcount_builtin(hits.bits);
    });
    findings[order[p]] = {p, slot <= kept.slots, count};
  }
};

/// The lists of consecutive particles, which a device interleaves unless a few are far longer than the others.
template <class Exec>
struct Slices {
  static constexpr int width = 32;
  const Finding* findings;
  index_t listed;
  index_t* starts;
  bool* interleave;

  KOKKOS_FUNCTION index_t count() const { return ceil_div(listed, width); }

  KOKKOS_FUNCTION void operator()(index_t slice) const {
    index_t longest = 0;
    index_t total = 0;
    for (index_t i = slice * width; i < min(listed, (slice + 1) * width); ++i) {
      longest = max(longest, findings[i].count);
      total += findings[i].count;
    }
    interleave[slice] = !is_host<Exec> && (longest - 4) * width <= 2 * total;
    starts[slice] = interleave[slice] ? longest * width : round_up(total, is_host<Exec> ? 1 : width);
  }

  /// Once the starts have been scanned.
  KOKKOS_FUNCTION ListHead head_of(index_t i) const {
    const index_t slice = i / width;
    if (interleave[slice]) return {starts[slice] + i % width, findings[i].count, width};
    index_t first = starts[slice];
    for (index_t earlier = slice * width; earlier < i; ++earlier) first += findings[earlier].count;
    return {first, findings[i].count, 1};
  }
};

template <class Exec, class Search>
struct ListNeighbours {
  Search search;
  const Place* order;
  KeptHits<Exec> kept;
  Slices<Exec> slices;
  ListStorage lists;

  KOKKOS_FUNCTION void operator()(index_t i) const { list(i, kept); }

  template <class Kept>
  KOKKOS_FORCEINLINE_FUNCTION void list(index_t i, const Kept& hits_of) const {
    const Finding finding = slices.findings[i];
    const ListHead head = lists.heads[i] = slices.head_of(i);
    std::int32_t* entry = lists.entries + head.first;
    const auto take_first = [&](Hits& hits) {
      const Place place = hits.first + Kokkos::Experimental::countr_zero_builtin(hits.bits);
      hits.bits &= hits.bits - 1;
      return place;
    };
    if (finding.is_kept == 0) {
      return search(finding.place, [&](Hits hits) {
        for (; hits.bits != 0; entry += head.step) *entry = static_cast<std::int32_t>(order[take_first(hits)]);
      });
    }
    constexpr int in_flight = is_host<Exec> ? 1 : 4;
    Hits hits{};
    int slot = 0;
    for (int left = head.count; left > 0; left -= in_flight) {
      Place others[in_flight] = {};
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (k < left && hits.bits == 0) hits = hits_of(finding.place, slot++);
        if (k < left) others[k] = order[take_first(hits)];
      }
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k, entry += head.step) {
        if (k < left) *entry = static_cast<std::int32_t>(others[k]);
      }
    }
  }
};

/// On a device some thread of a sub-group needs its next hits at each step, and all would wait. So they load them
/// first.
template <class List, int Slots>
struct ListFromScratch {
  static constexpr int threads = 128;
  struct Scratch {
    Hits hits[Slots][threads];
  };
  List list;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const Span own = part_of(list.slices.listed, threads, team.league_rank());
    for (int k = team.team_rank(); k < own.size(); k += team.team_size()) {
      const Place p = list.slices.findings[own.first + k].place;
      WEFT_UNROLL
      for (int slot = 0; slot < Slots; ++slot)
        scratch.hits[slot][k] = list.kept(p, Kokkos::min(slot, list.kept.slots - 1));
      list.list(own.first + k,
                [&](Place place, int slot) { return slot < Slots ? scratch.hits[slot][k] : list.kept(place, slot); });
    }
  }
};

template <class Real, int Dimensions>
void require_radius(const Domain<Real, Dimensions>& domain, Real radius) {
  const auto refuse_radius = [&](const char* rule, double limit) {
    Message message(building);
    message << "the radius must be ";
    say_real(message, rule, limit);
    say_real(message, ", and is ", radius);
    throw_fault(message);
  };
  using Limits = std::numeric_limits<Real>;
  if (!(radius > 0 && radius * radius >= Limits::min())) refuse_radius("at least ", std::sqrt(Limits::min()));
  if (radius * radius > Limits::max()) refuse_radius("at most ", std::sqrt(Limits::max()));
  for (int a = 0; a < Dimensions; ++a) {
    const Real period = domain.upper[a] - domain.lower[a];
    const double least = period * std::max<double>(Limits::epsilon() / 2, 0x1p-50);
    if (!domain.periodic[a]) continue;
    if (radius > period / 2) refuse_radius("at most half of each periodic axis, which is ", period / 2);
    if (radius < least) refuse_radius("more than the rounding of a periodic axis, which is ", least);
  }
}

/// The hits that each particle may keep: about one for each row. One with more is searched again.
template <class Real, int Dimensions>
int slots_for(const NeighbourSearch<Real, Dimensions>& given, const Bounds<Real, Dimensions>& bounds) {
  double neighbours = static_cast<double>(given.x.size()) * std::array{2.0, 3.2, 4.2}[Dimensions - 1];
  for (int a = 0; a < Dimensions; ++a) {
    const double farthest = std::max(std::abs(bounds.min[a]), std::abs(bounds.max[a]));
    require(farthest / given.radius <= 0x1p50, building, "each position must be within 2^50 radii of 0");
    neighbours /= std::max<double>(1, (bounds.max[a] - bounds.min[a]) / given.radius);
  }
  if (given.expected_entries > 0) neighbours = given.expected_entries;
  constexpr double rows = std::array{3, 8, 28}[Dimensions - 1];
  return static_cast<int>(std::min(2 * neighbours + 2, rows + std::min(neighbours / 24, 100.0)));
}

template <class Exec, class Real, int Dimensions>
void build_lists(const Exec& exec, const NeighbourSearch<Real, Dimensions>& given) {
  constexpr index_t weight = 256;
  require_domain(building, given.domain);
  require_radius(given.domain, given.radius);
  const auto bounds = bounds_of(building, exec, FindBounds<Real, Dimensions>{given.domain, given.x});
  if (given.listed == 0) return void(given.allocate(0));
  const index_t n = given.x.size();
  const int slots = slots_for(given, bounds);
  const CellGrid<Dimensions> grid(bounds, given.radius, n);
  const CellList<Exec, Real, Dimensions> cells(exec, {given.domain, given.x, grid});
  using Search = SphereSearch<Exec, Real, Dimensions>;
  const Search search(given, bounds, grid, cells);

  Slices<Exec> slices{nullptr, given.listed, nullptr, nullptr};
  const Lease of_hits(exec, bytes_of<Hits>(slots * n));
  const Lease of_findings(exec, bytes_of<Finding>(given.listed));
  const Lease of_slices(exec, bytes_of<index_t>(slices.count()) + slices.count());
  const KeptHits<Exec> kept{of_hits.as<Hits>(), n, slots};
  slices.findings = of_findings.as<Finding>();
  slices.starts = of_slices.as<index_t>();
  slices.interleave = of_slices.as<bool>(bytes_of<index_t>(slices.count()));

  for_each_index("weft::neighbours::count", exec, n,
                 CountNeighbours<Exec, Search>{search, cells.order(), given.listed, kept, of_findings.as<Finding>()},
                 weight);
  for_each_index("weft::neighbours::slices", exec, slices.count(), slices, slices.width);
  const ListStorage lists = given.allocate(fenced_result<index_t>(
      building, exec, [&](index_t* total) { counts_to_offsets(exec, slices.starts, slices.count(), total); }));
  const ListNeighbours<Exec, Search> list{search, cells.order(), kept, slices, lists};
  if constexpr (is_host<Exec>) {
    for_each_index("weft::neighbours::list", exec, given.listed, list, weight);
  } else {
    using Staged = ListFromScratch<ListNeighbours<Exec, Search>, std::array{2, 6, 22}[Dimensions - 1]>;
    for_each_team<Staged::threads>(Schedule<Exec>{}, "weft::neighbours::list", exec,
                                   ceil_div(given.listed, Staged::threads), Staged{list});
  }
  finish("weft::neighbours", exec);
}

}  // namespace weft::detail

#define WEFT_INSTANTIATE(Exec, Real)                                                     \
  template void weft::detail::build_lists(const Exec&, const NeighbourSearch<Real, 1>&); \
  template void weft::detail::build_lists(const Exec&, const NeighbourSearch<Real, 2>&); \
  template void weft::detail::build_lists(const Exec&, const NeighbourSearch<Real, 3>&);
