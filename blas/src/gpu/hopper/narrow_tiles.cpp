// A team has two warp groups that multiply, each 64 rows of a tile of 128 x 256, and one thread that feeds them through
// a ring of stages in shared memory. The two teams of a cluster share their columns. Each cluster lives as long as the
// kernel, so that the loads of its next tile overlap the stores of this one.

#include "blas/src/gpu/hopper/narrow_tiles.hpp"

#include <algorithm>

#include "blas/src/gpu/hopper/narrow_instructions.hpp"

namespace weft::blas::detail {
namespace {

constexpr int cluster_size = 2;
constexpr int box_lines = NarrowTiles::side / cluster_size;
constexpr int box_bytes = box_lines * NarrowTiles::step_bytes;
/// A box of A, and two of B. Four stages fill the shared memory.
constexpr int stage_bytes = 3 * box_bytes;
constexpr int stages = 4;
/// The swizzle repeats at this distance. The barriers lie after the stages.
constexpr int stage_alignment = 1024;
constexpr int shared_bytes = stage_alignment + stages * (stage_bytes + 2 * 8);
constexpr int multiplying_warps = 8;
/// The feeding thread has a warp group too, which gives most of its registers to the others.
constexpr int threads = 32 * (multiplying_warps + 4);

/// One thread's place in the ring.
class Ring {
 public:
  __device__ explicit Ring(const void* shared)
      : m_start((static_cast<std::uint32_t>(__cvta_generic_to_shared(shared)) + stage_alignment - 1) / stage_alignment *
                stage_alignment) {}

  __device__ std::uint32_t box(int number) const { return m_start + stage() * stage_bytes + number * box_bytes; }
  __device__ PhasedBarrier filled() const { return {m_start + stages * stage_bytes + 16 * stage()}; }
  __device__ PhasedBarrier emptied() const { return {filled().address + 8}; }
  __device__ int lap() const { return static_cast<int>(m_step / stages % 2); }
  __device__ void advance() { ++m_step; }

 private:
  __device__ std::uint32_t stage() const { return m_step % stages; }

  std::uint32_t m_start;
  std::uint32_t m_step = 0;
};

/// Calls `visit(plane, top, left, chunk)` for each product of this team.
template <class Visit>
__device__ __forceinline__ void for_each_product(const NarrowTiles& work, const Visit& visit) {
  const int team = static_cast<int>(blockIdx.x % cluster_size);
  for (int number = blockIdx.x / cluster_size; number < work.planes * work.tiles; number += gridDim.x / cluster_size) {
    const NarrowTiles::Tile tile = work.order[number % work.tiles];
    for (int chunk = 0; chunk < work.chunks; ++chunk)
      visit(number / work.tiles, tile.row * NarrowTiles::side + team * box_lines, tile.col * NarrowTiles::side, chunk);
  }
}

template <NarrowKind Kind>
__device__ __forceinline__ void feed(const NarrowTiles& work, const CUtensorMap& a, const CUtensorMap& b, Ring ring) {
  const int team = static_cast<int>(blockIdx.x % cluster_size);
  for_each_product(work, [&](int plane, int top, int left, int chunk) {
    const int layer = chunk * work.planes + plane;
    for (int step = 0; step < work.steps[chunk]; ++step, ring.advance()) {
      int of_a = step;
      int of_b = step;
      if constexpr (Kind == NarrowKind::Halves) {
        // A line holds low and then high. The thirds are low x high, high x low, and high x high.
        const int third = work.steps[chunk] / 3;
        of_a -= step < 2 * third ? 0 : third;
        of_b += step < third ? third : -third;
      }
      ring.emptied().await(ring.lap() ^ 1);
      ring.filled().arrive_expecting(stage_bytes);
      start_box_copy<false>(ring.box(0), a, of_a * NarrowTiles::step_bytes, top, layer, ring.filled());
      start_box_copy<true>(ring.box(1 + team), b, of_b * NarrowTiles::step_bytes, left + team * box_lines, layer,
                           ring.filled());
    }
  });
}

/// The lane's first row is `row`.
template <NarrowKind Kind>
__device__ __forceinline__ void store(const NarrowTiles& work, const WarpGroupSums& sums, int plane, int row, int left,
                                      bool adds) {
  const int t = threadIdx.x % 4;
  const int columns = work.n - left;
  if constexpr (Kind == NarrowKind::Residues) {
    // A sum is within 2^28 of 0. The offset makes it positive, and the remainder 128 more than a residue.
    const auto modulus = static_cast<std::uint32_t>(work.moduli[plane]);
    const std::uint32_t offset = ((1U << 28) / modulus + 1) * modulus + 128;
    const auto reciprocal = static_cast<std::uint32_t>(((std::uint64_t{1} << 38) + modulus - 1) / modulus);
    const auto remainder = [&](int k) {
      return sums[k] + offset - (__umulhi(sums[k] + offset, reciprocal) >> 6) * modulus;
    };
    const auto pair = [&](int k) { return __byte_perm(remainder(k), remainder(k + 1), 0x40); };
    auto* to = static_cast<std::uint32_t*>(work.sums) +
               (std::int64_t{plane} * work.n / 4 + left / 4 + t / 2 + t % 2 * 2) * work.m + row;
#pragma unroll
    for (int k = 0; k < 128; k += 8, to += 4 * work.m) {
      if (2 * k == box_lines && columns == box_lines) break;
#pragma unroll
      for (int h = 0; h < 2; ++h) {
        // Two lanes trade pairs, so that each has four neighbouring columns.
        const std::uint32_t own = __byte_perm(pair(k + 2 * h), pair(k + 4 + 2 * h), 0x5410);
        to[8 * h] = __byte_perm(own, __shfl_xor_sync(~0U, own, 1), t % 2 == 0 ? 0x5410 : 0x3276) ^ 0x80808080U;
      }
    }
  } else {
    auto* to = static_cast<uint2*>(work.sums) + std::int64_t{left / 2 + t} * work.m + row;
#pragma unroll
    for (int k = 0; k < 128; k += 4, to += 4 * work.m) {
      if (2 * k == box_lines && columns == box_lines) break;
#pragma unroll
      for (int h = 0; h < 2; ++h) {
        if (Kind == NarrowKind::Halves && adds) {
          add_two_floats(to + 8 * h, sums[k + 2 * h], sums[k + 2 * h + 1]);
        } else {
          to[8 * h] = {sums[k + 2 * h], sums[k + 2 * h + 1]};
        }
      }
    }
  }
}

template <NarrowKind Kind>
__device__ __forceinline__ void multiply(const NarrowTiles& work, Ring ring) {
  const int warp = __shfl_sync(~0U, static_cast<int>(threadIdx.x / 32), 0);
  const int lane = threadIdx.x % 32;
  const auto release = [&](PhasedBarrier emptied) {
    if (lane < cluster_size) emptied.arrive_at(lane);
  };
  WarpGroupSums sums = {};
  for_each_product(work, [&](int plane, int top, int left, int chunk) {
    PhasedBarrier last{};
    for (int step = 0; step < work.steps[chunk]; ++step, ring.advance()) {
      ring.filled().await(ring.lap());
      begin_products();
#pragma unroll
      for (int byte = 0; byte < NarrowTiles::step_bytes; byte += 32) {
        start_products<Kind == NarrowKind::Halves>(sums, ring.box(0) + warp / 4 * box_bytes / 2 + byte,
                                                   ring.box(1) + byte, step + byte != 0);
      }
      commit_products();
      if (step != 0) release(last);
      last = ring.emptied();
    }
    finish_products(sums);
    release(last);
    if (top < work.m) store<Kind>(work, sums, plane, top + 16 * warp + lane / 4, left, work.accumulates || chunk != 0);
  });
}

template <NarrowKind Kind>
__global__ __cluster_dims__(cluster_size, 1, 1)
    __launch_bounds__(threads, 1) void run_narrow_tiles(const __grid_constant__ CUtensorMap a,
                                                        const __grid_constant__ CUtensorMap b,
                                                        const __grid_constant__ NarrowTiles work) {
  extern __shared__ char shared[];
  if (work.condition != nullptr && *work.condition == 0) return;
  if (Ring ring(shared); threadIdx.x == 0) {
    for (int stage = 0; stage < stages; ++stage, ring.advance()) {
      ring.filled().initialise(1);
      ring.emptied().initialise(cluster_size * multiplying_warps);
    }
  }
  sync_cluster();
  if (threadIdx.x < 32 * multiplying_warps) {
    take_registers<232>();
    multiply<Kind>(work, Ring(shared));
  } else {
    give_up_registers<40>();
    if (threadIdx.x == 32 * multiplying_warps) feed<Kind>(work, a, b, Ring(shared));
  }
  __syncwarp();
  sync_cluster();  // the other team may still arrive at this one's barriers
}

using Kernel = decltype(&run_narrow_tiles<NarrowKind::Halves>);
constexpr Kernel kernels[] = {run_narrow_tiles<NarrowKind::Halves>, run_narrow_tiles<NarrowKind::Bytes>,
                              run_narrow_tiles<NarrowKind::Residues>};

bool encode(CUtensorMap& map, const NarrowTiles::Panel& panel, int lines, int layers) {
  const cuuint64_t extents[] = {static_cast<cuuint64_t>(panel.line_bytes), static_cast<cuuint64_t>(lines),
                                static_cast<cuuint64_t>(layers)};
  const cuuint64_t strides[] = {static_cast<cuuint64_t>(panel.line_bytes), static_cast<cuuint64_t>(panel.layer_bytes)};
  constexpr cuuint32_t box[] = {NarrowTiles::step_bytes, box_lines, 1};
  constexpr cuuint32_t each_element[] = {1, 1, 1};
  return cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 3, const_cast<void*>(panel.data), extents, strides,
                                box, each_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

}  // namespace

int narrow_clusters() {
  cudaLaunchConfig_t configuration{cluster_size, threads, shared_bytes, nullptr, nullptr, 0};
  int clusters = 0;
  for (const Kernel kernel : kernels) {
    if (cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes) != cudaSuccess ||
        cudaOccupancyMaxActiveClusters(&clusters, kernel, &configuration) != cudaSuccess) {
      cudaGetLastError();
      return 0;
    }
  }
  return clusters;
}

cudaError_t launch_narrow_tiles(NarrowKind kind, const NarrowTiles& work, int clusters, cudaStream_t stream) {
  CUtensorMap a;
  CUtensorMap b;
  const int layers = work.planes * work.chunks;
  if (!encode(a, work.a, work.m, layers) || !encode(b, work.b, work.n, layers)) return cudaErrorInvalidValue;
  void* arguments[] = {&a, &b, const_cast<NarrowTiles*>(&work)};
  const auto teams = static_cast<unsigned>(cluster_size * std::min(clusters, work.planes * work.tiles));
  return cudaLaunchKernel(kernels[static_cast<int>(kind)], teams, threads, arguments, shared_bytes, stream);
}

}  // namespace weft::blas::detail
