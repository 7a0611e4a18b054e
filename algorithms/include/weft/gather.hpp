#pragma once

#include <weft/detail/base/indices.hpp>
#include <weft/detail/base/items.hpp>
#include <weft/detail/exec/lease.hpp>

namespace weft {

namespace detail {

enum class Indexed { Source, Destination };

template <Indexed Side, bool Checks, class Src, class Indices, class Dst>
struct MoveIndexed {
  Src src;
  Indices indices;
  Dst dst;
  index_t end;  ///< of the indices' range

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t k) const {
    constexpr bool gathers = Side == Indexed::Source;
    const auto index = indices(k);
    if (Checks && !detail::is_within(index, end))
      return detail::abort_outside(gathers ? "gather" : "scatter", "indices", index, end);
    detail::copy_item(src, gathers ? static_cast<index_t>(index) : k, dst, gathers ? k : static_cast<index_t>(index));
  }
};

template <Indexed Side, class Exec, class Src, class Indices, class Dst>
void move_indexed(const char* routine, const Exec& exec, const Src& src, const Indices& indices, const Dst& dst) {
  static_assert(IndexView<Indices>, "weft: the indices must be a View of integers, of rank 1");
  detail::require_reachable<Exec, Indices>();
  detail::require_alike_items<Exec>(routine, src, dst);
  if constexpr (!is_records<Dst>) detail::require_disjoint(routine, dst, indices);
  const index_t count = detail::extent_of(indices, 0);
  if constexpr (Side == Indexed::Source) {
    detail::require(count == detail::extent_of(dst, 0), routine, "the destination must be as long as the indices",
                    indices, dst);
  } else {
    detail::require(count == detail::extent_of(src, 0), routine, "the source must be as long as the indices", src,
                    indices);
  }

  const Region region(exec, routine, "generic");
  const index_t end = Side == Indexed::Source ? detail::extent_of(src, 0) : detail::extent_of(dst, 0);
  detail::require_within(routine, exec, detail::reader(indices), end);
  const auto move_by = [&]<class Order>(const Order& order) {
    using Move = MoveIndexed<Side, !is_host<Exec>, decltype(detail::reader(src)), Order, decltype(detail::writer(dst))>;
    detail::for_each_index("weft::move_indexed", exec, count,
                           Move{detail::reader(src), order, detail::writer(dst), end});
  };
  if constexpr (is_records<Dst>) {
    if (detail::share_elements(dst, indices)) {
      using Index = value_of<Indices>;
      const Lease lease(exec, bytes_of<Index>(count));
      detail::repeat_into("copy", exec, detail::reader(indices), Strided<Index, 1>{lease.as<Index>(), {count}, {1}});
      return move_by(Strided<const Index, 1>{lease.as<Index>(), {count}, {1}});
    }
  }
  move_by(detail::reader(indices));
}

}  // namespace detail

/// dst[k] = src[indices(k)], for Records in any two layouts, or for Views along their first axis. The indices may be a
/// field of the destination. One outside the source throws on a host, and aborts on a device.
template <detail::ExecutionSpace Exec, class Src, class Indices, class Dst>
void gather(const Exec& exec, const Src& src, const Indices& indices, const Dst& dst) {
  detail::move_indexed<detail::Indexed::Source>("gather", exec, src, indices, dst);
}

/// dst[indices(k)] = src[k]. The indices must differ from each other. One outside the destination throws on a host, and
/// aborts on a device.
template <detail::ExecutionSpace Exec, class Src, class Indices, class Dst>
void scatter(const Exec& exec, const Src& src, const Indices& indices, const Dst& dst) {
  detail::move_indexed<detail::Indexed::Destination>("scatter", exec, src, indices, dst);
}

WEFT_USAGE(gather, "an execution space instance, a source, indices and a destination");
WEFT_USAGE(scatter, "an execution space instance, a source, indices and a destination");

}  // namespace weft
