#include <unistd.h>

#include <weft/detail/host/writer.hpp>

namespace weft::detail {

bool outgrows_cache(index_t output_bytes) {
  /// A larger last cache is split among dies or shared with other jobs, and holds no more of one output.
  constexpr index_t max_bytes = index_t{64} << 20;
#ifdef _SC_LEVEL3_CACHE_SIZE
  static const index_t last_cache_bytes = sysconf(_SC_LEVEL3_CACHE_SIZE);
  if (last_cache_bytes > 0 && output_bytes >= last_cache_bytes) return true;
#endif
  return output_bytes >= max_bytes;
}

}  // namespace weft::detail
