#pragma once

// Sorts the indices, and sums the values of each run of equal ones through their places.

#include <weft/detail/base/indices.hpp>
#include <weft/detail/sort/sorted.hpp>
#include <weft/detail/sum/segments.hpp>

namespace weft::detail {

template <class Values>
struct ReorderedTerms {
  StoredTerms<Values> terms;
  const Place* places;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(index_t k, index_t column) const { return terms(places[k], column); }
};

/// The runs of equal words. They are numbered by bin, or by their first term if the terms are fewer.
template <class Out>
struct SegmentsByIndex {
  index_t size;
  const ByBin::Word* words;
  const Place* starts;  ///< of each bin's run and of what follows; null if the terms are fewer
  Out out;
  FaultReport* report;

  KOKKOS_FUNCTION index_t bins() const { return detail::extent_of(out, 0); }
  KOKKOS_FUNCTION index_t count() const { return min(size, bins()); }

  KOKKOS_FUNCTION Segment operator[](index_t number) const {
    if (starts != nullptr) return run_of(number);
    return number > 0 && words[number - 1] == words[number] ? Segment{} : around(number);
  }

  KOKKOS_FUNCTION Segment around(index_t term) const { return words[term] < bins() ? run_of(words[term]) : Segment{}; }

  KOKKOS_FUNCTION Segment run_of(index_t word) const {
    if (starts != nullptr) return {starts[word], starts[word + 1]};
    return {detail::first_not_below(words, 0, size, word), detail::first_not_below(words, 0, size, word + 1)};
  }

  template <class Sum>
  KOKKOS_FUNCTION void store(index_t /*number*/, const Segment& segment, index_t column, const Sum& sum) const {
    if (segment.first == segment.last) return;
    detail::store_sum<true>("scatter_add", report, detail::entry_of(out, words[segment.first], column), sum);
  }
};

/// The rest of a call of scatter_add.
struct Scattering {
  index_t columns;
  bool skips_outside;
  FaultReport* report;
};

/// An index that is no bin's sorts last.
template <class Indices>
struct CheckLastIndex {
  Indices indices;
  const ByBin::Word* word;
  const Place* place;
  index_t bins;

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const {
    if (*word == bins) detail::abort_outside("scatter_add", "indices", indices(*place), bins);
  }
};

template <class Exec, class Values, class Indices, class Out>
void add_by_index(Generic /*schedule*/, const Exec& exec, const Values& values, const Indices& indices, const Out& out,
                  const Scattering& how) {
  const index_t size = detail::extent_of(values, 0);
  const index_t bins = detail::extent_of(out, 0);
  const Sorted sorted("scatter_add", exec, indices, ByBin{bins});
  if (size != 0 && !how.skips_outside) {
    const ByBin::Word* last = sorted.words() + size - 1;
    if constexpr (is_host<Exec>) {
      if (*last == bins) detail::require_within("scatter_add", exec, detail::reader(indices), bins);
    } else {
      using Check = CheckLastIndex<decltype(detail::reader(indices))>;
      detail::for_each_index("weft::check_indices", exec, 1,
                             Check{detail::reader(indices), last, sorted.places() + size - 1, bins});
    }
  }
  const index_t offsets = bins <= size ? bins + 1 : 0;
  const Lease lease(exec, bytes_of<Place>(offsets));
  Place* starts = offsets == 0 ? nullptr : lease.as<Place>();
  detail::store_offsets(exec, sorted.words(), size, Strided<Place, 1>{starts, {offsets}, {1}});
  using Terms = ReorderedTerms<decltype(detail::reader(values))>;
  using Segments = SegmentsByIndex<decltype(detail::writer(out))>;
  detail::sum_segments<PartialOf<value_of<Values>>>(
      exec, size, how.columns, Terms{{detail::reader(values)}, sorted.places()},
      Segments{size, sorted.words(), starts, detail::writer(out), how.report});
}

}  // namespace weft::detail
