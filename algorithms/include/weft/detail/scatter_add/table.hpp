#pragma once

// Sums into many bins through a table of accumulators, which scatter_add and deposit share. It serves one column of an
// output at a time.
//
// A *source* has `size()` items, each of which gives `slots` terms of its `Number`. `load(i)` reads an item, and
// `emit(item, visit)` calls `visit(slot, bin, term)` for each term, or files a fault and calls nothing. No term is
// larger than `bound(i)`. A *target* has its `routine()` and `bins()`, and `for_each_output(bin, visit)` gives it the
// elements that gain a bin's sum.

#include <weft/detail/scatter_add/device_table.hpp>
#include <weft/detail/scatter_add/host_table.hpp>

namespace weft::detail {

template <class Exec, class Source>
using BinTable = std::conditional_t<is_host<Exec>, HostTable<Exec, Source>, DeviceTable<Exec, Source>>;

/// Adds `source` to `target` in each of the columns, which both of them can be set to.
template <class Exec, class Source, class Target>
void add_through_table(const Exec& exec, Source source, Target target, index_t columns) {
  if (source.size() == 0) return;
  detail::with_fault_report<Exec>([&](FaultReport* report) {
    source.report = report;
    const BinTable<Exec, Source> table(exec, source.size(), target.bins());
    const Region region(exec, Target::routine(), table.path());
    for (index_t column = 0; column < columns; ++column) {
      source.column = target.column = column;
      table.add(source, target);
    }
  });
}

}  // namespace weft::detail
