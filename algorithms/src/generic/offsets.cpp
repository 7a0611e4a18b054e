#include <weft/detail/select/generic.hpp>

namespace weft::detail {

struct CountsToOffsets {
  index_t* counts;

  KOKKOS_FUNCTION void operator()(index_t i, index_t& sum, bool final) const {
    const index_t count = counts[i];
    if (final) counts[i] = sum;
    sum += count;
  }
};

template <class Exec>
index_t counts_to_offsets(const Exec& exec, index_t* counts, index_t n) {  // NOLINT(readability-non-const-parameter)
  index_t total = 0;
  const CountsToOffsets scan{counts};
  if constexpr (is_host<Exec>) {
    // One count stands for hundreds of items.
    host_tasks("weft::select::offsets", exec, 1, [&](index_t /*only*/) {
      for (index_t i = 0; i < n; ++i) scan(i, total, true);
    });
  } else {
    Kokkos::parallel_scan("weft::select::offsets", Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>>(exec, 0, n),
                          scan, total);
  }
  return total;
}

#define WEFT_INSTANTIATE(Exec) template index_t counts_to_offsets(const Exec&, index_t*, index_t);
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE)

}  // namespace weft::detail
