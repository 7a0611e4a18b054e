#pragma once

// Searches that stop early, over Views of rank 1 or Records. Each has four forms:
//   name(exec, ...)                returns the answer to the host, and fences `exec`
//   name_async(exec, ..., result)  queues it into a rank-0 View of index_t or bool; a predicate for equality comes last
//   name(team, ...)                in a kernel: every member of the team calls, and each gets the answer
//   name(weft::seq, ...)           one thread, in a kernel or on the host
// A predicate may run more than once on an element, and on elements past the hit.

#include <weft/detail/search/frame.hpp>
#include <weft/seq.hpp>

namespace weft {

namespace detail {

template <class Exec, class Probe>
void search_async(const Exec& exec, const Probe& probe, const Answer& answer) {
  detail::search_into(Schedule<Exec>{}, exec, probe, answer);
}

template <class Exec, class Probe>
index_t search(const Exec& exec, const Probe& probe) {
  return detail::fenced_result<index_t>("search", exec,
                                        [&](index_t* result) { detail::search_async(exec, probe, Answer{result}); });
}

template <InKernel Where, class Probe>
KOKKOS_FUNCTION index_t search_inline([[maybe_unused]] const Where& where, const Probe& probe) {
  if constexpr (is_alone<Where>) {
    return detail::first_hit(probe, 0, probe.size());
  } else {
    return detail::first_hit_in_team(where, probe);
  }
}

template <class Exec, class Operand>
auto searched(const Operand& sequence) {
  detail::require_sequences<Operand>();
  detail::require_reachable<Exec, Operand>();
  return detail::reader(sequence);
}

template <class Exec, class Element, class Result>
Element* result_address(const Result& result) {
  static_assert(ResultView<Result, Element>,
                "weft: the result of a search must be a View of rank 0: of weft::index_t, or of bool for a yes or no");
  detail::require_reachable<Exec, Result>();
  detail::require(result.data() != nullptr, "search", "the result View must be allocated", result);
  return reinterpret_cast<Element*>(detail::bytes_at(result.data()));
}

template <class Exec, class Result>
Answer index_answer(const Result& result) {
  return {detail::result_address<Exec, index_t>(result)};
}

template <class Exec, class Result>
Answer flag_answer(const Result& result, bool on_hit) {
  return {nullptr, detail::result_address<Exec, bool>(result), on_hit, !on_hit};
}

}  // namespace detail

/// The first i with `!same(a(i), b(i))`, or the shorter length. Records are compared field by field.
template <detail::ExecutionSpace Exec, class First, class Second, class Same = detail::Equal>
[[nodiscard]] index_t mismatch(const Exec& exec, const First& a, const Second& b, const Same& same = {}) {
  return detail::search(exec, detail::probe_for_difference(same, detail::searched<Exec>(a), detail::searched<Exec>(b)));
}
/// The same without a fence.
template <detail::ExecutionSpace Exec, class First, class Second, class Result, class Same = detail::Equal>
void mismatch_async(const Exec& exec, const First& a, const Second& b, const Result& result, const Same& same = {}) {
  detail::search_async(exec, detail::probe_for_difference(same, detail::searched<Exec>(a), detail::searched<Exec>(b)),
                       detail::index_answer<Exec>(result));
}
/// The same in a kernel.
template <detail::InKernel Where, class First, class Second, class Same = detail::Equal>
[[nodiscard]] KOKKOS_FUNCTION index_t mismatch(Where where, const First& a, const Second& b, const Same& same = {}) {
  detail::require_sequences<First, Second>();
  return detail::search_inline(where, detail::probe_for_difference(same, detail::handle_of(a), detail::handle_of(b)));
}

/// Whether the lengths are equal and there is no mismatch.
template <detail::ExecutionSpace Exec, class First, class Second, class Same = detail::Equal>
[[nodiscard]] bool equal(const Exec& exec, const First& a, const Second& b, const Same& same = {}) {
  detail::require_sequences<First, Second>();
  const index_t size = detail::extent_of(a, 0);
  return size == detail::extent_of(b, 0) && weft::mismatch(exec, a, b, same) == size;
}
/// The same without a fence.
template <detail::ExecutionSpace Exec, class First, class Second, class Result, class Same = detail::Equal>
void equal_async(const Exec& exec, const First& a, const Second& b, const Result& result, const Same& same = {}) {
  auto probe = detail::probe_for_difference(same, detail::searched<Exec>(a), detail::searched<Exec>(b));
  detail::Answer answer = detail::flag_answer<Exec>(result, false);
  if (detail::extent_of(a, 0) != detail::extent_of(b, 0)) {
    probe.length = 0;
    answer.flag_on_miss = false;
  }
  detail::search_async(exec, probe, answer);
}
/// The same in a kernel.
template <detail::InKernel Where, class First, class Second, class Same = detail::Equal>
[[nodiscard]] KOKKOS_FUNCTION bool equal(Where where, const First& a, const Second& b, const Same& same = {}) {
  detail::require_sequences<First, Second>();
  const index_t size = detail::extent_of(a, 0);
  return size == detail::extent_of(b, 0) && weft::mismatch(where, a, b, same) == size;
}

/// The first i with `predicate(a(i))`, or the length.
template <detail::ExecutionSpace Exec, class First, class Predicate>
[[nodiscard]] index_t find_if(const Exec& exec, const First& a, const Predicate& predicate) {
  return detail::search(exec, detail::probe_for(predicate, detail::searched<Exec>(a)));
}
/// The same without a fence.
template <detail::ExecutionSpace Exec, class First, class Predicate, class Result>
void find_if_async(const Exec& exec, const First& a, const Predicate& predicate, const Result& result) {
  detail::search_async(exec, detail::probe_for(predicate, detail::searched<Exec>(a)),
                       detail::index_answer<Exec>(result));
}
/// The same in a kernel.
template <detail::InKernel Where, class First, class Predicate>
[[nodiscard]] KOKKOS_FUNCTION index_t find_if(Where where, const First& a, const Predicate& predicate) {
  detail::require_sequences<First>();
  return detail::search_inline(where, detail::probe_for(predicate, detail::handle_of(a)));
}

/// The first i with `a(i) == value`, or the length.
template <detail::ExecutionSpace Exec, class First, class Value = detail::value_of<First>>
[[nodiscard]] index_t find(const Exec& exec, const First& a, const Value& value) {
  return weft::find_if(exec, a, detail::EqualTo<Value>{value});
}
/// The same without a fence.
template <detail::ExecutionSpace Exec, class First, class Result, class Value = detail::value_of<First>>
void find_async(const Exec& exec, const First& a, const Value& value, const Result& result) {
  weft::find_if_async(exec, a, detail::EqualTo<Value>{value}, result);
}
/// The same in a kernel.
template <detail::InKernel Where, class First, class Value = detail::value_of<First>>
[[nodiscard]] KOKKOS_FUNCTION index_t find(Where where, const First& a, const Value& value) {
  return weft::find_if(where, a, detail::EqualTo<Value>{value});
}

/// Whether some element satisfies the predicate.
template <detail::ExecutionSpace Exec, class First, class Predicate>
[[nodiscard]] bool any_of(const Exec& exec, const First& a, const Predicate& predicate) {
  return weft::find_if(exec, a, predicate) < detail::extent_of(a, 0);
}
/// The same without a fence.
template <detail::ExecutionSpace Exec, class First, class Predicate, class Result>
void any_of_async(const Exec& exec, const First& a, const Predicate& predicate, const Result& result) {
  detail::search_async(exec, detail::probe_for(predicate, detail::searched<Exec>(a)),
                       detail::flag_answer<Exec>(result, true));
}
/// The same in a kernel.
template <detail::InKernel Where, class First, class Predicate>
[[nodiscard]] KOKKOS_FUNCTION bool any_of(Where where, const First& a, const Predicate& predicate) {
  return weft::find_if(where, a, predicate) < detail::extent_of(a, 0);
}

/// Whether no element satisfies the predicate.
template <detail::ExecutionSpace Exec, class First, class Predicate>
[[nodiscard]] bool none_of(const Exec& exec, const First& a, const Predicate& predicate) {
  return !weft::any_of(exec, a, predicate);
}
/// The same without a fence.
template <detail::ExecutionSpace Exec, class First, class Predicate, class Result>
void none_of_async(const Exec& exec, const First& a, const Predicate& predicate, const Result& result) {
  detail::search_async(exec, detail::probe_for(predicate, detail::searched<Exec>(a)),
                       detail::flag_answer<Exec>(result, false));
}
/// The same in a kernel.
template <detail::InKernel Where, class First, class Predicate>
[[nodiscard]] KOKKOS_FUNCTION bool none_of(Where where, const First& a, const Predicate& predicate) {
  return !weft::any_of(where, a, predicate);
}

/// Whether every element satisfies the predicate.
template <detail::ExecutionSpace Exec, class First, class Predicate>
[[nodiscard]] bool all_of(const Exec& exec, const First& a, const Predicate& predicate) {
  return weft::none_of(exec, a, detail::Not<Predicate>{predicate});
}
/// The same without a fence.
template <detail::ExecutionSpace Exec, class First, class Predicate, class Result>
void all_of_async(const Exec& exec, const First& a, const Predicate& predicate, const Result& result) {
  weft::none_of_async(exec, a, detail::Not<Predicate>{predicate}, result);
}
/// The same in a kernel.
template <detail::InKernel Where, class First, class Predicate>
[[nodiscard]] KOKKOS_FUNCTION bool all_of(Where where, const First& a, const Predicate& predicate) {
  return weft::none_of(where, a, detail::Not<Predicate>{predicate});
}

WEFT_USAGE(mismatch, "an instance, a team or weft::seq, and then two inputs");
WEFT_USAGE(mismatch_async, "an instance, then two inputs, and then a result");
WEFT_USAGE(equal, "an instance, a team or weft::seq, and then two inputs");
WEFT_USAGE(equal_async, "an instance, then two inputs, and then a result");
WEFT_USAGE(find, "an instance, a team or weft::seq, and then an input and a value");
WEFT_USAGE(find_async, "an instance, then an input and a value, and then a result");
WEFT_USAGE(find_if, "an instance, a team or weft::seq, and then an input and a predicate");
WEFT_USAGE(find_if_async, "an instance, then an input and a predicate, and then a result");
WEFT_USAGE(any_of, "an instance, a team or weft::seq, and then an input and a predicate");
WEFT_USAGE(any_of_async, "an instance, then an input and a predicate, and then a result");
WEFT_USAGE(none_of, "an instance, a team or weft::seq, and then an input and a predicate");
WEFT_USAGE(none_of_async, "an instance, then an input and a predicate, and then a result");
WEFT_USAGE(all_of, "an instance, a team or weft::seq, and then an input and a predicate");
WEFT_USAGE(all_of_async, "an instance, then an input and a predicate, and then a result");

}  // namespace weft
