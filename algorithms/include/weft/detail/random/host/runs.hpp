#pragma once

// The host makes random values in runs, so that Philox and the samplers vectorise.

#include <cstring>
#include <weft/detail/base/arithmetic.hpp>
#include <weft/detail/random/samplers.hpp>

namespace weft::detail {

inline constexpr int philox_run_unit = 16;

/// The blocks `(first + k) & mask` for each k below `count`, and more, up to a multiple of `philox_run_unit`.
void philox_run(std::uint64_t first, std::uint64_t mask, const Rng& rng, int count, RandomBits* bits);

template <class Sequence>
class RandomRun {
  using Value = typename Sequence::Value;
  static constexpr int width = Sequence::width;
  static constexpr int max_blocks = 128;

 public:
  static constexpr int max_values = max_blocks * width;

  /// The values from `index` on. They last until the next call.
  const Value* make(const Sequence& sequence, index_t index, index_t count);

 private:
  RandomBits m_bits[max_blocks + philox_run_unit];
  Value m_values[max_values + width];
};

template <class Sequence>
auto RandomRun<Sequence>::make(const Sequence& sequence, index_t index, index_t count) -> const Value* {
  const Sequence local = sequence;
  const std::uint64_t first = local.place(index) / width;
  const auto blocks = static_cast<int>(ceil_div(local.lane_of(index) + count, width));
  philox_run(first, Sequence::block_mask, local.rng, blocks, m_bits);
  using Word = WordFor<Value>;
  const auto word = [this](int k) {
    Word bits;
    std::memcpy(&bits, reinterpret_cast<const char*>(m_bits) + k * sizeof(bits), sizeof(bits));
    return bits;
  };
  // Words go in vectors, with no branch. A biased one is rare, and then the run is made again by blocks.
  Word unfinished = 1;
  if constexpr (requires { local.sampler.from_word(Word{}); }) {
    unfinished = 0;
    for (int k = 0; k < blocks * width; ++k) m_values[k] = local.sampler.from_word(word(k));
  } else if constexpr (requires { local.sampler.from_fair_word(Word{}); }) {
    unfinished = 0;
    for (int k = 0; k < blocks * width; ++k) {
      m_values[k] = local.sampler.from_fair_word(word(k));
      unfinished |= Word{local.sampler.is_biased(word(k))};
    }
  }
  for (int b = 0; b < blocks && unfinished != 0; ++b) {
    const RandomBlock<Value> values = local.sampler(m_bits[b], local.rng, (first + b) & Sequence::block_mask);
    std::memcpy(m_values + b * width, &values, sizeof(values));
  }
  return m_values + local.lane_of(index);
}

// These need the CPU's fused multiply-add, which weft's own build knows of and a user's file may not.
extern template class RandomRun<RandomSequence<Uniform<float>>>;
extern template class RandomRun<RandomSequence<Uniform<double>>>;

}  // namespace weft::detail
