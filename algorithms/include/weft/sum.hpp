#pragma once

// Sums whose order of addition the indices alone decide: the same terms give the same bits in each layout, on each back
// end and with any number of threads, and the error grows as log n. A term is a number or a Vec. Reals add in their own
// type, and a sum that is zero is +0. Integers add exactly, and their sum has 64 bits. A bad offset or index, and a sum
// of integers that its output cannot hold, throw on a host or in a call that fences, and otherwise abort.

#include <weft/detail/scatter_add/frame.hpp>
#include <weft/detail/sum/segments.hpp>

namespace weft {

/// The type of `skip_outside`.
struct SkipOutside {};
/// Tells `scatter_add` to drop each value whose index is outside the output.
inline constexpr SkipOutside skip_outside;

namespace detail {

template <class Term>
constexpr auto require_summable() {
  static_assert(Summed<std::remove_cvref_t<Term>>::is_number, "weft: a term of a sum must be a number or a Vec");
}

template <class Exec, class Values>
auto stored_terms(const Values& values) {
  static_assert(ViewLike<Values> && rank_of<Values> == 1, "weft: sum takes a View of rank 1");
  detail::require_reachable<Exec, Values>();
  detail::require_summable<value_of<Values>>();
  return StoredTerms<decltype(detail::reader(values))>{detail::reader(values)};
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

template <class Exec, class Terms, class Partial>
void sum_at(const Exec& exec, index_t size, const Terms& terms, Partial* result) {
  const Region region(exec, Terms::routine(), detail::sum_path(Schedule<Exec>{}));
  detail::sum_whole(Schedule<Exec>{}, exec, size, terms, result);
}

template <class Terms>
struct NarrowSum {
  const PartialOf<typename Terms::Term>* partial;
  SumOf<typename Terms::Term>* result;
  FaultReport* report;

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const {
    detail::store_sum<false>(Terms::routine(), report, *result, *partial);
  }
};

template <class Exec, class Terms, class Result>
auto sum_into(const Exec& exec, index_t size, const Terms& terms, const Result& result) {
  using Sum = SumOf<typename Terms::Term>;
  using Partial = PartialOf<typename Terms::Term>;
  static_assert(ResultView<Result, Sum>,
                "weft: the result must be a View of rank 0, of the sum's type, which has 64 bits for integers");
  detail::require_reachable<Exec, Result>();
  detail::require(result.data() != nullptr, Terms::routine(), "the result View must be allocated", result);
  if constexpr (std::is_same_v<Sum, Partial>) {
    detail::sum_at(exec, size, terms, result.data());
  } else {
    const Lease lease(exec, sizeof(Partial));
    detail::sum_at(exec, size, terms, lease.as<Partial>());
    detail::with_overflow_report<Exec>([&](FaultReport* report) {
      detail::for_each_index("weft::sum::narrow", exec, 1,
                             NarrowSum<Terms>{lease.as<Partial>(), result.data(), report});
    });
  }
}

template <class Exec, class Terms>
auto sum_to_host(const Exec& exec, index_t size, const Terms& terms) {
  using Partial = PartialOf<typename Terms::Term>;
  detail::require_no_capture(Terms::routine(), exec);
  const Lease lease(exec, sizeof(Partial), Memory::HostVisible);
  detail::sum_at(exec, size, terms, lease.as<Partial>());
  detail::finish("weft::sum", exec);
  SumOf<typename Terms::Term> sum{};
  FaultReport report;
  NarrowSum<Terms>{lease.as<Partial>(), &sum, &report}(0);
  report.throw_if_filed();
  return sum;
}

/// Returns the number of columns.
template <class Exec, class Values, class Indices, class Out>
auto require_summed_rows(const char* routine, const Values& values, const Indices& indices, const Out& out) {
  static_assert(
      ViewLike<Values> && ViewLike<Out> && rank_of<Values> == rank_of<Out> && (rank_of<Out> == 1 || rank_of<Out> == 2),
      "weft: the values and the output must be Views of one rank, 1 or 2");
  static_assert(IndexView<Indices>, "weft: the offsets or indices must be a View of integers, of rank 1");
  detail::require_reachable<Exec, Values, Indices, Out>();
  detail::require_writable<Out>();
  detail::require_summable<value_of<Values>>();
  using Term = Summed<value_of<Values>>;
  using Target = Summed<value_of<Out>>;
  static_assert((Term::is_exact || !Target::is_exact) && (Target::is_complex || !Term::is_complex),
                "weft: an output of integers cannot hold a sum of reals, nor one of reals a complex sum");
  detail::require_disjoint(routine, out, values, indices);
  const index_t columns = rank_of<Out> == 1 ? 1 : detail::extent_of(out, 1);
  detail::require(rank_of<Out> == 1 || columns == detail::extent_of(values, 1), routine,
                  "the values and the output must have as many columns", values, out);
  return columns;
}

template <class Exec, class Values, class Indices, class Out>
auto add_scattered(const Exec& exec, const Values& values, const Indices& indices, const Out& out, bool skips_outside) {
  const index_t columns = detail::require_summed_rows<Exec>("scatter_add", values, indices, out);
  detail::require(detail::extent_of(values, 0) == detail::extent_of(indices, 0), "scatter_add",
                  "there must be one index for each value", values, indices);
  detail::require(detail::extent_of(out, 0) <= max_sorted, "scatter_add", "the output must have fewer than 2^32 rows",
                  out);
  detail::with_overflow_report<Exec>([&](FaultReport* report) {
    detail::add_by_index(Schedule<Exec>{}, exec, values, indices, out, Scattering{columns, skips_outside, report});
  });
}

}  // namespace detail

/// Of a View or a field of rank 1. Fences `exec`.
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
  const index_t columns = detail::require_summed_rows<Exec>("segment_sum", values, offsets, out);
  detail::require(detail::extent_of(offsets, 0) == detail::extent_of(out, 0) + 1, "segment_sum",
                  "the offsets must be one more than the output's rows", offsets, out);
  if (out.size() == 0) return;
  const index_t size = detail::extent_of(values, 0);
  const detail::StoredTerms<decltype(detail::reader(values))> terms{detail::reader(values)};
  const detail::Region region(exec, "segment_sum", detail::sum_path(detail::Schedule<Exec>{}));
  detail::require_offsets(exec, detail::reader(offsets), size);
  using Segments = detail::SegmentsByOffsets<Exec, decltype(detail::reader(offsets)), decltype(detail::writer(out))>;
  detail::with_overflow_report<Exec>([&](detail::FaultReport* report) {
    detail::sum_segments<detail::PartialOf<detail::value_of<Values>>>(
        exec, size, columns, terms, Segments{size, {detail::reader(offsets)}, detail::writer(out), report});
  });
}

/// `out(j)` gains the `sum` of the values whose index is j, listed in their order, in each column if the two have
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
