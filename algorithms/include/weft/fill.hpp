#pragma once

#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/copy/frame.hpp>
#include <weft/detail/copy/transfer.hpp>

namespace weft {

/// Sets each element of a View of any rank and layout to `value`.
template <detail::ExecutionSpace Exec, detail::ViewLike Out>
void fill(const Exec& exec, const Out& out, const detail::value_of<Out>& value) {
  using Value = detail::value_of<Out>;
  detail::require_reachable<Exec, Out>();
  detail::require_writable<Out>();
  static_assert(std::is_trivially_copyable_v<Value>, "weft: fill needs a trivially copyable value type");

  if constexpr (sizeof(Value) == alignof(Value) && sizeof(Value) <= detail::vector_access_bytes) {
    detail::for_each_box(out, [&](const detail::Box& box) { detail::fill_words(exec, &value, box); });
  } else {
    detail::repeat_value(exec, value, out);
  }
}

/// Sets each record to `value`.
template <detail::ExecutionSpace Exec, detail::AnyRecords Out>
void fill(const Exec& exec, const Out& out, const detail::value_of<Out>& value) {
  detail::require_reachable<Exec, Out>();
  detail::require_writable<Out>();
  detail::move_records(detail::Schedule<Exec>{}, "fill", exec, detail::Repeated<detail::value_of<Out>>{value},
                       detail::writer(out));
}

WEFT_USAGE(fill, "an execution space instance, a View or Records, and a value of their type");

}  // namespace weft
