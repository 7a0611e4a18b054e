#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <mutex>
#include <new>
#include <set>
#include <string>
#include <vector>

namespace test {

/// What Kokkos Tools report while an object of this class lives.
class ToolEvents {
 public:
  std::vector<std::string> kernels;
  std::vector<std::string> regions;
  std::vector<std::string> allocations;
  std::vector<std::string> fences;
  std::set<std::uint32_t> kernel_devices;
  std::set<std::uint32_t> fence_devices;
  std::int64_t live_bytes = 0;  ///< of weft's workspace
  std::int64_t max_bytes = 0;

  ToolEvents() {
    namespace tools = Kokkos::Tools::Experimental;
    current = this;
    tools::set_begin_parallel_for_callback(on_kernel);
    tools::set_begin_parallel_reduce_callback(on_kernel);
    tools::set_begin_parallel_scan_callback(on_kernel);
    tools::set_push_region_callback([](const char* name) { current->regions.emplace_back(name); });
    tools::set_begin_fence_callback([](const char* name, std::uint32_t device, std::uint64_t* /*id*/) {
      if (is_from_tools(name)) return;
      const std::scoped_lock lock(fencing);
      current->fences.emplace_back(name);
      current->fence_devices.insert(device);
    });
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* name, const void*, std::uint64_t bytes) {
          if (bytes > 0) current->allocations.emplace_back(name);  // Kokkos reports an empty one for each team kernel
          current->count(name, static_cast<std::int64_t>(bytes));
        });
    tools::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* name, const void*, std::uint64_t bytes) {
          current->count(name, -static_cast<std::int64_t>(bytes));
        });
  }
  ~ToolEvents() { Kokkos::Tools::Experimental::set_callbacks({}); }
  ToolEvents(const ToolEvents&) = delete;
  ToolEvents& operator=(const ToolEvents&) = delete;

  bool has_region(const std::string& text) const {
    return std::any_of(regions.begin(), regions.end(),
                       [&](const std::string& name) { return name.find(text) != std::string::npos; });
  }

 private:
  static inline ToolEvents* current = nullptr;
  /// In Kokkos 4.5, each thread of an OpenMP instance fences as the instance is destroyed.
  static inline std::mutex fencing;

  /// Kokkos fences around each kernel for a tool's sake, and Threads as a part of each launch.
  static bool is_from_tools(const std::string& name) {
    return name.starts_with("Kokkos::Tools::") || name.starts_with("Kokkos::ThreadsInternal::fence");
  }

  static void on_kernel(const char* name, std::uint32_t device, std::uint64_t* /*id*/) {
    current->kernels.emplace_back(name);
    current->kernel_devices.insert(device);
  }

  void count(const std::string& name, std::int64_t bytes) {
    if (name != "weft::workspace") return;
    live_bytes += bytes;
    max_bytes = std::max(max_bytes, live_bytes);
  }
};

/// While it lives, weft's workspace gets only so many allocations, and the next one throws.
class ScarceMemory {
 public:
  /// `Once` is as Kokkos reports a full memory, and lets the later allocations succeed.
  enum class Failure { Lasting, Once };

  explicit ScarceMemory(int granted, Failure kind = Failure::Lasting) {
    left = granted;
    failure = kind;
    Kokkos::Tools::Experimental::set_allocate_data_callback(on_allocation);
  }
  ~ScarceMemory() { Kokkos::Tools::Experimental::set_callbacks({}); }
  ScarceMemory(const ScarceMemory&) = delete;
  ScarceMemory& operator=(const ScarceMemory&) = delete;

 private:
  static inline int left = 0;
  static inline Failure failure = Failure::Lasting;

  /// Kokkos has allocated by the time that it calls this.
  static void on_allocation(Kokkos::Tools::SpaceHandle handle, const char* label, const void* data,
                            std::uint64_t bytes) {
    if (std::string(label) != "weft::workspace" || left-- > 0) return;
    const auto free_in = [&](const auto& space) {
      if (std::string(space.name()) == handle.name) space.deallocate(label, const_cast<void*>(data), bytes);
    };
    free_in(Kokkos::HostSpace());
    if constexpr (!std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>) {
      free_in(Kokkos::DefaultExecutionSpace::memory_space());
      free_in(Kokkos::SharedHostPinnedSpace());
    }
    if (failure == Failure::Lasting) throw std::bad_alloc();
    left = std::numeric_limits<int>::max();
    throw std::runtime_error("the memory is full");
  }
};

}  // namespace test
