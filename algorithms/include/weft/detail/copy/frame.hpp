#pragma once

#include <weft/detail/copy/generic.hpp>

#ifdef WEFT_ENABLE_TUNED
#include <weft/detail/copy/host/records.hpp>

namespace weft::detail {

enum class RecordsPath { Generic, Blocks };
constexpr auto labels_of(RecordsPath /*any*/) { return std::array{"generic", "blocks"}; }

template <class Exec, class Source, class Dst>
void move_records(OnHost /*schedule*/, const char* routine, const Exec& exec, const Source& source, const Dst& dst) {
  /// A block lies on its thread's stack.
  constexpr index_t max_block_bytes = index_t{128} << 10;
  if constexpr (StorageOf<Dst>::bytes(detail::records_in_host_block<typename Dst::layout>()) <= max_block_bytes) {
    const RecordsPath path = detail::choose<RecordsPath>(
        "records", {{RecordsPath::Blocks, outgrows_cache(StorageOf<Dst>::bytes(dst.size()))}, {RecordsPath::Generic}});
    if (path == RecordsPath::Blocks) {
      const Region region(exec, routine, path);
      return detail::move_record_blocks(exec, source, dst);
    }
  }
  detail::move_records(Generic{}, routine, exec, source, dst);
}

}  // namespace weft::detail
#endif
