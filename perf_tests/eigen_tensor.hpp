#pragma once

#include <array>

#include "contest.hpp"

namespace perf {

using Shape = std::array<index_t, 4>;

/// Eigen's Tensor broadcast on its own thread pool, for rank 2 or 4. The shapes list the fastest-varying extent first.
Entrant eigen_broadcast(const float* in, float* out, int rank, const Shape& extents, const Shape& repeats,
                        int max_threads);

}  // namespace perf
