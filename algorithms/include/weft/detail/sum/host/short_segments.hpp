#pragma once

// A host adds each short segment as a fixed number of rows, with zeros for the terms past its end. So no branch depends
// on its length.

#include <weft/detail/sum/generic.hpp>
#include <weft/detail/sum/terms.hpp>

namespace weft::detail {

inline constexpr int max_masked_rows = 8;

/// Of the first `length` terms in `rows` rows, a power of two, all of which it may read. weft::algorithms holds it.
template <class Real>
Real masked_sum(const Real* terms, index_t length, int rows);

template <class Real>
concept HasMaskedSum = std::is_same_v<Real, float> || std::is_same_v<Real, double>;

/// The rows that hold most segments if their terms fall at random, or 0 if masks do not suit them.
template <class Real>
int masked_rows(const Strided<const Real, 1>& values, index_t segments) {
  const double mean = static_cast<double>(values.extent(0)) / static_cast<double>(max(1, segments));
  const double rows = Kokkos::ceil((mean + Kokkos::sqrt(mean)) / sum_lanes);
  if (values.stride(0) != 1 || segments < 2 || rows > max_masked_rows) return 0;
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(rows)));
}

template <class Exec, class Real, class Segments>
void finish_masked_segments(const Exec& exec, int usual_rows,
                            const FinishSegment<Exec, Real, StoredTerms<Strided<const Real, 1>>, Segments>& finish) {
  const index_t count = finish.segments.count();
  detail::host_ranges("weft::sum::finish", exec, count, usual_rows * sum_lanes, [&](index_t first, index_t last) {
    const auto own = finish;  // which no store can alias
    for (index_t number = first; number < last; ++number) {
      const Segment segment = own.segments[number];
      const index_t length = segment.last - segment.first;
      index_t rows = usual_rows;
      while (rows * sum_lanes < length) rows *= 2;
      if (rows > max_masked_rows || segment.first + rows * sum_lanes > own.levels.size) {
        finish(number);
      } else {
        const Real* terms = own.terms.values.data() + segment.first;
        own.segments.store(number, segment, 0, detail::masked_sum(terms, length, static_cast<int>(rows)));
      }
    }
  });
}

}  // namespace weft::detail
