#pragma once

#include <optional>
#include <weft/detail/exec/lease.hpp>
#include "blas/src/generic/algorithms.hpp"

namespace weft::blas::detail {

template <class Scalar>
struct Matmul;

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

  /// Meanwhile the algorithm must launch nothing of its own.
  bool is_planning() const { return !m_lease.has_value(); }

  void multiply(const Matmul<Scalar>& matmul);       // NOLINT(misc-no-recursion)
  void apply(const Triangular<Scalar>& triangular);  // NOLINT(misc-no-recursion)
  /// C -= A A^H, on the triangle that C holds.
  void subtract_gram(const Operand<Scalar>& a, const Matrix<Scalar>& c);

 private:
  Steps(const char* routine, const Exec& exec) : m_routine(routine), m_exec(exec) {}

  template <class Algorithm>
  void run_planned(const Algorithm& algorithm) {
    m_lease.emplace(m_exec, m_vendor_bytes + m_own_bytes);
    algorithm(*this);
  }

  template <class Block, class Needed>
  void take(const char* path, const Block& block, const Needed& needed);
  /// Returns whether a leaf takes it.
  bool take_leaf(const Matmul<Scalar>& matmul, Action action);
  void multiply_around_zeros(const Matmul<Scalar>& matmul);  // NOLINT(misc-no-recursion)

  const char* m_routine;
  const Exec& m_exec;
  std::optional<Lease> m_lease;
  index_t m_own_bytes = 0;
  index_t m_vendor_wish = 0;
  index_t m_vendor_bytes = 0;
  /// If this turns out to be one block it runs as soon as it is planned, since a small call is all latency.
  const Matmul<Scalar>* m_only_product = nullptr;
};

}  // namespace weft::blas::detail
