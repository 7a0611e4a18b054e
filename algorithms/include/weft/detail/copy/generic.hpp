#pragma once

// Stores a sequence of records, one for each thread.

#include <weft/detail/exec/loops.hpp>
#include <weft/records.hpp>

namespace weft::detail {

/// A source that gives the same record at each index.
template <class Record>
struct Repeated {
  Record record;
  KOKKOS_FUNCTION const Record& operator[](index_t /*i*/) const { return record; }
};

template <class Record, class From>
KOKKOS_FORCEINLINE_FUNCTION void assign_fields(const Row<Record>& to, const From& from) {
  Schema<Record>::weft_zip(AssignComponent{}, to, from);
}

template <class Source, class Dst>
struct MoveRecord {
  Source source;
  Dst dst;

  KOKKOS_FUNCTION void operator()(index_t i) const {
    // A GPU overlaps the loads only if they all come first. A CPU would spill so many.
    KOKKOS_IF_ON_DEVICE((const value_of<Dst> record = source[i]; dst[i] = record;))
    KOKKOS_IF_ON_HOST((detail::assign_fields(dst[i], source[i]);))
  }
};

template <class Exec, class Source, class Dst>
void move_records(Generic /*schedule*/, const char* routine, const Exec& exec, const Source& source, const Dst& dst) {
  const Region region(exec, routine, "generic");
  detail::for_each_index("weft::move_records", exec, dst.size(), MoveRecord<Source, Dst>{source, dst});
}

}  // namespace weft::detail
