#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <weft/config.hpp>

namespace weft::detail {

template <class Exec>
concept ExecutionSpace = Kokkos::is_execution_space_v<Exec>;

/// A host space has finished a kernel when its launch returns. Any other space is Kokkos's default one, `Device`.
template <class Exec>
inline constexpr bool is_host = false;
#define WEFT_MARK_AS_HOST(Exec) \
  template <>                   \
  inline constexpr bool is_host<Exec> = true;
WEFT_FOR_EACH_HOST_SPACE(WEFT_MARK_AS_HOST)
#undef WEFT_MARK_AS_HOST

using Device = Kokkos::DefaultExecutionSpace;

// The kinds of schedule. Each algorithm has an overload for `Generic`, and a tuned schedule is a better match beside
// it. So a tuned one can be deleted, or can pass a case on to the generic one.
struct Generic {};
struct OnHost : Generic {};
struct OnGpu : Generic {};

#if defined(WEFT_TUNED_GPU)
template <class Exec>
using Schedule = std::conditional_t<is_host<Exec>, OnHost, OnGpu>;
#elif defined(WEFT_ENABLE_TUNED)
template <class Exec>
using Schedule = std::conditional_t<is_host<Exec>, OnHost, Generic>;
#else
template <class Exec>
using Schedule = Generic;
#endif

template <class Exec, class... Operands>
inline constexpr bool reaches = (Kokkos::SpaceAccessibility<Exec, typename Operands::memory_space>::accessible && ...);

template <class Exec, class... Operands>
constexpr auto require_reachable() {
  static_assert(reaches<Exec, Operands...>, "weft: the execution space must be able to reach each operand's memory");
}

}  // namespace weft::detail
