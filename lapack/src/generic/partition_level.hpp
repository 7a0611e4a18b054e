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
  /// A thread's own rows are consecutive. It loads and stores others, so that its neighbours' accesses are whole.
  static constexpr int rows = 2 * per_thread;
  using Rows = T[4][rows];  // the three diagonals, and B
  struct Scratch {
    static constexpr int threads = Does == Sweep::Restore ? 1 : Threads;  // NOLINT(bugprone-branch-clone)
    union {
      /// For each system, its rows with one to spare for each thread, which parts the banks, and the two beside them.
      T traded[2][threads * (rows + 3)];
      Segment<T> segments[threads];
      Cut<T> cuts[2 * threads];  // each system has one more than it has threads
    };
    Norms norms[threads];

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
    T* saved = systems.saved + number * (rows * Threads) + rank;
    if constexpr (Does == Sweep::Restore) {
      for_each_row(own, place, [&](int r, index_t i) { own.b.data[i * own.b.row.step] = saved[r * Threads]; });
    } else {
      bool is_definite = true;
      OwnJoint joints[per_thread - 1];
      Segment<T> leaves[per_thread];
      level.given == nullptr ? load_leaves(team, own, place, scratch, leaves) : load_segments(place, leaves);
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
        const Norms norms = finish(team, own, place, scratch, cuts, saved);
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

  /// The r-th row that this thread loads, counted from its team's first of the system.
  KOKKOS_FORCEINLINE_FUNCTION int loaded_row(const Place& place, int r) const {
    return (r << level.group_bits) + place.rank;
  }
  KOKKOS_FORCEINLINE_FUNCTION index_t first_row(const Place& place) const {
    return (place.tile << level.group_bits) * rows;
  }
  KOKKOS_FORCEINLINE_FUNCTION int rows_left(const Task<T>& own, const Place& place) const {
    return static_cast<int>(place.system < systems.count ? min(own.b.rows - first_row(place), rows * Threads + 1) : 0);
  }
  /// Of such a row, from -1 on.
  KOKKOS_FORCEINLINE_FUNCTION int slot_of(const Place& place, int row) const {
    return place.in_team * (((rows + 1) << level.group_bits) + 2) + 1 + row + Kokkos::max(row, 0) / rows;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_row(const Task<T>& own, const Place& place, const Visit& visit) const {
    WEFT_UNROLL
    for (int r = 0; r < rows; ++r) {
      if (loaded_row(place, r) < rows_left(own, place)) visit(r, first_row(place) + loaded_row(place, r));
    }
  }

  /// Past the end of a system, its rows are those of the identity. No load waits for a branch, so all overlap.
  KOKKOS_FORCEINLINE_FUNCTION void load_rows(const Task<T>& own, const Place& place, Rows& loaded) const {
    const int left = rows_left(own, place);
    WEFT_UNROLL
    for (int r = 0; r < rows; ++r) {
      const int k = loaded_row(place, r);
      const index_t i = first_row(place) + k;
      const TridiagonalRow<T> row = row_of(own, i, k < left && (r > 0 || i > 0), k < left, k + 1 < left);
      loaded[0][r] = row.lower, loaded[1][r] = row.diagonal, loaded[2][r] = row.upper;
      loaded[3][r] = value_if<T>(k < left, own.b.data + i * own.b.row.step, T(0));
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void load_leaves(const Team& team, const Task<T>& own, const Place& place,
                                               Scratch& scratch, Segment<T> (&leaves)[per_thread]) const {
    Rows v;
    load_rows(own, place, v);
    WEFT_UNROLL
    for (int pair = 0; pair < (Threads == 1 ? 0 : 4); pair += 2) {
      WEFT_UNROLL
      for (int k = 0; k < 2 * rows; ++k)
        scratch.traded[k / rows][slot_of(place, loaded_row(place, k % rows))] = v[pair + k / rows][k % rows];
      barrier(team);
      WEFT_UNROLL
      for (int k = 0; k < 2 * rows; ++k)
        v[pair + k / rows][k % rows] = scratch.traded[k / rows][slot_of(place, place.rank * rows) + k % rows];
      barrier(team);
    }
    WEFT_UNROLL
    for (int k = 0, r = 0; k < per_thread; ++k, r += 2)
      leaves[k] = {{v[0][r], v[1][r], v[2][r], T(0), v[3][r]},
                   {T(0), v[0][r + 1], v[1][r + 1], v[2][r + 1], v[3][r + 1]}};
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
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Norms finish(const Team& team, const Task<T>& own, const Place& place, Scratch& scratch,
                                           const Cut<T> (&cuts)[per_thread + 1], T* saved) const {
    const auto x = [&](int row) -> T& { return scratch.traded[0][slot_of(place, row)]; };
    Rows v;
    load_rows(own, place, v);
    barrier(team);
    const int first = place.rank * rows;
    WEFT_UNROLL
    for (int k = 0; k < per_thread; ++k) x(first + 2 * k) = cuts[k].after, x(first + 2 * k + 1) = cuts[k + 1].before;
    if (place.rank == 0) x(-1) = cuts[0].before;
    if (place.rank == (1 << level.group_bits) - 1) x(first + rows) = cuts[per_thread].after;
    barrier(team);
    Norms norms{};
    for_each_row(own, place, [&](int r, index_t i) {
      const int k = loaded_row(place, r);
      const T terms[] = {v[0][r] * x(k - 1), v[1][r] * x(k), v[2][r] * x(k + 1)};
      const auto weight = pivots ? 1 : Kokkos::rsqrt(as_real(v[1][r]));
      const auto size = abs1(terms[0]) + abs1(terms[1]) + abs1(terms[2]) + abs1(v[3][r]);
      norms.residual =
          Kokkos::max(norms.residual, Norms::word_of(weight * abs1<T>(v[3][r] - terms[0] - terms[1] - terms[2])));
      norms.size = Kokkos::max(norms.size, Norms::word_of(weight * size));
      saved[r * Threads] = v[3][r];
      own.b.data[i * own.b.row.step] = x(k);
    });
    return norms;
  }
};

}  // namespace weft::lapack::detail
