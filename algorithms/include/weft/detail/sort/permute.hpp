#pragma once

// Puts items in a new order in place: they pass through the workspace.

#include <bit>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/base/items.hpp>
#include <weft/detail/copy/copy_records.hpp>
#include <weft/detail/copy/copy_views.hpp>
#include <weft/detail/sort/move_each.hpp>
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
  detail::move_records(Generic{}, "copy", exec, Reordered<typename Src::const_type>{src, places}, dst);
}

template <class Src, class Dst>
struct GatherItem {
  Src src;
  const Place* places;
  Dst dst;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t k) const { detail::copy_item(src, places[k], dst, k); }
};

/// Columns that are staged side by side, since one random read costs the same for all of them.
template <class Component>
struct Bundle {
  static constexpr int most =
      sizeof(Component) >= vector_access_bytes ? 1 : min(4, vector_access_bytes / sizeof(Component));
  static constexpr std::size_t bytes = most * sizeof(Component);
  struct alignas(std::has_single_bit(bytes) && bytes <= vector_access_bytes ? bytes : alignof(Component)) Item {
    Component of[most];
  };

  Component* columns[most];
  int count;
  Item* staged;
};

template <class Component>
struct StageBundle : Bundle<Component> {
  using Item = typename Bundle<Component>::Item;

  KOKKOS_FORCEINLINE_FUNCTION Item load(index_t i) const {
    Item item{};
    for (int c = 0; c < this->most; ++c) {
      if (c < this->count) item.of[c] = this->columns[c][i];
    }
    return item;
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t i, const Item& item) const { this->staged[i] = item; }
};

template <class Component>
struct GatherBundle : Bundle<Component> {
  using Item = typename Bundle<Component>::Item;
  const Place* places;

  KOKKOS_FORCEINLINE_FUNCTION Item load(index_t k) const { return this->staged[places[k]]; }
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t k, const Item& item) const {
    for (int c = 0; c < this->most; ++c) {
      if (c < this->count) this->columns[c][k] = item.of[c];
    }
  }
};

template <class Items, class Component>
bool is_first_of_type(const Items& items, const Component* column) {
  const void* first = nullptr;
  detail::for_each_column(items, 0, items, 0, [&]<class Other>(const auto* /*same*/, Other* other) {
    if (std::is_same_v<Other, Component> && first == nullptr) first = other;
  });
  return first == column;
}

/// Those columns of an SoA that have this type.
template <class Component, class Exec, class Items>
void permute_columns(const Exec& exec, const Items& items, const Place* places, void* workspace) {
  Bundle<Component> bundle{{}, 0, static_cast<typename Bundle<Component>::Item*>(workspace)};
  const auto flush = [&] {
    detail::move_each("weft::sort::stage", exec, items.size(), StageBundle<Component>{bundle});
    detail::move_each("weft::sort::gather", exec, items.size(), GatherBundle<Component>{bundle, places});
    bundle.count = 0;
  };
  detail::for_each_column(items, 0, items, 0, [&]<class Other>(const auto* /*same*/, [[maybe_unused]] Other* column) {
    if constexpr (std::is_same_v<Other, Component>) {
      bundle.columns[bundle.count++] = column;
      if (bundle.count == bundle.most) flush();
    }
  });
  if (bundle.count != 0) flush();
}

/// The workspace that `permute` needs.
template <class Items>
index_t permutation_bytes(const Items& items) {
  if constexpr (!is_records<Items>) {
    return detail::bytes_of_elements(items);
  } else if constexpr (std::is_same_v<typename Items::layout, SoA>) {
    index_t widest = 0;
    detail::for_each_column(items, 0, items, 0, [&]<class Component>(const auto* /*same*/, Component* /*column*/) {
      widest = max(widest, Bundle<Component>::bytes);
    });
    return widest * items.size();
  } else {
    return bytes_of<value_of<Items>>(items.size());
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
      if (detail::is_first_of_type(items, column)) detail::permute_columns<Component>(exec, items, places, workspace);
    });
  } else {
    // One random read then brings a whole record.
    const Records<value_of<Items>, AoS, typename Items::memory_space> staged(workspace, n);
    detail::copy_records(exec, items, staged);
    detail::gather_records(exec, staged, places, items);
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
