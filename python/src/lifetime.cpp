// Starts Kokkos at the first call, and ends it after the last.

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <weft/workspace.hpp>

#include "gpu/streams.hpp"

namespace weft::python {
namespace {

std::shared_mutex running;
std::atomic<bool> has_stopped = false;
std::atomic<pid_t> started_in = 0;
int own_gpu = 0;

/// A fork keeps neither OpenMP's threads nor CUDA's context.
bool is_in_fork() { return started_in != 0 && started_in != getpid(); }

void start([[maybe_unused]] const std::optional<Stream>& stream) {
  const std::scoped_lock alone(running);
  if (started_in != 0 || has_stopped) return;
  auto settings = Kokkos::InitializationSettings().set_disable_warnings(true);
  if constexpr (gpu::is_built) settings.set_device_id(own_gpu = gpu::choose(stream));
  Kokkos::initialize(settings);
  started_in = getpid();
}

std::shared_lock<std::shared_mutex> enter() {
  if (is_in_fork()) {
    throw std::runtime_error("weft cannot run in a fork of a process that has called it; start processes by \"spawn\"");
  }
  // Asked before the lock too, so that a stream of calls cannot keep `stop` waiting.
  if (!has_stopped) {
    std::shared_lock lock(running);
    if (!has_stopped) return lock;
  }
  throw std::runtime_error("weft has ended with the interpreter");
}

}  // namespace

Outcome run(const Routine& routine, Call& call) {
  if (call.stream && !gpu::is_built) {
    throw std::invalid_argument("this weft was built without CUDA, so each array must be on the host");
  }
  if (started_in == 0) start(call.stream);
  const auto lock = enter();
  if (call.stream && call.stream->gpu != own_gpu) {
    throw std::invalid_argument("weft runs on GPU " + std::to_string(own_gpu) + ", and the arrays are on GPU " +
                                std::to_string(call.stream->gpu));
  }
  return routine.run(call);
}

#ifndef KOKKOS_ENABLE_CUDA
std::function<bool()> watch(const Stream& /*stream*/) {
  return [] { return true; };
}
#endif

void release_workspace() {
  const auto lock = enter();
  weft::release_workspace();
}

void stop() {
  if (is_in_fork()) return;
  has_stopped = true;
  const std::scoped_lock alone(running);
  if (started_in != 0) Kokkos::finalize();
}

const char* backend() { return gpu::is_built ? "cuda" : "openmp"; }

}  // namespace weft::python
