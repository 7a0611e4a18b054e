#pragma once

#include <weft/copy.hpp>

namespace weft {

/// Makes `records` a handle to n records that start with its present ones; any more are zeroed. Unless n is the present
/// size this allocates, so other handles and field Views keep showing the old records.
template <detail::ExecutionSpace Exec, detail::AnyRecords Handle>
void resize(const Exec& exec, Handle& records, index_t n) {
  detail::require_reachable<Exec, Handle>();
  detail::require_writable<Handle>();
  if (n == records.size()) return;
  detail::require_no_capture("resize", exec);
  const Handle resized(Kokkos::view_alloc(exec, records.label()), n);
  const index_t kept = detail::min(n, records.size());
  detail::copy_records(exec, weft::subrange(records, 0, kept), weft::subrange(resized, 0, kept));
  records = resized;  // freeing device memory waits for the work that uses it
}

WEFT_USAGE(resize, "an execution space instance, Records that are not const, and a size");

}  // namespace weft
