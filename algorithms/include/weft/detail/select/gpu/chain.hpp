#pragma once

// Each team of a kernel learns the sum of the counts of the teams before it: the decoupled look-back of Merrill and
// Garland (2016).

#include <weft/detail/gpu/launch.hpp>

namespace weft::detail {

struct CountChain {
  /// A link is 0 until its team has counted. Then it holds that count, and later the sum up to and with it.
  enum : index_t { is_count = 1, is_sum = 2, per_item = 4 };

  /// The first counts the tickets.
  index_t* links;

  KOKKOS_FUNCTION void publish(index_t number, index_t count, index_t kind) const {
    detail::publish(links + 1 + number, count * per_item + kind);
  }

  KOKKOS_FUNCTION index_t sum_before(index_t number, SubGroup sub_group) const {
    /// With fewer, the sums would spread more slowly than teams start.
    constexpr int links_for_lane = 4;
    index_t sum = 0;
    for (bool is_done = false; !is_done; number -= links_for_lane * warp_size) {
      const auto load = [&](int k) {
        const index_t earlier = number - (k * warp_size + sub_group.lane());
        return earlier > 0 ? detail::load_published(links + earlier) : index_t{is_sum};
      };
      index_t link[links_for_lane];
      WEFT_UNROLL
      for (int k = 0; k < links_for_lane; ++k) link[k] = load(k);
      WEFT_UNROLL
      for (int k = 0; k < links_for_lane; ++k) {
        if (is_done) break;
        while (sub_group.any(link[k] == 0)) link[k] = load(k);
        const std::uint32_t sums = sub_group.ballot((link[k] & is_sum) != 0);
        if (sub_group.count_before(sums) == 0) sum += link[k] / per_item;
        is_done = sums != 0;
      }
    }
    return sub_group.sum(sum);
  }
};

struct ClearLink {
  CountChain chain;
  KOKKOS_FUNCTION void operator()(index_t k) const { chain.links[k] = 0; }
};

}  // namespace weft::detail
