#pragma once

// The system puts a page near the thread that first writes it. So on the host each thread zeroes those records that a
// loop over all of them would give it.

#include <weft/detail/records/storage.hpp>

namespace weft::detail {

/// Each host thread zeroes its even share.
void zero_by_owners(void* column, index_t bytes);

template <class Record, class Layout>
void zero_records(unsigned char* buffer, index_t n) {
  if constexpr (std::is_same_v<Layout, SoA>) {
    using Fields = FieldsOf<Record>;
    for (int f = 0; f < Fields::count; ++f) {
      const index_t column_bytes = Storage<Record, SoA>::step(n) * (Fields::sizes[f] / Fields::components[f]);
      for (index_t c = 0; c < Fields::components[f]; ++c, buffer += column_bytes) zero_by_owners(buffer, column_bytes);
    }
  } else {
    zero_by_owners(buffer, Storage<Record, Layout>::bytes(n));
  }
}

}  // namespace weft::detail
