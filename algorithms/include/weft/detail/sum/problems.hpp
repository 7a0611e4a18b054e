#pragma once

// The terms and the segments of each kind of sum.

#include <weft/detail/sort/sorted.hpp>
#include <weft/detail/sum/frame.hpp>

namespace weft::detail {

/// Of a View of rank 1 or 2.
template <class Operand>
KOKKOS_FORCEINLINE_FUNCTION auto& entry_of(const Operand& view, index_t i, [[maybe_unused]] index_t column) {
  if constexpr (rank_of<Operand> == 1) {
    return view(i);
  } else {
    return view(i, column);
  }
}

template <class Values>
struct StoredTerms {
  /// The terms that a GPU's thread should load before it adds any.
  static constexpr int in_flight = sizeof(value_of<Values>) <= 16 ? sum_lanes : 4;
  Values values;

  KOKKOS_FORCEINLINE_FUNCTION SumOf<value_of<Values>> operator()(index_t i, index_t column) const {
    return detail::entry_of(values, i, column);
  }
  const void* address_of(index_t i) const { return &detail::entry_of(values, i, 0); }
};

template <class Values>
struct ReorderedTerms {
  StoredTerms<Values> terms;
  const Place* places;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(index_t k, index_t column) const { return terms(places[k], column); }
};

template <class Items, class Function>
using TermOf = std::invoke_result_t<const Function&, index_t, decltype(detail::element(std::declval<Items>(), 0))>;

inline float one_at_run_time() {
  const volatile float one = 1;
  return one;
}

template <class Items, class Function>
struct ComputedTerms {
  using Sum = SumOf<TermOf<Items, Function>>;
  /// The fields of an AoS record come through a cache that holds about one record for each thread.
  static constexpr int in_flight = is_aos<Items> && sizeof(value_of<Items>) >= 32 ? 1 : is_records<Items> ? 4 : 8;
  Items items;
  Function function;
  /// The compiler may fuse this product into the sum, which changes nothing, and so cannot fuse the function's last.
  float one = detail::one_at_run_time();

  KOKKOS_FORCEINLINE_FUNCTION Sum operator()(index_t i, index_t /*column*/) const {
    const Sum term = function(i, detail::element(items, i));
    if constexpr (Summed<Sum>::is_exact) {
      return term;
    } else {
      return term * one;
    }
  }
};

template <class Sum>
struct OneSegment {
  index_t size;
  Sum* result;

  KOKKOS_FUNCTION static index_t count() { return 1; }
  KOKKOS_FUNCTION Segment operator[](index_t /*only*/) const { return {0, size}; }
  KOKKOS_FUNCTION Segment around(index_t /*term*/) const { return {0, size}; }
  KOKKOS_FUNCTION void store(index_t /*only*/, const Segment& /*all*/, index_t /*column*/, const Sum& sum) const {
    *result = sum;
  }
};

template <class Exec, class Terms, class Sum>
void sum_whole(Generic /*schedule*/, const Exec& exec, index_t size, const Terms& terms, Sum* result) {
  detail::sum_segments<Sum>(exec, size, 1, terms, OneSegment<Sum>{size, result});
}

template <class Offsets>
struct OffsetList {
  Offsets offsets;
  KOKKOS_FUNCTION index_t operator[](index_t k) const { return static_cast<index_t>(offsets(k)); }
};

template <class Offsets, class Out>
struct SegmentsByOffsets {
  index_t size;
  OffsetList<Offsets> offsets;
  Out out;

  KOKKOS_FUNCTION index_t count() const { return detail::extent_of(out, 0); }

  KOKKOS_FUNCTION Segment operator[](index_t number) const {
    const Segment given{offsets[number], offsets[number + 1]};
    const index_t first = least(greatest(0, given.first), size);
    const index_t last = least(greatest(first, given.last), size);
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (first != given.first || last != given.last)
      Kokkos::abort("weft::segment_sum: the offsets must lie within the values, and must not decrease");
#endif
    return {first, last};
  }

  KOKKOS_FUNCTION Segment around(index_t term) const {
    return (*this)[detail::first_not_below(offsets, 1, count(), term + 1) - 1];
  }

  template <class Sum>
  KOKKOS_FUNCTION void store(index_t number, const Segment& /*segment*/, index_t column, const Sum& sum) const {
    detail::entry_of(out, number, column) = static_cast<value_of<Out>>(sum);
  }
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

}  // namespace weft::detail
