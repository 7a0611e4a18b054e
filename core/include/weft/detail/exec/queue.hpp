#pragma once

// What weft asks of an instance's queue that Kokkos does not offer. These are no schedules, so each build has them.

#include <limits>
#include <mutex>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/exec/labels.hpp>
#include <weft/detail/exec/spaces.hpp>

namespace weft::detail {

/// What Kokkos's OpenMP and Serial hold while a kernel runs. Threads has none.
template <class Exec>
std::mutex* mutex_of(const Exec& exec);

/// Waits for the kernel that another thread runs on a host instance, and keeps the next out while it lives.
class InstanceLock {
 public:
  /// Null locks nothing.
  explicit InstanceLock(std::mutex* mutex);
  ~InstanceLock();
  InstanceLock(const InstanceLock&) = delete;
  InstanceLock& operator=(const InstanceLock&) = delete;

  static bool is_held_by_caller(const std::mutex* mutex);

 private:
  std::mutex* m_mutex;
  const InstanceLock* m_outer;
};

/// Whether work on the instance goes into a graph instead of running.
bool is_capturing(const Device& exec);

int device_number(const Device& exec);

void wait_on_device(const Device& waiter, const Device& producer);

/// A launch counts its teams in an int.
inline int league_size(std::string_view label, index_t teams) {
  if (teams > std::numeric_limits<int>::max()) throw std::invalid_argument(std::string(label) + ": too many teams");
  return static_cast<int>(teams);
}

/// While it lives, this thread may allocate and poll without spoiling any thread's capture.
class OutsideCapture {
 public:
  OutsideCapture();
  ~OutsideCapture();  // NOLINT(performance-trivially-destructible): not on each device
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  [[maybe_unused]] int m_previous_mode = 0;
};

/// A call that will fence or allocate its result says so first, while a capture is still whole.
template <class Exec>
void require_no_capture([[maybe_unused]] const char* routine, [[maybe_unused]] const Exec& exec) {
  if constexpr (!is_host<Exec>) {
    detail::require(!detail::is_capturing(exec), routine,
                    "a call that fences or allocates its result cannot be captured in a graph");
  }
}

/// A host instance has nothing left to wait for, and its fence would hang inside a kernel.
template <class Exec>
void finish([[maybe_unused]] std::string_view label, [[maybe_unused]] const Exec& exec) {
  if constexpr (!is_host<Exec>) exec.fence(for_tools(label));
}

}  // namespace weft::detail
