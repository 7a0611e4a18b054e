#pragma once

// A host thread assembles a block of records in its cache, to write it past the caches.

#include <weft/detail/copy/column_runs.hpp>
#include <weft/detail/copy/generic.hpp>
#include <weft/detail/host/writer.hpp>

namespace weft::detail {

/// How many records from i on have one stride in each column.
template <class Handle>
index_t run_from(const Handle& records, index_t i) {
  if constexpr (is_aosoa<typename Handle::layout>)
    return min(records.size() - i, Handle::layout::width - detail::phase_of(records, i));
  return records.size() - i;
}

/// Element k of the column of `Handle` that starts at `first`, within one run.
template <class Handle, class Component>
Component& column_element(Component* first, index_t k) {
  using Byte = std::conditional_t<std::is_const_v<Component>, const std::byte, std::byte>;
  constexpr index_t stride =
      std::is_same_v<typename Handle::layout, AoS> ? sizeof(value_of<Handle>) : sizeof(Component);
  return *reinterpret_cast<Component*>(reinterpret_cast<Byte*>(first) + k * stride);
}

/// Enough records for a vector of each column, and few enough for the prefetches between them to overlap the copying.
template <class Handle>
constexpr index_t records_in_group() {
  constexpr index_t most = 8;
  if constexpr (is_aosoa<typename Handle::layout>) return min(most, Handle::layout::width);
  return most;
}

/// Fills `dst` with the records of `src` from `first` on, and prefetches as many again.
template <class Src, class Dst>
void copy_on_host(const Src& src, index_t first, const Dst& dst) {
  constexpr index_t group = min(detail::records_in_group<Src>(), detail::records_in_group<Dst>());
  constexpr bool from_soa = std::is_same_v<typename Src::layout, SoA>;
  constexpr index_t many = 1 << 20;
  constexpr index_t record_bytes = StorageOf<Src>::bytes(many) / many;  // near enough for a prefetch
  const index_t size = dst.size();
  const auto* next =
      reinterpret_cast<const std::byte*>(RecordsAccess::address<0>(src, RecordsAccess::first(src) + first)) +
      size * record_bytes;
  const auto copy_run = [&](index_t at, auto count) {
    if constexpr (!from_soa) detail::prefetch_lines(next + at * record_bytes, count * record_bytes);
    detail::for_each_column(src, first + at, dst, at, [=](const auto* from, auto* to) {
      if constexpr (from_soa) detail::prefetch_lines(from + size, group * sizeof(*from));
      WEFT_SIMD
      for (index_t k = 0; k < index_t{count}; ++k)
        detail::column_element<Dst>(to, k) = detail::column_element<Src>(from, k);
    });
  };
  for (index_t done = 0, count = 0; done < size; done += count) {
    count = min(group, min(detail::run_from(src, first + done), detail::run_from(dst, done)));
    count == group ? copy_run(done, constant<group>) : copy_run(done, count);
  }
}

template <class Layout>
constexpr index_t records_in_host_block() {
  // The narrowest column then fills a cache line.
  if constexpr (is_aosoa<Layout>) return round_up(cache_line, Layout::width);
  return cache_line;
}

template <class Exec, class Source, class Dst>
void move_record_blocks(const Exec& exec, const Source& source, const Dst& dst) {
  using Layout = typename Dst::layout;
  using Staged = Records<value_of<Dst>, Layout, Kokkos::HostSpace>;
  constexpr index_t size = detail::records_in_host_block<Layout>();
  constexpr bool is_repeated = std::is_same_v<Source, Repeated<value_of<Dst>>>;
  const index_t phase = RecordsAccess::first(dst) % size;
  detail::host_ranges(
      "weft::move_records", exec, ceil_div(phase + dst.size(), size), size,
      [&](index_t first_block, index_t last_block) {
        const HostWriter write;
        alignas(cache_line) std::byte buffer[StorageOf<Dst>::bytes(size)] = {};
        const MoveRecord<Source, Dst> direct{source, dst};
        const Staged staged(buffer, size);
        if constexpr (is_repeated) {
          for (index_t k = 0; k < size; ++k) staged[k] = source.record;
        }
        for (index_t first = first_block * size - phase; first < last_block * size - phase; first += size) {
          if (first < 0 || first + size > dst.size()) {
            for (index_t i = max(0, first); i < min(dst.size(), first + size); ++i) direct(i);
            continue;
          }
          if constexpr (!is_repeated) detail::copy_on_host(direct.source, first, staged);
          if constexpr (std::is_same_v<Layout, SoA>) {
            detail::for_each_column(staged, 0, direct.dst, first,
                                    [&](const auto* from, auto* to) { write(to, from, size * sizeof(*to)); });
          } else {
            write(RecordsAccess::address<0>(direct.dst, RecordsAccess::first(dst) + first), buffer, sizeof(buffer));
          }
        }
      });
}

}  // namespace weft::detail
