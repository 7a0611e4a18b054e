#pragma once

namespace weft {

/// Frees the workspace that weft keeps between calls, once the queued work that uses it has ended.
/// That of a CUDA graph stays while the graph lives. Kokkos::finalize frees all.
void release_workspace();

}  // namespace weft
