#pragma once

// Puts items in a new order in place: they are gathered into the workspace, and copied back.

#include <algorithm>
#include <weft/detail/base/items.hpp>
#include <weft/detail/copy/copy_records.hpp>
#include <weft/detail/copy/copy_views.hpp>
#include <weft/detail/sort/pairs.hpp>

namespace weft::detail {

/// A source of records in another order.
template <class Handle>
struct Reordered {
  Handle records;
  const Place* places;

  KOKKOS_FORCEINLINE_FUNCTION auto operator[](index_t k) const { return records[places[k]]; }
};

/// dst[k] = src[places[k]]
template <class Exec, class Src, class Dst>
void gather_records(const Exec& exec, const Src& src, const Place* places, const Dst& dst) {
  // The host's blocks read their source by columns.
  using Choice = std::conditional_t<is_host<Exec>, Generic, Schedule<Exec>>;
  detail::move_records(Choice{}, "copy", exec, Reordered<typename Src::const_type>{src, places}, dst);
}

template <class Src, class Dst>
struct GatherItem {
  Src src;
  const Place* places;
  Dst dst;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t k) const { detail::copy_item(src, places[k], dst, k); }
};

/// The workspace that `permute` needs. An SoA goes by columns.
template <class Items>
index_t permutation_bytes(const Items& items) {
  if constexpr (!is_records<Items>) {
    return detail::bytes_of_elements(items);
  } else if constexpr (std::is_same_v<typename Items::layout, SoA>) {
    index_t widest = 0;
    detail::for_each_column(items, 0, items, 0,
                            [&](const auto* /*same*/, auto* column) { widest = greatest(widest, sizeof(*column)); });
    return widest * items.size();
  } else {
    return static_cast<index_t>(Items::required_bytes(items.size()));
  }
}

/// Item k becomes the one that was at `places[k]`. The items are in the form of `writer`.
template <class Exec, class Items>
void permute(const Exec& exec, const Items& items, const Place* places, void* workspace) {
  const index_t n = detail::extent_of(items, 0);
  if constexpr (!is_records<Items>) {
    auto staged = detail::packed_like(items, workspace);
    detail::for_each_index("weft::sort::gather", exec, n, GatherItem<Items, decltype(staged)>{items, places, staged});
    detail::repeat_into("copy", exec, staged, items);
  } else if constexpr (std::is_same_v<typename Items::layout, SoA>) {
    detail::for_each_column(items, 0, items, 0, [&]<class Component>(const auto* /*same*/, Component* column) {
      detail::permute(exec, Strided<Component, 1>{column, {n}, {1}}, places, workspace);
    });
  } else {
    const Items staged(workspace, n);
    detail::gather_records(exec, items, places, staged);
    // Field by field, so that the workspace's old bytes do not reach the padding.
    detail::move_records(Schedule<Exec>{}, "copy", exec, detail::reader(staged), items);
  }
}

/// Whether an element of item i covers the address. It reads no element.
template <class Items>
KOKKOS_FUNCTION bool item_covers(const Items& items, index_t i, const void* address) {
  bool covers = false;
  detail::for_each_inner_index(items, {i}, [&](const MultiIndex<rank_of<Items>>& index) {
    const auto element = reinterpret_cast<std::uintptr_t>(&detail::element_at(items, index));
    covers = covers || reinterpret_cast<std::uintptr_t>(address) - element < sizeof(value_of<Items>);
  });
  return covers;
}

/// Whether key i is a part of item i.
template <class Keys, class Items>
bool is_key_in_item(const Keys& keys, const Items& items, index_t i) {
  const Box key{detail::bytes_at(&detail::reader(keys)(i)), sizeof(value_of<Keys>)};
  if constexpr (is_records<Items>) {
    bool is_inside = false;
    detail::for_each_box(weft::subrange(items, i, i + 1),
                         [&](const Box& box) { is_inside = is_inside || surely_overlap(key, box); });
    return is_inside;
  } else {
    return detail::item_covers(detail::reader(items), i, key.data);
  }
}

}  // namespace weft::detail
