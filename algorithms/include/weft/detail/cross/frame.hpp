#pragma once

#include <weft/detail/cross/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/cross/host/blocks.hpp>
#endif
#ifdef WEFT_TUNED_GPU
#include <weft/detail/cross/gpu/rows.hpp>
#endif

namespace weft::detail {

#ifdef WEFT_ENABLE_TUNED
enum class CrossPath { Generic, Blocks };
constexpr auto labels_of(CrossPath /*any*/) { return std::array{"generic", "blocks"}; }

template <class Exec, class First, class Second, class Result>
void cross_rows(OnHost /*schedule*/, const Exec& exec, const First& a, const Second& b, const Result& r) {
  if constexpr (std::is_trivially_copyable_v<value_of<Result>>) {
    // A result that replaces an input is in the cache by then.
    const auto replaces = [&](const auto& input) { return &input(0, 0) == static_cast<const void*>(&r(0, 0)); };
    const bool past_cache =
        outgrows_cache(bytes_of<value_of<Result>>(3 * detail::extent_of(r, 0))) && !replaces(a) && !replaces(b);
    // On any other operand the generic loop's vectors would gather and scatter.
    const auto is_by_columns = []<class Operand>([[maybe_unused]] const Operand& operand) {
      if constexpr (is_strided<Operand>) return operand.stride(0) == 1;
      return false;
    };
    const bool wants_blocks = past_cache || !is_by_columns(a) || !is_by_columns(b) || !is_by_columns(r);
    const CrossPath path = detail::choose<CrossPath>(
        "cross", {{CrossPath::Blocks, wants_blocks, !detail::has_gaps(r)}, {CrossPath::Generic}});
    if (path == CrossPath::Blocks) {
      const Region region(exec, "cross", path);
      const CrossRow<First, Second, Result> whole{a, b, r};
      if constexpr (is_strided<Result>) {
        if (r.stride(0) != 1) return detail::cross_blocks<true>(exec, whole, past_cache);
      }
      return detail::cross_blocks<false>(exec, whole, past_cache);
    }
  }
  detail::cross_rows(Generic{}, exec, a, b, r);
}
#endif

}  // namespace weft::detail
