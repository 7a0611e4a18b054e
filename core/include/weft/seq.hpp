#pragma once

#include <weft/config.hpp>

namespace weft {

/// The type of `seq`.
struct Sequential {};
/// Stands in for an instance or a team where the calling thread does all the work.
WEFT_GLOBAL_CONSTANT Sequential seq{};

}  // namespace weft
