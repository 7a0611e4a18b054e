#pragma once

// Lists of the particles within a radius of each. Which of two neighbours comes first depends only on the domain, the
// radius and the three positions; the index decides between equal positions.

#include <weft/detail/neighbours/sum.hpp>

namespace weft {

template <class Space>
class Neighbours;

/// What a kernel reads of `Neighbours`. It serves until the next build.
template <class Space>
class NeighbourView {
 public:
  NeighbourView() = default;

  /// The particles that have lists.
  KOKKOS_FUNCTION index_t size() const { return m_size; }
  /// How many neighbours particle i has.
  KOKKOS_FORCEINLINE_FUNCTION int count(index_t i) const { return m_lists.heads[i].count; }
  /// The k-th of them.
  KOKKOS_FORCEINLINE_FUNCTION int operator()(index_t i, index_t k) const {
    const detail::ListHead head = m_lists.heads[i];
    return m_lists.entries[head.first + k * head.step];
  }

  /// For weft's own use.
  const detail::ListStorage& storage() const { return m_lists; }

 private:
  template <class>
  friend class Neighbours;

  Kokkos::View<char*, Space> m_owner;
  detail::ListStorage m_lists{};
  index_t m_size = 0;
};

/// For each particle, the others whose separation from it is shorter than a radius. It can be moved but not copied.
template <class Space = Kokkos::DefaultExecutionSpace::memory_space>
class Neighbours {
 public:
  using memory_space = typename Space::memory_space;  ///< where the lists lie

  Neighbours() = default;
  /// Leaves `other` empty.
  Neighbours(Neighbours&& other) noexcept { *this = std::move(other); }
  /// Leaves `other` empty.
  Neighbours& operator=(Neighbours&& other) noexcept {
    m_view = std::exchange(other.m_view, {});
    m_built = std::exchange(other.m_built, {});
    return *this;
  }

  /// Lists the neighbours of the first `m` particles. The others are ghosts, which are neighbours but have no lists.
  /// The radius is at most half of each periodic axis, and there are fewer than 2^31 particles. It fences `exec`, and
  /// keeps its storage for the next build. A call that throws leaves the old lists.
  template <detail::ExecutionSpace Exec, class Real, int Dimensions, class Positions>
  void build(const Exec& exec, const Domain<Real, Dimensions>& domain, const Positions& x,
             std::type_identity_t<Real> radius, index_t m) {
    constexpr const char* routine = "Neighbours::build";
    detail::require_positions<Exec, Positions, Real, Dimensions>();
    detail::require_reachable<Exec, Neighbours>();
    detail::require_no_capture(routine, exec);
    const index_t n = detail::extent_of(x, 0);
    detail::require(n <= INT32_MAX, routine, "there must be fewer than 2^31 particles", x);
    if (m < 0 || m > n)
      detail::refuse(routine, "the " + std::to_string(m) + " listed particles must be among the positions",
                     {detail::describe(x)});
    const detail::Region region(exec, routine, "generic");
    const detail::ColumnsOfPositions<Real, Dimensions> columns(exec, x);
    const auto allocate = [&](index_t entries) {
      const index_t head_bytes = detail::round_up(detail::bytes_of<detail::ListHead>(m), 128);
      const index_t bytes = head_bytes + detail::bytes_of<std::int32_t>(entries);
      auto& owner = m_view.m_owner;
      // The next build seldom needs an eighth more.
      if (bytes > static_cast<index_t>(owner.size()))
        owner = Kokkos::View<char*, memory_space>(
            Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("weft::neighbours")), bytes + bytes / 8);
      m_view.m_lists = {reinterpret_cast<detail::ListHead*>(owner.data()),
                        reinterpret_cast<std::int32_t*>(owner.data() + head_bytes)};
      m_view.m_size = m;
      m_built = {n, entries, Dimensions, sizeof(Real), {}};
      for (int a = 0; a < Dimensions; ++a) {
        m_built.domain.lower[a] = domain.lower[a];
        m_built.domain.upper[a] = domain.upper[a];
        m_built.domain.periodic[a] = domain.periodic[a];
      }
      return m_view.m_lists;
    };
    const double expected = static_cast<double>(m_built.entries) / static_cast<double>(detail::max(1, size()));
    detail::build_lists(exec, detail::NeighbourSearch<Real, Dimensions>{domain, columns.get(), radius, m, expected,
                                                                        std::ref(allocate)});
  }

  /// The same for all the particles.
  template <detail::ExecutionSpace Exec, class Real, int Dimensions, class Positions>
  void build(const Exec& exec, const Domain<Real, Dimensions>& domain, const Positions& x,
             std::type_identity_t<Real> radius) {
    build(exec, domain, x, radius, detail::extent_of(x, 0));
  }

  /// The particles that have lists.
  index_t size() const { return m_view.size(); }
  /// For a kernel.
  NeighbourView<memory_space> view() const { return m_view; }

  /// For weft's own use: the domain of the last build, which must have had positions like these.
  template <class Real, int Dimensions, class Positions>
  Domain<Real, Dimensions> domain_of(const char* routine, const Positions& x) const {
    detail::require(m_built.dimensions != 0, routine, "the lists must have been built");
    if (m_built.dimensions != Dimensions || m_built.scalar_bytes != sizeof(Real) ||
        m_built.particles != detail::extent_of(x, 0)) {
      detail::refuse(routine,
                     "the positions must be " + std::to_string(m_built.particles) + " x " +
                         std::to_string(m_built.dimensions) +
                         (m_built.scalar_bytes == sizeof(float) ? " floats" : " doubles") + ", as at the build",
                     {detail::describe(x)});
    }
    Domain<Real, Dimensions> domain;
    for (int a = 0; a < Dimensions; ++a) {
      domain.lower[a] = static_cast<Real>(m_built.domain.lower[a]);
      domain.upper[a] = static_cast<Real>(m_built.domain.upper[a]);
      domain.periodic[a] = m_built.domain.periodic[a];
    }
    return domain;
  }

 private:
  struct Built {
    index_t particles = 0;
    index_t entries = 0;
    int dimensions = 0;
    std::size_t scalar_bytes = 0;
    Domain<double, 3> domain;
  };

  NeighbourView<memory_space> m_view;
  Built m_built;
};

/// `out(i)` becomes the sum of `function(i, j, d)` over the neighbours j of i, where d is the separation of `x(i)` from
/// `x(j)` as they are now. The function returns a number, or a Vec of C for an output of n x C. Each result is rounded,
/// and added in the order of the list. Only the rows that have lists are written, and `out` may have just those.
template <detail::ExecutionSpace Exec, class Space, class Positions, class Out, class Function>
void sum_over_neighbours(const Exec& exec, const Neighbours<Space>& list, const Positions& x, const Out& out,
                         const Function& function) {
  constexpr const char* routine = "sum_over_neighbours";
  using Real = detail::value_of<Positions>;
  constexpr int dimensions = detail::max(1, detail::dimensions_of<Positions>);
  detail::require_positions<Exec, Positions, Real, dimensions>();
  static_assert(detail::ViewLike<Out> && (detail::rank_of<Out> == 1 || detail::rank_of<Out> == 2),
                "weft: the output must be a View of rank 1 or 2");
  static_assert(std::is_invocable_v<const Function&, index_t, index_t, const Vec<Real, dimensions>&>,
                "weft: sum_over_neighbours calls its function as a const object, with two indices and a Vec");
  using Kernel = detail::SumOverList<Exec, Real, dimensions, decltype(detail::writer(out)), Function>;
  detail::require_summable<typename Kernel::Term>();
  detail::require_holds_sum<detail::NumberOf<typename Kernel::Term>, detail::NumberOf<detail::value_of<Out>>>();
  detail::require_reachable<Exec, Neighbours<Space>, Out>();
  detail::require_writable<Out>();
  const auto domain = list.template domain_of<Real, dimensions>(routine, x);
  const auto sums = detail::numbers_to_write(out);
  if (sums.rows() < list.size() || sums.columns() != Kernel::numbers) {
    detail::refuse(routine,
                   "the output must have " + std::to_string(list.size()) + " rows or more, each of " +
                       std::to_string(Kernel::numbers) + " numbers",
                   {detail::describe(out)});
  }
  detail::require_disjoint(routine, out, x);

  const detail::Region region(exec, routine, "generic");
  const detail::ColumnsOfPositions<Real, dimensions> columns(exec, x);
  detail::require_each_position(exec, columns.get(), [&](detail::FaultReport* report, Vec<Real, dimensions> position) {
    return detail::bring_inside(routine, report, domain, position);
  });
  detail::prepare_for_user_code(detail::Schedule<Exec>{}, exec);
  detail::with_fault_report<Exec>([&](detail::FaultReport* report) {
    // A device's threads also check the ghosts' positions.
    detail::for_each_index(
        "weft::sum_over_neighbours", exec, detail::is_host<Exec> ? list.size() : columns.get().size(),
        Kernel{domain, domain.periods(), columns.get(), list.view().storage(), list.size(), sums, function, report},
        detail::unknown_weight);
  });
}

WEFT_USAGE(sum_over_neighbours, "an execution space instance, Neighbours, positions, an output and a function");

}  // namespace weft
