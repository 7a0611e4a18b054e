#pragma once

// What weft's routines ask of an operand, whether it is a View, an AoSoA field or a Records.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>
#include <weft/detail/base/box.hpp>
#include <weft/index.hpp>

namespace weft::detail {

template <class V>
concept KokkosView = Kokkos::is_view_v<V>;

template <class V>
inline constexpr bool is_blocked_view = false;
template <class R>
inline constexpr bool is_records = false;

/// Indexed as `v(i, j, ...)`.
template <class V>
concept ViewLike = KokkosView<V> || is_blocked_view<V>;

template <class V>
using value_of = std::remove_const_t<typename V::value_type>;

template <class V>
inline constexpr int rank_of = static_cast<int>(V::rank());

template <class V>
constexpr void require_writable() {
  static_assert(!std::is_const_v<typename V::value_type>, "weft: an output must not have a const value type");
}

template <class V>
KOKKOS_FUNCTION index_t extent_of(const V& operand, int axis) {
  if constexpr (is_records<V>) {
    return operand.size();
  } else {
    return static_cast<index_t>(operand.extent(axis));
  }
}

template <class A, class B>
bool same_extents(const A& a, const B& b) {
  for (int r = 0; r < rank_of<A>; ++r) {
    if (extent_of(a, r) != extent_of(b, r)) return false;
  }
  return true;
}

inline std::byte* bytes_at(const void* address) { return static_cast<std::byte*>(const_cast<void*>(address)); }

template <class V>
Box box_of(const V& view) {
  Box box{bytes_at(view.data()), sizeof(typename V::value_type)};
  if constexpr (rank_of<V> != 0) {
    for (int r = 0; r < rank_of<V>; ++r) {
      box.add_axis(extent_of(view, r), static_cast<index_t>(view.stride(r)) * box.element_bytes);
    }
  }
  return box;
}

/// Calls `visit(box)` for boxes that lie wholly within the operand's elements.
template <class V, class Visit>
void for_each_box(const V& operand, const Visit& visit) {
  if constexpr (KokkosView<V>) {
    visit(box_of(operand));
  } else {
    weft_for_each_box(operand, visit);
  }
}

/// A View reduced to a pointer and strides, so that one kernel serves every layout.
template <class T, int Rank>
struct Strided {
  using value_type = T;
  KOKKOS_FUNCTION static constexpr int rank() { return Rank; }

  T* first;
  Kokkos::Array<index_t, Rank> extents;
  Kokkos::Array<index_t, Rank> strides;

  KOKKOS_FUNCTION T* data() const { return first; }
  KOKKOS_FUNCTION index_t extent(int axis) const { return extents[axis]; }
  KOKKOS_FUNCTION index_t stride(int axis) const { return strides[axis]; }

  template <class... Indices>
  KOKKOS_FUNCTION T& operator()(Indices... indices) const {
    [[maybe_unused]] int axis = 0;
    index_t offset = 0;
    ((offset += indices * strides[axis++]), ...);
    return first[offset];
  }
};

template <class V>
inline constexpr bool is_strided = false;
template <class T, int Rank>
inline constexpr bool is_strided<Strided<T, Rank>> = true;

/// The form in which a kernel writes an operand.
template <class V, class T = typename V::value_type>
auto writer(const V& operand) {
  if constexpr (KokkosView<V>) {
    Strided<T, rank_of<V>> strided{operand.data(), {}, {}};
    if constexpr (rank_of<V> != 0) {
      for (int r = 0; r < rank_of<V>; ++r) {
        strided.extents[r] = extent_of(operand, r);
        strided.strides[r] = static_cast<index_t>(operand.stride(r));
      }
    }
    return strided;
  } else {
    return operand;
  }
}

/// The form in which a kernel reads an operand.
template <class V>
auto reader(const V& operand) {
  if constexpr (KokkosView<V>) {
    return writer<V, const value_of<V>>(operand);
  } else {
    return typename V::const_type(operand);
  }
}

/// A View's data type with `Rank` run-time extents.
template <class T, int Rank>
struct DynamicData {
  using type = typename DynamicData<T, Rank - 1>::type*;
};
template <class T>
struct DynamicData<T, 0> {
  using type = T;
};

/// Element i of a rank-1 operand, or row i of a Records.
template <class V>
KOKKOS_FUNCTION decltype(auto) element(const V& operand, index_t i) {
  if constexpr (is_records<V>) {
    return operand[i];
  } else {
    return operand(i);
  }
}

}  // namespace weft::detail
