#pragma once

#include <cstdint>
#include <weft/detail/exec/paths.hpp>

namespace test {

/// While it lives, each chooser takes a valid path that the seed picks, whatever the size of the problem.
weft::detail::ForcedPaths random_paths(std::uint64_t seed);

/// The same in each fourth trial of a sweep. In the others the choosers have their way.
weft::detail::ForcedPaths paths_of_trial(int trial);

/// While it lives, triangles and factors are halved, and each product is split into narrow pieces that can be. With
/// `has_vendor`, the vendor's GEMM takes the place of weft's kernels, as it does on older cards.
weft::detail::ForcedPaths split_paths(bool has_vendor = false);

/// Makes a run of all tests fail if a chooser lists a path that no test takes.
void require_each_path();

}  // namespace test
