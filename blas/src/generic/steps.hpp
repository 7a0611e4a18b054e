#pragma once

#include <weft/blas/arithmetic.hpp>
#include <weft/detail/exec/lease.hpp>

#include "blas/src/generic/algorithms.hpp"

namespace weft::blas::detail {

template <class Scalar>
struct Matmul;
struct Verdict;

/// What level 3 promises to stay under, unless a product is split. It is fixed, since the blocks decide the bits.
inline constexpr index_t max_workspace_bytes = index_t{256} << 20;

/// Where to halve an extent: at a multiple of GEMM's tile where there is room, or else of a line of memory.
inline index_t half_of(index_t extent) {
  constexpr index_t gemm_tile = 128;
  constexpr index_t line = 16;
  for (const index_t unit : {gemm_tile, gemm_tile / 2, line}) {
    if (extent > 2 * unit) return round_up(extent / 2, unit);
  }
  return extent / 2;
}

/// The steps of a blocked algorithm, which share one lease. The algorithm runs twice, and the first run only plans: it
/// finds the most workspace that a step needs. So a failed allocation writes nothing.
template <class Exec, class Scalar>
class Steps {
 public:
  template <class Algorithm>
  static void run(const char* routine, const Exec& exec, const Algorithm& algorithm) {
    Steps steps(routine, exec);
    algorithm(steps);
    steps.run_planned(algorithm);
  }

  /// An algorithm of one product.
  static void run_product(const char* routine, const Exec& exec, const Matmul<Scalar>& matmul);

  const char* routine() const { return m_routine; }
  const Exec& exec() const { return m_exec; }
  /// Meanwhile the algorithm must launch nothing of its own.
  bool is_planning() const { return m_is_planning; }

  void multiply(const Matmul<Scalar>& matmul);       // NOLINT(misc-no-recursion)
  void apply(const Triangular<Scalar>& triangular);  // NOLINT(misc-no-recursion)
  /// With the adjoint's solve, if it has one.
  void apply_all(const Triangles<Scalar>& t) {
    apply(t);
    if (t.is_factor) apply({t.action, t.alpha, t.a.adjoint(), t.b});
  }
  /// C -= A A^H, on the triangle that C holds.
  void subtract_gram(const Operand<Scalar>& a, const Matrix<Scalar>& c);
  /// Structural zeros of `from` become zeros.
  void copy(const Matrix<Scalar>& from, const Matrix<Scalar>& to) {
    if (!m_is_planning) assign(m_routine, m_exec, Operand<Scalar>{from.as_const()}, Scalar(0), to);
  }

  /// Room for the algorithm itself, which no step touches. Each call gives the same.
  Scalar* temporary(index_t elements) {
    if (m_is_planning)
      m_temporary_bytes = max(m_temporary_bytes, round_up(bytes_of<Scalar>(elements), Lease::alignment));
    // A plan compares and aligns addresses, so it gets some that nothing has.
    constexpr std::uintptr_t nowhere = std::uintptr_t{1} << 62;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (m_is_planning) return reinterpret_cast<Scalar*>(nowhere);
    return reinterpret_cast<Scalar*>(m_workspace + m_vendor_bytes + m_own_bytes);
  }

  /// On a host: runs `algorithm(steps, number)` for problems of one shape, each on one thread.
  template <class Algorithm>
  void side_by_side(index_t problems, index_t threads, const Algorithm& algorithm) {
    Steps plan(m_routine, m_exec);
    plan.m_may_split = false;
    const auto run_alone = [&](Steps& steps, index_t number) {
      const OnOneThread alone;
      algorithm(steps, number);
    };
    run_alone(plan, 0);
    const index_t each = plan.m_own_bytes + plan.m_temporary_bytes;
    threads = min(threads, max(1, max_workspace_bytes / max(1, each)));
    if (m_is_planning) {
      m_own_bytes = max(m_own_bytes, threads * each);
      return;
    }
    plan.m_is_planning = false;
    const index_t together = ceil_div(problems, tasks_for_thread * threads);
    host_task_queue("weft::blas::members", m_exec, threads, ceil_div(problems, together),
                    [&](index_t task, index_t thread) {
                      Steps own = plan;
                      own.m_workspace = m_workspace + thread * each;
                      const Span span = part_of(problems, together, task);
                      for (index_t number = span.first; number < span.end; ++number) run_alone(own, number);
                    });
  }

 private:
  /// Enough to even out threads of different speeds.
  static constexpr index_t tasks_for_thread = 16;

  Steps(const char* routine, const Exec& exec) : m_routine(routine), m_exec(exec) {}

  template <class Algorithm>
  void run_planned(const Algorithm& algorithm) {
    std::optional<Lease> lease;
    std::optional<Lease> of_verdict;
    acquire(lease, of_verdict);
    m_is_planning = false;
    algorithm(*this);
  }

  void acquire(std::optional<Lease>& lease, std::optional<Lease>& of_verdict);

  template <class Block>
  void take(const char* path, const Block& block, index_t members);
  /// Returns whether a leaf takes it.
  bool take_leaf(const Matmul<Scalar>& matmul, Action action);                // NOLINT(misc-no-recursion)
  void multiply_around_zeros(const Matmul<Scalar>& matmul);                   // NOLINT(misc-no-recursion)
  void multiply_natively(const Matmul<Scalar>& matmul, bool is_conditional);  // NOLINT(misc-no-recursion)
  void multiply_split(const char* path, const Matmul<Scalar>& matmul);        // NOLINT(misc-no-recursion)

  const char* m_routine;
  const Exec& m_exec;
  bool m_is_planning = true;
  std::byte* m_workspace = nullptr;  // the vendor's, the steps' own, and the temporary
  index_t m_vendor_wish = 0;
  index_t m_vendor_bytes = 0;
  index_t m_own_bytes = 0;
  index_t m_temporary_bytes = 0;
  bool m_may_split = arithmetic() == Arithmetic::Fastest;
  /// What split blocks would like the steps' own to be. They work in smaller tiles with less.
  index_t m_split_wish = 0;
  Verdict* m_verdict = nullptr;
  /// If this turns out to be one block it runs as soon as it is planned, since a small call is all latency.
  const Matmul<Scalar>* m_only_product = nullptr;
};

}  // namespace weft::blas::detail
