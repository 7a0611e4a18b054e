#pragma once

// Tridiagonal systems that are too long or too few for a thread each. What a team leaves of one level is one segment of
// the next. On the way back each level solves for its cuts. The last also measures the residual, and saves B for the
// serial path, which takes over if any system fails.

#include <optional>

#include "lapack/src/generic/partition_level.hpp"

namespace weft::lapack::detail {

template <template <class> class Task, class T>
struct ClearNorms {
  Systems<Task, T> systems;

  KOKKOS_FUNCTION void operator()(index_t system) const {
    systems.norms[system] = {};
    if (system == 0) *systems.failed = 0;
  }
};

/// The promise is 48 u. The computed residual is off by 8 u at most, and `abs1` by the root of 2.
template <template <class> class Task, class T>
struct JudgeNorms {
  Systems<Task, T> systems;

  KOKKOS_FUNCTION void operator()(index_t system) const {
    constexpr double tolerance = 12 * Kokkos::Experimental::epsilon_v<typename RealOf<T>::type>;
    const double size = Norms::value_of(systems.norms[system].size);
    if (!Kokkos::isfinite(size) || !(Norms::value_of(systems.norms[system].residual) <= tolerance * size))
      Kokkos::atomic_store(systems.failed, 1);
  }
};

/// It comes last, so that a call which throws has not written `info`.
struct ReportSuccess {
  BatchPlan plan;
  const int* failed;

  KOKKOS_FUNCTION void operator()(index_t member) const {
    if (*failed == 0) store_result<index_t>(plan, member, 0);
  }
};

template <class Exec, template <class> class Task, class T>
class Partition {
 public:
  Partition(const Exec& exec, const Task<T>& task, const BatchPlan& plan)
      : m_exec(exec), m_task(task), m_plan(plan), m_systems(plan.size * task.b.cols) {}

  /// Whether a launch can count its teams.
  bool is_valid() const {
    return m_systems > 0 && m_task.b.rows > 0 &&
           m_systems <= Divisor::limit / (1 + m_task.b.rows / (2 * Level<T>::per_thread));
  }

  /// `serially()` launches only weft's kernels.
  template <class Serially>
  void run(const Serially& serially) {
    plan_levels();
    const index_t norm_bytes = round_up(bytes_of<Norms>(m_systems), Lease::alignment);
    const index_t saved = m_levels[0].teams() * threads * 2 * Level<T>::per_thread;
    std::optional<Lease> lease;
    try {
      lease.emplace(m_exec, Lease::alignment + norm_bytes + bytes_of<T>(saved) + bytes_of<Segment<T>>(m_segments));
    } catch (const OutOfMemory&) {
      return serially();  // which needs no copy
    }
    const Systems<Task, T> systems{m_task,
                                   m_plan,
                                   Divisor(m_task.b.cols),
                                   m_systems,
                                   lease->as<Norms>(Lease::alignment),
                                   lease->as<int>(),
                                   lease->as<T>(Lease::alignment + norm_bytes)};
    auto* segments = reinterpret_cast<Segment<T>*>(systems.saved + saved);
    for (int l = 1; l < m_depth; segments += m_systems * m_levels[l++].leaves)
      m_levels[l - 1].joined = m_levels[l].given = segments;

    for_each_index("weft::lapack::partition::clear", m_exec, m_systems, ClearNorms<Task, T>{systems});
    for (int l = 0; l < m_depth - 1; ++l) launch<Sweep::Join>("weft::lapack::partition::join", systems, l);
    for (int l = m_depth - 1; l >= 0; --l) launch<Sweep::Solve>("weft::lapack::partition::solve", systems, l);
    for_each_index("weft::lapack::partition::judge", m_exec, m_systems, JudgeNorms<Task, T>{systems}, 1);
    const auto restore = [&] { launch<Sweep::Restore>("weft::lapack::partition::restore", systems, 0); };
    try {
      launch_if(m_exec, systems.failed, [&] { restore(), serially(); });
    } catch (...) {
      restore();
      throw;
    }
    for_each_index("weft::lapack::partition::report", m_exec, m_plan.size, ReportSuccess{m_plan, systems.failed}, 1);
  }

 private:
  static constexpr int threads = is_host<Exec> ? 1 : 128;
  /// Each level at least halves the leaves, which an int counts.
  static constexpr int max_depth = 34;

  void plan_levels() {
    constexpr int team_bits = std::countr_zero(unsigned{threads});
    /// Their accesses then take whole sectors.
    constexpr index_t interleaved_systems = 8;
    for (index_t leaves = ceil_div(m_task.b.rows, 2);; m_segments += m_systems * leaves) {
      const bool is_across = m_task.b.cols > 1 ? !m_task.b.runs_down_columns() : m_plan.interleaves;
      const bool interleaves = m_depth == 0 && is_across;
      const auto bits_for = [](index_t count) {
        return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
      };
      const index_t wanted = ceil_div(leaves, Level<T>::per_thread);
      const int most = std::max(0, team_bits - (interleaves ? bits_for(min(m_systems, interleaved_systems)) : 0));
      const int group_bits = std::min(most, bits_for(wanted));
      const index_t tiles = ceil_div(wanted, index_t{1} << group_bits);
      m_levels[m_depth++] = {leaves,      group_bits,     team_bits - group_bits,
                             interleaves, Divisor(tiles), Divisor(ceil_div(m_systems, threads >> group_bits)),
                             nullptr,     nullptr};
      if (tiles == 1) return;
      leaves = tiles;
    }
  }

  template <Sweep Does>
  void launch(std::string_view label, const Systems<Task, T>& systems, int l) const {
    const PartitionLevel<Task, T, threads, Does> kernel{systems, m_levels[l]};
    if constexpr (is_host<Exec>) {
      constexpr index_t weight = 128;
      for_each_index(label, m_exec, m_levels[l].teams(), kernel, weight);
    } else {
      for_each_team<threads>(Schedule<Exec>{}, label, m_exec, m_levels[l].teams(), kernel);
    }
  }

  const Exec& m_exec;
  const Task<T>& m_task;
  const BatchPlan& m_plan;
  index_t m_systems;
  index_t m_segments = 0;  // of all levels
  int m_depth = 0;
  Level<T> m_levels[max_depth];
};

}  // namespace weft::lapack::detail
