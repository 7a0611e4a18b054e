#pragma once

#include <algorithm>
#include <weft/detail/cache_hints.hpp>
#include <weft/detail/checks.hpp>
#include <weft/detail/host_writer.hpp>

namespace weft {

/// u x v, on the host or in a kernel.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 3> cross(const Kokkos::Array<T, 3>& u, const Kokkos::Array<T, 3>& v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

namespace detail {

template <class A, class B, class R>
struct CrossRow {
  A a;
  B b;
  R r;
  /// A GPU must read a sector to write part of it, and does that sooner when told.
  bool writes_part_of_sectors;

  KOKKOS_FORCEINLINE_FUNCTION auto product_at(index_t i) const {
    using Vector = Kokkos::Array<value_of<R>, 3>;
    return weft::cross(Vector{a(i, 0), a(i, 1), a(i, 2)}, Vector{b(i, 0), b(i, 1), b(i, 2)});
  }

  /// All six loads come before the first store, which lets them overlap and lets r be a or b.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    if (writes_part_of_sectors) {
      prefetch(&r(i, 0));
      prefetch(&r(i, 2));
    }
    const auto product = product_at(i);
    WEFT_UNROLL
    for (int k = 0; k < 3; ++k) {
      if constexpr (is_strided<R>) {
        r(i, k) = product[k];
      } else {
        store_streaming(r(i, k), product[k]);  // else the gaps between blocks can cost a tenth of the rate
      }
    }
  }
};

/// The rows from i on that have one stride.
template <class V>
auto rows_from(const V& operand, index_t i) {
  if constexpr (is_strided<V>) {
    return V{&operand(i, 0), {operand.extent(0) - i, 3}, operand.strides};
  } else {
    return weft_lanes_from(operand, i);
  }
}

/// Whether the rows, or else each column, have no gaps.
template <bool ByRows, class T>
bool has_no_gaps(const Strided<T, 2>& rows) {
  return ByRows ? rows.stride(0) == 3 && rows.stride(1) == 1 : rows.stride(0) == 1;
}

/// On the host, for a result whose rows, or else whose columns, have no gaps.
template <bool ByRows, class Exec, class A, class B, class R>
void cross_blocks(const Exec& exec, const CrossRow<A, B, R>& whole, bool past_cache) {
  using T = value_of<R>;
  using Block = CrossRow<Strided<const T, 2>, Strided<const T, 2>, Strided<T, 2>>;
  /// With more rows, the loads and the stores take turns and no longer overlap.
  constexpr index_t size = ceil_div(4 * cache_line, sizeof(T));
  const index_t n = extent_of(whole.r, 0);
  host_ranges("weft::cross", exec, ceil_div(n, size), size, [&](index_t first, index_t last) {
    const HostWriter write(past_cache);
    const CrossRow<A, B, R> local = whole;
    T result[3 * size];
    // The CPU's own prefetcher falls behind on six columns, and loses its way between the blocks of an AoSoA.
    const auto prefetch_rows = [&](const auto& input, index_t i) {
      if (i >= n) return;
      const auto rows = rows_from(input, i);
      const index_t bytes = bytes_of<T>(least(size, rows.extent(0)));
      if (has_no_gaps<true>(rows)) prefetch_lines(&rows(0, 0), 3 * bytes);
      for (int c = 0; c < 3 && has_no_gaps<false>(rows); ++c) prefetch_lines(&rows(0, c), bytes);
    };
    for (index_t i = first * size, rows = 0; i < least(n, last * size); i += rows) {
      const Block block{rows_from(local.a, i), rows_from(local.b, i), rows_from(local.r, i), false};
      rows = std::min({size, last * size - i, block.a.extent(0), block.b.extent(0), block.r.extent(0)});
      prefetch_rows(local.a, i + 4 * size);
      prefetch_rows(local.b, i + 4 * size);
      const auto multiply = [&](index_t count) {
        for (index_t k = 0; k < count; ++k) {
          const auto product = block.product_at(k);
          for (int c = 0; c < 3; ++c) result[ByRows ? 3 * k + c : c * size + k] = product[c];
        }
      };
      // The compiler knows the count and the strides in the first call, and so uses vectors.
      if (rows == size && has_no_gaps<ByRows>(block.a) && has_no_gaps<ByRows>(block.b)) {
        multiply(size);
      } else {
        multiply(rows);
      }
      for (int c = 0; c < (ByRows ? 1 : 3); ++c)
        write(&block.r(0, c), result + c * size, bytes_of<T>(ByRows ? 3 * rows : rows));
    }
  });
}

template <class Exec, class A, class B, class R>
void cross_rows(const Exec& exec, const A& a, const B& b, const R& r) {
  bool has_gaps = false;
  if constexpr (is_strided<R>) has_gaps = r.stride(0) > (r.stride(1) == 1 ? 3 : 1);
  const CrossRow<A, B, R> cross_row{a, b, r, is_gpu<Exec> && has_gaps};
  if constexpr (!is_gpu<Exec> && std::is_trivially_copyable_v<value_of<R>>) {
    const bool past_cache = outgrows_cache(bytes_of<value_of<R>>(3 * extent_of(r, 0)));
    if (!has_gaps && (past_cache || !is_strided<R>)) {
      const Region region("weft::cross[blocks]");
      if constexpr (is_strided<R>) {
        if (r.stride(0) != 1) return cross_blocks<true>(exec, cross_row, past_cache);
      }
      return cross_blocks<false>(exec, cross_row, past_cache);
    }
  }
  const Region region("weft::cross[rows]");
  for_each_index("weft::cross", exec, extent_of(r, 0), cross_row);
}

}  // namespace detail

/// Row i of `r` becomes the cross product of row i of `a` and of `b`. Each is n x 3; `r` may be `a` or `b`.
template <detail::ExecutionSpace Exec, detail::ViewLike A, detail::ViewLike B, detail::ViewLike R>
void cross(const Exec& exec, const A& a, const B& b, const R& r) {
  detail::require_reachable<Exec, A, B, R>();
  detail::require_writable<R>();
  static_assert(A::rank() == 2 && B::rank() == 2 && R::rank() == 2, "weft: cross takes Views of rank 2");
  static_assert(std::is_same_v<detail::value_of<A>, detail::value_of<R>> &&
                    std::is_same_v<detail::value_of<B>, detail::value_of<R>>,
                "weft: the operands of cross must have one value type");

  detail::require(r.extent(1) == 3 && detail::same_extents(a, r) && detail::same_extents(b, r), "cross",
                  "a, b and r must each be n x 3", a, b, r);
  const auto require_same_or_apart = [&](const auto& input) {
    detail::require(!detail::share_elements(input, r) || detail::same_elements(input, r), "cross",
                    "r may be an input, but must not partly overlap one", r, input);
  };
  require_same_or_apart(a);
  require_same_or_apart(b);
  detail::cross_rows(exec, detail::reader(a), detail::reader(b), detail::writer(r));
}

}  // namespace weft
