#pragma once

#include <span>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/copy/copy_records.hpp>
#include <weft/detail/copy/copy_views.hpp>

namespace weft {

/// Copies a View to a View, or Records to Records, of the same extents and in any two layouts. One of the two may be in
/// host memory that `exec` cannot reach; if that one is a View with gaps, `exec` is fenced. Pageable host
/// memory blocks the caller too.
template <detail::ExecutionSpace Exec, class Src, class Dst>
void copy(const Exec& exec, const Src& src, const Dst& dst) {
  constexpr bool records = detail::is_records<Src> && detail::is_records<Dst>;
  constexpr bool are_alike = records || (detail::ViewLike<Src> && detail::ViewLike<Dst>);
  static_assert(are_alike, "weft: copy takes two Views or two Records");
  if constexpr (are_alike) detail::require_copyable<Src, Dst>();
  constexpr bool src_here = detail::reaches<Exec, Src>;
  constexpr bool dst_here = detail::reaches<Exec, Dst>;
  static_assert((src_here && dst_here) || (!detail::is_host<Exec> && (src_here || dst_here)),
                "weft: copy needs an execution space that reaches both operands, or a device's that reaches one");

  detail::require(detail::same_extents(src, dst), "copy", "the source and the destination must have the same extents",
                  src, dst);
  if (detail::share_elements(src, dst) && detail::same_elements(src, dst)) return;
  detail::require_disjoint("copy", dst, src);

  [[maybe_unused]] constexpr auto direction = dst_here ? detail::Direction::ToDevice : detail::Direction::ToHost;
  if constexpr (src_here && dst_here && records) {
    detail::copy_records(exec, detail::writer(src), detail::writer(dst));
  } else if constexpr (src_here && dst_here) {
    detail::repeat_into("copy", exec, detail::reader(src), detail::writer(dst));
  } else if constexpr (records) {
    detail::send_records<direction>(exec, detail::writer(src), detail::writer(dst));
  } else {
    detail::send_view<direction>(exec, detail::reader(src), detail::writer(dst));
  }
}

namespace detail {

template <class Record, std::size_t Extent>
auto as_records(std::span<Record, Extent> structs) {
  return Records<Record, AoS, Kokkos::HostSpace>(structs.data(), static_cast<index_t>(structs.size()));
}

}  // namespace detail

/// Copies an array of the struct on the host to Records, or back, as if it were AoS Records there.
template <detail::ExecutionSpace Exec, class Record, std::size_t Extent, class Dst>
void copy(const Exec& exec, const std::span<Record, Extent>& src, const Dst& dst) {
  weft::copy(exec, detail::as_records(src), dst);
}

/// The same, from Records to the array.
template <detail::ExecutionSpace Exec, detail::AnyRecords Src, class Record, std::size_t Extent>
void copy(const Exec& exec, const Src& src, const std::span<Record, Extent>& dst) {
  weft::copy(exec, src, detail::as_records(dst));
}

WEFT_USAGE(copy, "an execution space instance, a source and a destination");

}  // namespace weft
