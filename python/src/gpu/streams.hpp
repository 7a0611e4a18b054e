#pragma once

// What the package asks of CUDA. A build without it has only the declarations.

#include <weft/detail/exec/spaces.hpp>

#include "routine.hpp"

namespace weft::python::gpu {

inline constexpr bool is_built = !detail::is_host<detail::Device>;

/// The GPU that Kokkos should start on: the one named, or the thread's current one. Throws where Kokkos would abort.
int choose(const std::optional<Stream>& stream);

const detail::Device& instance_on(const Stream& stream);

/// Runs a routine on its stream, in order with `call.other_streams`.
Outcome run_in_order(const Routine& routine, Call& call);

/// Kokkos makes its own GPU the thread's current one. This puts back the one that the caller had.
class KeepDevice {
 public:
  KeepDevice();
  ~KeepDevice();  // NOLINT(performance-trivially-destructible): not with CUDA
  KeepDevice(const KeepDevice&) = delete;
  KeepDevice& operator=(const KeepDevice&) = delete;

 private:
  [[maybe_unused]] void* m_context = nullptr;
};

}  // namespace weft::python::gpu
