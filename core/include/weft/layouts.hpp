#pragma once

#include <Kokkos_Core.hpp>

namespace weft {

/// Structure of arrays: a column for each field.
using SoA = Kokkos::LayoutLeft;

/// Array of structures: exactly an array of the user's struct.
using AoS = Kokkos::LayoutRight;

/// Blocks of `Width` records, each block a small structure of arrays.
template <int Width>
struct AoSoA {
  static_assert(Width > 0, "weft: the width of an AoSoA must be positive");
  static constexpr int width = Width;  ///< the records of a block
};

namespace detail {
template <class Layout>
inline constexpr bool is_aosoa = false;
template <int Width>
inline constexpr bool is_aosoa<AoSoA<Width>> = true;
}  // namespace detail

}  // namespace weft
