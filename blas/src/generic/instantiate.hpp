#pragma once

#include <weft/config.hpp>

/// Expands APPLY(space, scalar) for each scalar, on the spaces of a list such as WEFT_FOR_EACH_SPACE.
#ifdef WEFT_SLICE
#define WEFT_FOR_EACH_SCALAR(WEFT_SPACES, APPLY) WEFT_SPACES(APPLY, double)
#else
#define WEFT_FOR_EACH_SCALAR(WEFT_SPACES, APPLY) \
  WEFT_SPACES(APPLY, float)                      \
  WEFT_SPACES(APPLY, double) WEFT_SPACES(APPLY, Kokkos::complex<float>) WEFT_SPACES(APPLY, Kokkos::complex<double>)
#endif
/// The list for what has no space: it expands APPLY(scalar).
#define WEFT_ON_NO_SPACE(APPLY, T) APPLY(T)
#define WEFT_FOR_EACH_SPACE_AND_SCALAR(APPLY) WEFT_FOR_EACH_SCALAR(WEFT_FOR_EACH_SPACE, APPLY)
