#pragma once

#include <weft/detail/for_each/generic.hpp>

namespace weft::detail {

/// Blocks outside and lanes inside, so that the inner loop has unit strides.
template <class Exec, class Handle, class Function>
requires is_aosoa<typename Handle::layout>
void visit_rows(OnHost /*schedule*/, std::string_view label, const Exec& exec, const Handle& records,
                const Function& function) {
  constexpr index_t width = Handle::layout::width;
  using Fields = std::make_integer_sequence<int, FieldsOf<typename Handle::value_type>::count>;
  const index_t first = RecordsAccess::first(records);
  const index_t end = first + records.size();
  const index_t first_block = first / width;
  detail::host_ranges(label, exec, ceil_div(end, width) - first_block, unknown_weight, [&](index_t from, index_t to) {
    const VisitRow<Handle, Function> local{records, function};
    for (index_t block = first_block + from; block < first_block + to; ++block) {
      const index_t start = block * width;
      const auto visit_lanes = [&](index_t first_lane, index_t end_lane) {
        for (index_t lane = first_lane; lane < end_lane; ++lane) {
          local.visit(start + lane - first, RecordsAccess::row_in(local.records, block, lane, Fields{}));
        }
      };
      if (start >= first && start + width <= end) {
        visit_lanes(0, width);
      } else {
        visit_lanes(max(first - start, 0), min(end - start, width));
      }
    }
  });
}

}  // namespace weft::detail
