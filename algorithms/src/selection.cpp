#include <weft/detail/selection.hpp>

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
  Kokkos::parallel_scan("weft::select::offsets", Kokkos::RangePolicy<Exec, Kokkos::IndexType<index_t>>(exec, 0, n),
                        CountsToOffsets{counts}, total);
  return total;
}

#define WEFT_INSTANTIATE(Exec) template index_t counts_to_offsets(const Exec&, index_t*, index_t);
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE)

}  // namespace weft::detail
