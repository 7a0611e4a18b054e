#pragma once

#include <weft/index.hpp>

namespace weft::blas {

/// How level 3 and the factorisations multiply large matrices.
enum class Arithmetic {
  /// On a GPU's narrow tensor cores wherever that is faster, and as accurate. This is the default.
  Fastest,
  /// In the matrices' own precision.
  Native
};

/// For the whole process, from the next call on.
void set_arithmetic(Arithmetic arithmetic);
/// What was last set.
Arithmetic arithmetic();

/// How often the guard has let a block of a product use the narrow tensor cores.
struct SplitCounts {
  index_t blocks = 0;     ///< that were large enough for the narrow tensor cores
  index_t fell_back = 0;  ///< those of them whose data needed native arithmetic
};

/// Since the process began. The device does the counting, so fence first.
SplitCounts split_counts();

}  // namespace weft::blas
