#pragma once

#include <weft/config.hpp>

/// Expands APPLY(space, scalar) for each scalar, on the spaces of a list such as WEFT_FOR_EACH_SPACE.
#define WEFT_FOR_EACH_SCALAR(WEFT_SPACES, APPLY) \
  WEFT_SPACES(APPLY, float)                      \
  WEFT_SPACES(APPLY, double) WEFT_SPACES(APPLY, Kokkos::complex<float>) WEFT_SPACES(APPLY, Kokkos::complex<double>)
#define WEFT_FOR_EACH_SPACE_AND_SCALAR(APPLY) WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_SPACE, APPLY)
