#pragma once

// The boundary of a call inside a kernel.

#include <weft/blas/detail/arguments.hpp>
#include <weft/blas/detail/generic/tasks.hpp>
#include <weft/blas/detail/small_operands.hpp>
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
  Kokkos::abort(message.c_str());
}

/// `Team` is a Kokkos team's member, or `Sequential`.
template <class Team, class Scalar, bool Unrolls>
class KernelCall : public Shapes<KernelCall<Team, Scalar, Unrolls>, Scalar> {
 public:
  static constexpr int batch_axes = 0;

  KOKKOS_FORCEINLINE_FUNCTION KernelCall(const char* routine, const Team& team) : m_routine(routine), m_team(team) {}

  template <class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION void require(bool holds, const char* rule, const Operands&... operands) const {
    if (!holds) detail::abort_in_kernel(m_routine, rule, detail::extents_in_kernel(operands)...);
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
  const char* m_routine;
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
    const KernelCall<Where, ScalarIn<First>, unrolls> call(routine, where);
    call.template require_own_starts<Outputs>(first, others...);
    return call;
  }
}

}  // namespace weft::blas::detail
