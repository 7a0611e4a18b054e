#pragma once

// All work on a host space goes through `host_tasks`, which keeps it in the instance's order.

#include <atomic>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/exec/queue.hpp>

namespace weft::detail {

/// The elements that a host thread must get to repay the microsecond or two of waking it.
inline constexpr index_t host_grain = 8192;

/// While it lives, this thread plans its work for itself alone, since the others have problems of their own.
class OnOneThread {
 public:
  OnOneThread();
  ~OnOneThread();
  OnOneThread(const OnOneThread&) = delete;
  OnOneThread& operator=(const OnOneThread&) = delete;

  static bool holds();

 private:
  bool m_outer;
};

/// How many host threads `work` elements deserve.
template <class Exec>
index_t host_threads(const Exec& exec, index_t work) {
  return work < 2 * host_grain || OnOneThread::holds() ? 1 : min(exec.concurrency(), work / host_grain);
}

/// Runs `body(task)` for each task. A lone task wakes no thread. Inside a parallel region the caller runs them all.
template <class Exec, class Body>
void host_tasks(std::string_view label, const Exec& exec, index_t tasks, const Body& body) {
  if (tasks <= 0) return;
  const bool nested = detail::is_nested(exec);
  if (tasks > 1 && !nested) {
    return Kokkos::parallel_for(for_tools(label), Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>>(exec, 0, tasks),
                                body);
  }
  const KernelEvent event(label, exec);
  const InstanceLock lock(nested ? nullptr : detail::mutex_of(exec));
  for (index_t task = 0; task < tasks; ++task) body(task);
}

/// The same, where a thread takes the next task when it is free, as `body(task, thread)`. No result may depend on
/// which.
template <class Exec, class Body>
void host_task_queue(std::string_view label, const Exec& exec, index_t threads, index_t tasks, const Body& body) {
  std::atomic<index_t> next = threads;
  detail::host_tasks(label, exec, threads, [&](index_t thread) {
    for (index_t task = thread; task < tasks;
         task = threads == 1 ? task + 1 : next.fetch_add(1, std::memory_order_relaxed))
      body(task, thread);
  });
}

/// Splits [0, n) evenly and runs `body(first, last)` on each part. An item costs `weight` elements.
template <class Exec, class Body>
void host_ranges(std::string_view label, const Exec& exec, index_t n, index_t weight, const Body& body) {
  if (n <= 0) return;
  const index_t length = ceil_div(n, detail::host_threads(exec, n * weight));
  detail::host_tasks(label, exec, ceil_div(n, length),
                     [&](index_t task) { body(task * length, min(n, (task + 1) * length)); });
}

/// The first i in [0, n) for which `holds(i)`, or n. It is for a test that seldom holds, and costs `weight` elements.
template <class Exec, class Test>
index_t host_find(std::string_view label, const Exec& exec, index_t n, const Test& holds, index_t weight = 1) {
  index_t found = n;
  detail::host_ranges(label, exec, n, weight, [&](index_t first, index_t last) {
    const Test local = holds;
    int any = 0;  // a loop without an exit is vectorised
    for (index_t i = first; i < last; ++i) any |= local(i) ? 1 : 0;
    if (any == 0) return;
    while (first < last && !local(first)) ++first;
    Kokkos::atomic_min(&found, first < last ? first : n);
  });
  return found;
}

}  // namespace weft::detail
