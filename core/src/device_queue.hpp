#pragma once

// What the workspace pool asks of a device. gpu/queue.cpp answers for CUDA and HIP, and generic/queue.cpp for any
// other.

#include <cstdint>
#include <memory>
#include <weft/detail/exec/queue.hpp>

namespace weft::detail {

/// Work in one queue runs in order.
struct QueueId {
  int device = -1;  // or the host
  std::uint64_t stream = 0;
  std::uint64_t capture = 0;  // or none
  bool operator==(const QueueId&) const = default;
};

QueueId queue_of(const Device& exec);

/// Lives as long as the graph that `exec` is capturing, or any copy of it.
std::weak_ptr<void> life_of_graph(const Device& exec);

/// Where in a queue a block was last used.
class LastUse {
 public:
  explicit LastUse(const Device& exec);
  ~LastUse();
  LastUse(const LastUse&) = delete;
  LastUse& operator=(const LastUse&) = delete;

  void begin(const Device& exec);
  /// False if the place could not be marked.
  bool end() noexcept;
  /// True only where that is known without waiting.
  bool is_running() const;
  void wait() const;

 private:
  struct State;
  std::unique_ptr<State> m_state;
};

}  // namespace weft::detail
