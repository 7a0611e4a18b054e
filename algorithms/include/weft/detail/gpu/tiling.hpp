#pragma once

// Cuts a nest into equal tiles that are long in both the order of writing and that of reading. A tile may span many
// short axes. The last tile along an axis steps back to be whole, and so writes some elements a second time.

#include <functional>
#include <weft/detail/base/nest.hpp>
#include <weft/detail/gpu/team.hpp>

namespace weft::detail {

/// The first two streams of such a nest.
enum TileSide : int { written_side, read_side, tile_sides };

struct TileAxis {
  index_t extent = 1;
  Offsets<tile_sides> stride{};
  index_t size = 1;  ///< of the tile
  index_t slot = 0;  ///< its stride in scratch

  bool repeats() const { return stride[read_side] == 0; }
  index_t tiles() const { return ceil_div(extent, size); }
};

/// Some axes of a tile, from the innermost on.
class TileAxes {
 public:
  void add(const TileAxis& outer) { m_axis[m_rank++] = outer; }
  const TileAxis* begin() const { return m_axis; }
  const TileAxis* end() const { return m_axis + m_rank; }

  template <class Predicate>
  TileAxes where(const Predicate& is_kept) const {
    TileAxes kept;
    for (const TileAxis& axis : *this) {
      if (is_kept(axis)) kept.add(axis);
    }
    return kept;
  }

 private:
  int m_rank = 0;
  TileAxis m_axis[Nest<tile_sides>::max_rank];
};

class Tiling {
 public:
  /// Sets the strides in scratch, and says whether the tile then suits the kernel.
  using Arrange = std::function<bool(Tiling&)>;

  /// Of a simplified nest. The tile starts as one element.
  template <int Streams>
  explicit Tiling(const Nest<Streams>& nest) : m_rank(nest.rank) {
    for (int r = 0; r < m_rank; ++r)
      m_axis[r] = {nest.axis[r].extent, {nest.axis[r].stride[written_side], nest.axis[r].stride[read_side]}};
    order_axes();
  }

  /// Lengthens the shorter of the tile's runs for as long as it suits. Unless `both_sides`, only the written one.
  void grow(const Arrange& arrange, bool both_sides);

  int rank() const { return m_rank; }
  /// In the order of that side's memory. On the read side, those that repeat come last.
  TileAxis& axis(TileSide side, int r) { return m_axis[m_order[side][r]]; }
  const TileAxis& axis(TileSide side, int r) const { return m_axis[m_order[side][r]]; }

  /// Those along which the tile is longer than 1.
  TileAxes inside(TileSide side) const;
  /// Those with several tiles. Neighbours that may share sectors come first.
  TileAxes outside() const;

 private:
  void order_axes();
  void trim(const Arrange& arrange);

  int m_rank;
  TileAxis m_axis[Nest<tile_sides>::max_rank];
  int m_order[tile_sides][Nest<tile_sides>::max_rank]{};
};

/// Where each tile starts.
class TileGrid {
 public:
  explicit TileGrid(const TileAxes& axes);

  index_t tiles() const { return m_tiles; }

  KOKKOS_FORCEINLINE_FUNCTION Offsets<tile_sides> operator()(std::uint32_t tile) const {
    Offsets<tile_sides> offsets{};
    WEFT_UNROLL_BY(1)
    for (int r = 0; r < m_rank; ++r) {
      const Step& step = m_step[r];
      const index_t start = min(index_t{step.tiles.remainder(tile)} * step.size, step.last_start);
      tile = step.tiles.quotient(tile);
      WEFT_UNROLL
      for (int side = 0; side < tile_sides; ++side) offsets[side] += start * step.stride[side];
    }
    return offsets;
  }

 private:
  struct Step {
    Divisor tiles;
    std::uint32_t size;
    index_t last_start;
    Offsets<tile_sides> stride;
  };

  int m_rank = 0;
  index_t m_tiles = 1;
  Step m_step[Nest<tile_sides>::max_rank]{};
};

/// How a team covers a tile. Its threads lie side by side on the first axes, and its passes step through the rest. So
/// an element's place is the thread's plus the pass's, and the latter is a constant of the kernel.
class TileSweep {
 public:
  static constexpr int max_passes = 32;

  struct Place {
    index_t offset = 0;
    int slot = 0;
    /// On the axis that threads and passes share: a thread's index, or how many indices a pass has.
    int shared = 0;
  };

  static index_t passes(const TileAxes& axes);

  TileSweep(const TileAxes& axes, TileSide side);

  KOKKOS_FORCEINLINE_FUNCTION Place place_of(std::uint32_t rank) const {
    Place own;
    WEFT_UNROLL_BY(1)
    for (int r = 0; r < m_rank; ++r) {
      const Step& step = m_step[r];
      own.shared = static_cast<int>(step.size.remainder(rank));
      rank = step.size.quotient(rank);
      own.offset += own.shared * step.stride;
      own.slot += own.shared * step.slot;
    }
    if (rank != 0) own.shared = team_size;
    return own;
  }

  /// Calls `visit(k, pass)` for each pass in which the thread has an element.
  template <int Passes, int Unrolled = Passes, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pass(const Place& own, const Visit& visit) const {
    WEFT_UNROLL_BY(Unrolled)
    for (int k = 0; k < Passes; ++k) {
      if (own.shared < m_pass[k].shared) visit(k, m_pass[k]);
    }
  }

 private:
  struct Step {
    Divisor size;
    int slot;
    index_t stride;
  };

  int m_rank = 0;
  Step m_step[std::bit_width(unsigned{team_size})]{};
  Place m_pass[max_passes];
};

}  // namespace weft::detail
