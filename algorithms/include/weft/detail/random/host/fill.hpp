#pragma once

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
  const index_t rows_in_run = RandomRun<Sequence>::most_values / columns / random_row_unit * random_row_unit;
  detail::host_ranges("weft::fill_random", exec, ceil_div(out.extent(0), rows_in_run), rows_in_run * columns,
                      [&](index_t first, index_t last) {
                        const HostWriter write(outgrows_cache(bytes_of<Value>(out.extent(0) * columns)));
                        RandomRun<Sequence> run;
                        Value column[RandomRun<Sequence>::most_values];
                        for (index_t row = first * rows_in_run; row < least(out.extent(0), last * rows_in_run);
                             row += rows_in_run) {
                          const index_t rows = least(rows_in_run, out.extent(0) - row);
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

template <class Exec, class Sequence, class Out>
void fill_random_fields(OnHost /*schedule*/, const Exec& exec, const Sequence& sequence, const Out& out) {
  const Region region(exec, "fill_random", "records");
  const auto components = static_cast<index_t>(out.size()) / greatest(1, detail::extent_of(out, 0));
  const auto fill_records = [&](index_t first, index_t last) {
    RandomRun<Sequence> run;
    const typename Sequence::Value* value = nullptr;
    index_t next = first * components;
    index_t end_of_run = next;
    for (index_t i = first; i < last; ++i) {
      const auto row = weft_lanes_from(out, i);
      for (index_t c = 0; c < row.extent(1); ++c, ++next) {
        if (next == end_of_run) {
          end_of_run = least(last * components, next + RandomRun<Sequence>::most_values);
          value = run.make(sequence, next, end_of_run - next);
        }
        row(0, c) = *value++;
      }
    }
  };
  detail::host_ranges("weft::fill_random", exec, detail::extent_of(out, 0), components, fill_records);
}

template <class Exec, class Sequence, class Value>
void fill_random_nest(OnHost /*schedule*/, const Exec& exec, const Sequence& sequence, Value* out,
                      const RandomNest& nest) {
  constexpr index_t most_columns = RandomRun<Sequence>::most_values / random_row_unit;
  if (const auto matrix = detail::as_columns(nest, out, most_columns)) {
    const Region region(exec, "fill_random", nest.rank <= 1 ? "line" : "columns");
    return detail::fill_random_rows(exec, sequence, *matrix);
  }

  const Region region(exec, "fill_random", "runs");
  const int last = last_axis(nest);
  const Axis<run_streams> along = nest.axis[last];
  // Across the storage, each value of a run lies in a cache line of its own.
  const index_t length = last == 0 ? RandomRun<Sequence>::most_values : philox_run_unit * Sequence::width;
  detail::for_each_piece(cut_into_runs(nest, length), [&](const RandomNest& piece) {
    const Decoder<run_streams> decode(piece);
    detail::host_ranges("weft::fill_random", exec, piece.size(), least(length, along.extent),
                        [&](index_t first, index_t end) {
                          RandomRun<Sequence> run;
                          for (index_t position = first; position < end; ++position) {
                            const Offsets<run_streams> at = decode(static_cast<std::uint32_t>(position));
                            const index_t count = least(length, along.extent - at[run_start]);
                            const Value* values = run.make(sequence, at[run_index], count);
                            for (index_t k = 0; k < count; ++k)
                              out[at[run_address] + k * along.stride[run_address]] = values[k];
                          }
                        });
  });
}

}  // namespace weft::detail
