#pragma once

// What the package asks of CUDA. A build without it has only the declarations.

#include <weft/detail/exec/spaces.hpp>

#include "routine.hpp"

namespace weft::python::gpu {

inline constexpr bool is_built = !detail::is_host<detail::Device>;

/// The GPU that Kokkos should start on: the one named, or the thread's current one. Throws where Kokkos would abort.
int choose(const std::optional<Stream>& stream);

const detail::Device& instance_on(const Stream& stream);

}  // namespace weft::python::gpu
