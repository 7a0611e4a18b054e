#pragma once

// Records seen column by column: one for each component of each field.

#include <utility>
#include <weft/records.hpp>

namespace weft::detail {

/// How far into an AoSoA block record i lies.
template <class Handle>
index_t phase_of([[maybe_unused]] const Handle& records, [[maybe_unused]] index_t i = 0) {
  if constexpr (is_aosoa<typename Handle::layout>) {
    return (RecordsAccess::first(records) + i) % Handle::layout::width;
  } else {
    return 0;
  }
}

/// Calls `visit(from, to)` with each component's address in record i of `src` and in record j of `dst`.
template <class Src, class Dst, class Visit>
void for_each_column(const Src& src, index_t i, const Dst& dst, index_t j, const Visit& visit) {
  using Fields = FieldsOf<value_of<Dst>>;
  const auto visit_field = [&](const auto* from, auto* to, index_t components) {
    for (index_t c = 0; c < components; ++c) {
      visit(from + c * StorageOf<Src>::step(RecordsAccess::total(src)),
            to + c * StorageOf<Dst>::step(RecordsAccess::total(dst)));
    }
  };
  [&]<int... Number>(std::integer_sequence<int, Number...> /*fields*/) {
    (visit_field(RecordsAccess::address<Number>(src, RecordsAccess::first(src) + i),
                 RecordsAccess::address<Number>(dst, RecordsAccess::first(dst) + j), Fields::components[Number]),
     ...);
  }
  (std::make_integer_sequence<int, Fields::count>{});
}

}  // namespace weft::detail
