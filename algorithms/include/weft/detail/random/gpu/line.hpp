#pragma once

#include <weft/detail/gpu/cache_hints.hpp>
#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/random/generic.hpp>

namespace weft::detail {

/// Contiguous storage at any address. Where blocks of the sequence straddle its vectors, each lane passes the end of
/// its block to the next.
template <class Exec, class Sequence>
struct RandomVectors : RandomLine<Exec, Sequence> {
  using Line = RandomLine<Exec, Sequence>;
  using Block = RandomBlock<typename Sequence::Value>;
  using Line::per_call;
  using Line::width;
  static constexpr int for_warp = per_call * warp_size;
  /// The values that a vector takes from the block before its own.
  int carried;

  explicit RandomVectors(const Line& line) : Line(line) {
    const index_t values_past_boundary =
        detail::misalignment(this->out + this->first_index, sizeof(Block) * warp_size) / bytes_of<Block>(1) * width;
    this->first_index -= values_past_boundary;
    carried = static_cast<int>(detail::misalignment(this->out + this->first_index, sizeof(Block)) / sizeof(*this->out));
  }

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    const int lane = team.team_rank() % warp_size;
    const index_t block = (index_t{team.league_rank()} * team_size + (team.team_rank() - lane)) * per_call;
    const index_t first = this->first_index + block * width;
    const std::uint64_t number = this->sequence.place(first) / width;
    if (first >= 0 && first + for_warp * width <= this->size && static_cast<std::uint32_t>(number) < ~0U - for_warp)
      return store_vectors<width - 1>(number, this->out + first + lane * width, team.sub_group());
    WEFT_UNROLL_BY(1)
    for (int k = lane; k < for_warp && first + k * width < this->size; k += warp_size) this->store_block(block + k);
  }

 private:
  /// The high word of the blocks' numbers stays the same, which spares Philox two multiplications.
  template <int Carried>
  KOKKOS_FORCEINLINE_FUNCTION void store_vectors(std::uint64_t number, typename Sequence::Value* to,
                                                 SubGroup sub_group) const {
    if constexpr (Carried > 0) {
      if (carried < Carried) return store_vectors<Carried - 1>(number, to, sub_group);
    }
    const int lane = sub_group.lane();
    const bool is_last = lane == warp_size - 1;
    const std::uint32_t low = static_cast<std::uint32_t>(number) + lane;
    Block before{};
    WEFT_UNROLL_BY(4)
    for (int k = 0; k < for_warp; k += warp_size) {
      const Block own = this->sequence.block(number >> 32 << 32 | (low + k));
      Block access;
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) {
        const int from = (w + width - Carried) % width;
        access.at[w] = w < Carried ? sub_group.shuffle(is_last ? before.at[from] : own.at[from], lane + warp_size - 1)
                                   : own.at[from];
      }
      if (Carried == 0 || k != 0 || lane != 0) {
        // nvcc splits some plain stores of a vector into four.
        detail::store_streaming(*reinterpret_cast<Block*>(to + k * width - Carried), access);
      } else {
        WEFT_UNROLL
        for (int w = 0; w < width - Carried; ++w) to[w] = own.at[w];
      }
      before = own;
    }
    WEFT_UNROLL
    for (int w = width - Carried; w < width && is_last; ++w) to[(for_warp - warp_size) * width + w] = before.at[w];
  }
};

}  // namespace weft::detail
