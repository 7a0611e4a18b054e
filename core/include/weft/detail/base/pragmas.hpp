#pragma once

#include <weft/config.hpp>

#define WEFT_PRAGMA(text) _Pragma(#text)

#ifdef WEFT_DEVICE_PASS
#define WEFT_UNROLL WEFT_PRAGMA(unroll)
#define WEFT_UNROLL_BY(factor) WEFT_PRAGMA(unroll factor)
#else
#define WEFT_UNROLL
#define WEFT_UNROLL_BY(factor)
#endif

// Clang would warn in a user's code of each such loop that it cannot vectorise. It tests for aliasing by itself.
#if defined(_OPENMP) && !defined(WEFT_DEVICE_PASS) && !defined(__clang__)
#define WEFT_SIMD WEFT_PRAGMA(omp simd)
#else
#define WEFT_SIMD
#endif
