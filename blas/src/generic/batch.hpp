#pragma once

// Runs a task on each member of a batch. On a device a piece gets a thread, or a thread group of up to a whole team.

#include <bit>
#include <weft/blas/detail/library_call.hpp>
#include <weft/detail/exec/lease.hpp>

namespace weft::blas::detail {

/// A task with a vector `work`, which the batch supplies.
template <class Task>
concept NeedsWork = requires(Task task) {
  task.work;
};

inline constexpr index_t max_work_bytes = index_t{256} << 20;

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Value* moved(Value* pointer, index_t bytes) {
  return reinterpret_cast<Value*>(reinterpret_cast<const_like<Value, char>*>(pointer) + bytes);
}

template <class Result>
KOKKOS_FORCEINLINE_FUNCTION void store_result(const BatchPlan& plan, index_t member, Result result) {
  *moved(static_cast<Result*>(plan.results), plan.of_results(member)) = result;
}

template <class Task>
KOKKOS_FORCEINLINE_FUNCTION Task task_of_member(Task task, const BatchPlan& plan, index_t member) {
  task.for_each_pointer([&](auto*&... pointers) {
    int number = 0;
    ((pointers = moved(pointers, plan.of_pointer[number++](member))), ...);
  });
  return task;
}

/// The plan of a lone problem.
inline BatchPlan one_member(void* result = nullptr) { return {1, {}, false, result, {}}; }

/// The members from `first` on.
template <class Task>
struct EachMember {
  Task task;
  BatchPlan plan;
  index_t first = 0;
  index_t work_step = 0;  // from one slot of the workspace to the next

  template <class Where>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Where& where, index_t member, [[maybe_unused]] index_t slot, Span rows,
                                       index_t j) const {
    Task own = task_of_member(task, plan, first + member);
    if constexpr (NeedsWork<Task>) own.work.first += slot * work_step;
    if constexpr (Task::grain == Grain::Whole) {
      const auto result = own(where, 0, 0);
      on_one_member(where, [&] { store_result(plan, first + member, result); });
    } else {
      for (index_t i = rows.first; i < rows.end; ++i) own(where, i, j);
    }
  }
};

/// Numbers the pieces of some members, so that neighbours in memory are neighbours in a team.
struct PieceOrder {
  struct Place {
    index_t member;
    index_t i;
    index_t j;
  };

  Divisor interleaved;  // members
  Divisor inner;
  Divisor outer;
  bool runs_down;
  index_t members;

  index_t count() const { return round_up(members, interleaved.value()) * inner.value() * outer.value(); }

  KOKKOS_FORCEINLINE_FUNCTION Place operator()(std::uint32_t number) const {
    const std::uint32_t piece = interleaved.quotient(number);
    const std::uint32_t line = inner.quotient(piece);
    return {index_t{outer.quotient(line)} * interleaved.value() + interleaved.remainder(number),
            runs_down ? inner.remainder(piece) : outer.remainder(line),
            runs_down ? outer.remainder(line) : inner.remainder(piece)};
  }
};

template <class Task>
struct ThreadForPiece {
  EachMember<Task> members;
  PieceOrder order;

  KOKKOS_FUNCTION void operator()(index_t number) const {
    const auto [member, i, j] = order(static_cast<std::uint32_t>(number));
    if (member < order.members) members.run(Sequential{}, member, member, {i, i + 1}, j);
  }
};

template <class Task>
struct GroupForPiece {
  EachMember<Task> members;
  PieceOrder order;
  int group_size;
  int pieces_in_block;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, index_t block) const {
    const int size = Kokkos::min(group_size, team.team_size());
    const int groups = team.team_size() / size;
    const int group = members.plan.interleaves ? team.team_rank() % groups : team.team_rank() / size;
    const int rank = members.plan.interleaves ? team.team_rank() / groups : team.team_rank() % size;
    for (int done = 0; done < pieces_in_block; done += groups) {
      const auto [member, i, j] = order(static_cast<std::uint32_t>(block * pieces_in_block + done + group));
      const bool is_idle =
          team.team_rank() >= groups * size || done + group >= pieces_in_block || member >= order.members;
      members.run(ThreadGroup<Team>{team, rank, size, is_idle}, is_idle ? 0 : member, is_idle ? 0 : member, {0, 1}, j);
    }
  }
};

template <class Exec, class Task>
class BatchSchedule {
 public:
  BatchSchedule(const Exec& exec, const Task& task, const BatchPlan& plan)
      : m_exec(exec), m_members{task, plan}, m_pieces(task.pieces()) {}

  void run() {
    if (pieces() == 0) return;
    if constexpr (is_host<Exec>) {
      run_on_host();
    } else {
      run_on_device();
    }
  }

 private:
  static constexpr int team_threads = 128;
  /// A warp's load then takes whole lines.
  static constexpr index_t max_interleaved = 32;

  index_t pieces() const { return m_pieces.rows * m_pieces.cols; }

  index_t work_bytes() const {
    if constexpr (NeedsWork<Task>) {
      return m_members.task.work.extent(0) * index_t{sizeof(*m_members.task.work.first)};
    } else {
      return 0;
    }
  }

  /// A device interleaves the slots.
  void take_work([[maybe_unused]] const Lease& lease, [[maybe_unused]] index_t slots) {
    if constexpr (NeedsWork<Task>) {
      auto& work = m_members.task.work;
      work.first = lease.as<std::remove_pointer_t<decltype(work.first)>>();
      work.strides[0] = is_host<Exec> ? 1 : slots;
      m_members.work_step = is_host<Exec> ? round_up(work.extent(0), Lease::alignment) : 1;
    }
  }

  void run_on_host() {
    /// Starting a piece costs as much as moving so many elements.
    constexpr index_t start = 16;
    const index_t lines = m_members.plan.size * m_pieces.cols;
    const index_t weight =
        min(host_grain, m_pieces.rows * (start + m_pieces.width * m_pieces.width) + work_bytes() / 4);
    index_t threads = min(lines, host_threads(m_exec, lines * weight));
    const index_t slot_bytes = work_bytes() == 0 ? 0 : work_bytes() + Lease::alignment * vector_access_bytes;
    if (slot_bytes != 0) threads = min(threads, max(1, max_work_bytes / slot_bytes));
    const Lease lease(m_exec, threads * slot_bytes);
    take_work(lease, threads);
    host_tasks("weft::blas::batch", m_exec, threads, [&](index_t thread) {
      const EachMember<Task> members = m_members;  // which no store can alias
      const Span own = part_of(lines, ceil_div(lines, threads), thread);
      index_t member = own.first / m_pieces.cols;
      for (index_t line = own.first, j = own.first % m_pieces.cols; line < own.end; ++line) {
        members.run(Sequential{}, member, thread, {0, m_pieces.rows}, j);
        if (++j == m_pieces.cols) j = 0, ++member;
      }
    });
  }

  /// Interleaved members make a thread's loads whole, unless it reads them so often that they must stay in its cache.
  int group_size() const {
    constexpr index_t narrow = 4;
    const bool reads_once = Task::grain == Grain::Either || NeedsWork<Task>;
    const bool fills_device = m_members.plan.size * pieces() * narrow >= m_exec.concurrency();
    if (m_pieces.width <= (NeedsWork<Task> ? 1 : narrow) ||
        (reads_once && fills_device && (m_members.plan.interleaves || m_pieces.cols >= m_pieces.width)))
      return 1;
    const index_t rows_for_thread = NeedsWork<Task> ? 1 : 2;
    return static_cast<int>(std::bit_ceil<std::uint64_t>(min(team_threads, m_pieces.width / rows_for_thread)));
  }

  void run_on_device() {
    const index_t size = m_members.plan.size;
    index_t at_once = min(size, max(1, (Divisor::limit - team_threads) / pieces() - max_interleaved));
    if (work_bytes() != 0) at_once = min(at_once, max(1, max_work_bytes / work_bytes()));
    const Lease lease(m_exec, at_once * work_bytes());
    take_work(lease, at_once);
    const Divisor interleaved(m_members.plan.interleaves ? min(at_once, max_interleaved) : 1);
    const bool down = m_pieces.run_down_columns;
    for (index_t& first = m_members.first; first < size; first += at_once) {
      const PieceOrder order{interleaved, Divisor(down ? m_pieces.rows : m_pieces.cols),
                             Divisor(down ? m_pieces.cols : m_pieces.rows), down, min(at_once, size - first)};
      if constexpr (Task::grain != Grain::Thread) {
        if (const int group = group_size(); group > 1) {
          const int groups = team_threads / group;
          for_each_block("weft::blas::batch", m_exec, ceil_div(order.count(), groups), 1, {team_threads, 1},
                         GroupForPiece<Task>{m_members, order, group, groups});
          continue;
        }
      }
      for_each_index("weft::blas::batch", m_exec, order.count(), ThreadForPiece<Task>{m_members, order});
    }
  }

  const Exec& m_exec;
  EachMember<Task> m_members;
  Pieces m_pieces;
};

}  // namespace weft::blas::detail
