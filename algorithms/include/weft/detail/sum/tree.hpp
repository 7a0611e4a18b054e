#pragma once

// The order of every sum. Term i lies in lane i % 16 of row i / 16. Each lane adds its rows as a binary tree: 0 + 1,
// 2 + 3, then those two, and so on. The lanes then fold by halves: 0 + 8, 1 + 9, and so on. A missing term is a zero.
// So any aligned power of two of rows can be added apart, by any thread, with the same result.

#include <bit>
#include <cstdint>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/sum/integers.hpp>

namespace weft::detail {

/// Two cache lines of doubles: enough for a CPU's vectors, and for whole sectors on a GPU.
inline constexpr int sum_lanes = 16;

/// `type` is the sum's, and `Partial` that in which it is added up.
template <class Term>
struct Summed {
  using Wide = std::conditional_t<std::is_unsigned_v<Term> && !std::is_same_v<Term, bool>, std::uint64_t, std::int64_t>;
  static constexpr bool is_exact = std::is_integral_v<Term>;
  static constexpr bool is_number = std::is_arithmetic_v<Term>;
  static constexpr bool is_complex = false;
  using type = std::conditional_t<is_exact, Wide, Term>;
  using Partial = std::conditional_t<is_exact && sizeof(Term) == sizeof(Wide), Int128, type>;
};
template <class Real>
struct Summed<Kokkos::complex<Real>> : Summed<Real> {
  static constexpr bool is_complex = true;
  using type = Kokkos::complex<Real>;
  using Partial = type;
};
template <AnyVec Term>
struct Summed<Term> : Summed<typename Term::value_type> {
  using type = Vec<typename Summed<typename Term::value_type>::type, vec_length<Term>>;
  using Partial = Vec<typename Summed<typename Term::value_type>::Partial, vec_length<Term>>;
};

template <class Term>
using SumOf = typename Summed<std::remove_cvref_t<Term>>::type;
template <class Term>
using PartialOf = typename Summed<std::remove_cvref_t<Term>>::Partial;

/// Adds up to `MostRows` rows of `term(row, lane)` in `Lanes` lanes. `sums` holds one row more, which
/// comes last, and gets the result.
template <int MostRows, class Sum, std::size_t Lanes, class Terms>
KOKKOS_FORCEINLINE_FUNCTION void add_rows(int rows, const Terms& term, Kokkos::Array<Sum, Lanes>& sums) {
  constexpr int lanes = Lanes;
  constexpr int leaf = 4;
  constexpr int heights = 7;
  static_assert(MostRows < leaf << heights);
  // As in counting in binary, a subtree waits here for each 1 in the number of leaves so far.
  Kokkos::Array<Sum, Lanes> waiting[heights];
  const int leaves = rows / leaf;
  // A thread with a few lanes is a device's. Zeros in place of branches let it load these together, before the leaves.
  constexpr bool is_narrow = lanes < sum_lanes;
  const auto add_rest = [&] {
    if (const bool has_one = (rows & 1) != 0; has_one || is_narrow) {
      for (int l = 0; l < lanes; ++l) sums[l] = (has_one ? term(rows - 1, l) : Sum{}) + sums[l];
    }
    if (const bool has_two = (rows & 2) != 0; has_two || is_narrow) {
      for (int l = 0; l < lanes; ++l)
        sums[l] =
            ((has_two ? term(leaves * leaf, l) : Sum{}) + (has_two ? term(leaves * leaf + 1, l) : Sum{})) + sums[l];
    }
  };
  if constexpr (is_narrow) add_rest();
  WEFT_UNROLL_BY(2)
  for (int number = 0; number < leaves; ++number) {
    Kokkos::Array<Sum, Lanes> carry;
    Sum terms[leaf][Lanes];  // read in the order of memory, which a CPU's prefetcher follows
    WEFT_UNROLL
    for (int r = 0; r < leaf; ++r) {
      for (int l = 0; l < lanes; ++l) terms[r][l] = term(number * leaf + r, l);
    }
    for (int l = 0; l < lanes; ++l) carry[l] = (terms[0][l] + terms[1][l]) + (terms[2][l] + terms[3][l]);
    int height = 0;
    for (; (number >> height & 1) != 0; ++height) {
      for (int l = 0; l < lanes; ++l) carry[l] = waiting[height][l] + carry[l];
    }
    waiting[height] = carry;
  }
  if constexpr (!is_narrow) add_rest();
  for (int height = 0; leaves >> height != 0; ++height) {
    if ((leaves >> height & 1) == 0) continue;
    for (int l = 0; l < lanes; ++l) sums[l] = waiting[height][l] + sums[l];
  }
}

template <int Width, class Sum, std::size_t Lanes>
KOKKOS_FORCEINLINE_FUNCTION Sum fold_lanes(Kokkos::Array<Sum, Lanes>& sums) {
  if constexpr (Width == 1) {
    return sums[0];
  } else {
    WEFT_UNROLL
    for (int l = 0; l < Width / 2; ++l) sums[l] = sums[l] + sums[l + Width / 2];
    return detail::fold_lanes<Width / 2>(sums);
  }
}

}  // namespace weft::detail
