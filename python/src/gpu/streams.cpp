#include "gpu/streams.hpp"

#include <cuda.h>

#include <map>
#include <memory>
#include <mutex>
#include <weft/detail/exec/queue.hpp>
#include <weft/detail/gpu/runtime.hpp>

namespace weft::python {
namespace {

using detail::check_runtime;

__global__ void probe() {}

cudaStream_t handle_of(std::uintptr_t stream) { return reinterpret_cast<cudaStream_t>(stream); }

std::shared_ptr<CUevent_st> event_after(std::uintptr_t stream) {
  cudaEvent_t made = nullptr;
  check_runtime(cudaEventCreateWithFlags(&made, cudaEventDisableTiming));
  std::shared_ptr<CUevent_st> event(made, cudaEventDestroy);
  check_runtime(cudaEventRecord(made, handle_of(stream)));
  return event;
}

void wait_for(std::uintptr_t waiter, std::uintptr_t producer) {
  check_runtime(cudaStreamWaitEvent(handle_of(waiter), event_after(producer).get()));
}

}  // namespace

bool is_capturing(std::uintptr_t stream) {
  // The default stream cannot be captured, and to ask it is an error while another is.
  if (stream == 0 || handle_of(stream) == cudaStreamLegacy) return false;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_runtime(cudaStreamIsCapturing(handle_of(stream), &status));
  return status != cudaStreamCaptureStatusNone;
}

// By contexts, since cudaSetDevice would make one on a GPU that the thread has never used.
gpu::KeepDevice::KeepDevice() {
  CUcontext context = nullptr;
  if (cuCtxGetCurrent(&context) == CUDA_SUCCESS) m_context = context;
}

gpu::KeepDevice::~KeepDevice() {
  // A thread without a context has GPU 0 as its current one.
  CUdevice device = 0;
  if (cuCtxGetDevice(&device) == CUDA_SUCCESS && (m_context != nullptr || device != 0))
    cuCtxSetCurrent(static_cast<CUcontext>(m_context));
}

Outcome gpu::run_in_order(const Routine& routine, Call& call) {
  if (call.other_streams.empty()) return routine.run(call);
  instance_on(*call.stream);
  const std::uintptr_t own = call.stream->handle;
  // A graph cannot wait for work outside it, and a stream that joins a capture must rejoin the one that it came from.
  if (is_capturing(own)) std::erase_if(call.other_streams, std::not_fn(is_capturing));
  for (const std::uintptr_t other : call.other_streams) wait_for(own, other);
  const auto rejoin = [&] {
    for (const std::uintptr_t other : call.other_streams) {
      if (!call.has_named_stream || is_capturing(other)) wait_for(other, own);
    }
  };
  Outcome outcome;
  try {
    outcome = routine.run(call);
  } catch (...) {
    rejoin();
    throw;
  }
  rejoin();
  return outcome;
}

int gpu::choose(const std::optional<Stream>& stream) {
  int number = stream ? stream->gpu : 0;
  cudaFuncAttributes attributes{};
  cudaError_t status = stream ? cudaSetDevice(number) : cudaGetDevice(&number);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe);
  if (status == cudaSuccess) return number;
  cudaGetLastError();
  throw std::runtime_error(std::string("weft was built for CUDA, and finds no GPU that it can run on: ") +
                           cudaGetErrorString(status) + ". To do without one, install it with WEFT_BACKEND=openmp");
}

const detail::Device& gpu::instance_on(const Stream& stream) {
  // An instance takes long to make. None is destroyed, since that uses its stream, which its owner may have ended.
  static auto& instances = *new std::map<std::uintptr_t, Kokkos::Cuda>;
  static std::mutex mutex;
  check_runtime(cudaSetDevice(stream.gpu));  // which gives a new thread its context
  const std::scoped_lock lock(mutex);
  if (!instances.contains(stream.handle) && is_capturing(stream.handle)) {
    throw std::runtime_error("weft allocates at its first call on a stream, so make one there before a capture");
  }
  const detail::OutsideCapture outside;
  return instances.try_emplace(stream.handle, handle_of(stream.handle)).first->second;
}

std::function<bool()> watch(const Stream& stream) {
  const gpu::KeepDevice keep;
  check_runtime(cudaSetDevice(stream.gpu));
  if (is_capturing(stream.handle)) return [] { return true; };
  return [event = event_after(stream.handle)] {
    const detail::OutsideCapture outside;
    return cudaEventQuery(event.get()) != cudaErrorNotReady;
  };
}

}  // namespace weft::python
