#pragma once

#include <cstdint>

namespace weft {

/// The type of every index, extent and offset.
using index_t = std::int64_t;

}  // namespace weft
