#pragma once

// For an output with long lines. A team builds a tile of it in scratch word by word, and stores that in aligned
// vectors, at several of the places where it repeats.

#include <optional>
#include <weft/detail/gpu/cache_hints.hpp>

#include "algorithms/src/generic/stream.hpp"
#include "algorithms/src/gpu/tile_loads.hpp"

namespace weft::detail {

/// What a warp stores at a time: a part of one line of one repeat.
struct alignas(vector_access_bytes) LineSegment {
  static constexpr int longest = 2048;
  /// Segments part at multiples of a line of the cache.
  static constexpr int alignment = 128;

  std::byte* to;
  int slot;
  int bytes;
};

struct LinePlan {
  TileGrid grid;
  TileSweep load;
  int line_bytes;
  Divisor segments_in_line;
  Divisor lines_in_tile;
  TileGrid lines;  // of the tile, and then of its repeats
  Divisor tiles;
  int segments;  // of a tile and all its repeats
  int segments_for_team;
  bool has_gaps;
};

template <class Word, class Source>
struct StoreLines : LinePlan {
  using Tile = WordTile<Word>;
  struct Scratch {
    Words tile[bytes_of<Word>(Tile::capacity) / vector_access_bytes + 1];
    LineSegment segments[team_size];
  };

  Source source;
  std::byte* dst;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const Offsets<tile_sides> at = grid(tiles.remainder(team.league_rank()));
    Tile::load(load, rank, source, at[read_side], reinterpret_cast<std::byte*>(scratch.tile));
    const int first = static_cast<int>(tiles.quotient(team.league_rank())) * segments_for_team;
    const int count = Kokkos::min(segments_for_team, segments - first);
    if (rank < count) {
      const LineSegment segment = segment_at(dst + at[written_side], first + rank);
      if (has_gaps && segment.bytes > 0) prefetch_ends(segment);
      scratch.segments[rank] = segment;
    }
    team.team_barrier();
    WEFT_UNROLL_BY(1)
    for (int k = rank / warp_size; k < count; k += team_size / warp_size)
      store(scratch.tile, scratch.segments[k], rank % warp_size);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION LineSegment segment_at(std::byte* tile, std::uint32_t number) const {
    const std::uint32_t line = segments_in_line.quotient(number);
    std::byte* start = tile + lines(line)[written_side];
    const int nominal = static_cast<int>(segments_in_line.remainder(number) * LineSegment::longest) -
                        static_cast<int>(misalignment(start, LineSegment::alignment));
    const int begin = Kokkos::max(nominal, 0);
    return {start + begin, static_cast<int>(lines_in_tile.remainder(line)) * line_bytes + begin,
            Kokkos::min(nominal + LineSegment::longest, line_bytes) - begin};
  }

  /// The cache must read a sector that is written in part, and is slow to do so unasked.
  KOKKOS_FORCEINLINE_FUNCTION static void prefetch_ends(const LineSegment& segment) {
    constexpr index_t sector_bytes = 32;
    if (misalignment(segment.to, sector_bytes) != 0) prefetch(segment.to);
    if (misalignment(segment.to + segment.bytes, sector_bytes) != 0) prefetch(segment.to + segment.bytes - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void store(const Words* tile, LineSegment segment, int lane) {
    const int first = lane * vector_access_bytes - static_cast<int>(misalignment(segment.to, LineSegment::alignment));
    const int shift = (segment.slot + first) & (vector_access_bytes - static_cast<int>(sizeof(Word)));
    const int slot = (segment.slot + first - shift) / vector_access_bytes;
    const Cursor<Words> to(reinterpret_cast<Words*>(segment.to + first));
    WEFT_UNROLL
    for (int k = 0; k < LineSegment::longest / vector_access_bytes; k += warp_size) {
      if (first + k * vector_access_bytes < 0 || first + (k + 1) * vector_access_bytes > segment.bytes) continue;
      const Words* from = tile + slot + k;
      store_streaming(*to.at(k * vector_access_bytes), shift == 0 ? Words(from[0]) : shifted(from[0], from[1], shift));
    }
    if constexpr (sizeof(Word) < vector_access_bytes) {
      // Half of the lanes take the words before the first vector, and the others those after the last.
      constexpr int half = warp_size / 2;
      const int head = Kokkos::min(first & (vector_access_bytes - 1), segment.bytes);
      const int tail = head + (segment.bytes - head) / vector_access_bytes * vector_access_bytes;
      const int at = (lane < half ? 0 : tail) + lane % half * static_cast<int>(sizeof(Word));
      if (at < (lane < half ? head : segment.bytes))
        store_word(segment.to + at, load_word<Word>(reinterpret_cast<const std::byte*>(tile) + segment.slot + at));
    }
  }
};

/// Whether a warp that takes the tile's words in the output's order reads whole sectors.
inline bool reads_in_order(const Tiling& tiling, index_t word_bytes) {
  constexpr index_t long_run_bytes = 256;
  index_t bytes = word_bytes;
  int next = 0;
  for (const TileAxis& axis : tiling.inside(written_side)) {
    if (axis.repeats()) continue;
    if (axis.stride[read_side] != tiling.axis(read_side, next++).stride[read_side]) return bytes >= long_run_bytes;
    bytes *= axis.size;
  }
  return true;
}

/// How many lanes of such a warp read each word.
inline index_t lanes_for_word(const Tiling& tiling) {
  index_t lanes = 1;
  index_t sharing = 1;
  for (const TileAxis& axis : tiling.inside(written_side)) {
    const index_t size = min(axis.size, warp_size / lanes);
    lanes *= size;
    if (axis.repeats()) sharing *= size;
  }
  return sharing;
}

/// None where the lines are short, or where building a tile in their order would take too long.
template <class Word>
std::optional<LinePlan> plan_lines(const TransferNest& nest) {
  constexpr index_t shortest_line_bytes = 256;
  /// So many stores of a tile hide its building. With more, the last teams would end long after the others.
  constexpr index_t repeats_for_team = 8;
  /// So many also hide reading it across the order of its memory.
  constexpr index_t repeats_for_any_order = 64;
  Tiling tiling(nest);
  const auto arrange = [](Tiling& tile) {
    index_t bytes = sizeof(Word);
    for (int r = 0; r < tile.rank(); bytes *= tile.axis(written_side, r++).size)
      tile.axis(written_side, r).slot = bytes;
    return TileSweep::passes(tile.inside(written_side)) <= WordTile<Word>::passes;
  };
  tiling.grow(arrange, false);

  index_t line_bytes = sizeof(Word);
  index_t lines_in_tile = 1;
  TileAxes lines;
  for (const TileAxis& axis : tiling.inside(written_side)) {
    const bool continues_line = lines_in_tile == 1 && axis.stride[written_side] == line_bytes;
    (continues_line ? line_bytes : lines_in_tile) *= axis.size;
    if (!continues_line) lines.add({axis.size, axis.stride});
  }
  const TileAxes outside = tiling.outside();
  for (const TileAxis& axis : outside.where(std::mem_fn(&TileAxis::repeats))) lines.add(axis);
  const TileGrid all_lines(lines);
  const TileGrid grid(outside.where(std::not_fn(std::mem_fn(&TileAxis::repeats))));
  const index_t repeats = all_lines.tiles() / lines_in_tile * lanes_for_word(tiling);
  if (line_bytes < shortest_line_bytes || (repeats < repeats_for_any_order && !reads_in_order(tiling, sizeof(Word))))
    return {};

  const index_t in_line = ceil_div(line_bytes + LineSegment::alignment - 1, LineSegment::longest);
  const index_t segments = all_lines.tiles() * in_line;
  const index_t teams_for_tile = ceil_div(segments, min(team_size, repeats_for_team * lines_in_tile * in_line));
  return LinePlan{grid,
                  {tiling.inside(written_side), read_side},
                  static_cast<int>(line_bytes),
                  Divisor(in_line),
                  Divisor(lines_in_tile),
                  all_lines,
                  Divisor(grid.tiles()),
                  static_cast<int>(segments),
                  static_cast<int>(ceil_div(segments, teams_for_tile)),
                  !output_has_no_gaps(nest, sizeof(Word))};
}

template <class Word, class Exec, class Source>
void store_lines(const Exec& exec, const LinePlan& plan, const Source& source, std::byte* dst) {
  launch_teams<WordTile<Word>::occupancy>("weft::lines", exec,
                                          plan.grid.tiles() * ceil_div(plan.segments, plan.segments_for_team),
                                          StoreLines<Word, Source>{plan, source, dst});
}

}  // namespace weft::detail
