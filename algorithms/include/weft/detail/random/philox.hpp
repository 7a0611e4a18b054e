#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <weft/detail/base/pragmas.hpp>

namespace weft::detail {

struct RandomBits {
  std::uint32_t word[4];

  /// The block as consecutive little-endian integers of type `Word`.
  template <class Word>
  KOKKOS_FORCEINLINE_FUNCTION Word lane(int k) const {
    if constexpr (sizeof(Word) == 8) {
      return std::uint64_t{word[2 * k + 1]} << 32 | word[2 * k];
    } else {
      return word[k];
    }
  }
};

/// The constants of Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
struct Philox {
  static constexpr std::uint32_t rounds = 10;
  static constexpr std::uint64_t first_multiplier = 0xD2511F53;
  static constexpr std::uint64_t second_multiplier = 0xCD9E8D57;
  static constexpr std::uint32_t low_key_step = 0x9E3779B9;
  static constexpr std::uint32_t high_key_step = 0xBB67AE85;
};

/// Each 64-bit argument gives its low word first.
KOKKOS_FORCEINLINE_FUNCTION RandomBits philox(std::uint64_t counter_low, std::uint64_t counter_high,
                                              std::uint64_t key) {
  const auto low = [](std::uint64_t pair) { return static_cast<std::uint32_t>(pair); };
  const auto high = [](std::uint64_t pair) { return static_cast<std::uint32_t>(pair >> 32); };
  RandomBits bits{{low(counter_low), high(counter_low), low(counter_high), high(counter_high)}};
  WEFT_UNROLL
  for (std::uint32_t round = 0; round < Philox::rounds; ++round) {
    const std::uint64_t first = Philox::first_multiplier * bits.word[0];
    const std::uint64_t second = Philox::second_multiplier * bits.word[2];
    bits = {{high(second) ^ bits.word[1] ^ (low(key) + round * Philox::low_key_step), low(second),
             high(first) ^ bits.word[3] ^ (high(key) + round * Philox::high_key_step), low(first)}};
  }
  return bits;
}

}  // namespace weft::detail
