#pragma once

// One real of each of several members, with the arithmetic of a scalar. The routines that use it are also for devices,
// and nvcc refuses a vector in any of those. So the lanes are an array, which only a host's function reads as vectors.

#include <functional>
#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/host/vector.hpp>

namespace weft::blas::detail {

/// What a core's own cache may hold.
inline constexpr index_t max_cached_bytes = 1 << 20;

/// result = op(operands...), vector by vector. A compiler would leave many loops over single lanes as they are.
template <class Real, int Count, class Op, class... Operands>
[[gnu::always_inline]] inline void in_vectors(Real (&result)[Count], const Op& op, const Operands&... operands) {
  using Vector = typename HostVector<Real>::type;
  for (int k = 0; k < Count; k += HostVector<Real>::lanes) {
    const auto part = [k](const auto& operand) {
      if constexpr (std::is_array_v<std::remove_cvref_t<decltype(operand)>>) {
        return load_unaligned<Vector>(operand + k);
      } else {
        return operand - Vector{};
      }
    };
    store_unaligned<Vector>(result + k, op(part(operands)...));
  }
}

/// Whole vectors are fused alike in each lane, so equal members get equal results.
struct MultiplyAdd {
  [[gnu::always_inline]] auto operator()(const auto& a, const auto& b, const auto& sum) const { return sum + a * b; }
};

struct WhereGreater {
  [[gnu::always_inline]] auto operator()(const auto& greater, const auto& other, const auto& a, const auto& b) const {
    return greater > other ? a : b;
  }
};

/// Joins the bits of two vectors.
template <class Join>
struct OnBits {
  template <class Vector>
  [[gnu::always_inline]] Vector operator()(const Vector& a, const Vector& b) const {
    using Bits = decltype(a < b);
    return reinterpret_cast<Vector>(Join{}(reinterpret_cast<Bits>(a), reinterpret_cast<Bits>(b)));
  }
};

struct AndNot {
  [[gnu::always_inline]] auto operator()(const auto& a, const auto& b) const { return a & ~b; }
};

/// With 16 lanes a chain of additions has several vectors in flight.
template <class Real, int Count = 16>
struct MemberLanes {
  static constexpr int count = Count;

  /// Where `greater` is.
  struct Comparison {
    MemberLanes greater;
    MemberLanes other;
  };

  Real of[count];

  MemberLanes() = default;
  KOKKOS_FORCEINLINE_FUNCTION MemberLanes(Real value) { set<std::identity>(value); }
  // A copy of the whole array would keep it out of the registers.
  KOKKOS_FORCEINLINE_FUNCTION MemberLanes(const MemberLanes& other) { set<std::identity>(other.of); }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): each vector is read before it is written
  KOKKOS_FORCEINLINE_FUNCTION MemberLanes& operator=(const MemberLanes& other) {
    set<std::identity>(other.of);
    return *this;
  }

  template <class Op, class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION static MemberLanes made_by(const Operands&... operands) {
    MemberLanes result;
    result.set<Op>(operands...);
    return result;
  }

#define WEFT_BY_LANES(sign, Op)                                                                              \
  KOKKOS_FORCEINLINE_FUNCTION friend MemberLanes operator sign(const MemberLanes& a, const MemberLanes& b) { \
    return made_by<Op>(a.of, b.of);                                                                          \
  }
  WEFT_BY_LANES(+, std::plus<>)
  WEFT_BY_LANES(*, std::multiplies<>)
  WEFT_BY_LANES(/, std::divides<>)
#undef WEFT_BY_LANES

  KOKKOS_FORCEINLINE_FUNCTION MemberLanes operator-() const { return made_by<std::negate<>>(of); }
  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const MemberLanes& other) { set<std::plus<>>(of, other.of); }

  /// For factors that all members share.
  KOKKOS_FORCEINLINE_FUNCTION bool operator==(const MemberLanes& other) const { return of[0] == other.of[0]; }
  KOKKOS_FORCEINLINE_FUNCTION Comparison operator>(const MemberLanes& other) const { return {*this, other}; }

  KOKKOS_FORCEINLINE_FUNCTION friend MemberLanes select(const Comparison& where, const MemberLanes& a,
                                                        const MemberLanes& b) {
    return made_by<WhereGreater>(where.greater.of, where.other.of, a.of, b.of);
  }
  KOKKOS_FORCEINLINE_FUNCTION friend MemberLanes abs1(const MemberLanes& a) {
    return made_by<OnBits<AndNot>>(a.of, -Real(0));
  }
  /// By the sign's bit, which needs no branch.
  KOKKOS_FORCEINLINE_FUNCTION friend MemberLanes negated_if(bool negates, const MemberLanes& a) {
    return made_by<OnBits<std::bit_xor<>>>(a.of, negates ? -Real(0) : Real(0));
  }

 private:
  template <class Op, class... Operands>
  KOKKOS_FORCEINLINE_FUNCTION void set([[maybe_unused]] const Operands&... operands) {
    KOKKOS_IF_ON_HOST((in_vectors(of, Op{}, operands...);))
  }
};

template <class Lanes>
requires requires { typename Lanes::Comparison; }
KOKKOS_FORCEINLINE_FUNCTION void add_product(Lanes& sum, const Lanes& a, const Lanes& b) {
  sum = Lanes::template made_by<MultiplyAdd>(a.of, b.of, sum.of);
}

}  // namespace weft::blas::detail
