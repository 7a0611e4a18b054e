#pragma once

#include <weft/detail/base/faults.hpp>
#include <weft/detail/base/operands.hpp>
#include <weft/detail/exec/host_tasks.hpp>

namespace weft::detail {

/// On a host, throws unless each index lies in [0, end). A device's kernel checks each index as it reads it.
template <class Exec, class Indices>
void require_within([[maybe_unused]] const char* routine, [[maybe_unused]] const Exec& exec,
                    [[maybe_unused]] const Indices& indices, [[maybe_unused]] index_t end) {
  if constexpr (is_host<Exec>) {
    const index_t count = detail::extent_of(indices, 0);
    const index_t place = detail::host_find("weft::check_indices", exec, count,
                                            [=](index_t k) { return !detail::is_within(indices(k), end); });
    if (place != count) detail::throw_outside(routine, "indices", indices(place), end);
  }
}

}  // namespace weft::detail
