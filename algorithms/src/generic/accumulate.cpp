// The inner loops of a host's sums of reals.

#include <weft/detail/sum/accumulator.hpp>

namespace weft::detail {
namespace {

template <class Real>
int level_of_largest(const Real* terms, index_t count) {
  int largest = 0;
  for (index_t i = 0; i < count; ++i) largest = std::max(largest, Digits<Real>::magnitude_of(terms[i]));
  return Digits<Real>::level_at(largest);
}

template <class Real>
void add_in_blocks(Accumulator<Real>& sum, const Real* terms, index_t count) {
  using Format = Digits<Real>;
  /// A block is read twice, and the prefetcher must not lose the way meanwhile.
  constexpr index_t block = 256;
  constexpr index_t line = 64 / sizeof(Real);
  for (; count > 0; terms += block, count -= block) {
    const index_t size = min(block, count);
    sum.raise_to(level_of_largest(terms, size));
    for (index_t i = 2 * block; i < min(3 * block, count); i += line) __builtin_prefetch(terms + i);
    if (sum.level == Format::special_level) {
      detail::add_adjacent<Real>(sum, terms, size);
      continue;
    }
    const double scale = Format::scale_of(sum.level);
    Accumulator<Real> own = sum;
    for (index_t i = 0; i < size; ++i) Format::add(terms[i] * scale, own.sums);
    sum = own;
  }
}

/// Nearly each bin has the level of the largest term. So the digits are found at that level, in vectors, and what is
/// left for each term is so short that the cache's misses overlap.
template <class Real>
void add_digits_to_bins(Accumulator<Real>* table, const std::uint32_t* bins, const Real* terms, int count) {
  using Format = Digits<Real>;
  const int level = level_of_largest(terms, count);
  if (level == Format::special_level) return detail::add_to_bins<Real>(table, bins, terms, count);
  const double scale = Format::scale_of(level);
  std::int64_t digits[Format::count][binned_block];
  for (int i = 0; i < count; ++i) {
    std::int64_t own[Format::count] = {};
    Format::add(terms[i] * scale, own);
    for (int k = 0; k < Format::count; ++k) digits[k][i] = own[k];
  }
  constexpr int ahead = 24;
  for (int i = 0; i < count;) {
    const Accumulator<Real>& later = table[bins[std::min(i + ahead, count - 1)]];
    __builtin_prefetch(&later.level);
    __builtin_prefetch(later.sums);
    const std::uint32_t bin = bins[i];
    Accumulator<Real>& sum = table[bin];
    if (sum.level != level) [[unlikely]] {
      sum.add(terms[i++]);
      continue;
    }
    // A run of one bin stays in registers.
    std::int64_t own[Format::count];
    for (int k = 0; k < Format::count; ++k) own[k] = sum.sums[k];
    do {
      for (int k = 0; k < Format::count; ++k) own[k] += digits[k][i];
    } while (++i < count && bins[i] == bin);
    for (int k = 0; k < Format::count; ++k) sum.sums[k] = own[k];
  }
}

}  // namespace

void add_to_bins(Accumulator<float>* table, const std::uint32_t* bins, const float* terms, int count) {
  add_digits_to_bins(table, bins, terms, count);
}
void add_to_bins(Accumulator<double>* table, const std::uint32_t* bins, const double* terms, int count) {
  add_digits_to_bins(table, bins, terms, count);
}

void add_adjacent(Accumulator<float>& sum, const float* terms, index_t count) { add_in_blocks(sum, terms, count); }
void add_adjacent(Accumulator<double>& sum, const double* terms, index_t count) { add_in_blocks(sum, terms, count); }

}  // namespace weft::detail
