#pragma once

// Each of these takes Records or Views of rank 1, calls the predicate once on each row or element, and fences `exec`
// to return its count. The moves may still be queued when it returns, as any other work.

#include <weft/detail/copy/copy_records.hpp>
#include <weft/detail/copy/copy_views.hpp>
#include <weft/detail/select/selection.hpp>

namespace weft {

/// How many items satisfy the predicate.
template <detail::ExecutionSpace Exec, class Src, class Predicate>
[[nodiscard]] index_t count_if(const Exec& exec, const Src& src, const Predicate& predicate) {
  detail::require_sequences<Src>();
  detail::require_reachable<Exec, Src>();
  return detail::Selection<Exec>("count_if", exec, detail::reader(src), predicate, true).count();
}

/// Copies the items that satisfy the predicate to the front of `dst`, in their order, and returns how many.
template <detail::ExecutionSpace Exec, class Src, class Dst, class Predicate>
index_t copy_if(const Exec& exec, const Src& src, const Dst& dst, const Predicate& predicate) {
  detail::require_sequences<Src, Dst>();
  detail::require_alike_items<Exec>("copy_if", src, dst);
  const detail::Selection<Exec> selection("copy_if", exec, detail::reader(src), predicate, true);
  if (selection.count() > detail::extent_of(dst, 0)) {
    detail::refuse("copy_if", "the destination must hold the " + std::to_string(selection.count()) + " selected items",
                   {detail::describe(src), detail::describe(dst)});
  }
  selection.copy(detail::reader(src), detail::writer(dst));
  return selection.count();
}

/// Moves the items that do not satisfy the predicate to the front, in their order, and returns how many.
/// The items after those keep their old values.
template <detail::ExecutionSpace Exec, class Items, class Predicate>
index_t remove_if(const Exec& exec, const Items& items, const Predicate& predicate) {
  detail::require_sequences<Items>();
  detail::require_reachable<Exec, Items>();
  detail::require_copyable<Items, Items>();
  detail::require_disjoint("remove_if", items);
  const detail::Selection<Exec> selection("remove_if", exec, detail::reader(items), predicate, false);
  const index_t kept = selection.count();
  if (kept == 0 || kept == detail::extent_of(items, 0) || selection.compact(items)) return kept;

  if constexpr (detail::is_records<Items>) {
    const detail::StagedRecords<Exec, Items> staged(exec, items, kept);
    selection.copy(detail::reader(items), staged.get());
    detail::copy_records(exec, staged.get(), weft::subrange(items, 0, kept));
  } else {
    using Value = detail::value_of<Items>;
    const detail::Lease lease(exec, detail::bytes_of<Value>(kept));
    const detail::Strided<Value, 1> staged{lease.as<Value>(), {kept}, {1}};
    selection.copy(detail::reader(items), staged);
    auto front = detail::writer(items);
    if constexpr (detail::KokkosView<Items>) {
      front.extents[0] = kept;
      detail::repeat_into("copy", exec, staged, front);
    } else {
      using Front = detail::GenerateRow<Items, detail::Wrapped<detail::Strided<Value, 1>>>;
      detail::for_each_index("weft::remove_if", exec, kept, Front{front, {staged}});
    }
  }
  return kept;
}

WEFT_USAGE(count_if, "an execution space instance, an input and a predicate");
WEFT_USAGE(copy_if, "an execution space instance, a source, a destination and a predicate");
WEFT_USAGE(remove_if, "an execution space instance, the items and a predicate");

}  // namespace weft
