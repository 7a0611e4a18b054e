#pragma once

#include <weft/detail/sum/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/sum/host/short_segments.hpp>
#endif
#ifdef WEFT_TUNED_GPU
#include <weft/detail/sum/gpu/whole.hpp>
#endif

namespace weft::detail {

#ifdef WEFT_ENABLE_TUNED
enum class SegmentsPath { Generic, Masks };
constexpr auto labels_of(SegmentsPath /*any*/) { return std::array{"generic", "masks"}; }

template <class Exec, HasMaskedSum Real, class Segments>
void finish_segments(OnHost /*schedule*/, const Exec& exec,
                     const FinishSegment<Exec, Real, StoredTerms<Strided<const Real, 1>>, Segments>& finish) {
  using Path = SegmentsPath;
  const int rows = detail::masked_rows(finish.terms.values, finish.segments.count());
  if (detail::choose<Path>("segments", {{Path::Masks, true, rows != 0}, {Path::Generic}}) == Path::Generic)
    return detail::finish_segments(Generic{}, exec, finish);
  const Region region(exec, "segment_sum", Path::Masks);
  detail::finish_masked_segments(exec, rows, finish);
}
#endif

/// Sums `terms(i, column)` over each segment of [0, size), calling it once for each. `segments` gives their `count()`,
/// one by its number, and the one `around` a term if there is one, and it can `store` a sum.
template <class Sum, class Exec, class Terms, class Segments>
void sum_segments(const Exec& exec, index_t size, index_t columns, const Terms& terms, const Segments& segments) {
  using Levels = SumLevels<Exec, Sum>;
  Levels levels{size, columns, nullptr};
  int top = 0;
  while (levels.has_level(top + 1)) ++top;
  const Lease lease(exec, bytes_of<Sum>(levels.start_of(top + 1)));
  levels.storage = lease.as<Sum>();

  const auto add_level = [&]<bool OfTerms>(std::bool_constant<OfTerms> /*first*/, int level) {
    using Add = AddChunk<Exec, Sum, Terms, Segments, OfTerms>;
    detail::for_each_index("weft::sum::chunks", exec, Levels::slots_before(size, level) * columns * Add::threads,
                           Add{levels, terms, segments, level}, Levels::rows * sum_lanes);
  };
  if (top > 0) add_level(std::true_type{}, 1);
  for (int level = 2; level <= top; ++level) add_level(std::false_type{}, level);
  detail::finish_segments(Schedule<Exec>{}, exec, FinishSegment<Exec, Sum, Terms, Segments>{levels, terms, segments});
}

}  // namespace weft::detail
