#pragma once

namespace test {

/// Records the label of each region that a test reaches. A run of all tests then fails for a label that none reached,
/// for one that is not listed, and for a path in weft's sources that no listed label has. Call it before Kokkos starts.
void watch_labels();

}  // namespace test
