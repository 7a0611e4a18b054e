#pragma once

// What Kokkos Tools see. A label is built only for a tool that reads it, since a string costs an allocation.

#include <Kokkos_Core.hpp>
#include <string>
#include <string_view>
#include <weft/detail/exec/paths.hpp>
#include <weft/detail/exec/spaces.hpp>

namespace weft::detail {

inline std::string for_tools(std::string_view label) {
  return Kokkos::Tools::profileLibraryLoaded() ? std::string(label) : std::string();
}

/// Whether this thread is inside a parallel region, from which a launch on the host space would hang or abort.
template <class Exec>
bool is_nested(const Exec& exec);

/// Kokkos may fence for a tool at each event, which would hang inside a kernel.
template <class Exec>
bool has_events([[maybe_unused]] const Exec& exec) {
  if (!Kokkos::Tools::profileLibraryLoaded()) return false;
  if constexpr (is_host<Exec>) {
    return !detail::is_nested(exec);
  } else {
    return true;
  }
}

/// A profiling region that names a routine and the path that it takes, such as "weft::blas::tpmv[tiles]".
class Region {
 public:
  template <class Exec>
  Region(const Exec& exec, const char* routine, const char* path) : m_is_open(detail::has_events(exec)) {
    if (m_is_open) Kokkos::Profiling::pushRegion(std::string("weft::") + routine + '[' + path + ']');
  }
  template <class Exec, class Path>
  requires std::is_enum_v<Path> Region(const Exec& exec, const char* routine, Path path)
      : Region(exec, routine, detail::label_of(path)) {}
  ~Region() {
    if (m_is_open) Kokkos::Profiling::popRegion();
  }
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

 private:
  bool m_is_open;
};

/// Reports a kernel that runs on an instance, but not through Kokkos's own launch.
class KernelEvent {
 public:
  template <class Exec>
  KernelEvent(std::string_view label, const Exec& exec) : m_is_open(detail::has_events(exec)) {
    if (!m_is_open) return;
    Kokkos::Tools::beginParallelFor(std::string(label), Kokkos::Tools::Experimental::device_id(exec), &m_id);
  }
  ~KernelEvent() {
    if (m_is_open) Kokkos::Tools::endParallelFor(m_id);
  }
  KernelEvent(const KernelEvent&) = delete;
  KernelEvent& operator=(const KernelEvent&) = delete;

 private:
  bool m_is_open;
  std::uint64_t m_id = 0;
};

}  // namespace weft::detail
