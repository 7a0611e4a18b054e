#include <weft/detail/exec/lease.hpp>
#include <weft/detail/select/generic.hpp>

#include "algorithms/src/generic/scan.hpp"

namespace weft::detail {

template <class Exec>
void counts_to_offsets(const Exec& exec, index_t* counts, index_t n, index_t* total) {
  const Lease spare(exec, bytes_of<index_t>(spare_counters<Exec>(n)));
  scan_counters(exec, counts, n, spare.as<index_t>(), total);
}

#define WEFT_INSTANTIATE(Exec) template void counts_to_offsets(const Exec&, index_t*, index_t, index_t*);
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE)

}  // namespace weft::detail
