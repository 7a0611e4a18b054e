#pragma once

// What a call asks of an operand: a View, a field, or inside a kernel an array of a fixed length.

#include <weft/blas/detail/shapes.hpp>
#include <weft/detail/base/pragmas.hpp>
#include <weft/detail/records/schema.hpp>

namespace weft::blas::detail {

template <class Array>
inline constexpr index_t fixed_length = unknown;
template <class Value, std::size_t Length>
inline constexpr index_t fixed_length<Value[Length]> = Length;
template <class Value, std::size_t Length>
inline constexpr index_t fixed_length<Kokkos::Array<Value, Length>> = Length;
template <class Array>
inline constexpr index_t fixed_length<ArrayReference<Array>> = std::extent_v<Array>;
template <AnyVec Vector>
inline constexpr index_t fixed_length<Vector> = Vector::size();

/// Of a scalar, at which an array's axes end. `Operand` and `element` may be const.
template <class Operand>
struct Axes {
  using element = Operand;
  static constexpr int rank = 0;
  static constexpr index_t first = unknown;
  static constexpr index_t second = unknown;
};

template <class Operand>
requires(fixed_length<std::remove_const_t<Operand>> != unknown) struct Axes<Operand> {
  using Inner = Axes<std::remove_reference_t<decltype(std::declval<Operand&>()[0])>>;
  using element = typename Inner::element;
  static constexpr int rank = 1 + Inner::rank;
  static constexpr index_t first = fixed_length<std::remove_const_t<Operand>>;
  static constexpr index_t second = Inner::first;
};

template <class Operand>
requires KokkosView<std::remove_const_t<Operand>>
struct Axes<Operand> {
  using element = typename Operand::value_type;
  using Data = typename Operand::traits::data_type;
  static constexpr int rank = rank_of<Operand>;
  static constexpr int fixed = std::rank_v<Data>;
  static constexpr index_t first = fixed == rank ? static_cast<index_t>(std::extent_v<Data>) : unknown;
  static constexpr index_t second = rank == 2 && fixed > 0
                                        ? static_cast<index_t>(std::extent_v<Data, (fixed > 1 ? 1 : 0)>)
                                        : unknown;
};

template <class Operand>
requires is_blocked_view<std::remove_const_t<Operand>>
struct Axes<Operand> : Axes<typename Operand::value_type> {
  static constexpr int rank = rank_of<Operand>;
};

/// `Operand` may be a reference.
template <class Operand>
using ScalarIn = typename InKokkos<std::remove_const_t<typename Axes<std::remove_reference_t<Operand>>::element>>::type;
template <class Operand>
using RealIn = typename RealOf<ScalarIn<Operand>>::type;

/// The scalar, which is const where the operand's elements are.
template <class Operand>
using ElementIn = const_like<typename Axes<Operand>::element, ScalarIn<Operand>>;

/// Whether it has that rank, after any axis of a batch, and that value type. If not, says so at compile time.
template <int Rank, int BatchAxes, class Value, class Operand>
KOKKOS_FUNCTION constexpr bool is_operand() {
  constexpr bool has_rank = Axes<Operand>::rank == Rank + BatchAxes;
  constexpr bool has_type = std::is_same_v<ScalarIn<Operand>, Value>;
  if constexpr (BatchAxes == 0) {
    static_assert(Rank != 1 || has_rank, "weft: a vector or a packed matrix must have rank 1");
    static_assert(Rank != 2 || has_rank, "weft: a full or band matrix must have rank 2");
  } else {
    static_assert(Rank != 1 || has_rank, "weft: a batch of vectors or of packed matrices must have rank 2");
    static_assert(Rank != 2 || has_rank, "weft: a batch of full or band matrices must have rank 3");
  }
  static_assert(has_type || !has_rank, "weft: an operand does not have the value type that it must");
  return has_rank && has_type;
}

/// A larger one would not fit in a thread's registers, and unrolling its loops would take long.
template <class Operand>
inline constexpr bool can_unroll = Axes<Operand>::first != unknown &&
                                   (Axes<Operand>::rank == 1 || Axes<Operand>::second != unknown) &&
                                   Axes<Operand>::first* max(1, Axes<Operand>::second) <= 81;

template <class Operand>
inline constexpr bool is_reference_to_array = false;
template <class Array>
inline constexpr bool is_reference_to_array<ArrayReference<Array>> = true;
template <class Value, int Length>
inline constexpr bool is_reference_to_array<VecRef<Value, Length>> = true;

template <class Operand>
KOKKOS_FORCEINLINE_FUNCTION auto strided_from(Operand& operand) {
  using Given = Axes<Operand>;
  Strided<ElementIn<Operand>, Given::rank> reduced{};
  if constexpr (KokkosView<std::remove_const_t<Operand>>) {
    reduced.first = reinterpret_cast<ElementIn<Operand>*>(operand.data());
    // Not a loop, after which nvcc would learn static extents too late to unroll the routine.
    reduced.extents[0] = static_cast<index_t>(operand.extent(0));
    reduced.strides[0] = static_cast<index_t>(operand.stride(0));
    if constexpr (Given::rank == 2) {
      reduced.extents[1] = static_cast<index_t>(operand.extent(1));
      reduced.strides[1] = static_cast<index_t>(operand.stride(1));
    }
  } else {
    index_t step = 1;
    if constexpr (is_reference_to_array<std::remove_const_t<Operand>>) step = weft_step_of(operand);
    if constexpr (Given::rank == 1) {
      reduced = {reinterpret_cast<ElementIn<Operand>*>(&operand[0]), {Given::first}, {step}};
    } else {
      reduced = {reinterpret_cast<ElementIn<Operand>*>(&operand[0][0]),
                 {Given::first, Given::second},
                 {Given::second * step, step}};
    }
  }
  return reduced;
}

template <class Operand>
inline constexpr bool is_plain_array =
    !KokkosView<std::remove_const_t<Operand>> && !is_reference_to_array<std::remove_const_t<Operand>>;

template <class Operand>
concept SmallOperand = (Axes<Operand>::rank == 1 || Axes<Operand>::rank == 2) &&
                       !is_blocked_view<std::remove_const_t<Operand>>;

/// Whether a store through one pointer shows through the other. The output keeps its value.
template <class Out, class In>
KOKKOS_FORCEINLINE_FUNCTION bool store_shows([[maybe_unused]] Out* out, [[maybe_unused]] const In* in) {
  if constexpr (std::is_same_v<Out, In>) {
    const Out kept = *out;
    *out = Out(0);
    const auto before = as_real(*in);
    *out = Out(1);
    const auto after = as_real(*in);
    *out = kept;
    return before < after;
  } else {
    return false;
  }
}

template <class Out, class In>
KOKKOS_FORCEINLINE_FUNCTION bool start_together([[maybe_unused]] Out& out, [[maybe_unused]] In& in) {
  if constexpr (SmallOperand<Out> && SmallOperand<In> && !std::is_const_v<ElementIn<Out>>) {
    const auto a = detail::strided_from(out);
    const auto b = detail::strided_from(in);
    if (a.extent(0) == 0 || a.extent(a.rank() - 1) == 0 || b.extent(0) == 0 || b.extent(b.rank() - 1) == 0)
      return false;
#ifdef WEFT_HAS_IS_LOCAL
    // An array whose address is compared must leave the registers, whereas the compiler folds these stores away.
    if ((is_plain_array<Out> && __isLocal(a.first)) || (is_plain_array<In> && __isLocal(b.first)))
      return detail::store_shows(a.first, b.first);
#endif
    return static_cast<const void*>(a.first) == static_cast<const void*>(b.first);
  } else {
    return false;
  }
}

}  // namespace weft::blas::detail
