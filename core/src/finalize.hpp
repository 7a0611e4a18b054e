#pragma once

namespace weft::detail {

/// Whether `Kokkos::finalize` has run weft's hook.
bool is_finalizing();

}  // namespace weft::detail
