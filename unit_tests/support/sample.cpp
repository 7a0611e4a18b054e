#include "support/sample.hpp"

#include <algorithm>
#include <numeric>

namespace test {
namespace {

/// Elements on each side, and a multiple of any alignment that a kernel looks for.
constexpr index_t guard_size = 128;

}  // namespace

index_t product_of(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), index_t{1}, std::multiplies<>());
}

Extents indices_of(index_t position, const Extents& extents) {
  Extents indices;
  for (const index_t extent : extents) {
    indices.push_back(position % extent);
    position /= extent;
  }
  return indices;
}

Placement Placement::compact(const Extents& extents, index_t shift) {
  Placement placement{extents, {}, guard_size + shift, 0};
  index_t span = 1;
  for (const index_t extent : extents)
    placement.strides.push_back(std::exchange(span, span * std::max<index_t>(extent, 1)));
  placement.buffer_size = placement.start + span + guard_size;
  return placement;
}

Placement Placement::random(const Extents& extents, Dice& dice) {
  const auto rank = static_cast<index_t>(extents.size());
  Extents order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (dice.flip()) std::reverse(order.begin(), order.end());
  if (rank > 2 && dice.roll(0, 2) == 0) std::swap(order[dice.roll(0, rank - 1)], order[dice.roll(0, rank - 1)]);

  Placement placement{extents, Extents(rank), guard_size + (dice.flip() ? 0 : dice.roll(1, 19)), 0};
  index_t span = dice.roll(0, 3) == 0 ? dice.roll(2, 3) : 1;
  int paddings = dice.flip() ? 0 : 2;
  for (const index_t axis : order) {
    placement.strides[axis] = span;
    span *= std::max<index_t>(extents[axis], 1);
    if (paddings-- > 0) span += dice.roll(0, 4);
  }
  placement.buffer_size = placement.start + span + guard_size;
  return placement;
}

std::vector<index_t> Placement::offsets() const {
  std::vector<index_t> result{start};
  for (std::size_t r = 0; r < extents.size(); ++r) {
    const auto inner = static_cast<index_t>(result.size());
    result.resize(inner * extents[r]);
    for (index_t k = inner; k < inner * extents[r]; ++k) result[k] = result[k - inner] + strides[r];
  }
  return result;
}

std::string Placement::describe() const {
  return "[extents " + testing::PrintToString(extents) + ", strides " + testing::PrintToString(strides) + ", start " +
         std::to_string(start) + "]";
}

}  // namespace test
