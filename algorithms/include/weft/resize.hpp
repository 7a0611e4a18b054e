#pragma once

#include <weft/copy.hpp>

namespace weft {

/// Makes `records` a handle to n records that start with its present ones; any more are zeroed. Unless n is the present
/// size this allocates, so other handles and field Views keep showing the old records.
template <detail::ExecutionSpace Exec, detail::AnyRecords R>
void resize(const Exec& exec, R& records, index_t n) {
  detail::require_reachable<Exec, R>();
  detail::require_writable<R>();
  if (n == records.size()) return;
  detail::require_no_capture("resize", exec);
  const R resized(Kokkos::view_alloc(exec, records.label()), n);
  const index_t kept = detail::least(n, records.size());
  detail::copy_records(exec, subrange(records, 0, kept), subrange(resized, 0, kept));
  records = resized;  // freeing device memory waits for the work that uses it
}

}  // namespace weft
