#pragma once

// Storage of any order: a team makes a tile in the order of the sequence, and stores it in that of the memory.

#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>
#include <weft/detail/gpu/tiling.hpp>
#include <weft/detail/random/nest.hpp>
#include <weft/detail/random/samplers.hpp>

namespace weft::detail {

struct RandomTilePlan {
  /// A tile has the values of 8 blocks for each thread to store, and a quarter more slots. Then it fills the scratch.
  KOKKOS_FUNCTION static constexpr int passes(int width) { return 8 * width; }
  KOKKOS_FUNCTION static constexpr int slots(int width) { return team_size * passes(width) * 5 / 4; }
  /// Each line of the sequence may start inside a block, and so make one more.
  static constexpr int making_passes = 12;

  TileGrid grid;
  TileSweep make;   // in blocks
  TileSweep store;  // in bytes
  /// A slot is skipped after each 32, which spreads any stride but 31 over the banks.
  int skew_bits;

  KOKKOS_FORCEINLINE_FUNCTION int skewed(int slot) const { return slot + (slot >> skew_bits); }
};

/// `width` values make a block.
RandomTilePlan plan_random_tiles(const RandomNest& nest, int width, index_t value_bytes);

template <class Sequence>
struct RandomTiles : RandomTilePlan {
  using Value = typename Sequence::Value;
  static constexpr int width = Sequence::width;
  struct Scratch {
    Value tile[slots(width) + slots(width) / warp_size];
  };

  Sequence sequence;
  Value* out;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Value* tile = team.scratch<Scratch>().tile;
    const Offsets<tile_sides> at = grid(team.league_rank());
    const TileSweep::Place maker = make.place_of(team.team_rank());
    const std::uint64_t first = sequence.place(at[read_side] + maker.offset);
    make.for_each_pass<making_passes, 1>(maker, [&](int, const TileSweep::Place& pass) {
      const std::uint64_t place = first + pass.offset;
      const RandomBlock<Value> values = sequence.block(place / width);
      const int slot = width + maker.slot + pass.slot - static_cast<int>(place % width);
      WEFT_UNROLL
      for (int w = 0; w < width; ++w) tile[skewed(slot + w)] = values.at[w];
    });
    const TileSweep::Place own = store.place_of(team.team_rank());
    Cursor<Value> to(out + at[written_side]);
    to.advance(own.offset);
    team.team_barrier();
    store.for_each_pass<passes(width)>(own, [&](int, const TileSweep::Place& pass) {
      *to.at(pass.offset) = tile[skewed(width + own.slot + pass.slot)];
    });
  }
};

}  // namespace weft::detail
