#pragma once

// Work on one block, written once for a Kokkos team of any shape and for a lone thread. `where` is the team's member,
// or `weft::seq`.

#include <weft/detail/exec/loops.hpp>
#include <weft/seq.hpp>

namespace weft::detail {

/// A lone thread whose extents are known at compile time. Its loops unroll, so its operands can stay in registers.
struct Unrolled {};

/// Some threads of a team, which share a block. All thread groups of the team must meet the same barriers.
template <class Team>
struct ThreadGroup {
  const Team& team;
  int rank;
  int size;
  bool is_idle;

  KOKKOS_FUNCTION void team_barrier() const { team.team_barrier(); }
};

template <class Where>
inline constexpr bool is_unrolled = std::is_same_v<Where, Unrolled>;
template <class Where>
inline constexpr bool is_alone = std::is_same_v<Where, Sequential> || is_unrolled<Where>;

/// One member of `Where` by itself.
template <class Where>
using Alone = std::conditional_t<is_unrolled<Where>, Unrolled, Sequential>;

template <class Where>
concept InKernel = is_alone<Where> || Kokkos::is_team_handle_v<Where>;

/// The indices [first, end).
struct Span {
  index_t first;
  index_t end;

  KOKKOS_FUNCTION index_t size() const { return end - first; }
  KOKKOS_FUNCTION bool contains(index_t i) const { return first <= i && i < end; }
  KOKKOS_FUNCTION Span within(Span other) const { return {max(first, other.first), min(end, other.end)}; }
};

/// Part `number` of [0, n), where each but the last has `size` indices.
KOKKOS_INLINE_FUNCTION Span part_of(index_t n, index_t size, index_t number) {
  return {number * size, min(n, (number + 1) * size)};
}

/// Spreads the calls over the threads. All lanes of a thread make the same call.
template <class Where, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_thread([[maybe_unused]] const Where& where, Span span, const Body& body) {
  if constexpr (is_unrolled<Where>) {
    WEFT_UNROLL
    for (index_t i = span.first; i < span.end; ++i) body(i);
  } else if constexpr (is_alone<Where>) {
    for (index_t i = span.first; i < span.end; ++i) body(i);
  } else {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(where, span.first, max(span.first, span.end)), body);
  }
}

/// Inside `for_each_thread`: spreads the calls over the thread's lanes.
template <class Where, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_lane([[maybe_unused]] const Where& where, Span span, const Body& body) {
  if constexpr (is_alone<Where>) {
    detail::for_each_thread(where, span, body);
  } else {
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(where, span.first, max(span.first, span.end)), body);
  }
}

/// Spreads the calls over all lanes of all threads.
template <class Where, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_member([[maybe_unused]] const Where& where, Span span, const Body& body) {
  if constexpr (is_alone<Where>) {
    detail::for_each_thread(where, span, body);
  } else {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(where, span.first, max(span.first, span.end)), body);
  }
}

template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_member(const ThreadGroup<Team>& group, Span span, const Body& body) {
  for (index_t i = span.first + group.rank; i < span.end && !group.is_idle; i += group.size) body(i);
}

/// The same for `body(i, j)`, with neighbouring members on neighbouring rows.
template <class Where, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_element(const Where& where, Span rows, Span cols, const Body& body) {
  if constexpr (is_alone<Where>) {
    detail::for_each_thread(where, cols,
                            [&](index_t j) { detail::for_each_thread(where, rows, [&](index_t i) { body(i, j); }); });
  } else {
    const auto height = static_cast<std::uint64_t>(max(0, rows.size()));
    detail::for_each_member(where, {0, static_cast<index_t>(height) * cols.size()}, [&](index_t k) {
      const auto j = static_cast<index_t>(static_cast<std::uint64_t>(k) / height);
      body(rows.first + k - j * rows.size(), cols.first + j);
    });
  }
}

/// Each member makes all the calls, in order.
template <class Where, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_step(const Where& /*where*/, Span span, const Body& body) {
  detail::for_each_thread(Alone<Where>{}, span, body);
}

/// Inside `for_each_thread`: the lanes call `add(k, sum)` for each k below `count`, and each gets the total.
template <class Value, class Where, class Count, class Add>
KOKKOS_FORCEINLINE_FUNCTION Value lane_sum([[maybe_unused]] const Where& where, Count count, const Add& add) {
  Value sum{};
  if constexpr (is_alone<Where>) {
    for (Count k = 0; k < count; ++k) add(k, sum);
  } else {
    Kokkos::parallel_reduce(Kokkos::ThreadVectorRange(where, count), add, sum);
  }
  return sum;
}

/// Inside `for_each_thread`: one of the thread's lanes calls.
template <class Where, class Body>
KOKKOS_FORCEINLINE_FUNCTION void on_one_lane([[maybe_unused]] const Where& where, const Body& body) {
  if constexpr (is_alone<Where>) {
    body();
  } else {
    Kokkos::single(Kokkos::PerThread(where), body);
  }
}

template <class Where, class Body>
KOKKOS_FORCEINLINE_FUNCTION void on_one_member([[maybe_unused]] const Where& where, const Body& body) {
  if constexpr (is_alone<Where>) {
    body();
  } else {
    Kokkos::single(Kokkos::PerTeam(where), body);
  }
}

template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void on_one_member(const ThreadGroup<Team>& group, const Body& body) {
  if (group.rank == 0 && !group.is_idle) body();
}

template <class Where>
KOKKOS_FORCEINLINE_FUNCTION void barrier([[maybe_unused]] const Where& where) {
  if constexpr (!is_alone<Where>) where.team_barrier();
}

/// What a kernel would like its teams to be. It gets less where the device allows no more.
struct TeamWish {
  int threads;
  int lanes;
};

template <class Kernel>
struct BlockOfTeam {
  Kernel kernel;
  index_t first;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team) const {
    kernel(team, first + team.league_rank());
  }
};

/// Runs `kernel(where, block)` for each block: by a team on a device, and by one thread on a host. A block costs about
/// `weight` elements.
template <int MaxThreads = usual_team, class Exec, class Kernel>
void for_each_block(std::string_view label, const Exec& exec, index_t blocks, [[maybe_unused]] index_t weight,
                    [[maybe_unused]] TeamWish wish, const Kernel& kernel) {
  if constexpr (is_host<Exec>) {
    // Round-robin, which balances a triangle.
    const index_t threads = min(blocks, detail::host_threads(exec, blocks * weight));
    detail::host_tasks(label, exec, threads, [&](index_t thread) {
      for (index_t block = thread; block < blocks; block += threads) kernel(Sequential{}, block);
    });
  } else {
    using Policy = BoundedTeams<Exec, MaxThreads>;
    constexpr index_t largest_league = std::numeric_limits<int>::max();
    const int lanes = std::min(wish.lanes, Policy::vector_length_max());
    Conditional<BlockOfTeam<Kernel>> body{{kernel, 0}};
    const int most = Policy(exec, 1, 1, lanes).team_size_max(body, Kokkos::ParallelForTag{});
    for (index_t& first = body.kernel.first; first < blocks; first += largest_league) {
      const auto league = static_cast<int>(min(largest_league, blocks - first));
      detail::launch(label, Policy(exec, league, std::min(wish.threads, most), lanes), body);
    }
  }
}

}  // namespace weft::detail
