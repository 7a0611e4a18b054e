#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#ifdef KOKKOS_ENABLE_CUDA
#define WEFT_WITH_CUDA(...) __VA_ARGS__
#else
#define WEFT_WITH_CUDA(...)
#endif
#ifdef KOKKOS_ENABLE_OPENMP
#define WEFT_WITH_OPENMP(...) __VA_ARGS__
#else
#define WEFT_WITH_OPENMP(...)
#endif
#ifdef KOKKOS_ENABLE_SERIAL
#define WEFT_WITH_SERIAL(...) __VA_ARGS__
#else
#define WEFT_WITH_SERIAL(...)
#endif

/// These expand APPLY(space, ...) for the execution spaces that weft's libraries are compiled for.
#define WEFT_FOR_EACH_HOST_SPACE(APPLY, ...)                         \
  WEFT_WITH_OPENMP(APPLY(Kokkos::OpenMP __VA_OPT__(, ) __VA_ARGS__)) \
  WEFT_WITH_SERIAL(APPLY(Kokkos::Serial __VA_OPT__(, ) __VA_ARGS__))
#define WEFT_FOR_EACH_SPACE(APPLY, ...)                          \
  WEFT_WITH_CUDA(APPLY(Kokkos::Cuda __VA_OPT__(, ) __VA_ARGS__)) \
  WEFT_FOR_EACH_HOST_SPACE(APPLY __VA_OPT__(, ) __VA_ARGS__)

namespace weft::detail {

template <class Exec>
concept ExecutionSpace = Kokkos::is_execution_space_v<Exec>;

template <class Exec>
inline constexpr bool is_cuda = false;
WEFT_WITH_CUDA(template <> inline constexpr bool is_cuda<Kokkos::Cuda> = true;)

template <class Exec, class... Operands>
inline constexpr bool reaches = (Kokkos::SpaceAccessibility<Exec, typename Operands::memory_space>::accessible && ...);

template <class Exec, class... Operands>
constexpr void require_reachable() {
  static_assert(reaches<Exec, Operands...>, "weft: the execution space must be able to reach each operand's memory");
}

}  // namespace weft::detail
