#include <weft/detail/gpu/runtime.hpp>

#include "core/src/device_queue.hpp"

namespace weft::detail {
namespace {

/// An untimed event, which can be recorded on the streams of one device.
class Event {
 public:
  explicit Event(int device) {
    check_runtime(WEFT_RUNTIME(SetDevice)(device));
    check_runtime(WEFT_RUNTIME(EventCreateWithFlags)(&m_event, WEFT_RUNTIME(EventDisableTiming)));
  }
  ~Event() { static_cast<void>(WEFT_RUNTIME(EventDestroy)(m_event)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  WEFT_RUNTIME(Event_t) get() const { return m_event; }

 private:
  WEFT_RUNTIME(Event_t) m_event = nullptr;
};

struct Capture {
  WEFT_RUNTIME(StreamCaptureStatus) status = WEFT_RUNTIME(StreamCaptureStatusNone);
  unsigned long long id = 0;
  WEFT_RUNTIME(Graph_t) graph = nullptr;

  explicit Capture(const Device& exec) { check_runtime(get_capture(exec, &status, &id, &graph)); }
  bool is_on() const { return status != WEFT_RUNTIME(StreamCaptureStatusNone); }
};

int exchange_capture_mode(int mode) {
  auto exchanged = static_cast<WEFT_RUNTIME(StreamCaptureMode)>(mode);
  static_cast<void>(WEFT_RUNTIME(ThreadExchangeStreamCaptureMode)(&exchanged));
  return exchanged;
}

}  // namespace

bool is_capturing(const Device& exec) { return Capture(exec).is_on(); }

int device_number(const Device& exec) { return device_of(exec); }

void wait_on_device(const Device& waiter, const Device& producer) {
  const Event produced(device_of(producer));
  check_runtime(WEFT_RUNTIME(EventRecord)(produced.get(), stream_of(producer)));
  check_runtime(WEFT_RUNTIME(SetDevice)(device_of(waiter)));
  check_runtime(WEFT_RUNTIME(StreamWaitEvent)(stream_of(waiter), produced.get()));
}

OutsideCapture::OutsideCapture() : m_previous_mode(exchange_capture_mode(WEFT_RUNTIME(StreamCaptureModeRelaxed))) {}
OutsideCapture::~OutsideCapture() { exchange_capture_mode(m_previous_mode); }

QueueId queue_of(const Device& exec) {
  // A stream's id cannot be asked for during a capture.
  if (const Capture capture(exec); capture.is_on()) {
    return {device_of(exec), reinterpret_cast<std::uintptr_t>(stream_of(exec)), capture.id + 1};
  }
  unsigned long long stream = 0;
  check_runtime(get_queue_id(exec, &stream));
  return {device_of(exec), stream};
}

std::weak_ptr<void> life_of_graph(const Device& exec) {
  using Life = std::shared_ptr<void>;
  const Life life = std::make_shared<char>();
  const WEFT_RUNTIME(HostFn_t) end_life = [](void* held) { delete static_cast<Life*>(held); };
  WEFT_RUNTIME(UserObject_t) object = nullptr;
  check_runtime(
      WEFT_RUNTIME(UserObjectCreate)(&object, new Life(life), end_life, 1, WEFT_RUNTIME(UserObjectNoDestructorSync)));
  check_runtime(WEFT_RUNTIME(GraphRetainUserObject)(Capture(exec).graph, object, 1, WEFT_RUNTIME(GraphUserObjectMove)));
  return life;
}

struct LastUse::State {
  Event event;
  WEFT_RUNTIME(Stream_t) stream = nullptr;
  explicit State(int device) : event(device) {}
};

LastUse::LastUse(const Device& exec) : m_state(std::make_unique<State>(device_of(exec))) {}
LastUse::~LastUse() = default;

void LastUse::begin(const Device& exec) { m_state->stream = stream_of(exec); }
bool LastUse::end() noexcept {
  return WEFT_RUNTIME(EventRecord)(m_state->event.get(), m_state->stream) == WEFT_RUNTIME(Success);
}

bool LastUse::is_running() const {
  const OutsideCapture outside;
  return WEFT_RUNTIME(EventQuery)(m_state->event.get()) != WEFT_RUNTIME(Success);
}

void LastUse::wait() const {
  const OutsideCapture outside;
  static_cast<void>(WEFT_RUNTIME(EventSynchronize)(m_state->event.get()));
}

}  // namespace weft::detail
