// A hook that is pushed while Kokkos runs its hooks makes the running one run twice, and one that is pushed before
// `main` may meet a list that does not exist yet. So weft joins Kokkos's list of back ends, which says when it starts.

#include "core/src/finalize.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>
#include <weft/detail/exec/lease.hpp>

// That list is internal to Kokkos, whose own sources reach it in this way.
#define KOKKOS_IMPL_PUBLIC_INCLUDE
#include <impl/Kokkos_ExecSpaceManager.hpp>

namespace weft::detail {
namespace {

struct Releases {
  std::mutex mutex;
  std::vector<void (*)()> functions;
};

Releases& releases() {
  // Never destroyed: a program may finalize Kokkos from the destructor of a static object.
  static Releases& instance = *new Releases;
  return instance;
}

constinit std::atomic<bool> finalizing = false;

void release_all() {
  finalizing = true;
  std::unique_lock lock(releases().mutex);
  const auto functions = releases().functions;
  lock.unlock();
  for (const auto release : functions) release();
}

struct Watcher : Kokkos::Impl::ExecSpaceBase {
  void initialize(const Kokkos::InitializationSettings& /*settings*/) override {
    Kokkos::push_finalize_hook(release_all);
  }
  /// For what a later hook has used.
  void finalize() override { release_all(); }
  void static_fence(const std::string& /*label*/) override {}
  void print_configuration(std::ostream& /*out*/, bool /*verbose*/) override {}
};

[[maybe_unused]] const bool is_watching = [] {
  // Back ends end in the order of their names.
  Kokkos::Impl::ExecSpaceManager::get_instance().register_space_factory("000_weft", std::make_unique<Watcher>());
  if (Kokkos::is_initialized()) Kokkos::push_finalize_hook(release_all);  // in a library that was loaded late
  return true;
}();

}  // namespace

bool is_finalizing() { return finalizing; }

void at_finalize(void (*release)()) {
  const std::scoped_lock lock(releases().mutex);
  releases().functions.push_back(release);
}

}  // namespace weft::detail
