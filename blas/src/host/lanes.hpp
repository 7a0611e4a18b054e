#pragma once

// One real of each of several members, with the arithmetic of a scalar. The compiler makes vectors of its loops.

#include <weft/blas/detail/scalars.hpp>

namespace weft::blas::detail {

template <class Real>
struct alignas(64) MemberLanes {
  /// A chain of additions then has several vectors in flight. GCC unrolls no longer loop, and so would keep more lanes
  /// in memory.
  static constexpr int count = 16;

  /// Where `greater` is. Compilers vectorise a choice better by this than by flags.
  struct Comparison {
    Real greater[count];
    Real other[count];
  };

  Real of[count];

  MemberLanes() = default;
  KOKKOS_FORCEINLINE_FUNCTION MemberLanes(Real value) {
    for (Real& lane : of) lane = value;
  }

  template <class Lane>
  KOKKOS_FORCEINLINE_FUNCTION static MemberLanes each(const Lane& lane) {
    MemberLanes result;
    for (int k = 0; k < count; ++k) result.of[k] = lane(k);
    return result;
  }

#define WEFT_BY_LANES(sign)                                                                                  \
  KOKKOS_FORCEINLINE_FUNCTION friend MemberLanes operator sign(const MemberLanes& a, const MemberLanes& b) { \
    return each([&](int k) { return a.of[k] sign b.of[k]; });                                                \
  }
  WEFT_BY_LANES(+)
  WEFT_BY_LANES(*)
  WEFT_BY_LANES(/)
#undef WEFT_BY_LANES

  KOKKOS_FORCEINLINE_FUNCTION MemberLanes operator-() const {
    return each([&](int k) { return -of[k]; });
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const MemberLanes& other) { *this = *this + other; }

  /// For factors that all members share.
  KOKKOS_FORCEINLINE_FUNCTION bool operator==(const MemberLanes& other) const { return of[0] == other.of[0]; }
  KOKKOS_FORCEINLINE_FUNCTION Comparison operator>(const MemberLanes& other) const {
    Comparison both;
    for (int k = 0; k < count; ++k) both.greater[k] = of[k], both.other[k] = other.of[k];
    return both;
  }

  KOKKOS_FORCEINLINE_FUNCTION friend MemberLanes select(const Comparison& where, const MemberLanes& a,
                                                        const MemberLanes& b) {
    MemberLanes result;
    WEFT_SIMD
    for (int k = 0; k < count; ++k) {
      const Real first = a.of[k], second = b.of[k];
      result.of[k] = where.greater[k] > where.other[k] ? first : second;
    }
    return result;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend MemberLanes abs1(const MemberLanes& a) {
    return each([&](int k) { return Kokkos::abs(a.of[k]); });
  }
};

/// Left to itself, GCC may fuse some lanes and not others, so that equal members get different results.
template <class Lanes>
requires requires { typename Lanes::Comparison; }
KOKKOS_FORCEINLINE_FUNCTION void add_product(Lanes& sum, const Lanes& a, const Lanes& b) {
#ifdef FP_FAST_FMA
  sum = Lanes::each([&](int k) { return Kokkos::fma(a.of[k], b.of[k], sum.of[k]); });
#else
  sum += a * b;
#endif
}

}  // namespace weft::blas::detail
