#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <weft/detail/base/bounds.hpp>
#include <weft/detail/base/checks.hpp>
#include <weft/detail/base/faults.hpp>
#include <weft/detail/records/first_touch.hpp>
#include <weft/detail/records/storage.hpp>
#include <weft/row.hpp>

namespace weft {

namespace detail {
struct RecordsAccess;

template <class Struct, class Record, class Layout, class Element = std::remove_cv_t<std::remove_all_extents_t<Struct>>>
inline constexpr bool is_other_array =
    Described<Element> && !(std::is_same_v<Layout, AoS> && std::is_same_v<Element, std::remove_const_t<Record>>);
}  // namespace detail

/// A reference-counted handle to n records of the struct `Record`, which WEFT_RECORD has described.
/// `Records<const T>` is the read-only form.
template <class Record, class Layout = SoA, class Space = Kokkos::DefaultExecutionSpace::memory_space>
class Records {
  static_assert(detail::Described<Record>, "weft: describe the struct with WEFT_RECORD, in the struct's own namespace");
  static_assert(std::is_trivially_copyable_v<Record> && std::is_standard_layout_v<Record>,
                "weft: a record must be a trivially copyable struct with standard layout");

  using Storage = detail::Storage<std::remove_const_t<Record>, Layout>;
  using Byte = detail::const_like<Record, unsigned char>;
  using Buffer = detail::const_like<Record, void>;

 public:
  using value_type = Record;                                ///< the struct
  using layout = Layout;                                    ///< SoA, AoS or an AoSoA
  using memory_space = typename Space::memory_space;        ///< where the records lie
  using const_type = Records<const Record, Layout, Space>;  ///< the read-only form
  using reference = Row<Record>;                            ///< what indexing gives

  Records() = default;

  /// Allocates n zeroed records and fences, as a View does. Default member values of the struct are not applied.
  Records(const std::string& label, index_t n) : Records(zeroed(label, n), n) {}
  /// The same, from a literal.
  Records(const char* label, index_t n) : Records(std::string(label), n) {}

  /// Allocates as a View does from `Kokkos::view_alloc(...)`: with an execution space instance, without a fence.
  template <class Properties, class = decltype(Properties::has_label)>
  Records(const Properties& properties, index_t n) : Records(Owner(properties, required_bytes(n)), n) {}

  /// Wraps `required_bytes(n)` bytes that the user owns, aligned as the struct is. In device code a bad one aborts.
  KOKKOS_FUNCTION Records(Buffer* buffer, index_t n) : m_base(static_cast<Byte*>(buffer)), m_size(n), m_total(n) {
    const bool is_missing = required_bytes(n) > 0 && buffer == nullptr;
    if (!is_missing && reinterpret_cast<std::uintptr_t>(buffer) % alignof(Record) == 0) return;
    KOKKOS_IF_ON_HOST((detail::refuse("Records", is_missing ? "the buffer must not be null"
                                                            : "the buffer must be aligned to " +
                                                                  std::to_string(alignof(Record)) + " bytes");))
    KOKKOS_IF_ON_DEVICE(
        (weft::detail::abort_with("weft::Records: the buffer must not be null, and must be aligned as the struct is");))
  }

  /// Does not compile: an array of structs is no buffer in another layout, or for another struct.
  template <class Struct, std::enable_if_t<detail::is_other_array<Struct, Record, Layout>, int> = 0>
  KOKKOS_FUNCTION Records(Struct* /*structs*/, index_t /*n*/) {
    static_assert(!detail::is_other_array<Struct, Record, Layout>,
                  "weft: only AoS Records wrap an array of their struct; pass a void* for bytes in another layout");
  }

  /// Another handle to the same records, which may add const.
  template <class Other, class OtherSpace,
            std::enable_if_t<std::is_same_v<detail::const_like<Record, Other>, Record> &&
                                 std::is_same_v<typename OtherSpace::memory_space, memory_space>,
                             int> = 0>
  KOKKOS_FUNCTION Records(const Records<Other, Layout, OtherSpace>& other)
      : m_owner(other.m_owner),
        m_base(other.m_base),
        m_first(other.m_first),
        m_size(other.m_size),
        m_total(other.m_total),
        m_check(other.m_check) {}

  /// The row of record i.
  KOKKOS_FORCEINLINE_FUNCTION Row<Record> operator[](index_t i) const {
    m_check(i, m_size);
    return row_at(m_first + i, std::make_integer_sequence<int, detail::FieldsOf<Record>::count>{});
  }

  /// Records have one axis.
  KOKKOS_FUNCTION static constexpr int rank() { return 1; }
  /// The number of records.
  KOKKOS_FUNCTION index_t size() const { return m_size; }
  /// That of the allocation, or empty.
  std::string label() const { return m_owner.label(); }

  /// The size of a buffer for n records.
  KOKKOS_FUNCTION static std::size_t required_bytes(index_t n) {
    // The bytes of one record cover the padding that any layout adds.
    constexpr index_t most = (INT64_MAX - Storage::bytes(1)) / index_t{sizeof(Record)};
    if (n < 0 || n > most) {
      KOKKOS_IF_ON_HOST((detail::refuse("Records", "the size must be from 0 to " + std::to_string(most) + "; got " +
                                                       std::to_string(n));))
      KOKKOS_IF_ON_DEVICE((weft::detail::abort_with("weft::Records: the size is negative or too large");))
    }
    return static_cast<std::size_t>(Storage::bytes(n));
  }

  /// Whether one block of memory holds these records and no others, laid out as a new container of this size is.
  KOKKOS_FUNCTION bool is_contiguous() const {
    if constexpr (detail::is_aosoa<Layout>) {
      return m_size == 0 ||
             (m_first % Layout::width == 0 && (m_size % Layout::width == 0 || m_first + m_size == m_total));
    } else {
      return std::is_same_v<Layout, AoS> || m_size == 0 || m_size == m_total;
    }
  }

  /// That block. Throws unless `is_contiguous()`.
  Buffer* data() const {
    require_contiguous();
    return m_base + (m_size == 0 ? 0 : Storage::bytes(m_first));
  }
  /// Its size. Throws unless `is_contiguous()`.
  std::size_t size_bytes() const {
    require_contiguous();
    return required_bytes(m_size);
  }

 private:
  template <class, class, class>
  friend class Records;
  friend struct detail::RecordsAccess;

  using Owner = Kokkos::View<unsigned char*, memory_space>;

  Records(const Owner& owner, index_t n) : m_owner(owner), m_base(owner.data()), m_size(n), m_total(n), m_check(owner) {
    static_assert(alignof(Record) <= 64, "weft: Kokkos cannot allocate a record that is aligned to more than 64 bytes");
  }

  static Owner zeroed(const std::string& label, index_t n) {
    if constexpr (std::is_same_v<memory_space, Kokkos::HostSpace>) {
      const Owner owner(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), required_bytes(n));
      detail::zero_records<std::remove_const_t<Record>, Layout>(owner.data(), n);
      return owner;
    } else {
      return Owner(label, required_bytes(n));
    }
  }

  void require_contiguous() const {
    detail::require(is_contiguous(), "Records", "data() and size_bytes() need records that are contiguous", *this);
  }

  template <int Number>
  KOKKOS_FORCEINLINE_FUNCTION auto* component_at(index_t offset) const {
    return reinterpret_cast<detail::const_like<Record, std::remove_all_extents_t<detail::FieldType<Record, Number>>>*>(
        m_base + offset);
  }

  template <int Number>
  KOKKOS_FORCEINLINE_FUNCTION decltype(auto) field_at(index_t offset) const {
    using Member = detail::const_like<Record, typename detail::FieldsOf<Record>::template declared<Number>>;
    return detail::refer_to<Member>(component_at<Number>(offset), Storage::step(m_total));
  }

  template <int... Number>
  KOKKOS_FORCEINLINE_FUNCTION Row<Record> row_at(index_t position,
                                                 std::integer_sequence<int, Number...> /*fields*/) const {
    return Row<Record>(
        detail::References<Record>{field_at<Number>(Storage::template offset<Number>(position, m_total))...});
  }

  Owner m_owner;
  Byte* m_base = nullptr;  // of the whole container, of which this handle shows [m_first, m_first + m_size)
  index_t m_first = 0;
  index_t m_size = 0;
  index_t m_total = 0;
  detail::BoundsCheck m_check;
};

namespace detail {

template <class Record, class Layout, class Space>
inline constexpr bool is_records<Records<Record, Layout, Space>> = true;

WEFT_COLD inline void abort_subrange(index_t first, index_t last, index_t size) {
  weft::detail::abort_with(
      (Message("subrange") << "[" << first << ", " << last << ") must be a range within the " << size << " records")
          .c_str());
}

template <class Handle>
concept AnyRecords = is_records<Handle>;

template <class Handle>
using StorageOf = Storage<value_of<Handle>, typename Handle::layout>;

/// What weft's own routines need of a Records beyond its public face.
struct RecordsAccess {
  template <class Handle>
  KOKKOS_FUNCTION static index_t first(const Handle& records) {
    return records.m_first;
  }
  template <class Handle>
  KOKKOS_FUNCTION static index_t total(const Handle& records) {
    return records.m_total;
  }
  template <class Handle>
  KOKKOS_FUNCTION static const auto& owner(const Handle& records) {
    return records.m_owner;
  }
  template <class Handle>
  KOKKOS_FUNCTION static const BoundsCheck& bounds_check(const Handle& records) {
    return records.m_check;
  }

  /// The first component of field F of the record at `position` in the whole container.
  template <int Number, class Handle>
  KOKKOS_FUNCTION static auto* address(const Handle& records, index_t position) {
    return records.template component_at<Number>(StorageOf<Handle>::template offset<Number>(position, records.m_total));
  }

  /// A row of an AoSoA without the division, for loops that vectorise over the lanes of a block.
  template <class Handle, int... Number>
  KOKKOS_FORCEINLINE_FUNCTION static auto row_in(const Handle& records, index_t block, index_t lane,
                                                 std::integer_sequence<int, Number...> /*fields*/) {
    using Record = typename Handle::value_type;
    return Row<Record>(References<Record>{
        records.template field_at<Number>(StorageOf<Handle>::template offset_in<Number>(block, lane))...});
  }

  template <class Handle>
  KOKKOS_FUNCTION static Handle narrowed(Handle records, index_t first, index_t last) {
    records.m_first += first;
    records.m_size = last - first;
    return records;
  }
};

}  // namespace detail

/// The records [first, last), without a copy.
template <detail::AnyRecords Handle>
KOKKOS_FUNCTION auto subrange(const Handle& records, index_t first, index_t last) {
  if (first < 0 || first > last || last > records.size()) {
    KOKKOS_IF_ON_HOST((detail::refuse("subrange",
                                      "[" + std::to_string(first) + ", " + std::to_string(last) +
                                          ") must be a range within the records",
                                      {detail::describe(records)});))
    KOKKOS_IF_ON_DEVICE((detail::abort_subrange(first, last, records.size());))
  }
  return detail::RecordsAccess::narrowed(detail::handle_of(records), first, last);
}

/// New zeroed records of the same size and layout, in the memory of `space`.
template <class Space, detail::AnyRecords Handle>
auto create_mirror(const Space& /*space*/, const Handle& records) {
  using Mirror = Records<detail::value_of<Handle>, typename Handle::layout, typename Space::memory_space>;
  return Mirror(records.label() + "_mirror", records.size());
}

/// The same on the host.
template <detail::AnyRecords Handle>
auto create_mirror(const Handle& records) {
  return weft::create_mirror(Kokkos::HostSpace(), records);
}

WEFT_USAGE(subrange, "Records and two indices");
WEFT_USAGE(create_mirror, "Records, after a memory space or none");

}  // namespace weft
