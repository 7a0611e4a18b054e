#pragma once

#include <weft/detail/scatter_add/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/scatter_add/host/bins.hpp>
#include <weft/detail/thresholds.hpp>

namespace weft::detail {

enum class ScatterPath { Sort, Bins };
constexpr auto labels_of(ScatterPath /*any*/) { return std::array{"sort", "bins"}; }

template <class Values>
concept HasBinnedValues = rank_of<Values>
== 1 && sizeof(value_of<Values>) <= HostThresholds::max_binned_value_bytes;

template <class Exec, HasBinnedValues Values, class Indices, class Out>
void add_by_index(OnHost /*schedule*/, const Exec& exec, const Values& values, const Indices& indices, const Out& out,
                  const Scattering& how) {
  using Path = ScatterPath;
  const index_t size = detail::extent_of(values, 0);
  const index_t bins = detail::extent_of(out, 0);
  const bool has_few_counters = detail::host_threads(exec, size) * (bins + Lease::alignment) <= size;
  const bool fits = size > 0 && bins > 0 && size <= max_sorted;
  if (detail::choose<Path>("scatter_add", {{Path::Bins, has_few_counters, fits}, {Path::Sort}}) == Path::Sort)
    return detail::add_by_index(Generic{}, exec, values, indices, out, how);
  const Region region(exec, "scatter_add", Path::Bins);
  detail::add_through_bins(exec, values, indices, out, how);
}

}  // namespace weft::detail
#endif
