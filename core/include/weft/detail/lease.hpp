#pragma once

#include <cstddef>
#include <weft/detail/arithmetic.hpp>
#include <weft/detail/spaces.hpp>
#include <weft/index.hpp>

namespace weft::detail {

enum class Memory {
  Own,         ///< that of the execution space
  HostVisible  ///< reachable by the host and the execution space alike
};

/// A block of the workspace pool, held for one call. Work queued on `exec` before the lease ends may use the block.
/// The host may write a HostVisible block only after a fence, since earlier work on `exec` may still be using it.
class Lease {
 public:
  /// Blocks start at a multiple of this, and parts of a block should.
  static constexpr index_t alignment = 64;

  template <class Exec>
  Lease([[maybe_unused]] const Exec& exec, index_t bytes, [[maybe_unused]] Memory memory = Memory::Own) {
    if (bytes == 0) return;
    if constexpr (is_cuda<Exec>) {
      acquire(exec, bytes, memory);
    } else {
      acquire(bytes);
    }
  }
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  template <class T>
  T* as(index_t byte_offset = 0) const {
    return reinterpret_cast<T*>(m_data + byte_offset);
  }

  struct Block;

 private:
  void acquire(index_t bytes);
#ifdef KOKKOS_ENABLE_CUDA
  void acquire(const Kokkos::Cuda& exec, index_t bytes, Memory memory);
  cudaStream_t m_stream = nullptr;
#endif
  Block* m_block = nullptr;
  std::byte* m_data = nullptr;
};

}  // namespace weft::detail
