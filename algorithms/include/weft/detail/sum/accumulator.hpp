#pragma once

// The one accumulator under all of weft's sums. What it holds depends on its terms, and not on their order or on how
// they were shared out.

#include <weft/detail/sum/digits.hpp>

namespace weft::detail {

template <class Number>
concept HasMagnitude = requires(Number term) {
  Digits<Number>::magnitude_of(term);
};

/// `Accumulator{}` is empty, and so are zero bytes. With words of 64 bits it takes `max_terms_in_word` terms.
template <class Number, class Word = std::int64_t>
struct Accumulator {
  using Format = Digits<Number>;
  static constexpr int count = Format::count;

  Word sums[count];
  int level;

  KOKKOS_FORCEINLINE_FUNCTION void raise_to(int higher) {
    WEFT_UNROLL_BY(1)
    for (int steps = Kokkos::min(higher - level, int{count}); steps > 0; --steps) {
      WEFT_UNROLL
      for (int k = count - 1; k >= 0; --k) sums[k] = k > 0 ? sums[k - 1] : Word(0);
    }
    level = Kokkos::max(level, higher);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(Number term) {
    if (const int own = Format::level_of(term); own > level) raise_to(own);
    Format::add(Format::scaled(term, level), sums);
  }

  /// Several terms share one look at the level.
  template <int Terms>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Number (&terms)[Terms]) {
    if constexpr (HasMagnitude<Number>) {
      int largest = 0;
      WEFT_UNROLL
      for (const Number term : terms) largest = Kokkos::max(largest, Format::magnitude_of(term));
      raise_to(Format::level_at(largest));
      if (level != Format::special_level) {
        WEFT_UNROLL
        for (const Number term : terms) Format::add(term * Format::scale_of(level), sums);
        return;
      }
    }
    WEFT_UNROLL
    for (const Number term : terms) add(term);
  }

  template <class OtherWord>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Accumulator<Number, OtherWord> other) {
    raise_to(other.level);
    other.raise_to(level);
    WEFT_UNROLL
    for (int k = 0; k < count; ++k) sums[k] += other.sums[k];
  }

  /// Stores the sum, of which with `Adds` the target's value is a term. An integer that does not fit is a fault.
  template <bool Adds, class Target>
  KOKKOS_FORCEINLINE_FUNCTION void store([[maybe_unused]] const char* routine, [[maybe_unused]] FaultReport* report,
                                         Target& target) const {
    if constexpr (std::is_integral_v<Target>) {
      const Int128 total = Format::template total<Target>(sums, level) + (Adds ? target : Target(0));
      target = total.as<Target>();
      if (total != target) detail::file_overflow<Target>(routine, report, total);
    } else if constexpr (std::is_integral_v<Number>) {
      const auto total = Format::template total<Target>(sums, level).template as<Target>();
      if (!Adds || total != 0) target = Adds ? target + total : total;
    } else if constexpr (Adds) {
      const Target old = target;
      Accumulator all = *this;
      all.add(old);
      const auto total = Format::template total<Target>(all.sums, all.level);
      // A -0 or a NaN keeps its bits, as it does where a schedule never visits it.
      if (total != old && !Kokkos::isnan(old)) target = total;
    } else {
      target = Format::template total<Target>(sums, level);
    }
  }
};

/// It takes any number of terms.
template <class Number>
using WideAccumulator = Accumulator<Number, Int128>;

/// On a host, adds terms that are adjacent. For floats and doubles weft::algorithms holds it, vectorised for the CPU.
template <class Number>
void add_adjacent(Accumulator<Number>& sum, const Number* terms, index_t count) {
  for (index_t i = 0; i < count; ++i) sum.add(terms[i]);
}
void add_adjacent(Accumulator<float>& sum, const float* terms, index_t count);
void add_adjacent(Accumulator<double>& sum, const double* terms, index_t count);

inline constexpr int binned_block = 256;

/// Likewise adds up to `binned_block` terms, each to its bin of a table.
template <class Number>
void add_to_bins(Accumulator<Number>* table, const std::uint32_t* bins, const Number* terms, int count) {
  for (int i = 0; i < count; ++i) table[bins[i]].add(terms[i]);
}
void add_to_bins(Accumulator<float>* table, const std::uint32_t* bins, const float* terms, int count);
void add_to_bins(Accumulator<double>* table, const std::uint32_t* bins, const double* terms, int count);

}  // namespace weft::detail
