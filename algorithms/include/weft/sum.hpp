#pragma once

// Sums that depend only on their terms: the same terms give the same bits in any order and layout, on each back end and
// with any number of threads. A term is a number or a Vec. The error of a sum of reals is at most 4 u times the sum of
// its terms' magnitudes. Integers add exactly, and their sum has 64 bits. A bad offset or index, and a sum of integers
// that its output cannot hold, throw on a host or in a call that fences, and otherwise abort.

#include <weft/detail/scatter_add/frame.hpp>
#include <weft/detail/sum/offsets.hpp>
#include <weft/detail/sum/whole.hpp>

namespace weft {

/// The type of `skip_outside`.
struct SkipOutside {};
/// Tells `scatter_add` to drop each value whose index is outside the output.
inline constexpr SkipOutside skip_outside;

namespace detail {

template <class Exec, class Values>
auto stored_terms(const Values& values) {
  static_assert(ViewLike<Values> && (rank_of<Values> == 1 || static_width<Values> != 0),
                "weft: sum takes a View of rank 1, or one of rank 2 whose second extent is static");
  detail::require_reachable<Exec, Values>();
  detail::require_summable<value_of<Values>>();
  return StoredTerms<decltype(detail::reader(values)), static_width<Values>>{detail::reader(values)};
}

template <class Exec, class Items, class Function>
auto computed_terms(const Exec& exec, const Items& items, const Function& function) {
  static_assert(is_records<Items> || (ViewLike<Items> && rank_of<Items> == 1),
                "weft: transform_sum takes Records, or a View of rank 1");
  detail::require_reachable<Exec, Items>();
  using Given = decltype(detail::writer(items));
  static_assert(std::is_invocable_v<const Function&, index_t, decltype(detail::element(std::declval<Given>(), 0))>,
                "weft: transform_sum calls its function as a const object, with an index and a row or an element");
  detail::require_summable<TermOf<Given, Function>>();
  detail::prepare_for_user_code(Schedule<Exec>{}, exec);
  return ComputedTerms<Given, Function>{detail::writer(items), function};
}

template <class Exec, class Terms, class Result>
auto sum_into(const Exec& exec, index_t size, const Terms& terms, const Result& result) {
  static_assert(ResultView<Result, SumOf<typename Terms::Term>>,
                "weft: the result must be a View of rank 0, of the sum's type, which has 64 bits for integers");
  detail::require_reachable<Exec, Result>();
  detail::require(result.data() != nullptr, Terms::routine(), "the result View must be allocated", result);
  detail::with_fault_report<Exec>([&](FaultReport* report) {
    detail::sum_whole(exec, size, terms, RoundTotals<Terms>{result.data(), report});
  });
}

template <class Exec, class Terms>
auto sum_to_host(const Exec& exec, index_t size, const Terms& terms) {
  return detail::rounded_sum<Terms>(detail::unrounded_sum(exec, size, terms));
}

/// Checks the operands, and returns the terms.
template <class Exec, class Values, class Indices, class Out>
auto terms_for_rows(const char* routine, const Values& values, const Indices& indices, const Out& out) {
  static_assert(
      ViewLike<Values> && ViewLike<Out> && rank_of<Values> == rank_of<Out> && (rank_of<Out> == 1 || rank_of<Out> == 2),
      "weft: the values and the output must be Views of one rank, 1 or 2");
  static_assert(IndexView<Indices>, "weft: the offsets or indices must be a View of integers, of rank 1");
  detail::require_reachable<Exec, Values, Indices, Out>();
  detail::require_writable<Out>();
  detail::require_summable<value_of<Values>>();
  detail::require_holds_sum<value_of<Values>, value_of<Out>>();
  detail::require_disjoint(routine, out, values, indices);
  detail::require(rank_of<Out> == 1 || detail::extent_of(out, 1) == detail::extent_of(values, 1), routine,
                  "the values and the output must have as many columns", values, out);
  return TermMatrix<decltype(detail::reader(values)), value_of<Out>>{detail::numbers_to_read(values)};
}

template <class Exec, class Values, class Indices, class Out>
auto add_scattered(const Exec& exec, const Values& values, const Indices& indices, const Out& out, bool skips_outside) {
  const auto terms = detail::terms_for_rows<Exec>("scatter_add", values, indices, out);
  detail::require(detail::extent_of(values, 0) == detail::extent_of(indices, 0), "scatter_add",
                  "there must be one index for each value", values, indices);
  detail::require(max(detail::extent_of(values, 0), detail::extent_of(out, 0)) <= max_sorted, "scatter_add",
                  "the values and the output must have fewer than 2^32 rows", values, out);
  detail::add_by_index(exec, terms, indices, detail::numbers_to_write(out), skips_outside);
}

}  // namespace detail

/// Of a View or a field of rank 1. That of a field of Vecs, or of any n x C View with a static C, is a Vec. Fences
/// `exec`.
template <detail::ExecutionSpace Exec, class Values>
[[nodiscard]] auto sum(const Exec& exec, const Values& values) {
  const auto terms = detail::stored_terms<Exec>(values);
  return detail::sum_to_host(exec, detail::extent_of(values, 0), terms);
}

/// Queues that sum into a View of rank 0.
template <detail::ExecutionSpace Exec, class Values, class Result>
void sum_async(const Exec& exec, const Values& values, const Result& result) {
  const auto terms = detail::stored_terms<Exec>(values);
  detail::sum_into(exec, detail::extent_of(values, 0), terms, result);
}

/// The sum of `function(i, row)` over Records, or of `function(i, element)` over a View. It is called once for each i,
/// and its result is rounded before it is added. Fences `exec`.
template <detail::ExecutionSpace Exec, class Items, class Function>
[[nodiscard]] auto transform_sum(const Exec& exec, const Items& items, const Function& function) {
  const auto terms = detail::computed_terms(exec, items, function);
  return detail::sum_to_host(exec, detail::extent_of(items, 0), terms);
}

/// Queues that sum into a View of rank 0.
template <detail::ExecutionSpace Exec, class Items, class Function, class Result>
void transform_sum_async(const Exec& exec, const Items& items, const Function& function, const Result& result) {
  const auto terms = detail::computed_terms(exec, items, function);
  detail::sum_into(exec, detail::extent_of(items, 0), terms, result);
}

/// `out(s)` becomes the sum of `values(offsets(s))` to `values(offsets(s + 1) - 1)`, in each column if the two have
/// rank 2. An offset that decreases, or that lies outside the values, is a fault.
template <detail::ExecutionSpace Exec, class Values, class Offsets, class Out>
void segment_sum(const Exec& exec, const Values& values, const Offsets& offsets, const Out& out) {
  const auto terms = detail::terms_for_rows<Exec>("segment_sum", values, offsets, out);
  detail::require(detail::extent_of(offsets, 0) == detail::extent_of(out, 0) + 1, "segment_sum",
                  "the offsets must be one more than the output's rows", offsets, out);
  if (out.size() == 0) return;
  const index_t size = detail::extent_of(values, 0);
  const detail::Region region(exec, "segment_sum", "generic");
  detail::require_offsets(exec, detail::reader(offsets), size);
  using Segments = detail::SegmentsByOffsets<Exec, decltype(detail::reader(offsets)), decltype(detail::writer(out))>;
  detail::with_fault_report<Exec>([&](detail::FaultReport* report) {
    detail::sum_segments(exec, size, terms,
                         Segments{size, detail::reader(offsets), detail::numbers_to_write(out), report});
  });
}

/// `out(j)` becomes the sum of its old value and the values whose index is j, in each column if the two have
/// rank 2. An index outside `out` is a fault. Each has fewer than 2^32 rows.
template <detail::ExecutionSpace Exec, class Values, class Indices, class Out>
void scatter_add(const Exec& exec, const Values& values, const Indices& indices, const Out& out) {
  detail::add_scattered(exec, values, indices, out, false);
}

/// The same, but a value whose index is outside `out` is dropped.
template <detail::ExecutionSpace Exec, class Values, class Indices, class Out>
void scatter_add(const Exec& exec, const Values& values, const Indices& indices, const Out& out, SkipOutside /*skip*/) {
  detail::add_scattered(exec, values, indices, out, true);
}

WEFT_USAGE(sum, "an execution space instance and a View");
WEFT_USAGE(sum_async, "an execution space instance, a View and a View for the result");
WEFT_USAGE(transform_sum, "an execution space instance, the items and a function");
WEFT_USAGE(transform_sum_async, "an execution space instance, the items, a function and a View for the result");
WEFT_USAGE(segment_sum, "an execution space instance, values, offsets and an output");
WEFT_USAGE(scatter_add, "an execution space instance, values, indices, an output, and perhaps weft::skip_outside");

}  // namespace weft
