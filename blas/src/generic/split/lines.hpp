#pragma once

// A product is split by lines: the rows of A and the columns of B, each a list of the terms of a sum. Here a factor is
// an `Operand` whose rows are its lines, in any storage.

#include <Kokkos_BitManipulation.hpp>
#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/exec/teams.hpp>

namespace weft::blas::detail {

/// A call takes a run of one line's terms, and 256 neighbouring calls take a patch of 32 lines and 64 terms. Of those
/// calls, each 32 take 8 lines and 32 terms, which are whole sectors whichever way memory runs.
struct Patch {
  static constexpr int run = 8;
  static constexpr int terms = 64;
  static constexpr int runs = terms / run;
  static constexpr int lines = 32;
  static constexpr int calls = lines * runs;

  std::uint32_t number;
  int line;
  int term;

  KOKKOS_FORCEINLINE_FUNCTION static Patch of(index_t call) {
    const auto place = static_cast<unsigned>(call) % calls;
    return {static_cast<std::uint32_t>(static_cast<std::uint64_t>(call) / calls), static_cast<int>(place / 4 % lines),
            static_cast<int>(place % 4 + place / (4 * lines) * 4) * run};
  }
};

template <class T>
using Run = Kokkos::Array<T, Patch::run>;

/// What lies outside the factor is 0.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Run<T> load_run(const Operand<T>& factor, index_t line, index_t first) {
  const Matrix<const T>& a = factor.stored;
  Run<T> values;
  const bool meets_diagonal = factor.is_symmetric() && line >= first && line < first + Patch::run;
  if (line >= a.rows || first + Patch::run > a.cols || meets_diagonal) {
    WEFT_UNROLL
    for (int k = 0; k < Patch::run; ++k)
      values[k] = line < a.rows && first + k < a.cols ? factor(line, first + k) : T(0);
    return values;
  }
  const bool is_stored = a.stores(line, first);
  const Spacing along = is_stored ? a.col : a.row;
  const T* at = a.data + (is_stored ? a.row(line) : a.col(line)) + along(first);
  Spacing::Walk walk = along.walk(first, 1);
  WEFT_UNROLL
  for (int k = 0; k < Patch::run; ++k, at += walk.next())
    values[k] = conjugate_if(is_stored ? factor.conjugated : factor.mirror_is_conjugated(), *at);
  return values;
}

/// The absolute value. Of a complex number it is up to 8% less, and at least that of each part.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto magnitude(const T& value) {
  if constexpr (is_complex<T>) {
    using Real = typename RealOf<T>::type;
    return Kokkos::fmax(larger_part(value), abs1(value) * static_cast<Real>(0.7071));
  } else {
    return Kokkos::abs(value);
  }
}

/// What a line is split for.
struct Role {
  bool is_of_b;
  /// Whether the multiplier finds a piece again where it is needed twice, and so each is stored once.
  bool is_compact;
};

/// Of a normal number.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real power_of_two(int exponent) {
  using Kokkos::Experimental::bit_cast_builtin;
  if constexpr (sizeof(Real) == 4) {
    return bit_cast_builtin<float>(static_cast<std::uint32_t>(exponent + 127) << 23);
  } else {
    return bit_cast_builtin<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  }
}

/// What is known of a line. The defaults are those of a line of zeros, whose products are exact.
struct alignas(vector_access_bytes) Line {
  int shift = 0;     ///< the line is scaled by 2 to this power before it is split
  float levels = 0;  ///< 127 over its largest magnitude, after that scaling
  float peak = 0;    ///< its largest magnitude over its norm
  float need = -1;   ///< its part of the cosine that the guard requires

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Real scale() const {
    return power_of_two<Real>(shift);
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Real unscale() const {
    return power_of_two<Real>(-shift);
  }
};

}  // namespace weft::blas::detail
