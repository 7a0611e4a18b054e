// Starts Kokkos at the first call, and ends it after the last.

#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <mutex>
#include <shared_mutex>
#include <sstream>
#include <stdexcept>
#include <weft/detail/exec/lease.hpp>
#include <weft/workspace.hpp>

#include "gpu/streams.hpp"

namespace weft::python {
namespace {

std::shared_mutex running;
std::atomic<bool> has_stopped = false;
std::atomic<pid_t> started_in = 0;
const pid_t imported_in = getpid();
int own_gpu = 0;
bool is_single_threaded = false;

struct NoMemory : std::bad_alloc {
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): a copy, which keeps the message
  explicit NoMemory(const detail::OutOfMemory& error) : cause(error) {}
  const char* what() const noexcept override { return cause.what(); }
  detail::OutOfMemory cause;
};

/// A fork keeps neither OpenMP's threads nor CUDA's context.
bool is_in_fork() { return started_in != 0 && started_in != getpid(); }

/// Whether this process is a copy of another, perhaps from before weft's import. Any library may have started OpenMP's
/// threads there, and GCC's runtime would wait for them here for ever.
bool is_forked() {
  constexpr unsigned forked_without_exec = 0x40;  // PF_FORKNOEXEC, among the flags of proc(5)
  constexpr int fields_before_flags = 6;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  for (int k = 0; k < fields_before_flags; ++k) fields >> line;
  unsigned flags = 0;
  fields >> flags;
  return imported_in != getpid() || (flags & forked_without_exec) != 0;
}

void start([[maybe_unused]] const std::optional<Stream>& stream) {
  const std::scoped_lock alone(running);
  if (started_in != 0 || has_stopped) return;
  auto settings = Kokkos::InitializationSettings().set_disable_warnings(true);
  is_single_threaded = is_forked();
  if (is_single_threaded) {
    omp_set_num_threads(1);
    settings.set_num_threads(1);
  }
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
  const gpu::KeepDevice keep;
  if (started_in == 0) start(call.stream);
  const auto lock = enter();
  if (call.stream && call.stream->gpu != own_gpu) {
    throw std::invalid_argument("weft runs on GPU " + std::to_string(own_gpu) + ", and the arrays are on GPU " +
                                std::to_string(call.stream->gpu));
  }
  if (is_single_threaded) omp_set_num_threads(1);  // for the host BLAS, on each thread that calls
  try {
    return call.stream ? gpu::run_in_order(routine, call) : routine.run(call);
  } catch (const detail::OutOfMemory& error) {
    throw NoMemory(error);
  }
}

#ifndef KOKKOS_ENABLE_CUDA
gpu::KeepDevice::KeepDevice() = default;
gpu::KeepDevice::~KeepDevice() = default;
Outcome gpu::run_in_order(const Routine& routine, Call& call) { return routine.run(call); }
bool is_capturing(std::uintptr_t /*stream*/) { return false; }
std::function<bool()> watch(const Stream& /*stream*/) {
  return [] { return true; };
}
#endif

void release_workspace() {
  const gpu::KeepDevice keep;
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
