#include <weft/detail/gpu/errors.hpp>

#include "core/src/device_queue.hpp"

namespace weft::detail {
namespace {

/// An untimed event, which can be recorded on the streams of one device.
class Event {
 public:
  explicit Event(int device) {
    check_cuda(cudaSetDevice(device));
    check_cuda(cudaEventCreateWithFlags(&m_event, cudaEventDisableTiming));
  }
  ~Event() { cudaEventDestroy(m_event); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  cudaEvent_t get() const { return m_event; }

 private:
  cudaEvent_t m_event = nullptr;
};

struct Capture {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;

  explicit Capture(const Device& exec) {
    check_cuda(cudaStreamGetCaptureInfo(exec.cuda_stream(), &status, &id, &graph));
  }
  bool is_on() const { return status != cudaStreamCaptureStatusNone; }
};

int exchange_capture_mode(int mode) {
  auto exchanged = static_cast<cudaStreamCaptureMode>(mode);
  cudaThreadExchangeStreamCaptureMode(&exchanged);
  return exchanged;
}

}  // namespace

bool is_capturing(const Device& exec) { return Capture(exec).is_on(); }

int device_number(const Device& exec) { return exec.cuda_device(); }

void wait_on_device(const Device& waiter, const Device& producer) {
  const Event produced(producer.cuda_device());
  check_cuda(cudaEventRecord(produced.get(), producer.cuda_stream()));
  check_cuda(cudaSetDevice(waiter.cuda_device()));
  check_cuda(cudaStreamWaitEvent(waiter.cuda_stream(), produced.get()));
}

OutsideCapture::OutsideCapture() : m_previous_mode(exchange_capture_mode(cudaStreamCaptureModeRelaxed)) {}
OutsideCapture::~OutsideCapture() { exchange_capture_mode(m_previous_mode); }

QueueId queue_of(const Device& exec) {
  // A stream's id, unlike its handle, is never used again. It cannot be asked for during a capture.
  if (const Capture capture(exec); capture.is_on()) {
    return {exec.cuda_device(), reinterpret_cast<std::uintptr_t>(exec.cuda_stream()), capture.id + 1};
  }
  unsigned long long stream = 0;
  check_cuda(cudaStreamGetId(exec.cuda_stream(), &stream));
  return {exec.cuda_device(), stream};
}

std::weak_ptr<void> life_of_graph(const Device& exec) {
  using Life = std::shared_ptr<void>;
  const Life life = std::make_shared<char>();
  const cudaHostFn_t end_life = [](void* held) { delete static_cast<Life*>(held); };
  cudaUserObject_t object = nullptr;
  check_cuda(cudaUserObjectCreate(&object, new Life(life), end_life, 1, cudaUserObjectNoDestructorSync));
  check_cuda(cudaGraphRetainUserObject(Capture(exec).graph, object, 1, cudaGraphUserObjectMove));
  return life;
}

struct LastUse::State {
  Event event;
  cudaStream_t stream = nullptr;
  explicit State(int device) : event(device) {}
};

LastUse::LastUse(const Device& exec) : m_state(std::make_unique<State>(exec.cuda_device())) {}
LastUse::~LastUse() = default;

void LastUse::begin(const Device& exec) { m_state->stream = exec.cuda_stream(); }
bool LastUse::end() noexcept { return cudaEventRecord(m_state->event.get(), m_state->stream) == cudaSuccess; }

bool LastUse::is_running() const {
  const OutsideCapture outside;
  return cudaEventQuery(m_state->event.get()) != cudaSuccess;
}

void LastUse::wait() const {
  const OutsideCapture outside;
  cudaEventSynchronize(m_state->event.get());
}

}  // namespace weft::detail
