#include <algorithm>
#include <numeric>
#include <span>
#include <weft/detail/gpu/tiling.hpp>

namespace weft::detail {
namespace {

/// The first axis that a team's threads do not cover whole, and how many of its indices they do.
struct SharedAxis {
  const TileAxis* axis;
  index_t room = team_size;

  explicit SharedAxis(const TileAxes& axes) : axis(axes.begin()) {
    for (; axis != axes.end() && axis->size <= room; ++axis) room /= axis->size;
  }
};

}  // namespace

void Tiling::order_axes() {
  for (int* order : m_order) std::iota(order, order + m_rank, 0);
  const auto key = [this](int r) { return std::tuple(m_axis[r].repeats(), m_axis[r].stride[read_side], r); };
  std::sort(m_order[read_side], m_order[read_side] + m_rank, [&](int a, int b) { return key(a) < key(b); });
}

void Tiling::grow(const Arrange& arrange, bool both_sides) {
  bool is_open[tile_sides] = {true, both_sides};
  while (is_open[written_side] || is_open[read_side]) {
    index_t run[tile_sides] = {1, 1};
    TileAxis* last[tile_sides] = {};
    for (const TileSide side : {written_side, read_side}) {
      for (int r = 0; r < m_rank && last[side] == nullptr; ++r) {
        TileAxis& next = axis(side, r);
        if (side == read_side && next.repeats()) break;
        run[side] *= next.size;
        if (next.size < next.extent) last[side] = &next;
      }
    }
    const bool writes = !is_open[read_side] || (is_open[written_side] && run[written_side] <= run[read_side]);
    const TileSide side = writes ? written_side : read_side;
    const auto tries = [&](index_t more) {
      const index_t before = std::exchange(last[side]->size, min(last[side]->extent, last[side]->size + more));
      if (arrange(*this)) return true;
      last[side]->size = before;
      return false;
    };
    is_open[side] = last[side] != nullptr && tries(last[side]->size);
    if (!is_open[side] && last[side] != nullptr) tries(last[side]->size / 2);
  }
  trim(arrange);
  arrange(*this);
}

/// Shortens the tile where the last one would repeat much of its neighbour.
void Tiling::trim(const Arrange& arrange) {
  /// Starting a tile costs as much as moving this share of a full one.
  constexpr double start_share = 1.0 / 8;
  /// So little is not worth losing the alignment of the runs.
  constexpr double small_waste = 1.0 / 32;
  constexpr index_t max_tries = 4;
  for (TileAxis& along : std::span(m_axis, m_rank)) {
    const TileAxis grown = along;
    const auto cost = [&] { return along.tiles() * (along.size + start_share * grown.size); };
    if (grown.tiles() * grown.size <= (1 + small_waste) * grown.extent) continue;
    std::pair best{cost(), grown.size};
    for (index_t tiles = grown.tiles(); tiles < grown.tiles() + max_tries; ++tiles) {
      along.size = ceil_div(along.extent, tiles);
      if (cost() < best.first && arrange(*this)) best = {cost(), along.size};
    }
    along.size = best.second;
  }
}

TileAxes Tiling::inside(TileSide side) const {
  TileAxes axes;
  for (int r = 0; r < m_rank; ++r) {
    if (axis(side, r).size > 1) axes.add(axis(side, r));
  }
  return axes;
}

TileAxes Tiling::outside() const {
  int order[Nest<tile_sides>::max_rank];
  std::iota(order, order + m_rank, 0);
  const auto key = [this](int r) {
    return std::pair(m_axis[r].size == 1, m_axis[r].size == 1 ? r : m_axis[r].tiles());
  };
  std::sort(order, order + m_rank, [&](int a, int b) { return key(a) < key(b); });
  TileAxes axes;
  for (const int r : std::span(order, m_rank)) {
    if (m_axis[r].tiles() > 1) axes.add(m_axis[r]);
  }
  return axes;
}

TileGrid::TileGrid(const TileAxes& axes) {
  for (const TileAxis& axis : axes) {
    m_step[m_rank++] = {Divisor(axis.tiles()), static_cast<std::uint32_t>(axis.size), axis.extent - axis.size,
                        axis.stride};
    m_tiles *= axis.tiles();
  }
}

index_t TileSweep::passes(const TileAxes& axes) {
  const SharedAxis shared(axes);
  index_t count = 1;
  for (const TileAxis* axis = shared.axis; axis != axes.end(); ++axis)
    count *= axis == shared.axis ? ceil_div(axis->size, shared.room) : axis->size;
  return count;
}

TileSweep::TileSweep(const TileAxes& axes, TileSide side) {
  const SharedAxis shared(axes);
  const auto add_threads = [&](const TileAxis& axis, index_t count) {
    m_step[m_rank++] = {Divisor(count), static_cast<int>(axis.slot), axis.stride[side]};
  };
  for (const TileAxis* axis = axes.begin(); axis != shared.axis; ++axis) add_threads(*axis, axis->size);
  m_pass[0].shared = team_size;
  if (shared.axis == axes.end()) return;

  add_threads(*shared.axis, shared.room);
  int count = 0;
  for (index_t first = 0; first < shared.axis->size; first += shared.room) {
    m_pass[count++] = {first * shared.axis->stride[side], static_cast<int>(first * shared.axis->slot),
                       static_cast<int>(min(shared.room, shared.axis->size - first))};
  }
  for (const TileAxis* axis = shared.axis + 1; axis != axes.end(); count *= static_cast<int>(axis++->size)) {
    for (int k = count; k < count * axis->size; ++k) {
      const Place& before = m_pass[k - count];
      m_pass[k] = {before.offset + axis->stride[side], before.slot + static_cast<int>(axis->slot), before.shared};
    }
  }
}

}  // namespace weft::detail
