#pragma once

#include <array>
#include <concepts>
#include <limits>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/copy/repeat.hpp>

namespace weft {

/// out(i, j, ...) = in(i % in.extent(0), j % in.extent(1), ...), which NumPy calls `tile`.
/// Each extent of `out` is a multiple of that of `in`.
template <detail::ExecutionSpace Exec, detail::ViewLike In, detail::ViewLike Out>
void broadcast(const Exec& exec, const In& in, const Out& out) {
  detail::require_reachable<Exec, In, Out>();
  detail::require_copyable<In, Out>();
  for (int r = 0; r < detail::rank_of<In>; ++r) {
    const index_t period = detail::extent_of(in, r);
    const index_t extent = detail::extent_of(out, r);
    detail::require(period == 0 ? extent == 0 : extent % period == 0, "broadcast",
                    "each extent of the output must be a multiple of the input's", in, out);
  }
  detail::require_disjoint("broadcast", out, in);
  detail::repeat_into("broadcast", exec, detail::reader(in), detail::writer(out));
}

namespace detail {

template <class Exec, class In>
auto result_layout() {
  if constexpr (requires { requires !std::is_same_v<typename In::array_layout, Kokkos::LayoutStride>; }) {
    return typename In::array_layout();
  } else {
    return typename Exec::array_layout();
  }
}

template <class Exec, class In, class Repeats, std::size_t... Axes>
auto broadcast_to_new(const Exec& exec, const In& in, [[maybe_unused]] const Repeats& repeats,
                      std::index_sequence<Axes...> /*axes*/) {
  static_assert(sizeof...(Axes) == In::rank(), "weft: broadcast takes one repeat for each axis of the input");
  using Value = value_of<In>;
  static_assert(!std::is_pointer_v<Value>, "weft: no View can hold pointers, so give broadcast its output");
  using Out = Kokkos::View<typename DynamicData<Value, sizeof...(Axes)>::type,
                           decltype(detail::result_layout<Exec, In>()), typename In::memory_space>;

  detail::require_no_capture("broadcast", exec);
  index_t bytes = sizeof(Value);  // of the axes that are not empty, since their strides must fit too
  [[maybe_unused]] const auto repeated_extent = [&](int axis) {
    const auto count = static_cast<index_t>(repeats[axis]);
    detail::require(count >= 0, "broadcast", "each repeat must be from 0 to 2^63 - 1", in);
    constexpr index_t most = std::numeric_limits<index_t>::max();
    const bool fits = count == 0 || detail::extent_of(in, axis) <= most / bytes / count;
    detail::require(fits, "broadcast", "the size of the result overflows 64 bits", in);
    const index_t extent = detail::extent_of(in, axis) * count;
    bytes *= max(extent, 1);
    return static_cast<std::size_t>(extent);
  };
  [[maybe_unused]] const std::array<std::size_t, sizeof...(Axes)> extents{repeated_extent(Axes)...};
  Out out(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("weft::broadcast")), extents[Axes]...);
  if constexpr (sizeof...(Axes) == In::rank()) weft::broadcast(exec, in, out);
  return out;
}

}  // namespace detail

/// A new View that repeats `in` `repeats[r]` times along axis r. It has the input's layout where that is Left or Right.
template <detail::ExecutionSpace Exec, detail::ViewLike In, std::integral Count, std::size_t Rank>
[[nodiscard]] auto broadcast(const Exec& exec, const In& in, const std::array<Count, Rank>& repeats) {
  return detail::broadcast_to_new(exec, in, repeats, std::make_index_sequence<Rank>{});
}

namespace detail {

/// Any integer, so that a braced list may mix `int` and `std::size_t`.
struct RepeatCount {
  template <std::integral Count>
  RepeatCount(Count count) : value(static_cast<index_t>(count)) {}
  explicit operator index_t() const { return value; }
  index_t value;
};

}  // namespace detail

/// The same, with the repeats as a braced list.
template <detail::ExecutionSpace Exec, detail::ViewLike In, std::size_t Rank>
[[nodiscard]] auto broadcast(const Exec& exec, const In& in, const detail::RepeatCount (&repeats)[Rank]) {
  return detail::broadcast_to_new(exec, in, repeats, std::make_index_sequence<Rank>{});
}

/// The same for rank 0, whose list is `{}`.
template <detail::ExecutionSpace Exec, detail::ViewLike In>
[[nodiscard]] auto broadcast(const Exec& exec, const In& in, const std::array<index_t, 0>& repeats) {
  return detail::broadcast_to_new(exec, in, repeats, std::index_sequence<>{});
}

WEFT_USAGE(broadcast, "an execution space instance, a View, and an output View or a list of integer repeats");

}  // namespace weft
