#include "gpu/streams.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <weft/detail/exec/queue.hpp>
#include <weft/detail/gpu/errors.hpp>

namespace weft::python {
namespace {

using detail::check_cuda;

__global__ void probe() {}

cudaStream_t handle_of(const Stream& stream) { return reinterpret_cast<cudaStream_t>(stream.handle); }

bool is_capturing(const Stream& stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(handle_of(stream), &status));
  return status != cudaStreamCaptureStatusNone;
}

}  // namespace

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
  check_cuda(cudaSetDevice(stream.gpu));  // which gives a new thread its context
  const std::scoped_lock lock(mutex);
  if (!instances.contains(stream.handle) && is_capturing(stream)) {
    throw std::runtime_error("weft allocates at its first call on a stream, so make one there before a capture");
  }
  return instances.try_emplace(stream.handle, handle_of(stream)).first->second;
}

std::function<bool()> watch(const Stream& stream) {
  if (is_capturing(stream)) return [] { return true; };
  cudaEvent_t made = nullptr;
  check_cuda(cudaEventCreateWithFlags(&made, cudaEventDisableTiming));
  const std::shared_ptr<CUevent_st> event(made, cudaEventDestroy);
  check_cuda(cudaEventRecord(made, handle_of(stream)));
  return [event] {
    const detail::OutsideCapture outside;
    return cudaEventQuery(event.get()) != cudaErrorNotReady;
  };
}

}  // namespace weft::python
