#pragma once

// A host thread makes a block of products in vectors, and writes it past the caches.

#include <algorithm>
#include <weft/detail/cross/generic.hpp>
#include <weft/detail/host/writer.hpp>

namespace weft::detail {

/// The rows from i on that have one stride.
template <class Operand>
auto rows_from(const Operand& operand, index_t i) {
  if constexpr (is_strided<Operand>) {
    return Operand{&operand(i, 0), {operand.extent(0) - i, 3}, operand.strides};
  } else {
    return weft_lanes_from(operand, i);
  }
}

/// Whether the rows, or else each column, have no gaps.
template <bool ByRows, class Value>
bool has_no_gaps(const Strided<Value, 2>& rows) {
  return ByRows ? rows.stride(0) == 3 && rows.stride(1) == 1 : rows.stride(0) == 1;
}

/// For a result whose rows, or else whose columns, have no gaps.
template <bool ByRows, class Exec, class First, class Second, class Result>
void cross_blocks(const Exec& exec, const CrossRow<First, Second, Result>& whole, bool past_cache) {
  using Value = value_of<Result>;
  using Block = CrossRow<Strided<const Value, 2>, Strided<const Value, 2>, Strided<Value, 2>>;
  /// With more rows, the loads and the stores take turns and no longer overlap.
  constexpr index_t size = ceil_div(4 * cache_line, sizeof(Value));
  /// About the latency of memory.
  constexpr index_t blocks_ahead = 4;
  const index_t n = detail::extent_of(whole.r, 0);
  detail::host_ranges("weft::cross", exec, ceil_div(n, size), size, [&](index_t first, index_t last) {
    const HostWriter write(past_cache);
    const CrossRow<First, Second, Result> local = whole;
    Value result[3 * size];
    // The CPU's own prefetcher falls behind on six columns, and loses its way between the blocks of an AoSoA.
    const auto prefetch_rows = [&](const auto& input, index_t i) {
      if (i >= n) return;
      const auto rows = detail::rows_from(input, i);
      const index_t bytes = bytes_of<Value>(min(size, rows.extent(0)));
      if (detail::has_no_gaps<true>(rows)) detail::prefetch_lines(&rows(0, 0), 3 * bytes);
      for (int c = 0; c < 3 && detail::has_no_gaps<false>(rows); ++c) detail::prefetch_lines(&rows(0, c), bytes);
    };
    for (index_t i = first * size, rows = 0; i < min(n, last * size); i += rows) {
      const Block block{detail::rows_from(local.a, i), detail::rows_from(local.b, i), detail::rows_from(local.r, i)};
      rows = std::min({size, last * size - i, block.a.extent(0), block.b.extent(0), block.r.extent(0)});
      prefetch_rows(local.a, i + blocks_ahead * size);
      prefetch_rows(local.b, i + blocks_ahead * size);
      const auto multiply = [&](index_t count) {
        for (index_t k = 0; k < count; ++k) {
          const auto product = block.product_at(k);
          for (int c = 0; c < 3; ++c) result[ByRows ? 3 * k + c : c * size + k] = product[c];
        }
      };
      // The compiler knows the count and the strides in the first call, and so uses vectors.
      if (rows == size && detail::has_no_gaps<ByRows>(block.a) && detail::has_no_gaps<ByRows>(block.b)) {
        multiply(size);
      } else {
        multiply(rows);
      }
      for (int c = 0; c < (ByRows ? 1 : 3); ++c)
        write(&block.r(0, c), result + c * size, bytes_of<Value>(ByRows ? 3 * rows : rows));
    }
  });
}

}  // namespace weft::detail
