#pragma once

// One level of a tridiagonal partition. A thread joins a few segments, and on a device its team joins those of its
// threads. To solve for its cuts it joins them again, which costs less than to store the joints.

#include <Kokkos_BitManipulation.hpp>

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
      Segment<T> leaves[per_thread];
      level.given == nullptr ? load_rows(own, place, leaves) : load_segments(place, leaves);
      Segment<T> segment = leaves[0];
      WEFT_UNROLL
      for (int k = 1; k < per_thread; ++k) segment = joints[k - 1].join(segment, leaves[k], is_definite);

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
          if (const Norms all = of_system(team, place, scratch, norms); exists && place.rank == 0)
            systems.norms[place.system].raise_to(all);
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

  /// Past the end of a system, its rows are those of the identity. No load waits for a branch, so all overlap.
  KOKKOS_FORCEINLINE_FUNCTION void load_rows(const Task<T>& own, const Place& place,
                                             Segment<T> (&leaves)[per_thread]) const {
    const index_t first = 2 * place.first_leaf;
    const auto left =
        static_cast<int>(place.system < systems.count ? max(0, min(own.b.rows - first, 2 * per_thread + 1)) : 0);
    const T* right = own.b.data + first * own.b.row.step;
    WEFT_UNROLL
    for (int r = 0; r < 2 * per_thread; ++r) {
      const TridiagonalRow<T> row = row_of(own, first + r, r < left && (r > 0 || first > 0), r < left, r + 1 < left);
      T* equation = r % 2 == 0 ? leaves[r / 2].first : leaves[r / 2].last;
      equation[r % 2] = row.lower, equation[r % 2 + 1] = row.diagonal, equation[r % 2 + 2] = row.upper;
      equation[r % 2 == 0 ? 3 : 0] = 0;
      equation[4] = value_if(r < left, right + r * own.b.row.step, T(0));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_segments(const Place& place, Segment<T> (&leaves)[per_thread]) const {
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const bool exists = place.system < systems.count && place.first_leaf + k < level.leaves;
      const Segment<T>* given = level.given + place.system * level.leaves + place.first_leaf + k;
      WEFT_UNROLL
      for (int j = 0; j < 5; ++j) {
        leaves[k].first[j] = value_if(exists, given->first + j, T(j == 1 ? 1 : 0));
        leaves[k].last[j] = value_if(exists, given->last + j, T(j == 2 ? 1 : 0));
      }
    }
  }

  /// The first thread of each system gets the largest norms of all.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Norms of_system(const Team& team, const Place& place, Scratch& scratch,
                                              Norms norms) const {
    constexpr int fan_in = 16;
    const int group = 1 << level.group_bits;
    Norms* own = scratch.norms + place.in_team * group + place.rank;
    WEFT_UNROLL_BY(1)
    for (int apart = 1; apart < group; apart *= fan_in) {
      if (place.rank % apart == 0) *own = norms;
      barrier(team);
      if (place.rank % (apart * fan_in) != 0) continue;
      for (int k = apart; k < Kokkos::min(group, apart * fan_in); k += apart)
        norms = {Kokkos::max(norms.residual, own[k].residual), Kokkos::max(norms.size, own[k].size)};
    }
    return norms;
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
    Segment<T> leaves[per_thread];
    load_rows(own, place, leaves);
    const auto equation = [&](int r) { return r % 2 == 0 ? leaves[r / 2].first : leaves[r / 2].last; };
    Norms norms{};
    WEFT_UNROLL
    for (int r = 0; r < 2 * per_thread; ++r) {
      const T* row = equation(r) + r % 2;
      const T given = equation(r)[4];
      const T terms[] = {row[0] * x(r), row[1] * x(r + 1), row[2] * x(r + 2)};
      const auto weight = pivots ? 1 : Kokkos::rsqrt(as_real(row[1]));
      const auto size = abs1(terms[0]) + abs1(terms[1]) + abs1(terms[2]) + abs1(given);
      norms.residual =
          Kokkos::max(norms.residual, Norms::word_of(weight * abs1<T>(given - terms[0] - terms[1] - terms[2])));
      norms.size = Kokkos::max(norms.size, Norms::word_of(weight * size));
    }
    for_each_row(own, place, [&](int r, index_t i) {
      saved[r * Threads] = equation(r)[4], own.b.data[i * own.b.row.step] = x(r + 1);
    });
    return norms;
  }
};

}  // namespace weft::lapack::detail
