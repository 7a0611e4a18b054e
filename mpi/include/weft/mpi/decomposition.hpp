#pragma once

#include <weft/detail/mpi/communicator.hpp>
#include <weft/detail/positions.hpp>

namespace weft {

/// A domain cut into equal blocks, one for each rank of a communicator, in row-major order. A kernel can capture it.
/// The communicator must outlive each call that takes it.
template <class Real, int Dimensions>
class Decomposition {
 public:
  using Point = Vec<Real, Dimensions>;      ///< a position
  using Counts = Vec<index_t, Dimensions>;  ///< an integer for each axis

  /// Collective. It chooses the counts that give a block the least surface.
  Decomposition(MPI_Comm comm, const Domain<Real, Dimensions>& domain)
      : Decomposition(comm, domain, best_counts(domain, detail::Communicator(routine, comm).size)) {}

  /// Collective. The blocks along the axes must multiply to the number of ranks, and all ranks must pass the same.
  Decomposition(MPI_Comm comm, const Domain<Real, Dimensions>& domain, const Counts& counts) : m_domain(domain) {
    const detail::Channel& channel = detail::Channel::of(routine, comm);
    std::string own;
    double blocks = 1;
    for (int a = 0; a < Dimensions; ++a) {
      blocks *= static_cast<double>(detail::max(0, counts[a]));
      const double axis[] = {domain.lower[a] + 0.0, domain.upper[a] + 0.0, domain.periodic[a] ? 1.0 : 0.0,
                             static_cast<double>(counts[a])};
      own.append(reinterpret_cast<const char*>(axis), sizeof(axis));
    }
    const bool is_agreed = channel.agrees(own);
    channel.all_or_none([&] {
      detail::require_domain(routine, domain);
      if (blocks != channel.size)
        detail::refuse(routine,
                       "the counts must be positive, and multiply to the " + std::to_string(channel.size) + " ranks");
      detail::require(is_agreed, routine, "all ranks must give the same domain and counts");
    });
    m_channel = channel.number();
    for (int a = Dimensions - 1, rest = channel.rank; a >= 0; rest /= m_counts[a--]) {
      m_counts[a] = static_cast<int>(counts[a]);
      m_own[a] = rest % m_counts[a];
      m_widths[a] = (domain.upper[a] - domain.lower[a]) / static_cast<Real>(counts[a]);
      m_lower[a] = face(a, m_own[a]);
      m_upper[a] = face(a, m_own[a] + 1);
    }
  }

  /// The whole domain.
  KOKKOS_FUNCTION const Domain<Real, Dimensions>& domain() const { return m_domain; }
  /// The blocks along an axis.
  KOKKOS_FUNCTION int count(int axis) const { return m_counts[axis]; }
  /// Where this rank's block starts.
  KOKKOS_FUNCTION Point lower() const { return m_lower; }
  /// Where it ends.
  KOKKOS_FUNCTION Point upper() const { return m_upper; }

  /// The rank with `lower() <= wrap(x) < upper()`. A closed upper end belongs to the last block. A bad position aborts.
  KOKKOS_FUNCTION int owner(Point x) const {
    if (!detail::bring_inside("Decomposition::owner", nullptr, m_domain, x)) return 0;
    int rank = 0;
    detail::for_each_axis<Dimensions>([&](int a) { rank = rank * m_counts[a] + block_of(a, x[a]); });
    return rank;
  }

  /// For weft's own use: the block along an axis of a coordinate that is in the domain.
  KOKKOS_FUNCTION int block_of(int a, Real x) const {
    const Real guess = (x - m_domain.lower[a]) / m_widths[a];
    int block = guess < static_cast<Real>(m_counts[a]) ? Kokkos::min(static_cast<int>(guess), m_counts[a] - 1)
                                                       : m_counts[a] - 1;
    while (block + 1 < m_counts[a] && x >= face(a, block + 1)) ++block;
    while (block > 0 && x < face(a, block)) --block;
    return block;
  }
  /// For weft's own use.
  KOKKOS_FUNCTION int own_block(int axis) const { return m_own[axis]; }
  /// For weft's own use.
  detail::Channel& channel(const char* caller) const { return detail::Channel::numbered(caller, m_channel); }

 private:
  static constexpr const char* routine = "Decomposition";

  /// It has the same bits on each rank and device.
  KOKKOS_FUNCTION Real face(int a, int number) const {
    const Real place = m_domain.lower[a] + detail::rounded(static_cast<Real>(number) * m_widths[a]);
    return number == m_counts[a] ? m_domain.upper[a] : Kokkos::min(place, m_domain.upper[a]);
  }

  template <int Axis = 0>
  static Counts best_counts(const Domain<Real, Dimensions>& domain, int ranks) {
    Counts best;
    best[Axis] = ranks;
    if constexpr (Axis + 1 < Dimensions) {
      double least = 0;
      for (int count = ranks; count >= 1; --count) {
        if (ranks % count != 0) continue;
        Counts counts = best_counts<Axis + 1>(domain, ranks / count);
        counts[Axis] = count;
        double surface = 0;
        for (int a = Axis; a < Dimensions; ++a)
          surface += static_cast<double>(counts[a]) / (domain.upper[a] - domain.lower[a]);
        if (count == ranks || surface < least * (1 - 1e-9)) best = counts, least = surface;
      }
    }
    return best;
  }

  Domain<Real, Dimensions> m_domain;
  Vec<int, Dimensions> m_counts;
  Vec<int, Dimensions> m_own;
  Point m_widths;
  Point m_lower;
  Point m_upper;
  index_t m_channel = 0;
};

namespace detail {

/// Throws for a position that no wrapping brings into the domain.
template <class Real, int Dimensions>
void require_in_domain(const char* routine, const Domain<Real, Dimensions>& domain, Vec<Real, Dimensions>& x) {
  FaultReport report;
  detail::bring_inside(routine, &report, domain, x);
  report.throw_if_filed();
}

}  // namespace detail

}  // namespace weft
