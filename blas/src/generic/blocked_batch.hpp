#pragma once

// Runs a blocked algorithm on a batch. A device takes a stack of members through each step, and a host gives each
// thread whole members. Members that interleave go through workspace, where each lies by itself.
//
// A task's `for_each_matrix(task, visit)` calls `visit(matrix, access)` in the order of its pointers.

#include <Kokkos_BitManipulation.hpp>

#include "blas/src/generic/batch.hpp"
#include "blas/src/generic/matmul.hpp"

namespace weft::blas::detail {

enum class Access { Read, Write, ReadAndWrite };

/// Copies one column of some members between their own memory and a stack.
template <class T>
struct RepackColumn {
  Matrix<T> given;
  Stepping stepping;
  Matrix<T> stack;
  bool is_back;
  int members;  // a power of two

  template <class Where>
  KOKKOS_FUNCTION void operator()(const Where& where, index_t block) const {
    const Span own = part_of(stack.stack.members, members, block / stack.cols);
    const index_t j = block % stack.cols;
    if constexpr (is_alone<Where>) {
      is_back ? copy_by_lines<true>(own, j) : copy_by_lines<false>(own, j);
    } else {
      copy_by_sectors(where, own, j);
    }
  }

 private:
  /// A thread follows a few rows through the members, and so takes whole lines of both.
  template <bool IsBack>
  KOKKOS_FUNCTION void copy_by_lines(Span own, index_t j) const {
    constexpr index_t together = sizeof(T) == 4 ? 16 : 8;
    const Stepping of_given = stepping;  // which no store can alias
    const index_t of_stack = stack.stack.step;
    for (index_t top = stack.first_row(j); top < stack.end_row(j); top += together) {
      const index_t count = min(together, stack.end_row(j) - top);
      index_t offsets[together];
      for (index_t k = 0; k < count; ++k) offsets[k] = given.row(top + k);
      T* const first = given.data + given.col(j);
      T* repacked = &stack(top, j) + own.first * of_stack;
      for (index_t member = own.first; member < own.end; ++member, repacked += of_stack) {
        T* const column = moved(first, of_given(member));
        for (index_t k = 0; k < count; ++k)
          IsBack ? column[offsets[k]] = repacked[k] : repacked[k] = column[offsets[k]];
      }
    }
  }

  /// A warp takes four rows of eight members at a time, which are whole sectors of both.
  template <class Team>
  KOKKOS_FUNCTION void copy_by_sectors(const Team& team, Span own, index_t j) const {
    constexpr int in_flight = 8;
    const Span rows{stack.first_row(j), stack.end_row(j)};
    const auto bits = Kokkos::Experimental::countr_zero_builtin(static_cast<unsigned>(members));
    for_each_member(team, {0, ceil_div(rows.size(), 4 * in_flight) * 4 * members}, [&](index_t call) {
      const index_t member = own.first + (call / 4 & (members - 1));
      if (member >= own.end) return;
      const index_t top = rows.first + (call & 3) + (call >> (bits + 2)) * 4 * in_flight;
      T* const column = moved(given.data + given.col(j), stepping(member));
      T* const repacked = stack.data + stack.col(j) + member * stack.stack.step;
      // All loads go before the first store, so they overlap.
      T values[in_flight] = {};
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (const index_t i = top + k * 4; i < rows.end) values[k] = is_back ? repacked[i] : column[given.row(i)];
      }
      WEFT_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (const index_t i = top + k * 4; i < rows.end) *(is_back ? column + given.row(i) : repacked + i) = values[k];
      }
    });
  }
};

/// A stack at `buffer` of matrices with the shape of `a`, whose memory runs the same way.
template <class Element>
Matrix<Element> repacked_at(Element* buffer, const Matrix<Element>& a, index_t members) {
  const bool down = a.runs_down_columns();
  Matrix<Element> copy = down ? a : a.transposed();
  const bool is_band = copy.diagonals() < copy.rows;
  const Matrix<Element> storage = staged_at(buffer, is_band ? copy.diagonals() : copy.rows, copy.cols, members);
  copy.data = is_band && buffer != nullptr ? buffer + copy.above : buffer;
  copy.row = {1};
  copy.col = {storage.col.step - (is_band ? 1 : 0)};
  copy.stack = storage.stack;
  return down ? copy : copy.transposed();
}

template <class Exec, template <class> class Task, class T>
class BlockedBatch {
 public:
  BlockedBatch(const Exec& exec, const Task<T>& task, const BatchPlan& plan)
      : m_exec(exec), m_task(task), m_plan(plan) {
    for_each_operand(task, [&](const auto& matrix, const Stepping& stepping, Access /*access*/) {
      constexpr index_t tile = 64;
      if (repacks(stepping)) m_repacked += repacked_at<const T>(nullptr, matrix.as_const(), 1).stack.step;
      m_largest = max(m_largest, (min(matrix.rows, matrix.diagonals() + tile) + tile) * (matrix.cols + tile));
    });
  }

  /// Whether a member fits in the workspace, and a launch can count the tiles of several.
  bool is_valid() const { return m_repacked <= room && (m_plan.size == 1 || m_largest <= max_elements / 8); }

  /// Calls `algorithm(steps, task, plan)` for stacks of members. One member needs about `temporary` elements of
  /// `steps.temporary`, and keeps about `own_threads` of a host's threads busy.
  template <class Algorithm>
  void run(const char* routine, index_t temporary, index_t own_threads, const Algorithm& algorithm) const {
    const index_t each = m_repacked + (is_host<Exec> ? 0 : temporary);
    const index_t most = max(1, min(room / max(1, each), max_elements / m_largest));
    const index_t at_once = min(m_plan.size, most > 32 ? most / 32 * 32 : most);
    const Lease lease(m_exec, bytes_of<T>(at_once * m_repacked));
    Steps<Exec, T>::run(routine, m_exec, [&](Steps<Exec, T>& steps) {
      for (index_t first = 0; first < m_plan.size; first += at_once) {
        const index_t count = min(at_once, m_plan.size - first);
        const Task<T> stacked = stack(first, count, lease.as<T>(), steps.is_planning() ? Copy::None : Copy::In);
        run_stack(steps, stacked, results_of(first, count), own_threads, algorithm);
        if (!steps.is_planning()) stack(first, count, lease.as<T>(), Copy::Back);
      }
    });
  }

 private:
  enum class Copy { None, In, Back };
  /// In elements. The steps take half of the workspace, and a vendor the rest.
  static constexpr index_t room = max_workspace_bytes * 3 / 8 / sizeof(T);
  static constexpr index_t max_elements = index_t{1} << 31;
  /// A CPU prefetches only long runs of members.
  static constexpr index_t repacked_together = is_host<Exec> ? 1024 : 32;

  static bool repacks(const Stepping& stepping) {
    return !stepping.is_shared() && (stepping.interleaves() || stepping.block_bytes % bytes_of<T>(1) != 0);
  }

  /// Returns the task as `visit` has changed it.
  template <class Visit>
  Task<T> for_each_operand(Task<T> task, const Visit& visit) const {
    int number = 0;
    for_each_matrix(task, [&](auto& matrix, Access access) { visit(matrix, m_plan.of_pointer[number++], access); });
    return task;
  }

  BatchPlan results_of(index_t first, index_t count) const {
    void* results = m_plan.results == nullptr ? nullptr : moved(m_plan.results, m_plan.of_results(first));
    return {count, {}, false, results, m_plan.of_results.from(first)};
  }

  Task<T> stack(index_t first, index_t count, T* buffer, Copy copy) const {
    return for_each_operand(
        task_of_member(m_task, m_plan, first),
        [&]<class Element>(Matrix<Element>& matrix, const Stepping& stepping, Access access) {
          matrix.stack = {count, stepping.block_bytes / bytes_of<T>(1)};
          if (!repacks(stepping)) return;
          const Matrix<Element> given = std::exchange(matrix, repacked_at<Element>(buffer, matrix, count));
          buffer += count * matrix.stack.step;
          if (copy == Copy::None || access == (copy == Copy::In ? Access::Write : Access::Read)) return;
          const auto down_columns = [&](const Matrix<Element>& a) {
            const Matrix<Element> b = given.runs_down_columns() ? a : a.transposed();
            return Matrix<T>{const_cast<T*>(b.data), b.rows, b.cols, b.row, b.col, b.below, b.above, b.stack};
          };
          const auto members = static_cast<int>(std::bit_ceil<std::uint64_t>(min(repacked_together, count)));
          const RepackColumn<T> kernel{down_columns(given), stepping.from(first), down_columns(matrix),
                                       copy == Copy::Back, members};
          for_each_block("weft::blas::repack", m_exec, ceil_div(count, kernel.members) * kernel.stack.cols,
                         kernel.members * kernel.stack.rows, {128, 1}, kernel);
        });
  }

  /// A host's last members, if they are too few for its threads, each get all of those.
  template <class Algorithm>
  void run_stack(Steps<Exec, T>& steps, const Task<T>& stacked, const BatchPlan& plan,
                 [[maybe_unused]] index_t own_threads, const Algorithm& algorithm) const {
    if constexpr (is_host<Exec>) {
      const auto run_member = [&](Steps<Exec, T>& own, index_t member) {
        Task<T> task = stacked;
        for_each_matrix(task, [&](auto& matrix, Access /*access*/) { matrix = matrix.member(member); });
        algorithm(own, task,
                  one_member(plan.results == nullptr ? nullptr : moved(plan.results, plan.of_results(member))));
      };
      const index_t threads = is_nested(m_exec) ? 1 : m_exec.concurrency();
      const index_t last = plan.size % threads;
      const index_t shared_out = plan.size - (last < own_threads || plan.size == 1 ? last : 0);
      if (shared_out != 0) steps.side_by_side(shared_out, min(threads, shared_out), run_member);
      for (index_t member = shared_out; member < plan.size; ++member) run_member(steps, member);
    } else {
      algorithm(steps, stacked, plan);
    }
  }

  const Exec& m_exec;
  const Task<T>& m_task;
  const BatchPlan& m_plan;
  index_t m_repacked = 0;  // the elements of a member
  index_t m_largest = 1;   // the elements of a matrix, in whole tiles
};

}  // namespace weft::blas::detail
