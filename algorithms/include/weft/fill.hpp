#pragma once

#include <weft/detail/base/packet.hpp>
#include <weft/detail/copy/frame.hpp>
#include <weft/detail/copy/transfer.hpp>
#include <weft/detail/exec/lease.hpp>

namespace weft {

namespace detail {

template <class T>
struct StoreValue {
  T* to;
  T value;
  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { *to = value; }
};

}  // namespace detail

/// Sets each element of a View of any rank and layout to `value`.
template <detail::ExecutionSpace Exec, detail::ViewLike Out>
void fill(const Exec& exec, const Out& out, const detail::value_of<Out>& value) {
  using T = detail::value_of<Out>;
  detail::require_reachable<Exec, Out>();
  detail::require_writable<Out>();
  static_assert(std::is_trivially_copyable_v<T>, "weft: fill needs a trivially copyable value type");

  if constexpr (sizeof(T) == alignof(T) && sizeof(T) <= detail::packet_bytes) {
    detail::for_each_box(out, [&](const detail::Box& box) { detail::fill_words(exec, &value, box); });
  } else {
    // Any other value is a broadcast of one element.
    const detail::Lease one(exec, sizeof(T));
    detail::for_each_index("weft::fill", exec, 1, detail::StoreValue<T>{one.as<T>(), value});
    detail::for_each_box(out, [&](const detail::Box& box) {
      detail::Box source{one.as<std::byte>(), sizeof(T), box.rank};
      source.extent.fill(1);
      detail::transfer("fill", exec, source, box);
    });
  }
}

/// Sets each record to `value`.
template <detail::ExecutionSpace Exec, detail::AnyRecords Out>
void fill(const Exec& exec, const Out& out, const detail::value_of<Out>& value) {
  detail::require_reachable<Exec, Out>();
  detail::require_writable<Out>();
  detail::move_records(detail::Schedule<Exec>{}, "fill", exec, detail::Repeated<detail::value_of<Out>>{value}, out);
}

}  // namespace weft
