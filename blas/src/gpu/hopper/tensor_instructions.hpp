#pragma once

// The instruction of Hopper's double-precision tensor cores.

#include <Kokkos_Macros.hpp>

namespace weft::blas::detail {

/// The warp adds a 16 x 4 times a 4 x 8 matrix to a 16 x 8 one. With g = lane / 4 and t = lane % 4, a lane holds rows g
/// and g + 8 of term t in `a`, column g of term t in `b`, and those rows of columns 2 t and 2 t + 1 in `sums`.
KOKKOS_FORCEINLINE_FUNCTION void tensor_multiply([[maybe_unused]] double (&sums)[2][2],
                                                 [[maybe_unused]] const double (&a)[2], [[maybe_unused]] double b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
               : "+d"(sums[0][0]), "+d"(sums[0][1]), "+d"(sums[1][0]), "+d"(sums[1][1])
               : "d"(a[0]), "d"(a[1]), "d"(b));
#endif
}

}  // namespace weft::blas::detail
