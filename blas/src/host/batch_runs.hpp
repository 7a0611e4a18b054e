#pragma once

// Where members interleave, one element of a run of them is a vector in memory. A host's thread reads each such vector
// of A once and in place, and keeps the run's inputs and sums in its cache.

#include <algorithm>
#include <cmath>
#include <weft/blas/detail/generic/solve.hpp>
#include <weft/detail/host/writer.hpp>
#include "blas/src/host/staging.hpp"

namespace weft::blas::detail {

template <class T>
bool is_one_run(const Stepping& stepping) {
  return stepping.width == 1 && stepping.block_bytes == bytes_of<T>(1);
}

/// `add_product`, with each rounding spelt out where the CPU can fuse.
template <class T>
[[gnu::always_inline]] inline void add_fused(T& sum, const T& a, const T& b) {
#ifdef FP_FAST_FMA
  if constexpr (is_complex<T>) {
    sum = T(std::fma(-a.imag(), b.imag(), std::fma(a.real(), b.real(), sum.real())),
            std::fma(a.imag(), b.real(), std::fma(a.real(), b.imag(), sum.imag())));
    return;
  }
#endif
  add_product(sum, a, b);
}

template <class T>
class MemberRun {
 public:
  /// `work` has a row of `members.size()` elements for each row and each column of A.
  MemberRun(const BatchPlan& plan, Span members, T* work) : m_plan(plan), m_members(members), m_work(work) {}

  void operator()(const Product<T>& task, index_t j) const {
    const Operand<T> a = of_first(task.a);
    for (index_t l = 0; l < a.stored.cols; ++l)
      visit(1, task.b.stored(l, j), l, [&](const T& given, T& x) { x = conjugate_if(task.b.conjugated, given); });
    multiply(a, a.is_symmetric());
    for (index_t i = 0; i < a.stored.rows; ++i) {
      visit(2, task.out.c(i, j), a.stored.cols + i,
            [scaling = task.out.scaling](T& target, const T& sum) { scaling.store(target, sum); });
    }
  }

  void operator()(const Triangles<T>& task, index_t j) const {
    const Operand<T> a = of_first(task.a);
    const index_t n = a.stored.rows;
    const bool solves = task.action == Action::Solve;
    const T before = solves ? task.alpha : T(1);
    const T after = solves ? T(1) : task.alpha;
    for (index_t i = 0; i < n; ++i) visit(1, task.b(i, j), i, [=](const T& given, T& x) { x = scaled(before, given); });
    solves ? solve(a) : multiply(a, true);
    if (task.is_factor) solve(a.adjoint());
    for (index_t i = 0; i < n; ++i)
      visit(1, task.b(i, j), solves ? i : n + i, [=](T& target, const T& x) { target = scaled(after, x); });
  }

 private:
  T* row(index_t number) const { return m_work + number * m_members.size(); }

  Operand<T> of_first(Operand<T> a) const {
    a.stored.data = moved(a.stored.data, m_plan.of_pointer[0](m_members.first));
    return a;
  }

  /// GCC fuses a whole complex product one way in vectors and another in the lanes left over, so that equal members
  /// would get different results. `add_fused` leaves it no choice.
  template <bool InVectors = !is_complex<T>, class Body>
  [[gnu::always_inline]] void for_each_lane(const Body& body) const {
    const index_t count = m_members.size();
    if constexpr (InVectors) {
      WEFT_SIMD
      for (index_t k = 0; k < count; ++k) body(k);
    } else {
      for (index_t k = 0; k < count; ++k) {
        body(k);
        asm volatile("");
      }
    }
  }

  /// Pairs that element of each member, in any layout, with its place in a row of the work.
  template <class Element, class Body>
  void visit(int pointer, Element& of_member_0, index_t number, const Body body) const {
    const Stepping stepping = m_plan.of_pointer[pointer];
    const index_t first = m_members.first;
    Element* const element = &of_member_0;
    T* const work = row(number);
    if (is_one_run<T>(stepping)) return for_each_lane([=](index_t k) { body(element[first + k], work[k]); });
    for_each_lane([=](index_t k) { body(*moved(element, stepping(first + k)), work[k]); });
  }

  /// The sums follow the inputs in the work.
  void multiply(const Operand<T>& a, bool has_own_diagonal) const {
    for (index_t i = 0; i < a.stored.rows; ++i) {
      T* const sums = row(a.stored.cols + i);
      if (!has_own_diagonal) {
        std::fill_n(sums, m_members.size(), T(0));
      } else if (a.structure == Structure::UnitDiagonal) {
        std::copy_n(row(i), m_members.size(), sums);
      } else {
        for_each_lane([a, sums, x = row(i), diagonal = &a.stored(i, i)](index_t k) {
          const bool is_real = a.structure == Structure::Hermitian;
          sums[k] = select(is_real, real_part(diagonal[k]), conjugate_if(a.conjugated, diagonal[k])) * x[k];
        });
      }
    }
    const Operand<T> held{has_own_diagonal ? a.stored.strict() : a.stored, a.structure, a.conjugated};
    for (index_t i = 0; i < a.stored.rows; ++i) {
      T* const sums = row(a.stored.cols + i);
      a.is_symmetric() ? add_row<true>(held, i, sums) : add_row<false>(held, i, sums);
    }
  }

  void solve(const Operand<T>& a) const {
    const index_t n = a.stored.rows;
    const Operand<T> held{a.stored.strict(), a.structure, a.conjugated};
    T* const sums = row(n);
    for (index_t done = 0; done < n; ++done) {
      const index_t i = runs_forward(a) ? done : n - 1 - done;
      T* const x = row(i);
      for_each_lane([=](index_t k) { sums[k] = -x[k]; });
      add_row<false>(held, i, sums);
      if (a.structure == Structure::UnitDiagonal) {
        for_each_lane([=](index_t k) { x[k] = -sums[k]; });
      } else {
        for_each_lane([=, conjugated = a.conjugated, diagonal = &a.stored(i, i)](index_t k) {
          x[k] = divide(-sums[k], conjugate_if(conjugated, diagonal[k]));
        });
      }
    }
  }

  template <bool Mirrors>
  void add_row(const Operand<T>& a, index_t i, T* sums) const {
    /// Several streams keep more of the memory's lines in flight than one.
    constexpr int together = 4;
    index_t l = a.stored.first_col(i);
    for (; l + together <= a.stored.end_col(i); l += together) add_elements<Mirrors, together>(a, i, l, sums);
    for (; l < a.stored.end_col(i); ++l) add_elements<Mirrors, 1>(a, i, l, sums);
  }

  template <bool Mirrors, int Count>
  void add_elements(const Operand<T>& a, index_t i, index_t l, T* sums) const {
    const T* elements[Count];
    for (int c = 0; c < Count; ++c) elements[c] = &a.stored(i, l + c);
    const index_t pitch = m_members.size();
    const T* const x = row(l);
    const T* const own = row(i);
    T* const mirrored_sums = Mirrors ? row(a.stored.cols + l) : nullptr;
    const bool conjugated = a.conjugated, mirror_is_conjugated = a.mirror_is_conjugated();
    for_each_lane<true>([&](index_t k) {
      T sum = sums[k];
      for (int c = 0; c < Count; ++c) {
        const T element = elements[c][k];
        add_fused(sum, conjugate_if(conjugated, element), x[c * pitch + k]);
        if constexpr (Mirrors)
          add_fused(mirrored_sums[c * pitch + k], conjugate_if(mirror_is_conjugated, element), own[k]);
      }
      sums[k] = sum;
    });
  }

  const BatchPlan& m_plan;
  Span m_members;
  T* m_work;
};

inline constexpr index_t run_work_bytes = max_cached_bytes / 2;

/// Whether A's members are neighbours, and a core's cache holds the work of a line of them.
template <class T>
bool has_runs(const Matrix<const T>& a, const BatchPlan& plan) {
  return is_one_run<T>(plan.of_pointer[0]) && (a.rows + a.cols) * cache_line <= run_work_bytes;
}

template <class Exec, template <class> class Task, class T>
void run_in_runs(const Exec& exec, const Task<T>& task, const BatchPlan& plan) {
  const Matrix<const T>& a = task.a.stored;
  const index_t columns = task.pieces().cols;
  constexpr index_t in_line = cache_line / sizeof(T);
  const index_t lines = ceil_div(plan.size, in_line);
  const index_t max_lines = min(page_bytes, run_work_bytes / (a.rows + a.cols)) / cache_line;
  const index_t weight = min(host_grain, a.rows * min(a.cols, a.diagonals()) * columns);
  const index_t threads = min(lines, host_threads(exec, plan.size * weight));
  const index_t length = ceil_div(lines, round_up(ceil_div(lines, max_lines), threads)) * in_line;
  const index_t work = (a.rows + a.cols) * length;
  const Lease lease(exec, bytes_of<T>(threads * work));
  host_task_queue("weft::blas::batch::runs", exec, threads, ceil_div(plan.size, length),
                  [&](index_t number, index_t thread) {
                    const MemberRun<T> run(plan, part_of(plan.size, length, number), lease.as<T>() + thread * work);
                    for (index_t j = 0; j < columns; ++j) run(task, j);
                  });
}

}  // namespace weft::blas::detail
