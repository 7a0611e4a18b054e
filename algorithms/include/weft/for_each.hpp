#pragma once

#include <string>
#include <weft/detail/loops.hpp>
#include <weft/records.hpp>

namespace weft {

namespace detail {

template <class R, class Function>
struct VisitRow {
  R records;
  Function function;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const { function(i, records[i]); }
};

/// Blocks outside and lanes inside, so that the inner loop has unit strides.
template <class Exec, class R, class Function>
void for_each_by_blocks(const std::string& label, const Exec& exec, const R& records, const Function& function) {
  constexpr index_t width = R::layout::width;
  using Fields = std::make_integer_sequence<int, FieldsOf<typename R::value_type>::count>;
  const index_t first = RecordsAccess::first(records);
  const index_t end = first + records.size();
  const index_t first_block = first / width;
  host_ranges(label, exec, ceil_div(end, width) - first_block, width, [&](index_t from, index_t to) {
    const VisitRow<R, Function> local{records, function};
    for (index_t block = first_block + from; block < first_block + to; ++block) {
      const index_t start = block * width;
      const auto visit_lanes = [&](index_t first_lane, index_t end_lane) {
        WEFT_SIMD
        for (index_t lane = first_lane; lane < end_lane; ++lane) {
          local.function(start + lane - first, RecordsAccess::row_in(local.records, block, lane, Fields{}));
        }
      };
      if (start >= first && start + width <= end) {
        visit_lanes(0, width);
      } else {
        visit_lanes(greatest(first - start, 0), least(end - start, width));
      }
    }
  });
}

}  // namespace detail

/// Calls `function(i, row)` for each record, in parallel and in no order, in a loop that the host compiler can
/// vectorise. No call may depend on another.
template <detail::ExecutionSpace Exec, detail::AnyRecords R, class Function>
void for_each(const std::string& label, const Exec& exec, const R& records, const Function& function) {
  detail::require_reachable<Exec, R>();
  if constexpr (!detail::is_gpu<Exec> && detail::is_aosoa<typename R::layout>) {
    detail::for_each_by_blocks(label, exec, records, function);
  } else {
    detail::for_each_index(label, exec, records.size(), detail::VisitRow<R, Function>{records, function});
  }
}

}  // namespace weft
