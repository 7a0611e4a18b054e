#pragma once

// Work that depends on what earlier work on the instance has found. A host looks at the flag. A device cannot be asked
// without a fence, so its kernels are launched in any case, and each looks at the flag first.

#include <weft/detail/exec/spaces.hpp>

namespace weft::detail {

/// While it lives, each kernel that this thread launches through weft does nothing if the flag is 0. That does not hold
/// for a vendor's kernels, and conditions do not nest.
class LaunchCondition {
 public:
  explicit LaunchCondition(const int* flag);
  ~LaunchCondition();
  LaunchCondition(const LaunchCondition&) = delete;
  LaunchCondition& operator=(const LaunchCondition&) = delete;

  /// The flag, or null.
  static const int* current();
};

KOKKOS_FORCEINLINE_FUNCTION bool is_called_off(const int* condition) { return condition != nullptr && *condition == 0; }

/// A kernel for Kokkos's launch, under the current condition.
template <class Kernel>
struct Conditional {
  Kernel kernel;
  const int* condition = LaunchCondition::current();

  template <class Place>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Place& place) const {
    if (!detail::is_called_off(condition)) kernel(place);
  }
};

template <class Exec, class Work>
void launch_if(const Exec& /*exec*/, const int* flag, const Work& work) {
  if constexpr (is_host<Exec>) {
    if (*flag != 0) work();
  } else {
    const LaunchCondition condition(flag);
    work();
  }
}

}  // namespace weft::detail
