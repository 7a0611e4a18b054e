#pragma once

// Sorts the indices, and sums the values of each run of equal ones through their places.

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

  KOKKOS_FUNCTION index_t bins() const { return detail::extent_of(out, 0); }
  KOKKOS_FUNCTION index_t count() const { return least(size, bins()); }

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
    auto& target = detail::entry_of(out, words[segment.first], column);
    target = static_cast<value_of<Out>>(target + sum);
  }
};

/// Aborts under bounds checking at an index that is no bin's.
struct ByCheckedBin : ByBin {
  BoundsCheck check;

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  static GivenWords<Word> given(const Word* /*keys*/) { return {}; }
#endif

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION Word operator()(Key key) const {
    check(static_cast<index_t>(key), bins);
    return ByBin::operator()(key);
  }
};

template <class Exec, class Values, class Indices, class Out>
void add_by_index(Generic /*schedule*/, const Exec& exec, const Values& values, const Indices& indices, const Out& out,
                  index_t columns) {
  const index_t size = detail::extent_of(values, 0);
  const index_t bins = detail::extent_of(out, 0);
  const Sorted sorted("scatter_add", exec, indices, ByCheckedBin{{bins}, BoundsCheck(out)});
  const index_t offsets = bins <= size ? bins + 1 : 0;
  const Lease lease(exec, bytes_of<Place>(offsets));
  Place* starts = offsets == 0 ? nullptr : lease.as<Place>();
  detail::store_offsets(exec, sorted.words(), size, Strided<Place, 1>{starts, {offsets}, {1}});
  using Terms = ReorderedTerms<decltype(detail::reader(values))>;
  using Segments = SegmentsByIndex<decltype(detail::writer(out))>;
  detail::sum_segments<SumOf<value_of<Values>>>(exec, size, columns, Terms{{detail::reader(values)}, sorted.places()},
                                                Segments{size, sorted.words(), starts, detail::writer(out)});
}

}  // namespace weft::detail
