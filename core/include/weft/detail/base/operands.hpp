#pragma once

// What weft's routines ask of an operand, whether it is a View, an AoSoA field or a Records.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>
#include <weft/detail/base/box.hpp>
#include <weft/index.hpp>

namespace weft::detail {

template <class Operand>
concept KokkosView = Kokkos::is_view_v<Operand>;

template <class Operand>
inline constexpr bool is_blocked_view = false;
template <class Handle>
inline constexpr bool is_records = false;

/// A RecordVector passes for Records until a call takes its `handle_of`.
template <class Operand>
concept OwnsRecords = requires {
  typename Operand::records_type;
};

template <class Operand>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) handle_of(const Operand& operand) {
  if constexpr (OwnsRecords<Operand>) {
    return operand.records();
  } else {
    return operand;
  }
}

/// Indexed as `v(i, j, ...)`.
template <class Operand>
concept ViewLike = KokkosView<Operand> || is_blocked_view<Operand>;

template <class Operand>
using value_of = std::remove_const_t<typename Operand::value_type>;

/// -1 for what is no operand.
template <class Operand>
inline constexpr int rank_of = -1;
template <class Operand>
requires requires { Operand::rank(); }
inline constexpr int rank_of<Operand> = static_cast<int>(Operand::rank());

/// What a call without a fence writes its result to.
template <class Result, class Element>
concept ResultView =
    KokkosView<Result> &&(rank_of<Result> == 0) && std::is_same_v<typename Result::value_type, Element>;

// Such a check returns `auto`, so that it is compiled at once and its sentence is the first error.
template <class Operand>
constexpr auto require_writable() {
  static_assert(!std::is_const_v<typename Operand::value_type>, "weft: an output must not have a const value type");
}

template <class Operand>
KOKKOS_FUNCTION index_t extent_of(const Operand& operand, int axis) {
  if constexpr (is_records<Operand>) {
    return operand.size();
  } else {
    return static_cast<index_t>(operand.extent(axis));
  }
}

template <class First, class Second>
bool same_extents(const First& a, const Second& b) {
  for (int r = 0; r < rank_of<First>; ++r) {
    if (detail::extent_of(a, r) != detail::extent_of(b, r)) return false;
  }
  return true;
}

inline std::byte* bytes_at(const void* address) { return static_cast<std::byte*>(const_cast<void*>(address)); }

template <class Operand>
Box box_of(const Operand& view) {
  Box box{detail::bytes_at(view.data()), sizeof(typename Operand::value_type)};
  if constexpr (rank_of<Operand> != 0) {
    for (int r = 0; r < rank_of<Operand>; ++r) {
      box.add_axis(detail::extent_of(view, r), static_cast<index_t>(view.stride(r)) * box.element_bytes);
    }
  }
  return box;
}

/// Calls `visit(box)` for boxes that lie wholly within the operand's elements.
template <class Operand, class Visit>
void for_each_box(const Operand& operand, const Visit& visit) {
  if constexpr (KokkosView<Operand>) {
    visit(detail::box_of(operand));
  } else {
    weft_for_each_box(detail::handle_of(operand), visit);
  }
}

/// A View reduced to a pointer and strides, so that one kernel serves every layout.
template <class Value, int Rank>
struct Strided {
  using value_type = Value;
  KOKKOS_FUNCTION static constexpr int rank() { return Rank; }

  Value* first;
  Kokkos::Array<index_t, Rank> extents;
  Kokkos::Array<index_t, Rank> strides;

  KOKKOS_FUNCTION Value* data() const { return first; }
  KOKKOS_FUNCTION index_t extent(int axis) const { return extents[axis]; }
  KOKKOS_FUNCTION index_t stride(int axis) const { return strides[axis]; }

  template <class... Indices>
  KOKKOS_FUNCTION Value& operator()(Indices... indices) const {
    [[maybe_unused]] int axis = 0;
    index_t offset = 0;
    ((offset += indices * strides[axis++]), ...);
    return first[offset];
  }
};

template <class Operand>
inline constexpr bool is_strided = false;
template <class Value, int Rank>
inline constexpr bool is_strided<Strided<Value, Rank>> = true;

/// The form in which a kernel writes an operand.
template <class Operand, class Value = typename Operand::value_type>
auto writer(const Operand& operand) {
  if constexpr (KokkosView<Operand>) {
    Strided<Value, rank_of<Operand>> strided{operand.data(), {}, {}};
    if constexpr (rank_of<Operand> != 0) {
      for (int r = 0; r < rank_of<Operand>; ++r) {
        strided.extents[r] = detail::extent_of(operand, r);
        strided.strides[r] = static_cast<index_t>(operand.stride(r));
      }
    }
    return strided;
  } else {
    return detail::handle_of(operand);
  }
}

/// The form in which a kernel reads an operand.
template <class Operand>
auto reader(const Operand& operand) {
  if constexpr (KokkosView<Operand>) {
    return detail::writer<Operand, const value_of<Operand>>(operand);
  } else {
    return typename Operand::const_type(detail::handle_of(operand));
  }
}

/// A View's data type with `Rank` run-time extents.
template <class Value, int Rank>
struct DynamicData {
  using type = typename DynamicData<Value, Rank - 1>::type*;
};
template <class Value>
struct DynamicData<Value, 0> {
  using type = Value;
};

/// Element i of a rank-1 operand, or row i of a Records.
template <class Operand>
KOKKOS_FUNCTION decltype(auto) element(const Operand& operand, index_t i) {
  if constexpr (is_records<Operand>) {
    return operand[i];
  } else {
    return operand(i);
  }
}

}  // namespace weft::detail
