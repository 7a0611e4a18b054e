#pragma once

#include <algorithm>
#include <weft/detail/exec/teams.hpp>
#include <weft/detail/host/writer.hpp>
#include <weft/detail/random/generic.hpp>
#include <weft/detail/random/host/runs.hpp>

namespace weft::detail {

/// A run has a multiple of this many rows, which fill a cache line of each column of doubles.
inline constexpr index_t random_row_unit = 8;

/// For storage that is a few columns, or one: makes whole rows, and stores them column by column.
template <class Exec, class Sequence, class Value>
void fill_random_rows(const Exec& exec, const Sequence& sequence, const Strided<Value, 2>& out) {
  const index_t columns = out.extent(1);
  const index_t rows_in_run = RandomRun<Sequence>::max_values / columns / random_row_unit * random_row_unit;
  detail::host_ranges("weft::fill_random", exec, ceil_div(out.extent(0), rows_in_run), rows_in_run * columns,
                      [&](index_t first, index_t last) {
                        const HostWriter write(outgrows_cache(bytes_of<Value>(out.extent(0) * columns)));
                        RandomRun<Sequence> run;
                        Value column[RandomRun<Sequence>::max_values];
                        for (index_t row = first * rows_in_run; row < min(out.extent(0), last * rows_in_run);
                             row += rows_in_run) {
                          const index_t rows = min(rows_in_run, out.extent(0) - row);
                          const Value* values = run.make(sequence, row * columns, rows * columns);
                          for (index_t c = 0; c < columns; ++c) {
                            if (out.stride(0) != 1) {
                              for (index_t k = 0; k < rows; ++k) out(row + k, c) = values[k * columns + c];
                              continue;
                            }
                            for (index_t k = 0; k < rows && columns > 1; ++k) column[k] = values[k * columns + c];
                            write(&out(row, c), columns > 1 ? column : values, bytes_of<Value>(rows));
                          }
                        }
                      });
}

/// For storage whose memory runs across the sequence. A tile is a few steps of the storage's first axis, and for each
/// the same run of the axes that follow it in the sequence.
template <class Exec, class Sequence, class Value>
void fill_random_tiles(const Exec& exec, const Sequence& sequence, Value* out, const RandomNest& nest) {
  /// In the L2 cache. A smaller tile stores pieces too short for the memory.
  constexpr index_t tile_values = 65536 / sizeof(Value);
  /// A shorter run wastes much of its first and last vector of blocks. A power of two would crowd few cache sets.
  constexpr index_t usual_run = 144;
  constexpr index_t places_ahead = 4;
  /// The CPU's own prefetcher follows a longer line.
  constexpr index_t max_prefetched = 256;
  const Axis<run_streams> across = nest.axis[0];
  const index_t following = across.stride[run_index];
  const index_t longest = min(following, max(usual_run, tile_values / across.extent));
  const index_t max_steps = tile_values / longest;

  Nest<2> later;  // in the order of the sequence; its second stream is the address
  RandomNest others;
  for (int r = 1; r < nest.rank; ++r) {
    const Axis<run_streams>& axis = nest.axis[r];
    axis.stride[run_index] < following ? later.add({axis.extent, {axis.stride[run_index], axis.stride[run_address]}})
                                       : others.add(axis);
  }
  later.simplify();
  const index_t tiles_across = ceil_div(across.extent, max_steps);
  const index_t tiles_in_plane = tiles_across * ceil_div(following, longest);
  const auto fill_tiles = [&](index_t first, index_t last) {
    RandomRun<Sequence> run;
    Value tile[tile_values];
    for (index_t number = first; number < last; ++number) {
      const Span steps = part_of(across.extent, max_steps, number % tiles_across);
      const Span places = part_of(following, longest, number % tiles_in_plane / tiles_across);
      const Offsets<run_streams> plane = Odometer<run_streams>(others, number / tiles_in_plane).offsets();
      const index_t index = plane[run_index] + steps.first * following + places.first;
      Value* origin = out + plane[run_address] + steps.first * across.stride[run_address];
      const bool joins = longest == following;
      const index_t length = joins ? steps.size() * following : places.size();
      for (index_t step = 0; step < (joins ? 1 : steps.size()); ++step) {
        for (index_t done = 0, count = 0; done < length; done += count) {
          count = min(length - done, RandomRun<Sequence>::max_values);
          std::copy_n(run.make(sequence, index + step * following + done, count), count, tile + step * length + done);
        }
      }
      Odometer<2> place(later, places.first);
      Odometer<2> ahead(later, min(following - 1, places.first + places_ahead));
      for (index_t k = 0; k < places.size(); ++k, place.advance()) {
        if (k + places_ahead < places.size()) {
          detail::prefetch_lines(origin + ahead.offsets()[1], bytes_of<Value>(min(steps.size(), max_prefetched)));
          ahead.advance();
        }
        Value* line = origin + place.offsets()[1];
        for (index_t step = 0; step < steps.size(); ++step)
          line[step * across.stride[run_address]] = tile[step * places.size() + k];
      }
    }
  };
  detail::host_ranges("weft::fill_random", exec, tiles_in_plane * others.size(),
                      longest * min(max_steps, across.extent), fill_tiles);
}

template <class Exec, class Sequence, class Out>
void fill_random_fields(OnHost /*schedule*/, const Exec& exec, const Sequence& sequence, const Out& out) {
  const Region region(exec, "fill_random", "records");
  const auto components = static_cast<index_t>(out.size()) / max(1, detail::extent_of(out, 0));
  const auto fill_records = [&](index_t first, index_t last) {
    RandomRun<Sequence> run;
    const typename Sequence::Value* value = nullptr;
    index_t next = first * components;
    index_t end_of_run = next;
    for (index_t i = first; i < last; ++i) {
      const auto row = weft_lanes_from(out, i);
      for (index_t c = 0; c < row.extent(1); ++c, ++next) {
        if (next == end_of_run) {
          end_of_run = min(last * components, next + RandomRun<Sequence>::max_values);
          value = run.make(sequence, next, end_of_run - next);
        }
        row(0, c) = *value++;
      }
    }
  };
  detail::host_ranges("weft::fill_random", exec, detail::extent_of(out, 0), components, fill_records);
}

/// Where the sequence runs along the memory.
template <class Exec, class Sequence, class Value>
void fill_random_runs(const Exec& exec, const Sequence& sequence, Value* out, const RandomNest& nest) {
  const Axis<run_streams> along = nest.axis[0];
  constexpr index_t length = RandomRun<Sequence>::max_values;
  detail::for_each_piece(cut_into_runs(nest, length), [&](const RandomNest& piece) {
    const Decoder<run_streams> decode(piece);
    detail::host_ranges("weft::fill_random", exec, piece.size(), min(length, along.extent),
                        [&](index_t first, index_t end) {
                          RandomRun<Sequence> run;
                          for (index_t position = first; position < end; ++position) {
                            const Offsets<run_streams> at = decode(static_cast<std::uint32_t>(position));
                            const index_t count = min(length, along.extent - at[run_start]);
                            const Value* values = run.make(sequence, at[run_index], count);
                            for (index_t k = 0; k < count; ++k)
                              out[at[run_address] + k * along.stride[run_address]] = values[k];
                          }
                        });
  });
}

}  // namespace weft::detail
