#pragma once

namespace weft {

/// Frees the workspace that weft keeps between calls, once the queued work that uses it has ended.
/// Kokkos::finalize does the same.
void release_workspace();

}  // namespace weft
