#pragma once

// Records seen column by column: one for each component of each field.

#include <utility>
#include <weft/detail/loops.hpp>
#include <weft/records.hpp>

namespace weft::detail {

/// How far into an AoSoA block record i lies.
template <class R>
index_t phase_of([[maybe_unused]] const R& records, [[maybe_unused]] index_t i = 0) {
  if constexpr (is_aosoa<typename R::layout>) {
    return (RecordsAccess::first(records) + i) % R::layout::width;
  } else {
    return 0;
  }
}

/// How many records from i on have one stride in each column.
template <class R>
index_t run_from(const R& records, index_t i) {
  if constexpr (is_aosoa<typename R::layout>) return least(records.size() - i, R::layout::width - phase_of(records, i));
  return records.size() - i;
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
  [&]<int... F>(std::integer_sequence<int, F...> /*fields*/) {
    (visit_field(RecordsAccess::address<F>(src, RecordsAccess::first(src) + i),
                 RecordsAccess::address<F>(dst, RecordsAccess::first(dst) + j), Fields::components[F]),
     ...);
  }
  (std::make_integer_sequence<int, Fields::count>{});
}

template <class T, class From>
KOKKOS_FORCEINLINE_FUNCTION void assign_fields(const Row<T>& to, const From& from) {
  Schema<T>::weft_zip(AssignComponent{}, to, from);
}

/// Fills `dst` with the records of `src` from `first` on: column by column where both have columns without gaps.
template <class Src, class Dst>
void copy_on_host(const Src& src, index_t first, const Dst& dst) {
  for (index_t done = 0, count = 0; done < dst.size(); done += count) {
    count = least(run_from(src, first + done), run_from(dst, done));
    if constexpr (std::is_same_v<typename Src::layout, AoS> || std::is_same_v<typename Dst::layout, AoS>) {
      for (index_t k = done; k < done + count; ++k) assign_fields(dst[k], src[first + k]);
    } else {
      for_each_column(src, first + done, dst, done, [count](const auto* from, auto* to) {
        WEFT_SIMD
        for (index_t k = 0; k < count; ++k) to[k] = from[k];
      });
    }
  }
}

}  // namespace weft::detail
