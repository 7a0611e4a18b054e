#pragma once

#include <weft/detail/scatter_add/sorted.hpp>
#include <weft/detail/scatter_add/table.hpp>

namespace weft::detail {

template <class Terms, class Indices>
struct IndexedTerms {
  using Number = typename Terms::Number;
  static constexpr int slots = 1;
  struct Item {
    value_of<Indices> index;
    Number term;
  };

  Terms terms;
  Indices indices;
  index_t bins;
  bool skips_outside;
  index_t column = 0;
  FaultReport* report = nullptr;

  KOKKOS_FUNCTION index_t size() const { return detail::extent_of(indices, 0); }
  KOKKOS_FORCEINLINE_FUNCTION Number bound(index_t i) const { return terms(i, column); }
  KOKKOS_FORCEINLINE_FUNCTION Item load(index_t i) const { return {indices(i), terms(i, column)}; }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void emit(const Item& item, const Visit& visit) const {
    const bool is_inside = detail::is_within(item.index, bins);
    if (!is_inside && !skips_outside) return detail::file_outside(report, "scatter_add", "indices", item.index, bins);
    visit(0, is_inside ? static_cast<std::uint32_t>(item.index) : no_bin, item.term);
  }
};

template <class Out>
struct OutputRows {
  NumberMatrix<Out> out;
  index_t column = 0;

  KOKKOS_FUNCTION static const char* routine() { return "scatter_add"; }
  KOKKOS_FUNCTION index_t bins() const { return out.rows(); }
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_output(index_t bin, const Visit& visit) const {
    visit(out(bin, column));
  }
};

enum class ScatterPath { Table, Sort };
constexpr auto labels_of(ScatterPath /*any*/) { return std::array{"table", "sort"}; }

template <class Exec, class Terms, class Indices, class Out>
void add_by_index(const Exec& exec, const Terms& terms, const Indices& indices, const NumberMatrix<Out>& out,
                  bool skips_outside) {
  using Path = ScatterPath;
  using Limits = ScatterThresholds;
  const bool is_dense = out.rows() <= Limits::max_bins_for_term * detail::extent_of(indices, 0) + Limits::few_bins;
  const bool wants_table = is_dense && out.columns() <= Limits::max_table_columns;
  if (detail::choose<Path>("scatter_add", {{Path::Table, wants_table, out.columns() > 0}, {Path::Sort}}) ==
      Path::Table) {
    using Source = IndexedTerms<Terms, decltype(detail::reader(indices))>;
    return detail::add_through_table(exec, Source{terms, detail::reader(indices), out.rows(), skips_outside},
                                     OutputRows<Out>{out}, out.columns());
  }
  detail::with_fault_report<Exec>(
      [&](FaultReport* report) { detail::add_sorted(exec, terms, indices, out, skips_outside, report); });
}

}  // namespace weft::detail
