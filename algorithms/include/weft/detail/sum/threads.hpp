#pragma once

// How a thread adds its share of the terms, and how a team merges its threads' sums.

#include <mutex>
#include <weft/detail/exec/teams.hpp>
#include <weft/detail/sum/terms.hpp>

namespace weft::detail {

inline constexpr int summing_threads = 256;

/// Enough teams that the last to start leave little of a device idle, for a kernel whose teams share out its work.
template <class Exec>
index_t many_teams(const Exec& exec) {
  return max(1, 3 * exec.concurrency() / summing_threads);
}

/// A sum for each number of a term.
template <class Term, class Word = std::int64_t>
using Sums = Kokkos::Array<Accumulator<NumberOf<Term>, Word>, numbers_in<Term>>;

/// A device's thread adds `InFlight` terms that are `step` apart, and then those `leap` further on, up to `end`.
template <int InFlight, class Number, std::size_t Count, class Terms>
KOKKOS_FORCEINLINE_FUNCTION void add_strided(Kokkos::Array<Accumulator<Number>, Count>& sums, Span span, int step,
                                             index_t leap, const Terms& terms) {
  using Term = decltype(terms(0));
  WEFT_UNROLL_BY(1)
  for (index_t first = span.first; first < span.end; first += leap) {
    const auto left = static_cast<int>(min(span.end - first, InFlight * step));
    Number numbers[Count][InFlight];
    WEFT_UNROLL
    for (int k = 0; k < InFlight; ++k) {
      const Term term = k * step < left ? terms(first + k * step) : Term{};
      WEFT_UNROLL
      for (int c = 0; c < int{Count}; ++c) numbers[c][k] = detail::number_in(term, c);
    }
    WEFT_UNROLL
    for (int c = 0; c < int{Count}; ++c) sums[c].add(numbers[c]);
  }
}

/// A host's thread adds a span, from `adjacent` unless that is null.
template <class Number, std::size_t Count, class Terms>
void add_span(Kokkos::Array<Accumulator<Number>, Count>& sums, Span span, const Number* adjacent, const Terms& terms) {
  if (adjacent != nullptr) return detail::add_adjacent(sums[0], adjacent + span.first, span.size());
  constexpr index_t block = max(16, 256 / Count);
  Number numbers[Count][block];
  for (index_t first = span.first; first < span.end; first += block) {
    const index_t size = min(block, span.end - first);
    for (index_t k = 0; k < size; ++k) {
      const auto term = terms(first + k);
      for (std::size_t c = 0; c < Count; ++c) numbers[c][k] = detail::number_in(term, c);
    }
    for (std::size_t c = 0; c < Count; ++c) detail::add_adjacent(sums[c], numbers[c], size);
  }
}

/// All of a host's threads add a span.
template <class Exec, class Number, class Terms>
auto add_on_host(const Exec& exec, Span span, const Number* adjacent, const Terms& terms) {
  using Term = decltype(terms(0));
  Sums<Term, Int128> totals{};
  std::mutex merging;
  detail::host_ranges("weft::sum", exec, span.size(), 1, [&](index_t first, index_t last) {
    const Terms own = terms;  // which no store can alias
    for (; first < last; first += max_terms_in_word) {
      Sums<Term> sums{};
      detail::add_span(sums, {span.first + first, span.first + min(last, first + max_terms_in_word)}, adjacent, own);
      const std::scoped_lock lock(merging);
      for (std::size_t c = 0; c < sums.size(); ++c) totals[c].merge(sums[c]);
    }
  });
  return totals;
}

/// Merges the sums of each `width` neighbouring threads, a power of two. Thread g gets that of group g, so that the
/// threads with more to do are neighbours. The scratch is free again after a barrier.
template <class Team, class Sum>
KOKKOS_FORCEINLINE_FUNCTION Sum merge_groups(const Team& team, Sum* scratch, Sum sum, int width) {
  const int rank = team.team_rank();
  int stored = rank;
  WEFT_UNROLL_BY(1)
  for (int apart = 1; apart < width; apart *= 4) {
    if (stored < team.team_size()) scratch[stored] = sum;
    team.team_barrier();
    const int merged = Kokkos::min(4, width / apart);
    stored = rank * apart * merged;
    if (stored >= team.team_size()) continue;
    sum = scratch[stored];
    WEFT_UNROLL_BY(1)
    for (int k = 1; k < merged; ++k) sum.merge(scratch[stored + k * apart]);
  }
  return sum;
}

/// Thread 0 gets the total of `count` sums that are `step` apart.
template <class Team, class Number>
KOKKOS_FORCEINLINE_FUNCTION WideAccumulator<Number> merge_stored(const Team& team, WideAccumulator<Number>* scratch,
                                                                 const Accumulator<Number>* sums, index_t count,
                                                                 index_t step) {
  WideAccumulator<Number> total{};
  for (index_t k = team.team_rank(); k < count; k += team.team_size()) total.merge(sums[k * step]);
  return detail::merge_groups(team, scratch, total, team.team_size());
}

}  // namespace weft::detail
