#pragma once

// Parallel loops over an index range, each in the shape that suits the execution space.

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <atomic>
#include <string>
#include <string_view>
#include <weft/detail/arithmetic.hpp>
#include <weft/detail/team.hpp>

#define WEFT_PRAGMA(text) _Pragma(#text)
#ifdef __CUDA_ARCH__
#define WEFT_UNROLL WEFT_PRAGMA(unroll)
#define WEFT_UNROLL_BY(factor) WEFT_PRAGMA(unroll(factor))
#else
#define WEFT_UNROLL
#define WEFT_UNROLL_BY(factor)
#endif
#if defined(_OPENMP) && !defined(__CUDA_ARCH__)
#define WEFT_SIMD WEFT_PRAGMA(omp simd)
#define WEFT_SIMD_SUM(...) WEFT_PRAGMA(omp simd reduction(+ : __VA_ARGS__))
#else
#define WEFT_SIMD
#define WEFT_SIMD_SUM(...)
#endif

namespace weft::detail {

using Region = Kokkos::Profiling::ScopedRegion;

/// The elements that a host thread must get to repay the microsecond or two of waking it.
inline constexpr index_t host_grain = 8192;

/// How many host threads `work` elements deserve.
template <class Exec>
index_t host_threads(const Exec& exec, index_t work) {
  return work < 2 * host_grain ? 1 : least(exec.concurrency(), work / host_grain);
}

/// On a host space, runs `body(task)` for each task. A lone task runs on the calling thread: OpenMP and Serial finish
/// each kernel before they return, so that keeps the instance's order.
template <class Exec, class Body>
void host_tasks(std::string_view label, const Exec& exec, index_t tasks, const Body& body) {
  if (tasks == 1) {
    body(0);
  } else if (tasks > 1) {
    Kokkos::parallel_for(std::string(label), Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>>(exec, 0, tasks),
                         body);
  }
}

/// The same, where a thread takes the next task when it is free, as `body(task, thread)`. No result may depend on
/// which.
template <class Exec, class Body>
void host_task_queue(std::string_view label, const Exec& exec, index_t threads, index_t tasks, const Body& body) {
  std::atomic<index_t> next = threads;
  host_tasks(label, exec, threads, [&](index_t thread) {
    for (index_t task = thread; task < tasks; task = next.fetch_add(1, std::memory_order_relaxed)) body(task, thread);
  });
}

/// On a host space, splits [0, n) evenly and runs `body(first, last)` on each part. An item costs `weight` elements.
template <class Exec, class Body>
void host_ranges(std::string_view label, const Exec& exec, index_t n, index_t weight, const Body& body) {
  if (n <= 0) return;
  const index_t length = ceil_div(n, host_threads(exec, n * weight));
  host_tasks(label, exec, ceil_div(n, length),
             [&](index_t task) { body(task * length, least(n, (task + 1) * length)); });
}

template <int PerThread, class Body>
struct EachIndex {
  index_t n;
  Body body;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const index_t first = index_t{team.league_rank()} * (team_size * PerThread) + team.team_rank();
    WEFT_UNROLL
    for (int k = 0; k < PerThread; ++k) {
      const index_t i = first + index_t{k} * team_size;
      if (i < n) body(i);
    }
  }
};

/// Runs `body(i)` for each i in [0, n), in no order. A GPU thread takes `PerThread` of them, a team's width apart.
template <int PerThread = 1, class Exec, class Body>
void for_each_index(std::string_view label, const Exec& exec, index_t n, const Body& body) {
  if constexpr (is_gpu<Exec>) {
    launch_teams(std::string(label), exec, ceil_div(n, index_t{team_size} * PerThread),
                 EachIndex<PerThread, Body>{n, body});
  } else {
    host_ranges(label, exec, n, 1, [&](index_t first, index_t last) {
      const Body local = body;  // no store can alias a local copy, so its members stay in registers
      WEFT_SIMD
      for (index_t i = first; i < last; ++i) local(i);
    });
  }
}

/// `N` elements that a GPU thread moves with one instruction.
template <class T, int N>
struct alignas(sizeof(T) * N) Packet {
  T at[N];
};

/// The widest load or store of a GPU thread.
inline constexpr int packet_bytes = 16;

KOKKOS_INLINE_FUNCTION index_t misalignment(const void* address, index_t unit) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(address) % static_cast<std::uintptr_t>(unit));
}

}  // namespace weft::detail
