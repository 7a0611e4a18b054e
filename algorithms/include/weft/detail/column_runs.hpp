#pragma once

// Records seen column by column: one for each component of each field.

#include <utility>
#include <weft/detail/host_writer.hpp>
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

/// Element k of the column of `R` that starts at `first`, within one run.
template <class R, class T>
T& column_element(T* first, index_t k) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  constexpr index_t stride = std::is_same_v<typename R::layout, AoS> ? sizeof(value_of<R>) : sizeof(T);
  return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(first) + k * stride);
}

/// Enough records for a vector of each column, and few enough for the prefetches between them to overlap the copying.
template <class R>
constexpr index_t records_in_group() {
  constexpr index_t most = 8;
  if constexpr (is_aosoa<typename R::layout>) return least(most, R::layout::width);
  return most;
}

/// Fills `dst` with the records of `src` from `first` on, and prefetches as many again.
template <class Src, class Dst>
void copy_on_host(const Src& src, index_t first, const Dst& dst) {
  constexpr index_t group = least(records_in_group<Src>(), records_in_group<Dst>());
  constexpr bool from_soa = std::is_same_v<typename Src::layout, SoA>;
  constexpr index_t record_bytes = StorageOf<Src>::bytes(1 << 20) >> 20;  // near enough for a prefetch
  const index_t size = dst.size();
  const auto* next =
      reinterpret_cast<const std::byte*>(RecordsAccess::address<0>(src, RecordsAccess::first(src) + first)) +
      size * record_bytes;
  const auto copy_run = [&](index_t at, auto count) {
    if constexpr (!from_soa) prefetch_lines(next + at * record_bytes, count * record_bytes);
    for_each_column(src, first + at, dst, at, [=](const auto* from, auto* to) {
      if constexpr (from_soa) prefetch_lines(from + size, group * sizeof(*from));
      WEFT_SIMD
      for (index_t k = 0; k < index_t{count}; ++k) column_element<Dst>(to, k) = column_element<Src>(from, k);
    });
  };
  for (index_t done = 0, count = 0; done < size; done += count) {
    count = least(group, least(run_from(src, first + done), run_from(dst, done)));
    count == group ? copy_run(done, constant<group>) : copy_run(done, count);
  }
}

}  // namespace weft::detail
