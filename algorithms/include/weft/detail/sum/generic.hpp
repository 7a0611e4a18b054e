#pragma once

// Sums of segments of any lengths, which the host need not know. A segment is cut, from its start, into whole chunks
// and a rest. Each level adds chunks to one row each: first of terms, then of the rows of the level below. Last, a
// thread for each segment adds what each level left over.
//
// A whole chunk of c terms covers exactly one multiple of c, and its row is stored under that multiple's number.

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/exec/loops.hpp>
#include <weft/detail/sum/tree.hpp>

namespace weft::detail {

struct Segment {
  index_t first;
  index_t last;
};

/// Where the levels keep their rows.
template <class Exec, class Sum>
struct SumLevels {
  /// A device's last thread waits for each row that is left over. A host's chunk should repay the search for its
  /// segment.
  static constexpr int row_bits = is_host<Exec> ? 8 : 6;
  static constexpr int rows = 1 << row_bits;
  /// Of a chunk, that one thread takes.
  static constexpr int lanes = is_host<Exec> ? sum_lanes : 1;

  index_t size;
  index_t columns;
  Sum* storage;

  /// The binary logarithm of the terms under one row of a level. The terms themselves are level 0.
  KOKKOS_FUNCTION static constexpr int span_bits(int level) { return 4 + level * row_bits; }
  static_assert(sum_lanes == 1 << 4);

  KOKKOS_FUNCTION bool has_level(int level) const { return size >> span_bits(level) != 0; }
  KOKKOS_FUNCTION static index_t slots_before(index_t term, int level) {
    return (term + (index_t{1} << span_bits(level)) - 1) >> span_bits(level);
  }

  /// The sums that are stored before a level's.
  KOKKOS_FUNCTION index_t start_of(int level) const {
    index_t slots = 0;
    for (int below = 1; below < level; ++below) slots += slots_before(size, below);
    return slots * columns * sum_lanes;
  }

  KOKKOS_FUNCTION Sum* row_at(int level, index_t column, index_t slot) const {
    return storage + start_of(level) + (column * slots_before(size, level) + slot) * sum_lanes;
  }

  /// Adds `count` of a segment's rows at a level, from its row `row` on, and then `sums`. Those are of lanes that are
  /// evenly spaced, from `lane` on.
  template <bool OfTerms, class Terms, std::size_t Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Terms& terms, const Segment& segment, index_t column, int level,
                                       index_t row, int lane, int count, Kokkos::Array<Sum, Lanes>& sums) const {
    const auto add_each = [&](const auto& term) {
      detail::add_rows<rows>(
          count, [&](int r, int l) { return term(r * sum_lanes + l * (sum_lanes / int{Lanes})); }, sums);
    };
    if constexpr (OfTerms) {
      const index_t first = segment.first + row * sum_lanes + lane;
      add_each([&](int k) -> Sum { return terms(first + k, column); });
    } else {
      const Sum* first = row_at(level, column, slots_before(segment.first, level) + row) + lane;
      add_each([&](int k) { return first[k]; });
    }
  }
};

template <class Exec, class Sum, class Terms, class Segments, bool OfTerms>
struct AddChunk {
  using Levels = SumLevels<Exec, Sum>;
  static constexpr int threads = sum_lanes / Levels::lanes;
  Levels levels;
  Terms terms;
  Segments segments;
  int level;

  KOKKOS_FUNCTION void operator()(index_t index) const {
    const auto lane = static_cast<int>(index % threads);
    const index_t column = index / threads % levels.columns;
    const index_t slot = index / threads / levels.columns;
    const int bits = Levels::span_bits(level);
    const Segment segment = segments.around(slot << bits);
    const index_t chunk = ((slot << bits) - segment.first) >> bits;
    if (chunk < 0 || chunk >= (segment.last - segment.first) >> bits) return;
    Kokkos::Array<Sum, Levels::lanes> sums{};
    levels.template add<OfTerms>(terms, segment, column, level - 1, chunk * Levels::rows, lane, Levels::rows, sums);
    Sum* row = levels.row_at(level, column, slot) + lane;
    for (int l = 0; l < Levels::lanes; ++l) row[l] = sums[l];
  }
};

template <class Exec, class Sum, class Terms, class Segments>
struct FinishSegment {
  using Levels = SumLevels<Exec, Sum>;
  Levels levels;
  Terms terms;
  Segments segments;

  KOKKOS_FUNCTION void operator()(index_t number) const {
    const Segment segment = segments[number];
    KOKKOS_IF_ON_HOST((prefetch_after(segment);))
    for (index_t column = 0; column < levels.columns; ++column)
      segments.store(number, segment, column, sum_of<sum_lanes>(segment, column, 0));
  }

  /// A CPU's prefetcher loses its way in short segments, whose rows are not read in order.
  void prefetch_after([[maybe_unused]] const Segment& segment) const {
    if constexpr (requires { terms.address_of(0); }) {
      constexpr index_t ahead = 256;
      if (segment.last - segment.first < 2 * sum_lanes) return;
      const index_t end = min(levels.size, min(segment.last, segment.first + ahead) + ahead);
      for (index_t i = segment.first + ahead; i < end; i += sum_lanes / 2) __builtin_prefetch(terms.address_of(i));
    }
  }

  /// Of that many lanes, evenly spaced from `lane` on.
  template <int Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum_of(const Segment& segment, index_t column, int lane) const {
    const index_t length = segment.last - segment.first;
    const auto last_terms = static_cast<int>(length % sum_lanes);
    // The last row holds a +0, so no sum is -0.
    Kokkos::Array<Sum, Lanes> sums;
    for (int l = 0; l < Lanes; ++l) {
      const int k = lane + l * (sum_lanes / Lanes);
      sums[l] = k < last_terms ? terms(segment.last - last_terms + k, column) : Sum{};
    }
    for (int level = 0; length >> Levels::span_bits(level) != 0; ++level) {
      const index_t rows = length >> Levels::span_bits(level);
      const auto left = static_cast<int>(rows & (Levels::rows - 1));
      if (level == 0) {
        levels.template add<true>(terms, segment, column, level, rows - left, lane, left, sums);
      } else {
        levels.template add<false>(terms, segment, column, level, rows - left, lane, left, sums);
      }
    }
    return detail::fold_lanes<Lanes>(sums);
  }
};

constexpr const char* sum_path(Generic /*schedule*/) { return "generic"; }

template <class Exec, class Finish>
void finish_segments(Generic /*schedule*/, const Exec& exec, const Finish& finish) {
  const index_t mean_length = finish.levels.size / max(1, finish.segments.count());
  detail::for_each_index("weft::sum::finish", exec, finish.segments.count(), finish,
                         finish.levels.columns * (sum_lanes + min(mean_length, finish.levels.rows * sum_lanes)));
}

}  // namespace weft::detail
