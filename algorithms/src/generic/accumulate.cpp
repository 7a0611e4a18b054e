// The inner loop of a host's sums of reals.

#include <weft/detail/sum/accumulator.hpp>

namespace weft::detail {
namespace {

template <class Real>
void add_in_blocks(Accumulator<Real>& sum, const Real* terms, index_t count) {
  using Format = Digits<Real>;
  /// A block is read twice, and the prefetcher must not lose the way meanwhile.
  constexpr index_t block = 256;
  constexpr index_t line = 64 / sizeof(Real);
  for (; count > 0; terms += block, count -= block) {
    const index_t size = min(block, count);
    int largest = 0;
    for (index_t i = 0; i < size; ++i) largest = std::max(largest, Format::magnitude_of(terms[i]));
    for (index_t i = 2 * block; i < min(3 * block, count); i += line) __builtin_prefetch(terms + i);
    sum.raise_to(Format::level_at(largest));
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

}  // namespace

void add_adjacent(Accumulator<float>& sum, const float* terms, index_t count) { add_in_blocks(sum, terms, count); }
void add_adjacent(Accumulator<double>& sum, const double* terms, index_t count) { add_in_blocks(sum, terms, count); }

}  // namespace weft::detail
