#pragma once

#include <weft/detail/mpi/addressed.hpp>
#include <weft/detail/mpi/ghosts.hpp>
#include <weft/detail/mpi/parcels.hpp>

namespace weft {

/// A plan of which particles other ranks need as ghosts. This rank's ghosts are each particle of another rank within a
/// reach of its block, once, and perhaps more within that reach along each axis. It can be moved but not copied.
template <class Space = Kokkos::DefaultExecutionSpace::memory_space>
class Halo {
 public:
  using memory_space = typename Space::memory_space;  ///< where the plan lies

  Halo() = default;
  /// Calls `build`.
  template <detail::ExecutionSpace Exec, class Real, int Dimensions, class Positions>
  Halo(const Exec& exec, const Decomposition<Real, Dimensions>& blocks, const Positions& x,
       std::type_identity_t<Real> reach) {
    build(exec, blocks, x, reach);
  }
  /// Leaves `other` without a plan.
  Halo(Halo&& other) noexcept : m_plan(std::exchange(other.m_plan, {})) {}
  /// Leaves `other` without a plan.
  Halo& operator=(Halo&& other) noexcept {
    m_plan = std::exchange(other.m_plan, {});
    return *this;
  }

  /// Plans for the particles at `x`, which must be in this rank's block. It is collective, fences `exec`, and keeps its
  /// storage for the next build. A failure throws on every rank, and leaves the old plan.
  template <detail::ExecutionSpace Exec, class Real, int Dimensions, class Positions>
  void build(const Exec& exec, const Decomposition<Real, Dimensions>& blocks, const Positions& x,
             std::type_identity_t<Real> reach) {
    constexpr const char* routine = "Halo::build";
    detail::require_positions<Exec, Positions, Real, Dimensions>();
    detail::require_reachable<Exec, Halo>();
    detail::Channel& channel = blocks.channel(routine);
    using Reach = detail::BlocksInReach<Real, Dimensions, decltype(detail::read_positions(x))>;
    const Reach in_reach{blocks, detail::read_positions(x), reach};
    Plan plan{channel.number(), in_reach.x.size(), m_plan.places, {}};
    std::optional<detail::Addressed<Exec>> copies;
    const bool is_agreed = channel.agrees({reinterpret_cast<const char*>(&reach), sizeof(reach)});
    plan.routes.agree(channel, [&] {
      detail::require_no_capture(routine, exec);
      detail::require(reach >= 0 && std::isfinite(reach), routine, "the reach must be finite, and not negative");
      detail::require(is_agreed, routine, "all ranks must give the same reach");
      detail::require(plan.owned <= INT32_MAX, routine, "a rank must have fewer than 2^31 particles", x);
      const detail::Region region(exec, routine, "generic");
      const index_t count = list_copies(routine, exec, in_reach, copies);
      plan.routes.out =
          copies->route(channel.size, in_reach.x, [&](auto position) { in_reach.refuse(routine, position); });
      // The next build seldom needs an eighth more.
      if (count > static_cast<index_t>(plan.places.size()))
        plan.places =
            Places(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("weft::halo")), count + count / 8);
    });
    const index_t count = detail::Routes::total(plan.routes.out);
    using Array = detail::Strided<detail::Place, 1>;
    detail::for_each_index(
        "weft::halo::keep", exec, count,
        detail::StoreGhost<Array, Array>{{copies->order(), {count}, {1}}, {plan.places.data(), {count}, {1}}, 0});
    detail::finish("weft::halo", exec);
    m_plan = std::move(plan);
  }

  /// This rank's ghosts.
  index_t size() const { return detail::Routes::total(m_plan.routes.in); }

  /// `items` are Records, or a View along its first axis, with the particles of the build and then `size()` more. Those
  /// become copies of other ranks' particles, in order of rank. It fences `exec` before it sends, and queues the
  /// stores. It talks only to the ranks that share particles with this one, so a failure throws on this rank alone.
  template <detail::ExecutionSpace Exec, class Items>
  void fill(const Exec& exec, const Items& items) const {
    constexpr const char* routine = "Halo::fill";
    static_assert(detail::is_records<Items> || detail::ViewLike<Items>, "weft: a halo fills Records or a View");
    detail::require_reachable<Exec, Halo, Items>();
    detail::require_writable<Items>();
    detail::require_no_capture(routine, exec);
    detail::require(m_plan.channel != 0, routine, "the halo must have been built");
    if (detail::extent_of(items, 0) != m_plan.owned + size()) {
      detail::refuse(
          routine,
          "there must be " + std::to_string(m_plan.owned) + " items and then " + std::to_string(size()) + " ghosts",
          {detail::describe(items)});
    }
    const detail::Region region(exec, routine, "generic");
    const auto all = detail::writer(items);
    const detail::Parcels<Exec> parcels(exec, m_plan.routes, all);
    auto ghosts = parcels.exchange(detail::Channel::numbered(routine, m_plan.channel), detail::handle_of(items),
                                   m_plan.places.data());
    detail::for_each_index(
        "weft::halo::store", exec, parcels.received(),
        detail::StoreGhost<decltype(ghosts), decltype(detail::writer(items))>{ghosts, all, m_plan.owned});
  }

 private:
  using Places = Kokkos::View<detail::Place*, memory_space>;
  struct Plan {
    index_t channel = 0;
    index_t owned = 0;
    Places places;  ///< of the items to send, in the order of the routes
    detail::Routes routes;
  };

  template <class Exec, class Reach>
  static index_t list_copies(const char* routine, const Exec& exec, const Reach& reach,
                             std::optional<detail::Addressed<Exec>>& copies) {
    constexpr index_t weight = 16;
    const index_t n = reach.x.size();
    const detail::Lease lease(exec, detail::bytes_of<index_t>(n));
    auto* const offsets = lease.as<index_t>();
    detail::for_each_index("weft::halo::count", exec, n, detail::CountGhosts<Reach>{reach, offsets}, weight);
    const auto count = detail::fenced_result<index_t>(
        routine, exec, [&](index_t* total) { detail::counts_to_offsets(exec, offsets, n, total); });
    copies.emplace(routine, exec, count);
    detail::for_each_index("weft::halo::list", exec, count == 0 ? 0 : n,
                           detail::ListGhosts<Reach>{reach, offsets, copies->items(), copies->ranks()}, weight);
    return count;
  }

  Plan m_plan;
};

}  // namespace weft
