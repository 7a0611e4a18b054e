// A device that weft knows only through Kokkos: nothing is captured, and to wait is to fence.

#include "core/src/device_queue.hpp"

namespace weft::detail {

bool is_capturing(const Device& /*exec*/) { return false; }

int device_number(const Device& /*exec*/) { return 0; }

void wait_on_device(const Device& /*waiter*/, const Device& producer) { producer.fence(for_tools("weft::wait_for")); }

OutsideCapture::OutsideCapture() = default;
OutsideCapture::~OutsideCapture() = default;

QueueId queue_of(const Device& exec) { return {0, Kokkos::Tools::Experimental::device_id(exec)}; }

std::weak_ptr<void> life_of_graph(const Device& /*exec*/) { return {}; }

struct LastUse::State {
  Device exec;
};

LastUse::LastUse(const Device& exec) : m_state(std::make_unique<State>(State{exec})) {}
LastUse::~LastUse() = default;

void LastUse::begin(const Device& exec) { m_state->exec = exec; }
bool LastUse::end() noexcept { return true; }
bool LastUse::is_running() const { return false; }
void LastUse::wait() const { m_state->exec.fence(for_tools("weft::workspace")); }

}  // namespace weft::detail
