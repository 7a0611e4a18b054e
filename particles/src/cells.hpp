#pragma once

// The particles in the order of a search: by *row*, and along each row by position. The rows run along the last axis,
// and are half a radius wide on one grid that starts at 0. So that order depends on nothing but the radius. Each row is
// cut into *cells*, whose length may follow the density, and a directory says where each cell's particles start.

#include <weft/detail/sort/sorted.hpp>

#include "particles/src/bounds.hpp"

namespace weft::detail {

/// Only the cells within the particles' bounds have keys. If those are too many for 63 bits, the rows are hashed.
template <int Dimensions>
struct CellGrid {
  static constexpr int last = Dimensions - 1;
  static constexpr int rows_per_radius = 2;
  struct Axis {
    double cells_per_length;
    index_t first;
    index_t count;
    std::uint64_t stride;
  };

  Axis axes[Dimensions];
  std::uint64_t last_key;

  template <class Real>
  CellGrid(const Bounds<Real, Dimensions>& bounds, double radius, index_t particles) {
    const auto cover = [&](int a, double cells_per_radius) {
      const double scale = cells_per_radius / radius;
      const auto first = static_cast<index_t>(std::floor(bounds.min[a] * scale));
      axes[a] = {scale, first, static_cast<index_t>(std::floor(bounds.max[a] * scale)) - first + 1, 1};
      return static_cast<double>(axes[a].count);
    };
    double rows = 1;
    for (int a = 0; a < last; ++a) rows *= cover(a, rows_per_radius);
    // Shorter cells give fewer candidates, and a longer directory.
    double cells_per_radius = 8;
    while (cells_per_radius > 1 && rows * cover(last, cells_per_radius) > 4.0 * static_cast<double>(particles))
      cells_per_radius /= 2;
    const bool is_hashed = rows * cover(last, cells_per_radius) > 0x1p62;
    constexpr std::uint64_t mixers[] = {0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F};
    for (int a = last - 1; a >= 0; --a) axes[a].stride = is_hashed ? mixers[a] : axes[a + 1].stride * axes[a + 1].count;
    last_key = is_hashed ? ~std::uint64_t{0} : axes[0].stride * axes[0].count - 1;
  }

  /// `row` is the sum of the outer axes' cells times their strides.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t key_in(std::uint64_t row, index_t cell) {
    return (row & ~std::uint64_t{0} >> 1) + cell;
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t key_of(const Vec<Real, Dimensions>& x) const {
    const auto cell = [&](int a) {
      return static_cast<index_t>(Kokkos::floor(x[a] * axes[a].cells_per_length)) - axes[a].first;
    };
    std::uint64_t row = 0;
    WEFT_UNROLL
    for (int a = 0; a < last; ++a) row += cell(a) * axes[a].stride;
    return key_in(row, cell(last));
  }
};

/// Where the particles of each key start. If the keys are sparse, it has an entry for each 2^shift of them, and a
/// search does the rest.
struct Directory {
  const std::uint64_t* keys;
  index_t size;
  int shift;
  Place* starts;

  KOKKOS_FORCEINLINE_FUNCTION Place search(Place first, Place end, std::uint64_t key, int ignored_bits) const {
    for (Place left = end - first; left > 0; left /= 2)
      first += keys[first + left / 2] >> ignored_bits < key ? left - left / 2 : 0;
    return first;
  }

  KOKKOS_FORCEINLINE_FUNCTION Place first_from(std::uint64_t key) const {
    return shift == 0 ? starts[key] : search(starts[key >> shift], starts[(key >> shift) + 1], key, 0);
  }

  KOKKOS_FUNCTION void operator()(index_t entry) const {
    starts[entry] = search(0, static_cast<Place>(size), entry, shift);
  }
};

/// For `Sorted`.
template <class Real, int Dimensions>
struct CellKeys {
  using Word = std::uint64_t;
  using value_type = Word;
  using const_type = CellKeys;
  static constexpr int rank() { return 1; }

  Domain<Real, Dimensions> domain;
  PositionColumns<Real, Dimensions> x;
  CellGrid<Dimensions> grid;

  static std::string label() { return "positions"; }
  KOKKOS_FUNCTION index_t extent(int /*only*/) const { return x.size(); }
  KOKKOS_FORCEINLINE_FUNCTION Word operator()(index_t i) const { return grid.key_of(domain.wrap(x(i))); }
};

struct ByKey {
  using Word = std::uint64_t;
  static constexpr bool keeps_words = true;
  Word last_key;

  int bits() const { return static_cast<int>(std::bit_width(last_key)); }
  static GivenWords<Word> given(const Word* keys) { return {keys}; }
  KOKKOS_FORCEINLINE_FUNCTION Word operator()(Word key) const { return key; }
};

/// Orders the particles of each cell by counting, since they are few or else each other's neighbours.
template <class Real, int Dimensions>
struct OrderInCell {
  /// The coordinates after the last, which a search may load and ignore.
  static constexpr int padding = 8;
  Domain<Real, Dimensions> domain;
  PositionColumns<Real, Dimensions> x;
  const std::uint64_t* keys;
  const Place* places;
  Place* order;
  Real* columns;

  KOKKOS_FUNCTION void operator()(index_t p) const {
    const index_t n = x.size();
    const Place own = places[p];
    const Vec<Real, Dimensions> position = domain.wrap(x(own));
    const auto precedes = [&](index_t other) {
      const Vec<Real, Dimensions> its = domain.wrap(x(places[other]));
      bool is_first = other < p;  // the sort is stable
      WEFT_UNROLL
      for (int a = 0; a < Dimensions; ++a) is_first = its[a] == position[a] ? is_first : its[a] < position[a];
      return is_first;
    };
    index_t place = p;
    for (index_t other = p - 1; other >= 0 && keys[other] == keys[p]; --other) place -= precedes(other) ? 0 : 1;
    for (index_t other = p + 1; other < n && keys[other] == keys[p]; ++other) place += precedes(other) ? 1 : 0;
    order[place] = own;
    WEFT_UNROLL
    for (int a = 0; a < Dimensions; ++a) columns[a * n + place] = position[a];
    for (int k = 0; k < padding && p == 0; ++k) columns[Dimensions * n + k] = 0;
  }
};

template <class Exec, class Real, int Dimensions>
class CellList {
  using Ordering = OrderInCell<Real, Dimensions>;

 public:
  CellList(const Exec& exec, const CellKeys<Real, Dimensions>& keys)
      : m_sorted("Neighbours::build", exec, keys, ByKey{keys.grid.last_key}),
        m_directory{m_sorted.words(), keys.x.size(), shift_for(keys), nullptr},
        m_entries(static_cast<index_t>(keys.grid.last_key >> m_directory.shift) + 3),
        m_places(exec, bytes_of<Place>(m_entries + keys.x.size())),
        m_columns(exec, bytes_of<Real>(Dimensions * keys.x.size() + Ordering::padding)) {
    constexpr index_t steps_of_a_search = 16;
    m_directory.starts = m_places.as<Place>();
    for_each_index("weft::neighbours::directory", exec, m_entries, m_directory, steps_of_a_search);
    for_each_index("weft::neighbours::order", exec, keys.x.size(),
                   Ordering{keys.domain, keys.x, m_sorted.words(), m_sorted.places(), order(), m_columns.as<Real>()},
                   steps_of_a_search);
  }

  const Directory& directory() const { return m_directory; }
  /// The particles' indices.
  Place* order() const { return m_places.as<Place>() + m_entries; }

  /// Their wrapped positions.
  PositionColumns<Real, Dimensions> positions() const {
    PositionColumns<Real, Dimensions> x{{}, m_directory.size};
    for (int a = 0; a < Dimensions; ++a) x.columns[a] = m_columns.as<Real>() + a * x.size();
    return x;
  }

 private:
  static int shift_for(const CellKeys<Real, Dimensions>& keys) {
    const auto particles = static_cast<std::uint64_t>(keys.x.size());
    const std::uint64_t for_each = keys.grid.last_key / particles;
    return for_each < 8 ? 0 : static_cast<int>(std::bit_width(for_each / 2));
  }

  Sorted<Exec, ByKey> m_sorted;
  Directory m_directory;
  index_t m_entries;
  Lease m_places;
  Lease m_columns;
};

}  // namespace weft::detail
