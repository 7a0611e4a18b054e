#pragma once

namespace weft {

/// Stands in for an instance or a team where the calling thread does all the work.
struct Sequential {};
/// Pass it by value: device code cannot refer to it.
inline constexpr Sequential seq{};

}  // namespace weft
