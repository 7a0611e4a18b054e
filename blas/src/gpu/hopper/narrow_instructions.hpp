#pragma once

// The instructions of sm_90a that narrow_tiles.cpp needs. An address is one in shared memory.

#include <cuda.h>

#include <cstdint>

namespace weft::blas::detail {

__device__ __forceinline__ void sync_cluster() {
  asm volatile("barrier.cluster.arrive.release; barrier.cluster.wait.acquire;" ::: "memory");
}

/// By a whole warp group, whose threads then have that many each.
template <int Count>
__device__ __forceinline__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
__device__ __forceinline__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

/// A phase ends when so many threads have arrived, and the bytes that they announced have too.
struct PhasedBarrier {
  std::uint32_t address;

  __device__ __forceinline__ void initialise(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(address),
                 "r"(arrivals)
                 : "memory");
  }
  __device__ __forceinline__ void arrive_expecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
  }
  /// At the barrier of that team of the cluster.
  __device__ __forceinline__ void arrive_at(int team) const {
    asm volatile(
        "{.reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [there];}" ::
            "r"(address),
        "r"(team)
        : "memory");
  }
  __device__ __forceinline__ void await(int parity) const {
    for (int has_ended = 0; has_ended == 0;) {
      asm volatile(
          "{.reg .pred ended; mbarrier.try_wait.parity.shared::cta.b64 ended, [%1], %2; selp.b32 %0, 1, 0, ended;}"
          : "=r"(has_ended)
          : "r"(address), "r"(parity)
          : "memory");
    }
  }
};

/// Starts to copy the box at those coordinates, to this team or to both of the cluster.
template <bool ToBoth>
__device__ __forceinline__ void start_box_copy(std::uint32_t to, const CUtensorMap& map, int byte, int line, int layer,
                                               PhasedBarrier done) {
  if constexpr (ToBoth) {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
        "l"(&map), "r"(byte), "r"(line), "r"(layer), "r"(done.address), "h"(std::uint16_t{3})
        : "memory");
  } else {
    asm volatile(
        "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
        "l"(&map), "r"(byte), "r"(line), "r"(layer), "r"(done.address)
        : "memory");
  }
}

/// Of a warp group's 64 x 256. With g = lane / 4 and t = lane % 4, word 4 q + 2 h + c is row 16 warp + 8 h + g of
/// column 8 q + 2 t + c.
using WarpGroupSums = std::uint32_t[128];

#define WEFT_TEN_NAMES(tens)                                                                                        \
  "%" #tens "0, %" #tens "1, %" #tens "2, %" #tens "3, %" #tens "4, %" #tens "5, %" #tens "6, %" #tens "7, %" #tens \
  "8, %" #tens "9, "
#define WEFT_SUM_NAMES                                                                                           \
  "{" WEFT_TEN_NAMES() WEFT_TEN_NAMES(1) WEFT_TEN_NAMES(2) WEFT_TEN_NAMES(3) WEFT_TEN_NAMES(4) WEFT_TEN_NAMES(5) \
      WEFT_TEN_NAMES(6) WEFT_TEN_NAMES(7) WEFT_TEN_NAMES(8) WEFT_TEN_NAMES(9) WEFT_TEN_NAMES(10)                 \
          WEFT_TEN_NAMES(11) "%120, %121, %122, %123, %124, %125, %126, %127}"
#define WEFT_4_SUMS(k) "+r"(sums[k]), "+r"(sums[(k) + 1]), "+r"(sums[(k) + 2]), "+r"(sums[(k) + 3])
#define WEFT_16_SUMS(k) WEFT_4_SUMS(k), WEFT_4_SUMS((k) + 4), WEFT_4_SUMS((k) + 8), WEFT_4_SUMS((k) + 12)
#define WEFT_64_SUMS(k) WEFT_16_SUMS(k), WEFT_16_SUMS((k) + 16), WEFT_16_SUMS((k) + 32), WEFT_16_SUMS((k) + 48)

/// Starts to multiply 32 bytes of 64 lines by those of 256. Lines have 128 bytes, and are swizzled as a box is.
template <bool OfHalves>
__device__ __forceinline__ void start_products(WarpGroupSums& sums, std::uint32_t a, std::uint32_t b, bool adds) {
  const auto described = [](std::uint32_t address) {
    constexpr std::uint64_t swizzles_128_bytes = std::uint64_t{1} << 62;
    constexpr std::uint64_t eight_lines_apart = std::uint64_t{8 * 128 / 16} << 32;
    return swizzles_128_bytes | eight_lines_apart | (address & 0x3FFFF) / 16;
  };
  if constexpr (OfHalves) {
    asm volatile(
        "{.reg .pred adds; setp.ne.b32 adds, %130, 0; "
        "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 " WEFT_SUM_NAMES ", %128, %129, adds, 1, 1, 0, 0;}"
        : WEFT_64_SUMS(0), WEFT_64_SUMS(64)
        : "l"(described(a)), "l"(described(b)), "r"(int{adds}));
  } else {
    asm volatile(
        "{.reg .pred adds; setp.ne.b32 adds, %130, 0; wgmma.mma_async.sync.aligned.m64n256k32.s32.s8.s8 " WEFT_SUM_NAMES
        ", %128, %129, adds;}"
        : WEFT_64_SUMS(0), WEFT_64_SUMS(64)
        : "l"(described(a)), "l"(described(b)), "r"(int{adds}));
  }
}

__device__ __forceinline__ void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

/// Ends a group of products, and waits for the group before it.
__device__ __forceinline__ void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

__device__ __forceinline__ void finish_products(WarpGroupSums& sums) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" : WEFT_64_SUMS(0), WEFT_64_SUMS(64)::"memory");
}

/// With rounding to the nearest, and without waiting for the old values.
__device__ __forceinline__ void add_two_floats(void* to, std::uint32_t first, std::uint32_t second) {
  asm volatile("red.global.add.v2.f32 [%0], {%1, %2};" ::"l"(to), "f"(__uint_as_float(first)),
               "f"(__uint_as_float(second))
               : "memory");
}

}  // namespace weft::blas::detail
