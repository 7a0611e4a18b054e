#pragma once

// Where each of a host's threads can have a counter for each bin, one pass moves the values to their bins. Values whose
// indices ascend stay where they are.

#include <algorithm>
#include <atomic>
#include <utility>
#include <weft/detail/host/writer.hpp>
#include <weft/detail/scatter_add/generic.hpp>

namespace weft::detail {

template <class Exec, class Out>
struct SegmentsOfBins : SegmentsByOffsets<Exec, Strided<const Place, 1>, Out> {
  template <class Sum>
  KOKKOS_FUNCTION void store(index_t bin, const Segment& segment, index_t /*only*/, const Sum& sum) const {
    if (segment.first != segment.last) detail::store_sum<true>("scatter_add", this->report, this->out(bin), sum);
  }
};

/// The indices, in a part for each thread. One that is no bin's counts as the bin after the last.
template <class Exec, class Indices>
struct IndexParts {
  const Exec& exec;
  Indices indices;
  ByBin bin_of;
  index_t parts;

  /// Says where each bin starts if the indices ascend, and otherwise gives up early.
  bool find_starts(Place* starts) const {
    const index_t size = detail::extent_of(indices, 0);
    const auto bin_before = [&](index_t i) { return i == 0 ? -1 : index_t{bin_of(indices(i - 1))}; };
    std::atomic<bool> ascends = true;
    detail::host_tasks("weft::scatter_add::ends", exec, 1, [&](index_t /*only*/) {
      for (index_t part = 1; part < parts; ++part) {
        if (bin_before(first_of(part)) > bin_before(first_of(part + 1))) ascends = false;
      }
    });
    if (!ascends) return false;  // or two parts might write one bin's start
    for_each_part("weft::scatter_add::starts",
                  [&](const IndexParts& own, index_t /*part*/, index_t first, index_t end) {
                    const index_t last_bin = bin_before(end);
                    index_t bin = bin_before(first);
                    for (index_t i = first; i < end;) {
                      const auto index = own.indices(i);
                      const index_t next = own.bin_of(index);
                      if (next < bin || next > last_bin) return ascends.store(false);
                      while (bin < next) starts[++bin] = static_cast<Place>(i);
                      while (i < end && own.indices(i) == index) ++i;
                    }
                    while (end == size && bin < own.bin_of.bins) starts[++bin] = static_cast<Place>(size);
                  });
    return ascends;
  }

  /// Lists the values by bin, in their order. `counters` has a row of `pitch` for each part.
  template <class Values, class Value>
  void move(const Values& values, Value* listed, Place* starts, Place* counters, index_t pitch) const {
    for_each_part("weft::scatter_add::count", [&](const IndexParts& own, index_t part, index_t first, index_t end) {
      Place* const counts = counters + part * pitch;
      std::fill_n(counts, pitch, 0);
      for (index_t i = first; i < end; ++i) ++counts[own.bin_of(own.indices(i))];
    });
    detail::host_tasks("weft::scatter_add::scan", exec, 1, [&](index_t /*only*/) {
      Place total = 0;
      for (index_t bin = 0; bin <= bin_of.bins; ++bin) {
        starts[bin] = total;
        for (index_t part = 0; part < parts; ++part) total += std::exchange(counters[part * pitch + bin], total);
      }
    });
    for_each_part("weft::scatter_add::move", [&](const IndexParts& own, index_t part, index_t first, index_t end) {
      Place* const places = counters + part * pitch;
      const Values from = values;
      for (index_t i = first; i < end; ++i) {
        Value* const target = listed + places[own.bin_of(own.indices(i))]++;
        __builtin_prefetch(reinterpret_cast<const char*>(target) + cache_line, 1);
        *target = from(i);
      }
    });
  }

 private:
  index_t first_of(index_t part) const { return detail::extent_of(indices, 0) * part / parts; }

  template <class Body>
  void for_each_part(std::string_view label, const Body& body) const {
    detail::host_tasks(label, exec, parts, [&](index_t part) {
      const IndexParts own = *this;  // which no store can alias
      body(own, part, first_of(part), first_of(part + 1));
    });
  }
};

template <class Exec, class Values, class Indices, class Out>
void add_through_bins(const Exec& exec, const Values& values, const Indices& indices, const Out& out,
                      const Scattering& how) {
  using Value = value_of<Values>;
  const index_t size = detail::extent_of(values, 0);
  const index_t bins = detail::extent_of(out, 0);
  const index_t parts = detail::host_threads(exec, size);
  const index_t pitch = round_up(bins + 1, Lease::alignment / sizeof(Place));
  const IndexParts<Exec, decltype(detail::reader(indices))> split{exec, detail::reader(indices), {bins}, parts};
  const Lease of_starts(exec, bytes_of<Place>(bins + 1));
  auto* const starts = of_starts.as<Place>();
  const auto add = [&]<class Listed>(const Listed& listed) {
    if (starts[bins] != size && !how.skips_outside) detail::require_within("scatter_add", exec, split.indices, bins);
    using Segments = SegmentsOfBins<Exec, decltype(detail::writer(out))>;
    detail::sum_segments<PartialOf<Value>>(
        exec, size, 1, StoredTerms<Listed>{listed},
        Segments{{size, {{starts, {bins + 1}, {1}}}, detail::writer(out), how.report}});
  };
  if (split.find_starts(starts)) return add(detail::reader(values));
  const index_t counter_bytes = bytes_of<Place>(parts * pitch);
  const Lease lease(exec, counter_bytes + bytes_of<Value>(size));
  auto* const listed = lease.as<Value>(counter_bytes);
  split.move(detail::reader(values), listed, starts, lease.as<Place>(), pitch);
  add(Strided<const Value, 1>{listed, {size}, {1}});
}

}  // namespace weft::detail
