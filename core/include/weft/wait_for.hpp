#pragma once

#include <weft/detail/spaces.hpp>

namespace weft {

namespace detail {
WEFT_WITH_CUDA(void wait_by_event(const Kokkos::Cuda& waiter, const Kokkos::Cuda& producer);)
}

/// Makes later work on `waiter` start after all work now queued on `producer`. Between two CUDA instances the host does
/// not block; otherwise `producer` is fenced.
template <detail::ExecutionSpace Waiter, detail::ExecutionSpace Producer>
void wait_for([[maybe_unused]] const Waiter& waiter, const Producer& producer) {
  if constexpr (detail::is_cuda<Waiter> && detail::is_cuda<Producer>) {
    WEFT_WITH_CUDA(detail::wait_by_event(waiter, producer);)
  } else {
    producer.fence("weft::wait_for");
  }
}

}  // namespace weft
