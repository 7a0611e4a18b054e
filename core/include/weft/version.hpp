#pragma once

// CMakeLists.txt reads the project's version from these three lines.
/// @{
/// A part of the version.
#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 4
#define WEFT_VERSION_PATCH 0
/// @}

/// For the preprocessor, in the form of KOKKOS_VERSION: 0.4.0 is 400.
#define WEFT_VERSION (WEFT_VERSION_MAJOR * 10000 + WEFT_VERSION_MINOR * 100 + WEFT_VERSION_PATCH)
