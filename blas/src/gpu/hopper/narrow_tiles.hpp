#pragma once

// The narrow GEMMs of a split product, in one launch of weft's own kernel. Unlike cuBLAS's it obeys a condition, skips
// the tiles outside a triangle, and stores a residue in one byte. It needs the target sm_90a, which Kokkos does not
// compile for, so its file includes nothing of Kokkos's.

#include <cuda_runtime_api.h>

#include <cstdint>

namespace weft::blas::detail {

enum class NarrowKind {
  Halves,   ///< into floats, with two neighbouring columns interleaved
  Bytes,    ///< into 32-bit integers, likewise
  Residues  ///< bytes into bytes, with four columns interleaved
};

struct NarrowTiles {
  /// Of the part of the sums that one cluster of two teams computes.
  static constexpr int side = 256;
  static constexpr int step_bytes = 128;
  static constexpr int max_tiles = 1024;
  static constexpr int max_layers = 32;

  /// Each chunk of each plane is a layer of lines.
  struct Panel {
    const void* data;
    std::int64_t line_bytes;
    std::int64_t layer_bytes;
  };
  struct Tile {
    std::uint8_t row;
    std::uint8_t col;
  };

  Panel a, b;
  void* sums;
  int m, n;  ///< multiples of half a side
  int planes;
  int chunks;
  int tiles;
  bool accumulates;
  const int* condition;
  int steps[max_layers];   ///< of each chunk
  int moduli[max_layers];  ///< of each plane
  Tile order[max_tiles];   ///< the tiles of a plane that are wanted
};

/// How many clusters the current device runs at once, or 0 if it cannot run this kernel.
int narrow_clusters();

cudaError_t launch_narrow_tiles(NarrowKind kind, const NarrowTiles& work, int clusters, cudaStream_t stream);

}  // namespace weft::blas::detail
