#pragma once

// Each vendor's `lanes.hpp` gives the same few instructions in namespace `native`, and its `start.hpp` the launch. A
// host pass only has to compile. The asynchronous copies and the hints to the caches are NVIDIA's alone.

#include <Kokkos_Macros.hpp>

#if defined(KOKKOS_ENABLE_HIP)
#include <weft/detail/gpu/hip/lanes.hpp>
#elif defined(KOKKOS_ENABLE_SYCL)
#include <weft/detail/gpu/sycl/lanes.hpp>
#else
#include <weft/detail/gpu/cuda/lanes.hpp>
#endif
