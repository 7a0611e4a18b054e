#pragma once

#include <weft/config.hpp>

/// Expands APPLY(space, scalar) for each scalar, on the spaces of a list such as WEFT_FOR_EACH_SPACE.
#define WEFT_FOR_EACH_SCALAR(SPACES, APPLY) \
  SPACES(APPLY, float)                      \
  SPACES(APPLY, double) SPACES(APPLY, Kokkos::complex<float>) SPACES(APPLY, Kokkos::complex<double>)
#define WEFT_FOR_EACH_SPACE_AND_SCALAR(APPLY) WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_SPACE, APPLY)
