#pragma once

// One sum of all the terms. On a device each team adds a share, and a second kernel merges those.

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/sum/threads.hpp>

namespace weft::detail {

template <class Terms, class Finish>
struct AddShare {
  using Term = typename Terms::Term;
  using Sum = Accumulator<NumberOf<Term>>;
  struct Scratch {
    Sum sums[summing_threads];
  };

  Terms terms;
  index_t size;
  Sum* shares;  ///< null for a lone team
  Finish finish;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const index_t tile = Terms::in_flight * team.team_size();
    Sums<Term> sums{};
    detail::add_strided<Terms::in_flight>(sums, {team.league_rank() * tile + team.team_rank(), size}, team.team_size(),
                                          team.league_size() * tile, terms);
    WEFT_UNROLL
    for (int c = 0; c < numbers_in<Term>; ++c) {
      if (c > 0) team.team_barrier();
      const Sum share = detail::merge_groups(team, scratch.sums, sums[c], team.team_size());
      if (team.team_rank() != 0) continue;
      shares == nullptr ? finish(c, share) : void(shares[index_t{team.league_rank()} * numbers_in<Term> + c] = share);
    }
  }
};

/// A team for each number of a term.
template <class Number, class Finish>
struct MergeShares {
  struct Scratch {
    WideAccumulator<Number> sums[summing_threads];
  };

  const Accumulator<Number>* shares;
  index_t count;
  Finish finish;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    const auto total = detail::merge_stored(team, scratch.sums, shares + team.league_rank(), count, team.league_size());
    if (team.team_rank() == 0) finish(team.league_rank(), total);
  }
};

/// Queues `finish(c, sum)` for each number of a term.
template <class Exec, class Terms, class Finish>
void sum_whole(const Exec& exec, index_t size, const Terms& terms, const Finish& finish) {
  using Number = NumberOf<typename Terms::Term>;
  constexpr int numbers = numbers_in<typename Terms::Term>;
  const Region region(exec, Terms::routine(), "generic");
  if constexpr (is_host<Exec>) {
    const auto totals = detail::add_on_host(exec, {0, size}, terms.adjacent(), terms);
    detail::host_tasks("weft::sum::finish", exec, 1, [&](index_t /*only*/) {
      for (int c = 0; c < numbers; ++c) finish(c, totals[c]);
    });
  } else {
    /// With fewer, a thread would spend longer on merging than on adding.
    constexpr index_t terms_for_thread = 4 * Terms::in_flight;
    const index_t teams = max(min(ceil_div(size, terms_for_thread * summing_threads), detail::many_teams(exec)),
                              2 * size / max_terms_in_word + 1);
    const Lease lease(exec, teams == 1 ? 0 : bytes_of<Accumulator<Number>>(teams * numbers));
    auto* shares = teams == 1 ? nullptr : lease.as<Accumulator<Number>>();
    detail::for_each_team<summing_threads>(Schedule<Exec>{}, "weft::sum", exec, teams,
                                           AddShare<Terms, Finish>{terms, size, shares, finish});
    detail::for_each_team<summing_threads>(Schedule<Exec>{}, "weft::sum::merge", exec, teams == 1 ? 0 : numbers,
                                           MergeShares<Number, Finish>{shares, teams, finish});
  }
}

template <class Number>
struct KeepTotals {
  WideAccumulator<Number>* totals;

  template <class Word>
  KOKKOS_FUNCTION void operator()(int c, const Accumulator<Number, Word>& sum) const {
    WideAccumulator<Number> total{};
    total.merge(sum);
    totals[c] = total;
  }
};

/// The sums before they are rounded, for the host. Fences `exec`.
template <class Exec, class Terms>
auto unrounded_sum(const Exec& exec, index_t size, const Terms& terms) {
  using Totals = Sums<typename Terms::Term, Int128>;
  return detail::fenced_result<Totals>(Terms::routine(), exec, [&](Totals* totals) {
    detail::sum_whole(exec, size, terms, KeepTotals<NumberOf<typename Terms::Term>>{totals->data()});
  });
}

template <class Terms>
struct RoundTotals {
  SumOf<typename Terms::Term>* result;
  FaultReport* report;

  template <class Sum>
  KOKKOS_FUNCTION void operator()(int c, const Sum& sum) const {
    sum.template store<false>(Terms::routine(), report, detail::number_in(*result, c));
  }
};

template <class Terms>
auto rounded_sum(const Sums<typename Terms::Term, Int128>& totals) {
  SumOf<typename Terms::Term> sum{};
  FaultReport report;
  for (int c = 0; c < numbers_in<typename Terms::Term>; ++c) RoundTotals<Terms>{&sum, &report}(c, totals[c]);
  report.throw_if_filed();
  return sum;
}

}  // namespace weft::detail
