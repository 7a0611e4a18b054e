#pragma once

// Tridiagonal systems that are too long or too few for a thread each. A thread joins a few segments, and on a device
// its team joins those of its threads. What a team leaves is one segment of the next level. On the way back each level
// joins again, rather than store its joints, and solves for its cuts. The last also measures the residual, and saves B
// for the serial path, which takes over if any system fails.

#include <Kokkos_BitManipulation.hpp>
#include <optional>

#include "blas/src/generic/batch.hpp"
#include "lapack/src/generic/segments.hpp"

namespace weft::lapack::detail {

/// The largest |b - A x| and the largest |A| |x| + |b| of a system, as the high words of doubles, which sort as those
/// do.
struct Norms {
  std::uint32_t residual;
  std::uint32_t size;

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t word_of(double value) {
    return static_cast<std::uint32_t>(Kokkos::Experimental::bit_cast_builtin<std::uint64_t>(value) << 1 >> 33);
  }
  KOKKOS_FORCEINLINE_FUNCTION static double value_of(std::uint32_t word) {
    return Kokkos::Experimental::bit_cast_builtin<double>(std::uint64_t{word} << 32);
  }
  KOKKOS_FORCEINLINE_FUNCTION void raise_to(const Norms& other) {
    Kokkos::atomic_max(&residual, other.residual);
    Kokkos::atomic_max(&size, other.size);
  }
};

/// How a level's threads share the systems. A system is one column of one member.
template <class T>
struct Level {
  /// The registers hold the joints of no more.
  static constexpr int per_thread = sizeof(T) == 16 ? 2 : 4;

  index_t leaves;    // of a system: pairs of rows, or the segments of the level before
  int group_bits;    // the logarithm of the threads that one system has in a team
  int system_bits;   // and that of the team's systems
  bool interleaves;  // whether neighbouring threads take neighbouring systems
  Divisor tiles;     // the teams of a system
  Divisor rows_of_teams;
  Segment<T>* given;   // null at the first level
  Segment<T>* joined;  // null at the last

  struct Place {
    index_t system;
    index_t tile;
    index_t first_leaf;
    int in_team;  // of the system
    int rank;     // among its threads
  };

  KOKKOS_FORCEINLINE_FUNCTION Place place(std::uint32_t team, int rank) const {
    const int system = interleaves ? rank & ((1 << system_bits) - 1) : rank >> group_bits;
    const int own = interleaves ? rank >> system_bits : rank & ((1 << group_bits) - 1);
    const index_t tile = interleaves ? rows_of_teams.quotient(team) : tiles.remainder(team);
    const index_t row = interleaves ? rows_of_teams.remainder(team) : tiles.quotient(team);
    return {(row << system_bits) + system, tile, ((tile << group_bits) + own) * per_thread, system, own};
  }
  index_t teams() const { return index_t{tiles.value()} * rows_of_teams.value(); }
};

/// What all kernels of a partition know.
template <template <class> class Task, class T>
struct Systems {
  Task<T> task;
  BatchPlan plan;
  Divisor columns;
  index_t count;
  Norms* norms;
  int* failed;
  T* saved;

  /// With its column as the only one.
  KOKKOS_FORCEINLINE_FUNCTION Task<T> of(index_t system) const {
    const auto number = static_cast<std::uint32_t>(system);
    Task<T> own = task_of_member(task, plan, columns.quotient(number));
    own.b.data += columns.remainder(number) * own.b.col.step;
    return own;
  }
};

enum class Sweep { Join, Solve, Restore };

template <template <class> class Task, class T, int Threads, Sweep Does>
struct PartitionLevel {
  static constexpr bool pivots = std::is_same_v<Task<T>, GeneralTridiagonal<T>>;
  static constexpr int per_thread = Level<T>::per_thread;
  using OwnJoint = Joint<T, pivots>;
  using Place = typename Level<T>::Place;
  struct Scratch {
    union {
      Segment<T> segments[Does == Sweep::Restore ? 1 : Threads];
      Cut<T> cuts[Does == Sweep::Restore ? 1 : 2 * Threads];  // each system has one more than it has threads
    };
    Norms norms[Threads];

    KOKKOS_FUNCTION Scratch() {}  // NOLINT(modernize-use-equals-default): the union's members have constructors
  };

  Systems<Task, T> systems;
  Level<T> level;

  /// A host's team is one thread.
  KOKKOS_FUNCTION void operator()(index_t number) const {
    Scratch scratch;
    run(Sequential{}, number, 0, scratch);
  }
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, Scratch& scratch) const {
    run(team, team.league_rank(), team.team_rank(), scratch);
  }

 private:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, index_t number, int rank,
                                       [[maybe_unused]] Scratch& scratch) const {
    const Place place = level.place(static_cast<std::uint32_t>(number), rank);
    const bool exists = place.system < systems.count;
    const Task<T> own = systems.of(exists ? place.system : 0);
    T* saved = systems.saved + number * (2 * per_thread * Threads) + rank;
    if constexpr (Does == Sweep::Restore) {
      for_each_row(own, place, [&](int r, index_t i) { own.b.data[i * own.b.row.step] = saved[r * Threads]; });
    } else {
      bool is_definite = true;
      OwnJoint joints[per_thread - 1];
      Segment<T> segment = leaf(own, place, 0);
      WEFT_UNROLL
      for (int k = 1; k < per_thread; ++k) segment = joints[k - 1].join(segment, leaf(own, place, k), is_definite);

      Cut<T> cuts[per_thread + 1];
      through_team(team, rank, place, scratch, segment, cuts[0], cuts[per_thread], is_definite);
      if constexpr (Does == Sweep::Solve) {
        WEFT_UNROLL
        for (int k = per_thread - 1; k > 0; --k) cuts[k] = joints[k - 1].solve(cuts[0], cuts[k + 1]);
        if (!is_definite) Kokkos::atomic_store(systems.failed, 1);
        if (level.given != nullptr) return pass_down(place, cuts);
        const Norms norms = finish(own, place, cuts, saved);
        if constexpr (Threads == 1) {
          // A host's atomics are slow, and seldom needed.
          Norms& known = systems.norms[place.system];
          if (norms.residual > Kokkos::atomic_load(&known.residual) || norms.size > Kokkos::atomic_load(&known.size))
            known.raise_to(norms);
        } else {
          scratch.norms[place.in_team].raise_to(norms);
          barrier(team);
          if (exists && place.rank == 0) systems.norms[place.system].raise_to(scratch.norms[place.in_team]);
        }
      }
    }
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Task<T>& own, const Place& place, const Visit& visit) const {
    const index_t left = place.system < systems.count ? own.b.rows - 2 * place.first_leaf : 0;
    WEFT_UNROLL
    for (int r = 0; r < 2 * per_thread; ++r) {
      if (r < left) visit(r, 2 * place.first_leaf + r);
    }
  }

  /// Past the end of a system, its rows are those of the identity.
  KOKKOS_FORCEINLINE_FUNCTION Segment<T> leaf(const Task<T>& own, const Place& place, int k) const {
    const index_t number = place.first_leaf + k;
    const T zero(0);
    Segment<T> segment{{zero, T(1), zero, zero, zero}, {zero, zero, T(1), zero, zero}};
    if (place.system >= systems.count || number >= level.leaves) return segment;
    if (level.given != nullptr) return level.given[place.system * level.leaves + number];
    const auto load = [&](index_t i, T* three, T& right) {
      const TridiagonalRow<T> row = row_of(own, i);
      three[0] = row.lower, three[1] = row.diagonal, three[2] = row.upper, right = own.b.data[i * own.b.row.step];
    };
    load(2 * number, segment.first, segment.first[4]);
    if (2 * number + 1 < own.b.rows) load(2 * number + 1, segment.last + 1, segment.last[4]);
    return segment;
  }

  /// A segment that has been joined gives its room to its two cuts.
  KOKKOS_FORCEINLINE_FUNCTION void pass_down(const Place& place, const Cut<T> (&cuts)[per_thread + 1]) const {
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (place.system >= systems.count || place.first_leaf + k >= level.leaves) return;
      T* room = level.given[place.system * level.leaves + place.first_leaf + k].first;
      room[0] = cuts[k].before, room[1] = cuts[k].after, room[2] = cuts[k + 1].before, room[3] = cuts[k + 1].after;
    }
  }

  /// Joins the segments of each system's threads, and in a solve gives each thread its two cuts. The joins of one
  /// height go to neighbouring threads, and no thread has two.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void through_team(const Team& team, int rank, const Place& place, Scratch& scratch,
                                                const Segment<T>& own, [[maybe_unused]] Cut<T>& left,
                                                [[maybe_unused]] Cut<T>& right, bool& is_definite) const {
    const int slot = (place.in_team << level.group_bits) + place.rank;
    const int roots = 1 << level.system_bits;
    const auto width = static_cast<int>(Kokkos::bit_floor(static_cast<unsigned>(Kokkos::max(rank, 1))));
    const int span = Threads / width;
    const int first = (rank - width) * span;
    scratch.segments[slot] = own;
    scratch.norms[rank] = {};
    OwnJoint joint;
    WEFT_UNROLL_BY(1)
    for (int joins = Threads / 2; joins >= roots; joins /= 2) {
      barrier(team);
      if (rank != 0 && width == joins)
        scratch.segments[first] = joint.join(scratch.segments[first], scratch.segments[first + span / 2], is_definite);
    }
    barrier(team);
    const bool is_root = place.rank == 0 && place.system < systems.count;
    const index_t tile = place.system * level.tiles.value() + place.tile;
    if constexpr (Does == Sweep::Join) {
      if (is_root) level.joined[tile] = scratch.segments[slot];
    } else {
      left = right = {T(0), T(0)};
      if (is_root && level.joined == nullptr) OwnJoint::solve_whole(scratch.segments[slot], left, right, is_definite);
      if (is_root && level.joined != nullptr) {
        const T* room = level.joined[tile].first;
        left = {room[0], room[1]}, right = {room[2], room[3]};
      }
      barrier(team);
      Cut<T>* cuts = scratch.cuts + slot + place.in_team;
      if (place.rank == 0) cuts[0] = left, cuts[1 << level.group_bits] = right;
      WEFT_UNROLL_BY(1)
      for (int joins = roots; joins < Threads; joins *= 2) {
        barrier(team);
        if (rank == 0 || width != joins) continue;
        Cut<T>* outer = scratch.cuts + first + (first >> level.group_bits);
        outer[span / 2] = joint.solve(outer[0], outer[span]);
      }
      barrier(team);
      left = cuts[0], right = cuts[1];
    }
  }

  /// Stores the unknowns. A definite matrix is measured with its diagonal scaled to 1.
  KOKKOS_FORCEINLINE_FUNCTION Norms finish(const Task<T>& own, const Place& place, const Cut<T> (&cuts)[per_thread + 1],
                                           T* saved) const {
    const auto x = [&](int r) { return r % 2 == 0 ? cuts[r / 2].before : cuts[r / 2].after; };  // from row -1 on
    Norms norms{};
    T given[2 * per_thread];
    for_each_row(own, place, [&](int r, index_t i) {
      const TridiagonalRow<T> row = row_of(own, i);
      given[r] = own.b.data[i * own.b.row.step];
      const T terms[] = {row.lower * x(r), row.diagonal * x(r + 1), row.upper * x(r + 2)};
      const auto weight = pivots ? 1 : Kokkos::rsqrt(as_real(row.diagonal));
      const auto size = abs1(terms[0]) + abs1(terms[1]) + abs1(terms[2]) + abs1(given[r]);
      norms.residual =
          Kokkos::max(norms.residual, Norms::word_of(weight * abs1<T>(given[r] - terms[0] - terms[1] - terms[2])));
      norms.size = Kokkos::max(norms.size, Norms::word_of(weight * size));
    });
    for_each_row(own, place,
                 [&](int r, index_t i) { saved[r * Threads] = given[r], own.b.data[i * own.b.row.step] = x(r + 1); });
    return norms;
  }
};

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
    if (system < systems.plan.size) store_result<index_t>(systems.plan, system, 0);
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
    } catch (const OutOfMemory&) {
      restore();
      throw;
    }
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
