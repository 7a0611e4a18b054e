#pragma once

// The lists in memory, and the door to the compiled search that builds them.

#include <functional>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/positions.hpp>
#include <weft/detail/sort/move_each.hpp>

namespace weft::detail {

/// A particle's k-th neighbour is entry `first + k * step`. On a device, 32 consecutive particles interleave their
/// lists unless that would waste much room.
struct alignas(16) ListHead {
  index_t first;
  std::int32_t count;
  std::int32_t step;
};

struct ListStorage {
  ListHead* heads;
  std::int32_t* entries;
};

/// Positions as a column for each axis.
template <class Real, int Dimensions>
struct PositionColumns {
  const Real* columns[Dimensions];
  index_t count;

  KOKKOS_FUNCTION index_t size() const { return count; }
  template <class Index>
  KOKKOS_FORCEINLINE_FUNCTION Vec<Real, Dimensions> operator()(Index i) const {
    Vec<Real, Dimensions> x;
    detail::for_each_axis<Dimensions>([&](int a) { x[a] = columns[a][i]; });
    return x;
  }
};

template <class Reader, class Real>
struct CopyPosition {
  Reader x;
  Real* columns;
  index_t pitch;

  KOKKOS_FORCEINLINE_FUNCTION auto load(index_t i) const { return x(i); }
  template <int Dimensions>
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, const Vec<Real, Dimensions>& position) const {
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) columns[a * pitch + i] = position[a];
  }
};

/// Positions in any other layout are copied to the workspace, since each is then read many times.
template <class Real, int Dimensions>
class ColumnsOfPositions {
 public:
  template <class Exec, class Positions>
  ColumnsOfPositions(const Exec& exec, const Positions& x)
      : m_lease(exec, are_columns(x) ? 0 : bytes_of<Real>(Dimensions * pitch(x))) {
    const auto given = detail::read_positions(x);
    m_columns.count = given.size();
    if (given.size() == 0) return;
    for (int a = 0; a < Dimensions; ++a)
      m_columns.columns[a] = are_columns(x) ? &given.numbers(0, a) : m_lease.as<Real>() + a * pitch(x);
    if (are_columns(x)) return;
    detail::move_each("weft::neighbours::copy", exec, given.size(),
                      CopyPosition<decltype(detail::read_positions(x)), Real>{given, m_lease.as<Real>(), pitch(x)});
  }

  const PositionColumns<Real, Dimensions>& get() const { return m_columns; }

 private:
  template <class Positions>
  static bool are_columns([[maybe_unused]] const Positions& x) {
    if constexpr (KokkosView<Positions>) return x.stride(0) == 1;
    return false;
  }
  template <class Positions>
  static index_t pitch(const Positions& x) {
    return round_up(detail::extent_of(x, 0), 32);
  }

  Lease m_lease;
  PositionColumns<Real, Dimensions> m_columns{};
};

template <class Real, int Dimensions>
struct NeighbourSearch {
  Domain<Real, Dimensions> domain;
  PositionColumns<Real, Dimensions> x;
  Real radius;
  index_t listed;           ///< the first particles, which get lists
  double expected_entries;  ///< for each of those, or 0
  /// Gets the number of entries, after a fence. Nothing has been written before that.
  std::function<ListStorage(index_t entries)> allocate;
};

template <class Exec, class Real, int Dimensions>
void build_lists(const Exec& exec, const NeighbourSearch<Real, Dimensions>& search);

}  // namespace weft::detail
