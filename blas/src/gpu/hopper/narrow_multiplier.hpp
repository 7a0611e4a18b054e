#pragma once

// Gives the narrow GEMMs of a split product to weft's own kernel.

#include <map>
#include <mutex>
#include <vector>
#include <weft/detail/gpu/launch.hpp>

#include "blas/src/generic/split/narrow_gemm.hpp"
#include "blas/src/gpu/hopper/narrow_tiles.hpp"

namespace weft::blas::detail {

class HopperMultiplier {
 public:
  /// The kernel reduces each sum of a format that has moduli.
  template <class Format>
  using Sum = std::conditional_t<(Format::planes > 1), std::int8_t, typename Format::Sum>;
  template <class Format>
  static constexpr int interleaved = Format::planes > 1 ? 4 : 2;
  static constexpr bool skips_tiles = true;
  static constexpr bool takes_compact = true;

  static bool runs_on(const Kokkos::Cuda& exec) { return clusters_of(exec) != 0; }

  explicit HopperMultiplier(const Kokkos::Cuda& exec) : m_exec(exec) {}

  /// The GEMMs are the chunks of one product.
  template <class Format, class Piece>
  void operator()([[maybe_unused]] const Format& format,
                  const std::vector<NarrowGemm<Piece, Sum<Format>>>& gemms) const {
    if (gemms.empty()) return;
    const auto& first = gemms.front();
    const auto panel = [](const auto& of) {
      return NarrowTiles::Panel{of.data, bytes_of<Piece>(of.leading), bytes_of<Piece>(of.plane_step)};
    };
    NarrowTiles work{};
    work.a = panel(first.a);
    work.b = panel(first.b);
    work.sums = first.sums.data;
    work.m = static_cast<int>(first.m);
    work.n = static_cast<int>(first.n);
    work.planes = Format::planes;
    work.accumulates = first.accumulates;
    work.condition = LaunchCondition::current();
    for (const auto& gemm : gemms)
      work.steps[work.chunks++] = static_cast<int>(bytes_of<Piece>(gemm.k) / work.step_bytes);
    NarrowKind kind = sizeof(Piece) == 1 ? NarrowKind::Bytes : NarrowKind::Halves;
    if constexpr (Format::planes > 1) {
      kind = NarrowKind::Residues;
      for (int plane = 0; plane < Format::planes; ++plane) work.moduli[plane] = format.modulus(plane);
    }
    list_tiles(first, work);
    const KernelEvent event("weft::blas::narrow_tiles", m_exec);
    check_runtime(cudaSetDevice(m_exec.cuda_device()));
    check_runtime(launch_narrow_tiles(kind, work, clusters_of(m_exec), m_exec.cuda_stream()));
  }

 private:
  static int clusters_of(const Kokkos::Cuda& exec) {
    static std::mutex mutex;
    static auto& of_device = *new std::map<int, int>;  // a call may come from the destructor of a static object
    const std::scoped_lock lock(mutex);
    const auto [found, is_new] = of_device.try_emplace(exec.cuda_device());
    if (is_new) {
      const OutsideCapture outside;
      check_runtime(cudaSetDevice(exec.cuda_device()));
      found->second = narrow_clusters();
    }
    return found->second;
  }

  /// The tiles that run at once make a square, whose lines the L2 cache holds.
  static void list_tiles(const auto& gemm, NarrowTiles& work) {
    constexpr index_t side = NarrowTiles::side;
    constexpr index_t together = 8;
    const index_t rows = ceil_div(gemm.m, side);
    for (index_t top = 0; top < rows; top += together) {
      for (index_t col = 0; col * side < gemm.n; ++col) {
        for (index_t row = top; row < min(rows, top + together); ++row) {
          if (gemm.wants(part_of(gemm.m, side, row), part_of(gemm.n, side, col)))
            work.order[work.tiles++] = {static_cast<std::uint8_t>(row), static_cast<std::uint8_t>(col)};
        }
      }
    }
  }

  const Kokkos::Cuda& m_exec;
};

}  // namespace weft::blas::detail
