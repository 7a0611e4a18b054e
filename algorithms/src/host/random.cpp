#include <weft/detail/host/vector.hpp>
#include <weft/detail/random/host/runs.hpp>

namespace weft::detail {
namespace {

/// Each lane holds a 32-bit word in its low half, and anything in its high half.
using LaneWords = HostVector<std::uint64_t>::type;
constexpr int lanes = HostVector<std::uint64_t>::lanes;
/// A block's bits.
using Pair = HostVector<std::uint64_t, sizeof(RandomBits)>::type;

/// GCC does not find this instruction, and takes four times as long over Philox without it.
LaneWords multiply_low_halves(LaneWords a, LaneWords b) {
#ifdef __AVX2__
  asm("vpmuludq %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
#elif defined(__SSE2__)
  asm("pmuludq %1, %0" : "+x"(a) : "x"(b));
#else
  a = (a & 0xFFFFFFFF) * b;
#endif
  return a;
}

}  // namespace

void philox_run(std::uint64_t first, std::uint64_t mask, const Rng& rng, int count, RandomBits* bits) {
  /// A round of one vector waits for its multiplications, so two take turns.
  constexpr int together = 2;
  static_assert(philox_run_unit % (together * lanes) == 0);
  LaneWords lane_numbers;
  for (int lane = 0; lane < lanes; ++lane) lane_numbers[lane] = lane;
  const LaneWords zero = lane_numbers & 0;
  const std::uint64_t stream = rng.stream;
  const std::uint64_t key = rng.seed;
  for (int done = 0; done < count; done += together * lanes) {
    LaneWords word[together][4];
    for (int v = 0; v < together; ++v) {
      const LaneWords counter = (lane_numbers + (first + done + v * lanes)) & mask;
      word[v][0] = counter;
      word[v][1] = counter >> 32;
      word[v][2] = zero + stream;
      word[v][3] = zero + (stream >> 32);
    }
    for (std::uint64_t round = 0; round < Philox::rounds; ++round) {
      for (LaneWords(&w)[4] : word) {
        const LaneWords of_first = multiply_low_halves(w[0], zero + Philox::first_multiplier);
        const LaneWords of_second = multiply_low_halves(w[2], zero + Philox::second_multiplier);
        w[0] = (of_second >> 32) ^ w[1] ^ (key + round * Philox::low_key_step);
        w[1] = of_second;
        w[2] = (of_first >> 32) ^ w[3] ^ ((key >> 32) + round * Philox::high_key_step);
        w[3] = of_first;
      }
    }
    for (int v = 0; v < together; ++v) {
      const LaneWords low = (word[v][0] & 0xFFFFFFFF) | word[v][1] << 32;
      const LaneWords high = (word[v][2] & 0xFFFFFFFF) | word[v][3] << 32;
      for (int lane = 0; lane < lanes; ++lane)
        store_unaligned(bits + done + v * lanes + lane, Pair{low[lane], high[lane]});
    }
  }
}

template class RandomRun<RandomSequence<Uniform<float>>>;
template class RandomRun<RandomSequence<Uniform<double>>>;

}  // namespace weft::detail
