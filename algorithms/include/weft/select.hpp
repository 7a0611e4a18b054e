#pragma once

// Each of these takes Records or Views of rank 1, and calls the predicate once on each row or element. The plain form
// fences `exec` to return its count, though the moves may still be queued then. The `_async` form does not fence, and
// stores the count in a View of rank 0 of `index_t`.

#include <weft/detail/select/selection.hpp>

namespace weft {

namespace detail {

template <class Exec, class Count, class... Operands>
index_t* count_address(const char* routine, const Count& count, const Operands&... operands) {
  static_assert(ResultView<Count, index_t>, "weft: the count must be a View of rank 0, of weft::index_t");
  detail::require_reachable<Exec, Count>();
  detail::require(count.data() != nullptr, routine, "the count's View must be allocated", count);
  detail::require_disjoint(routine, count, operands...);
  return reinterpret_cast<index_t*>(detail::bytes_at(count.data()));
}

template <class Exec, class Items>
auto require_removable(const char* routine, const Items& items) {
  detail::require_sequences<Items>();
  detail::require_reachable<Exec, Items>();
  detail::require_copyable<Items, Items>();
  detail::require_disjoint(routine, items);
}

/// For a destination that holds all the items.
template <class Exec, class Src, class Dst, class Predicate>
void copy_selected(const Exec& exec, const Src& src, const Dst& dst, const Predicate& predicate, index_t* count) {
  const Selector<Src, Predicate> selects{src, predicate, true};
  if (!detail::copy_without_marks(Schedule<Exec>{}, "copy_if", exec, selects, dst, count))
    Selection<Exec>("copy_if", exec, src, predicate, true, count).copy(src, dst);
}

}  // namespace detail

/// How many items satisfy the predicate.
template <detail::ExecutionSpace Exec, class Src, class Predicate>
[[nodiscard]] index_t count_if(const Exec& exec, const Src& src, const Predicate& predicate) {
  detail::require_sequences<Src>();
  detail::require_reachable<Exec, Src>();
  return detail::Selection<Exec>("count_if", exec, detail::reader(src), predicate, true).count();
}

/// `count_if` without a fence.
template <detail::ExecutionSpace Exec, class Src, class Predicate, class Count>
void count_if_async(const Exec& exec, const Src& src, const Predicate& predicate, const Count& count) {
  detail::require_sequences<Src>();
  detail::require_reachable<Exec, Src>();
  const detail::Selection<Exec> selection("count_if", exec, detail::reader(src), predicate, true,
                                          detail::count_address<Exec>("count_if", count, src));
}

/// Copies the items that satisfy the predicate to the front of `dst`, in their order, and returns how many.
template <detail::ExecutionSpace Exec, class Src, class Dst, class Predicate>
index_t copy_if(const Exec& exec, const Src& src, const Dst& dst, const Predicate& predicate) {
  detail::require_sequences<Src, Dst>();
  detail::require_alike_items<Exec>("copy_if", src, dst);
  if (detail::extent_of(dst, 0) >= detail::extent_of(src, 0)) {
    return detail::fenced_result<index_t>("copy_if", exec, [&](index_t* count) {
      detail::copy_selected(exec, detail::reader(src), detail::writer(dst), predicate, count);
    });
  }
  const detail::Selection<Exec> selection("copy_if", exec, detail::reader(src), predicate, true);
  if (selection.count() > detail::extent_of(dst, 0)) {
    detail::refuse("copy_if", "the destination must hold the " + std::to_string(selection.count()) + " selected items",
                   {detail::describe(src), detail::describe(dst)});
  }
  selection.copy(detail::reader(src), detail::writer(dst));
  return selection.count();
}

/// `copy_if` without a fence. `dst` has at least as many items as `src`.
template <detail::ExecutionSpace Exec, class Src, class Dst, class Predicate, class Count>
void copy_if_async(const Exec& exec, const Src& src, const Dst& dst, const Predicate& predicate, const Count& count) {
  detail::require_sequences<Src, Dst>();
  detail::require_alike_items<Exec>("copy_if", src, dst);
  detail::require(detail::extent_of(dst, 0) >= detail::extent_of(src, 0), "copy_if",
                  "without a fence, the destination must have as many items as the source", src, dst);
  detail::copy_selected(exec, detail::reader(src), detail::writer(dst), predicate,
                        detail::count_address<Exec>("copy_if", count, src, dst));
}

/// Moves the items that do not satisfy the predicate to the front, in their order, and returns how many.
/// The items after those keep their old values.
template <detail::ExecutionSpace Exec, class Items, class Predicate>
index_t remove_if(const Exec& exec, const Items& items, const Predicate& predicate) {
  detail::require_removable<Exec>("remove_if", items);
  const detail::Selection<Exec> selection("remove_if", exec, detail::reader(items), predicate, false);
  selection.compact(detail::handle_of(items));
  return selection.count();
}

/// `remove_if` without a fence.
template <detail::ExecutionSpace Exec, class Items, class Predicate, class Count>
void remove_if_async(const Exec& exec, const Items& items, const Predicate& predicate, const Count& count) {
  detail::require_removable<Exec>("remove_if", items);
  index_t* kept = detail::count_address<Exec>("remove_if", count, items);
  if constexpr (detail::is_host<Exec>) {
    *kept = weft::remove_if(exec, items, predicate);
  } else {
    // The count is written last, since compacting may run out of memory.
    const detail::Lease lease(exec, sizeof(index_t));
    detail::Selection<Exec>("remove_if", exec, detail::reader(items), predicate, false, lease.as<index_t>())
        .compact(detail::handle_of(items));
    using Word = detail::Strided<index_t, 1>;
    detail::for_each_index("weft::remove_if::count", exec, 1,
                           detail::CopyElement<Word, Word>{{lease.as<index_t>(), {1}, {1}}, {kept, {1}, {1}}});
  }
}

WEFT_USAGE(count_if, "an execution space instance, an input and a predicate");
WEFT_USAGE(copy_if, "an execution space instance, a source, a destination and a predicate");
WEFT_USAGE(remove_if, "an execution space instance, the items and a predicate");
WEFT_USAGE(count_if_async, "an execution space instance, an input, a predicate and a View for the count");
WEFT_USAGE(copy_if_async, "an execution space instance, a source, a destination, a predicate and a View for the count");
WEFT_USAGE(remove_if_async, "an execution space instance, the items, a predicate and a View for the count");

}  // namespace weft
