#pragma once

#include <weft/detail/exec/queue.hpp>

namespace weft {

/// Makes later work on `waiter` start after all work now queued on `producer`. Between two CUDA instances the host does
/// not block; otherwise `producer` is fenced.
template <detail::ExecutionSpace Waiter, detail::ExecutionSpace Producer>
void wait_for([[maybe_unused]] const Waiter& waiter, const Producer& producer) {
  if constexpr (detail::is_host<Producer>) {
    if (!detail::is_nested(producer)) producer.fence(detail::for_tools("weft::wait_for"));
  } else if constexpr (detail::is_host<Waiter>) {
    detail::require_no_capture("wait_for", producer);
    detail::finish("weft::wait_for", producer);
  } else {
    detail::wait_on_device(waiter, producer);
  }
}

WEFT_USAGE(wait_for, "two execution space instances");

}  // namespace weft
