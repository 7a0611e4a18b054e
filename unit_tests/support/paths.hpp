#pragma once

#include <cstdint>
#include <weft/detail/exec/paths.hpp>

namespace test {

/// While it lives, each chooser takes a valid path that the seed picks, whatever the size of the problem.
weft::detail::ForcedPaths random_paths(std::uint64_t seed);

/// Makes a run of all tests fail if a chooser lists a path that no test takes.
void require_each_path();

}  // namespace test
