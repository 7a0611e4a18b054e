#pragma once

// The boundary of a call inside a kernel.

#include <weft/blas/detail/generic/tasks.hpp>
#include <weft/blas/detail/operands.hpp>
#include <weft/detail/base/faults.hpp>

namespace weft::blas::detail {

/// Of a vector or a matrix, for a message. A vector's `cols` is `unknown`.
struct SmallExtents {
  index_t rows;
  index_t cols;
};

template <class Operand>
KOKKOS_FORCEINLINE_FUNCTION SmallExtents extents_in_kernel(Operand& operand) {
  if constexpr (KokkosView<std::remove_const_t<Operand>>) {
    return {extent_of(operand, 0), Axes<Operand>::rank == 2 ? extent_of(operand, 1) : unknown};
  } else {
    return {Axes<Operand>::first, Axes<Operand>::second};
  }
}

template <class... Extents>
WEFT_COLD void abort_in_kernel(const char* routine, const char* rule, Extents... operands) {
  Message message(routine);
  message << rule;
  [[maybe_unused]] const char* separator = "; got (";
  [[maybe_unused]] const auto add = [&](const SmallExtents& operand) {
    message << separator << operand.rows;
    if (operand.cols != unknown) message << " x " << operand.cols;
    message << ")";
    separator = ", (";
  };
  (add(operands), ...);
  weft::detail::abort_with(message.c_str());
}

/// `Team` is a Kokkos team's member, or `Sequential`.
template <class Team, class Scalar, bool Unrolls>
class KernelCall : public Shapes<KernelCall<Team, Scalar, Unrolls>, Scalar> {
 public:
  static constexpr int batch_axes = 0;
  static constexpr bool is_in_kernel = true;

  KOKKOS_FORCEINLINE_FUNCTION KernelCall(const char* routine, const Team& team) : m_routine(routine), m_team(team) {}

  template <class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION void require(bool holds, const Rule& rule, const Operands&... operands) const {
    if (!holds) detail::abort_in_kernel(m_routine, rule.text, detail::extents_in_kernel(operands)...);
  }

  /// The whole test of overlap would cost more than a small call. This one finds an output that is given as an input
  /// too.
  template <int Outputs, class First, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void require_own_starts([[maybe_unused]] First& first,
                                                      [[maybe_unused]] Others&... others) const {
    if constexpr (Outputs > 0 && sizeof...(Others) != 0) {
      (require(!detail::start_together(first, others), "the output must share no element with an input", first, others),
       ...);
      require_own_starts<Outputs - 1>(others...);
    }
  }

  template <int Rank, class Value = Scalar, class Operand>
  KOKKOS_FORCEINLINE_FUNCTION auto strided([[maybe_unused]] Operand& operand) const {
    static_assert(!is_blocked_view<std::remove_const_t<Operand>>,
                  "weft: inside a kernel, an operand must be a View or an array");
    if constexpr (detail::is_operand<Rank, 0, Value, Operand>() && SmallOperand<Operand>) {
      return detail::strided_from(operand);
    } else {
      return Strided<Value, Rank>{};
    }
  }

  /// The operands are those of the task's pointers, which only a batch needs.
  template <class Task, class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION auto run(const Task& task, const Operands&... /*operands*/) const {
    if constexpr (Unrolls) {
      return detail::run_task(Unrolled{}, task);
    } else {
      return detail::run_task(m_team, task);
    }
  }

 private:
  const char* m_routine;
  const Team& m_team;
};

}  // namespace weft::blas::detail
