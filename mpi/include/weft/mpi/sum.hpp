#pragma once

// Sums over all ranks, with the bits of one sum of all the terms. The ranks merge their accumulators in one collective.

#include <cstring>
#include <weft/detail/mpi/communicator.hpp>
#include <weft/sum.hpp>

namespace weft {

namespace detail {

template <class Term>
struct SumOfRanks {
  Sums<Term, Int128> totals{};
  Attempt::Verdict verdict{};

  /// MPI promises its buffers no alignment.
  // NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
  static void merge(void* given, void* merged, int* count, MPI_Datatype* /*type*/) {
    for (std::size_t offset = 0; offset < *count * sizeof(SumOfRanks); offset += sizeof(SumOfRanks)) {
      SumOfRanks one;
      SumOfRanks all;
      std::memcpy(static_cast<void*>(&one), static_cast<char*>(given) + offset, sizeof(one));
      std::memcpy(static_cast<void*>(&all), static_cast<char*>(merged) + offset, sizeof(all));
      for (int c = 0; c < numbers_in<Term>; ++c) all.totals[c].merge(one.totals[c]);
      if (std::pair(one.verdict.result, one.verdict.rank) > std::pair(all.verdict.result, all.verdict.rank))
        all.verdict = one.verdict;
      std::memcpy(static_cast<char*>(merged) + offset, &all, sizeof(all));
    }
  }
};

template <class Exec, class MakeTerms>
auto sum_over_ranks(const Exec& exec, MPI_Comm comm, index_t size, const MakeTerms& make_terms) {
  using Terms = decltype(make_terms());
  using Sum = SumOfRanks<typename Terms::Term>;
  Sum sum;
  const Attempt attempt(Communicator(Terms::routine(), comm).rank,
                        [&] { sum.totals = detail::unrounded_sum(exec, size, make_terms()); });
  sum.verdict = attempt.verdict();
  MPI_Datatype type{};
  MPI_Op merge{};
  check_mpi(MPI_Type_contiguous(sizeof(Sum), MPI_BYTE, &type));
  check_mpi(MPI_Type_commit(&type));
  check_mpi(MPI_Op_create(Sum::merge, 1, &merge));
  Sum all;
  const int status = MPI_Allreduce(&sum, &all, 1, type, merge, comm);
  MPI_Op_free(&merge);
  MPI_Type_free(&type);
  check_mpi(status);
  attempt.conclude(comm, all.verdict);
  return detail::rounded_sum<Terms>(all.totals);
}

}  // namespace detail

/// The sum of all ranks' values, on each. It is collective, and fences `exec`.
template <detail::ExecutionSpace Exec, class Values>
[[nodiscard]] auto sum(const Exec& exec, MPI_Comm comm, const Values& values) {
  return detail::sum_over_ranks(exec, comm, detail::extent_of(values, 0),
                                [&] { return detail::stored_terms<Exec>(values); });
}

/// The same of `function(i, row)` or `function(i, element)`, where i counts this rank's items.
template <detail::ExecutionSpace Exec, class Items, class Function>
[[nodiscard]] auto transform_sum(const Exec& exec, MPI_Comm comm, const Items& items, const Function& function) {
  return detail::sum_over_ranks(exec, comm, detail::extent_of(items, 0),
                                [&] { return detail::computed_terms(exec, items, function); });
}

}  // namespace weft
