#pragma once

#include <optional>
#include <weft/index.hpp>

namespace weft {

/// Frees the workspace that weft keeps between calls, once the queued work that uses it has ended.
/// That of a CUDA graph stays while the graph lives. Kokkos::finalize frees all.
void release_workspace();

/// Sets the most workspace that one call of level 3 or LAPACK takes, for the whole process. No result's bits depend on
/// it. A limit under 256 MiB acts as 256 MiB, and `std::nullopt` restores the default, 1/32 of the device's memory.
void set_workspace_limit(std::optional<index_t> bytes);

}  // namespace weft
