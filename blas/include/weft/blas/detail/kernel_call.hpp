#pragma once

// The boundary of a call inside a kernel.

#include <weft/blas/detail/arguments.hpp>
#include <weft/blas/detail/generic/tasks.hpp>
#include <weft/blas/detail/small_operands.hpp>
#include <weft/detail/base/bounds.hpp>

namespace weft::blas::detail {

/// `Team` is a Kokkos team's member, or `Sequential`.
template <class Team, class Scalar, bool Unrolls>
class KernelCall : public Shapes<KernelCall<Team, Scalar, Unrolls>, Scalar> {
 public:
  static constexpr int batch_axes = 0;

  KOKKOS_FORCEINLINE_FUNCTION KernelCall(const char* routine, const Team& team) : m_routine(routine), m_team(team) {}

  template <class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION void require([[maybe_unused]] bool holds, [[maybe_unused]] const char* rule,
                                           const Operands&... /*operands*/) const {
#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
    if (!holds) Kokkos::abort((Text<160>() << "weft::" << m_routine << ": " << rule).c_str());
#endif
  }

  template <int Rank, class Value = Scalar, class Operand>
  KOKKOS_FORCEINLINE_FUNCTION auto strided([[maybe_unused]] Operand& operand) const {
    constexpr bool is_valid = Axes<Operand>::rank == Rank && !is_blocked_view<std::remove_const_t<Operand>>;
    static_assert(Rank != 1 || is_valid, "weft: a vector or a packed matrix must be a View or an array of rank 1");
    static_assert(Rank != 2 || is_valid, "weft: a full or band matrix must be a View or an array of rank 2");
    static_assert(std::is_same_v<ScalarIn<Operand>, Value>,
                  "weft: an operand does not have the value type that it must");
    if constexpr (is_valid && std::is_same_v<ScalarIn<Operand>, Value>) {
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
  [[maybe_unused]] const char* m_routine;
  const Team& m_team;
};

template <int Outputs, class First, class... Others>
inline constexpr bool are_writable = [] {
  int number = 0;
  return (number++ >= Outputs ||
          !std::is_const_v<ElementIn<First>>)&&((number++ >= Outputs || !std::is_const_v<ElementIn<Others>>)&&...);
}();

/// The first operand gives the scalar, and the first `Outputs` are written.
template <int Outputs = 1, class Where, class First, class... Others>
KOKKOS_FORCEINLINE_FUNCTION auto call_of(const char* routine, const Where& where, [[maybe_unused]] First& first,
                                         [[maybe_unused]] Others&... others) {
  static_assert(std::is_same_v<RealIn<First>, float> || std::is_same_v<RealIn<First>, double>,
                "weft: the BLAS takes float, double, and Kokkos::complex of each");
  static_assert(are_writable<Outputs, First, Others...>, "weft: an output must not have a const value type");
  if constexpr (is_batch<Where>) {
    return where.template call<Outputs, ScalarIn<First>>(first, others...);
  } else {
    constexpr bool unrolls = is_alone<Where> && (can_unroll<First> && ... && can_unroll<Others>);
    return KernelCall<Where, ScalarIn<First>, unrolls>(routine, where);
  }
}

}  // namespace weft::blas::detail
