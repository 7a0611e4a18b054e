#pragma once

// Stores a sequence of records, one for each thread or a tile for each team, or one value many times.

#include <cstring>
#include <weft/detail/copy/record_tile.hpp>
#include <weft/detail/copy/transfer.hpp>
#include <weft/detail/exec/lease.hpp>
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
  using Tiles = MoveRecordTile<Source, Dst>;
  if constexpr (needs_record_tiles<Exec, Dst> && Tiles::records != 0) {
    detail::for_each_team<Tiles::records>(Schedule<Exec>{}, "weft::move_records", exec,
                                          ceil_div(dst.size(), Tiles::records), Tiles{source, dst});
  } else {
    detail::for_each_index("weft::move_records", exec, dst.size(), MoveRecord<Source, Dst>{source, dst});
  }
}

/// With its padding.
template <class Value>
struct StoreBytes {
  struct alignas(Value) Bytes {
    std::byte at[sizeof(Value)];
  };
  Bytes* to;
  Bytes bytes;

  KOKKOS_FUNCTION void operator()(index_t /*only*/) const { *to = bytes; }
};

/// A fill as a broadcast of one element.
template <class Exec, class Value, class Out>
void repeat_value(const Exec& exec, const Value& value, const Out& out) {
  const Lease one(exec, sizeof(Value));
  StoreBytes<Value> store{one.as<typename StoreBytes<Value>::Bytes>(), {}};
  std::memcpy(store.bytes.at, &value, sizeof(Value));
  detail::for_each_index("weft::fill", exec, 1, store);
  detail::for_each_box(out, [&](const Box& box) {
    Box source{one.as<std::byte>(), sizeof(Value), box.rank};
    source.extent.fill(1);
    detail::transfer("fill", exec, source, box);
  });
}

template <class Exec, class Record, class Dst>
concept TooLargeForTile = needs_record_tiles<Exec, Dst> && MoveRecordTile<Repeated<Record>, Dst>::records == 0;

template <class Exec, class Record, class Dst>
requires TooLargeForTile<Exec, Record, Dst>
void move_records(Generic /*schedule*/, const char* /*routine*/, const Exec& exec, const Repeated<Record>& source,
                  const Dst& dst) {
  Record padded;
  std::memset(static_cast<void*>(&padded), 0, sizeof(Record));
  Schema<Record>::weft_zip(AssignComponent{}, padded, source.record);
  auto* first = reinterpret_cast<Record*>(RecordsAccess::address<0>(dst, RecordsAccess::first(dst)));
  detail::repeat_value(exec, padded, Kokkos::View<Record*, typename Dst::memory_space>(first, dst.size()));
}

}  // namespace weft::detail
