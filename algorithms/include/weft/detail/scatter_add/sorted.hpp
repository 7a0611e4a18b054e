#pragma once

// For an output with more rows than terms, or with many columns: sorts the indices, and sums the values of each run of
// equal ones through their places.

#include <weft/detail/base/indices.hpp>
#include <weft/detail/sort/sorted.hpp>
#include <weft/detail/sum/segments.hpp>

namespace weft::detail {

template <class Terms>
struct ReorderedTerms {
  using Number = typename Terms::Number;
  Terms terms;
  const Place* places;

  KOKKOS_FORCEINLINE_FUNCTION Number operator()(index_t k, index_t column) const { return terms(places[k], column); }
  static const Number* adjacent(index_t /*column*/) { return nullptr; }
};

/// The runs of equal words. They are numbered by bin, or by their first term if the terms are fewer.
template <class Out>
struct SegmentsByIndex {
  index_t size;
  const ByBin::Word* words;
  const Place* starts;  ///< of each bin's run and of what follows; null if the terms are fewer
  NumberMatrix<Out> out;
  FaultReport* report;

  KOKKOS_FUNCTION index_t count() const { return min(size, out.rows()); }

  KOKKOS_FUNCTION Span operator[](index_t number) const {
    if (starts != nullptr) return {starts[number], starts[number + 1]};
    const index_t bin = words[number];
    if (bin == out.rows() || (number > 0 && words[number - 1] == bin)) return {};
    index_t reach = 1;  // most runs are short
    while (number + reach < size && words[number + reach] == bin) reach *= 2;
    return {number, detail::first_not_below(words, number + reach / 2 + 1, min(size, number + reach), bin + 1)};
  }

  template <class Sum>
  KOKKOS_FUNCTION void store(index_t /*number*/, Span terms, index_t column, const Sum& sum) const {
    if (terms.size() != 0) sum.template store<true>("scatter_add", report, out(words[terms.first], column));
  }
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

template <class Exec, class Terms, class Indices, class Out>
void add_sorted(const Exec& exec, const Terms& terms, const Indices& indices, const NumberMatrix<Out>& out,
                bool skips_outside, FaultReport* report) {
  const index_t size = detail::extent_of(indices, 0);
  const index_t bins = out.rows();
  const Sorted sorted("scatter_add", exec, indices, ByBin{bins});
  if (size != 0 && !skips_outside) {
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
  detail::sum_segments(exec, size, ReorderedTerms<Terms>{terms, sorted.places()},
                       SegmentsByIndex<Out>{size, sorted.words(), starts, out, report});
}

}  // namespace weft::detail
