#pragma once

#include <thrust/execution_policy.h>

#include "common.hpp"

namespace perf {

/// Thrust at its best: on weft's stream, with no needless synchronisation, and with temporaries that cost nothing.
class ThrustPolicy {
 public:
  using value_type = char;

  auto operator()() {
    m_used = 0;
    return thrust::cuda::par_nosync(*this).on(Kokkos::Cuda().cuda_stream());
  }

  char* allocate(std::ptrdiff_t bytes) {
    char* block = m_arena.data() + m_used;
    m_used += weft::detail::round_up(bytes, 256);
    if (m_used > arena_bytes) throw std::bad_alloc();
    return block;
  }
  void deallocate(char* /*block*/, std::size_t /*bytes*/) {}

 private:
  static constexpr index_t arena_bytes = index_t{1} << 28;
  Kokkos::View<char*, Kokkos::Cuda> m_arena{"thrust", arena_bytes};
  index_t m_used = 0;
};

}  // namespace perf
