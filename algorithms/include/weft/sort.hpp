#pragma once

// Stable sorts of fewer than 2^32 items. Keys are a View or a field of rank 1, of integers or reals: -0 equals +0, and
// each NaN sorts last. None of these fences.

#include <limits>
#include <weft/detail/sort/permute.hpp>
#include <weft/detail/sort/sorted.hpp>

namespace weft {

namespace detail {

template <class Exec, class Keys>
constexpr auto require_keys() {
  static_assert(ViewLike<Keys> && rank_of<Keys> == 1, "weft: the keys must be a View of rank 1");
  detail::require_reachable<Exec, Keys>();
}

/// An output of indices into the keys, up to `largest`.
template <class Exec, class Out, class Keys>
auto require_index_output(const char* routine, const Out& out, const Keys& keys, index_t largest) {
  static_assert(IndexView<Out>, "weft: the order and the offsets must be Views of integers, of rank 1");
  detail::require_reachable<Exec, Out>();
  detail::require_writable<Out>();
  constexpr auto most = static_cast<std::uint64_t>(std::numeric_limits<value_of<Out>>::max());
  detail::require(largest < 0 || static_cast<std::uint64_t>(largest) <= most, routine,
                  "the output's integer type must hold the number of keys", out, keys);
  detail::require_disjoint(routine, out);
}

template <class Exec, class Order, class Keys>
auto require_order(const char* routine, const Order& order, const Keys& keys) {
  detail::require_index_output<Exec>(routine, order, keys, detail::extent_of(keys, 0) - 1);
  detail::require(detail::same_extents(keys, order), routine, "the order must be as long as the keys", keys, order);
}

template <class Out>
struct StorePlace {
  const Place* places;
  Out out;

  KOKKOS_FORCEINLINE_FUNCTION Place load(index_t k) const { return places[k]; }
  KOKKOS_FORCEINLINE_FUNCTION void store(index_t k, Place place) const { out(k) = static_cast<value_of<Out>>(place); }
};

/// The order itself, if the sort can work in it.
template <class Order, class Keys>
Place* as_places(const Order& order, const Keys& keys) {
  return detail::share_elements(order, keys) ? nullptr : detail::as_words<Place>(order);
}

template <class Exec, class Out>
void store_order(const Exec& exec, const Place* places, const Out& order) {
  if (places == detail::as_words<Place>(order)) return;
  using Store = StorePlace<decltype(detail::writer(order))>;
  detail::move_each("weft::sort::order", exec, detail::extent_of(order, 0), Store{places, detail::writer(order)});
}

}  // namespace detail

/// `keys(order(0))` is the least key, and so on.
template <detail::ExecutionSpace Exec, class Keys, class Order>
void argsort(const Exec& exec, const Keys& keys, const Order& order) {
  detail::require_keys<Exec, Keys>();
  detail::require_order<Exec>("argsort", order, keys);
  const detail::Sorted sorted("argsort", exec, keys, detail::ByValue<detail::value_of<Keys>>{},
                              detail::as_places(order, keys));
  detail::store_order(exec, sorted.places(), order);
}

/// Sorts the keys in place, and with them Records, or a View along its first axis. The keys may be a field or a column
/// of the items.
template <detail::ExecutionSpace Exec, class Keys, class Items>
void sort_by_key(const Exec& exec, const Keys& keys, const Items& items) {
  detail::require_keys<Exec, Keys>();
  static_assert(detail::is_records<Items> || (detail::ViewLike<Items> && detail::rank_of<Items> != 0),
                "weft: the items must be Records, or a View of rank 1 or more");
  detail::require_reachable<Exec, Items>();
  detail::require_writable<Keys>();
  detail::require_copyable<Items, Items>();
  const index_t n = detail::extent_of(keys, 0);
  detail::require(n == detail::extent_of(items, 0), "sort_by_key", "there must be one key for each item", keys, items);
  detail::require_disjoint("sort_by_key", keys);
  detail::require_disjoint("sort_by_key", items);
  const bool keys_move_along = detail::share_elements(keys, items);
  detail::require(
      !keys_move_along || (detail::is_key_in_item(keys, items, 0) && detail::is_key_in_item(keys, items, n - 1)),
      "sort_by_key", "each key must be a part of its own item, or of none", keys, items);
  if (n < 2) return;

  const detail::Sorted sorted("sort_by_key", exec, keys, detail::ByValue<detail::value_of<Keys>>{});
  const detail::Lease staging(
      exec, detail::max(detail::permutation_bytes(detail::handle_of(items)), detail::permutation_bytes(keys)));
  detail::permute(exec, detail::writer(items), sorted.places(), staging.as<std::byte>());
  if (!keys_move_along) detail::permute(exec, detail::writer(keys), sorted.places(), staging.as<std::byte>());
}

/// Lists the items by their integer keys, for `offsets.extent(0) - 1` bins. Bin b holds `order(offsets(b))` to
/// `order(offsets(b + 1) - 1)`. The items whose key is no bin's follow the last bin, by index.
template <detail::ExecutionSpace Exec, class Keys, class Offsets, class Order>
void bin(const Exec& exec, const Keys& keys, const Offsets& offsets, const Order& order) {
  static_assert(detail::IndexView<Keys>, "weft: the keys of bins must be a View of integers, of rank 1");
  detail::require_keys<Exec, Keys>();
  const index_t n = detail::extent_of(keys, 0);
  detail::require_index_output<Exec>("bin", offsets, keys, n);
  detail::require_order<Exec>("bin", order, keys);
  const index_t bins = detail::extent_of(offsets, 0) - 1;
  detail::require(bins >= 0 && bins <= detail::max_sorted, "bin",
                  "the offsets must be one more than the bins, which must be fewer than 2^32", offsets);
  detail::require(!detail::share_elements(offsets, order), "bin", "the offsets and the order must share no element",
                  offsets, order);

  const detail::Sorted sorted("bin", exec, keys, detail::ByBin{bins}, detail::as_places(order, keys));
  detail::store_order(exec, sorted.places(), order);
  detail::store_offsets(exec, sorted.words(), n, detail::writer(offsets));
}

WEFT_USAGE(argsort, "an execution space instance, keys and a View for the order");
WEFT_USAGE(sort_by_key, "an execution space instance, keys and the items");
WEFT_USAGE(bin, "an execution space instance, keys, and Views for the offsets and the order");

}  // namespace weft
