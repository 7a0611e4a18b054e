#pragma once

// The instructions of a Hopper GPU that Kokkos does not expose and tensor_tiles.hpp needs.

#include <Kokkos_Macros.hpp>
#include <cstdint>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define WEFT_ON_HOPPER(...) __VA_ARGS__
#else
#define WEFT_ON_HOPPER(...)
#endif

namespace weft::blas::detail {

/// The warp adds a 16 x 4 times a 4 x 8 matrix to a 16 x 8 one. With g = lane / 4 and t = lane % 4, a lane holds rows g
/// and g + 8 of term t in `a`, column g of term t in `b`, and those rows of columns 2 t and 2 t + 1 in `sums`.
KOKKOS_FORCEINLINE_FUNCTION void tensor_multiply([[maybe_unused]] double (&sums)[2][2],
                                                 [[maybe_unused]] const double (&a)[2], [[maybe_unused]] double b) {
  WEFT_ON_HOPPER(asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0][0]), "+d"(sums[0][1]), "+d"(sums[1][0]), "+d"(sums[1][1])
      : "d"(a[0]), "d"(a[1]), "d"(b)));
}

/// Starts to copy an element to scratch, past the registers. If it does not `exist`, writes zero and reads nothing.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void start_copy([[maybe_unused]] T* to, [[maybe_unused]] const void* from,
                                            [[maybe_unused]] bool exists) {
  WEFT_ON_HOPPER(const auto offset = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
                 const int bytes = exists ? static_cast<int>(sizeof(T)) : 0;
                 // 16 bytes could go past the SM's cache, which halves the rate of a thin product.
                 asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], %3, %2;" ::"r"(offset), "l"(from),
                              "r"(bytes), "n"(sizeof(T)));)
}

/// Ends a batch of this thread's copies.
KOKKOS_FORCEINLINE_FUNCTION void end_copy_batch() { WEFT_ON_HOPPER(asm volatile("cp.async.commit_group;")); }

/// Waits for all but the last `Pending` batches of this thread.
template <int Pending>
KOKKOS_FORCEINLINE_FUNCTION void await_copies() {
  WEFT_ON_HOPPER(asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory"));
}

}  // namespace weft::blas::detail
