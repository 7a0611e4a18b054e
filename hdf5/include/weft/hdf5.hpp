#pragma once

// Checkpoints as HDF5 groups, with a dataset for each field. docs/checkpoints.md gives the format.

#include <cmath>
#include <complex>
#include <optional>
#include <weft/detail/checkpoint.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/exec/loops.hpp>
#include <weft/records.hpp>

namespace weft {

namespace detail {

template <class Component, class... Types>
inline constexpr bool is_one_of = (std::is_same_v<Component, Types> || ...);

template <class Component>
constexpr auto kind_of_number() {
  if constexpr (std::is_enum_v<Component>) {
    return detail::kind_of_number<std::underlying_type_t<Component>>();
  } else if constexpr (std::is_same_v<Component, bool>) {
    return NumberKind::Bool;
  } else if constexpr (std::is_integral_v<Component> && sizeof(Component) <= 8) {
    return std::is_signed_v<Component> ? NumberKind::Signed : NumberKind::Unsigned;
  } else if constexpr (is_one_of<Component, float, double>) {
    return NumberKind::Real;
  } else {
    static_assert(is_one_of<Component, Kokkos::complex<float>, Kokkos::complex<double>, std::complex<float>,
                            std::complex<double>>,
                  "weft: a checkpoint holds numbers, bools and enums, and arrays and Vecs of them, but no pointer or "
                  "struct");
    return NumberKind::Complex;
  }
}

template <class Component>
constexpr bool is_character() {
  if constexpr (std::is_enum_v<Component>) {
    return detail::is_character<std::underlying_type_t<Component>>();
  } else {
    return is_one_of<Component, char, wchar_t>;
  }
}

template <class Member>
std::vector<index_t> extents_of_member() {
  if constexpr (std::is_array_v<Member>) {
    std::vector<index_t> extents = detail::extents_of_member<std::remove_extent_t<Member>>();
    extents.insert(extents.begin(), std::extent_v<Member>);
    return extents;
  } else {
    return {};
  }
}

template <class Record, int... Number>
std::vector<SavedField> saved_fields(std::integer_sequence<int, Number...> /*fields*/) {
  return {{Schema<Record>::weft_names[Number], detail::kind_of_number<ComponentOf<FieldType<Record, Number>>>(),
           component_bytes<Record, Number>, detail::extents_of_member<FieldType<Record, Number>>(),
           detail::is_character<ComponentOf<FieldType<Record, Number>>>()}...};
}

/// Between a field and a slab. Records that are const are read, and others written.
template <int Number, class Handle>
struct MoveComponent {
  using Member = FieldType<value_of<Handle>, Number>;
  Handle records;
  void* slab;

  KOKKOS_FUNCTION void operator()(index_t k) const {
    constexpr index_t components = components_of<Member>;
    auto& component = RecordsAccess::address<Number>(
        records, RecordsAccess::first(records) +
                     k / components)[k % components * StorageOf<Handle>::step(RecordsAccess::total(records))];
    auto& stored = static_cast<ComponentOf<Member>*>(slab)[k];
    if constexpr (std::is_const_v<typename Handle::value_type>) {
      stored = component;
    } else {
      component = stored;
    }
  }
};

template <class Exec, class Handle, int... Number>
void move_slab(const Exec& exec, const Handle& records, const Slab& slab, void* buffer,
               std::integer_sequence<int, Number...> /*fields*/) {
  const Handle part = weft::subrange(records, slab.first, slab.first + slab.count);
  (detail::for_each_index("weft::checkpoint", exec,
                          slab.field == Number ? slab.count * components_of<FieldType<value_of<Handle>, Number>> : 0,
                          MoveComponent<Number, Handle>{part, buffer}),
   ...);
  detail::finish("weft::checkpoint", exec);
}

template <class Record>
using FieldNumbers = std::make_integer_sequence<int, FieldsOf<Record>::count>;

/// Calls `write(fields, mover)` with the records' side of a save.
template <class Exec, class Handle, class Write>
void with_mover(const char* routine, const Exec& exec, const Handle& records, const Write& write) {
  constexpr FieldNumbers<value_of<Handle>> numbers;
  detail::require_reachable<Exec, Handle>();
  const Region region(exec, routine, "generic");
  std::optional<Lease> buffer;
  const auto prepare = [&](index_t /*records*/, index_t bytes) -> void* {
    detail::require_no_capture(routine, exec);
    return buffer.emplace(exec, bytes, Memory::HostVisible).template as<std::byte>();
  };
  const auto move = [&](const Slab& slab) {
    detail::move_slab(exec, detail::reader(records), slab, buffer->as<std::byte>(), numbers);
  };
  write(detail::saved_fields<value_of<Handle>>(numbers), SlabMover{prepare, move});
}

template <class Handle>
struct StoreRecord {
  Handle records;
  value_of<Handle> record;

  KOKKOS_FUNCTION void operator()(index_t i) const { records[i] = record; }
};

/// `Missing` is a pointer to a record, or null.
template <class Record, class Layout, class Exec, class Missing>
Records<Record, Layout, typename Exec::memory_space> load_share(const Exec& exec, const Savers& savers,
                                                                const std::filesystem::path& path,
                                                                const std::string& group,
                                                                [[maybe_unused]] Missing missing) {
  using Loaded = Records<std::remove_const_t<Record>, Layout, typename Exec::memory_space>;
  constexpr FieldNumbers<Record> numbers;
  constexpr bool may_lack = std::is_pointer_v<Missing>;
  const Region region(exec, "load", "generic");
  Loaded records;
  std::optional<Lease> buffer;
  const auto prepare = [&](index_t size, index_t bytes) -> void* {
    detail::require_no_capture("load", exec);
    records = Loaded(Kokkos::view_alloc(exec, group), size);
    if constexpr (may_lack) detail::for_each_index("weft::load", exec, size, StoreRecord<Loaded>{records, *missing});
    buffer.emplace(exec, bytes, Memory::HostVisible);
    detail::finish("weft::load", exec);
    return buffer->as<std::byte>();
  };
  const auto move = [&](const Slab& slab) { detail::move_slab(exec, records, slab, buffer->as<std::byte>(), numbers); };
  detail::read_group(savers, {path, group, detail::saved_fields<std::remove_const_t<Record>>(numbers)}, may_lack,
                     {prepare, move});
  return records;
}

/// Whether a `Number` holds this value.
template <class Number, class Found>
bool holds_exactly(Found found) {
  using Limits = std::numeric_limits<Number>;
  const auto wide = static_cast<long double>(found);
  if (!std::isfinite(wide)) return Limits::has_infinity;
  return wide >= Limits::lowest() && wide <= Limits::max() &&
         static_cast<long double>(static_cast<Number>(found)) == wide;
}

}  // namespace detail

/// Writes the records as `group` of the file at `path`. It replaces the datasets of the struct's fields there, and all
/// else in the file stays. A save that fails or is killed leaves the file as it was, and one that meets another waits.
/// Fences `exec`, and throws std::runtime_error for a fault of the file or the disk, or if data would be lost.
template <detail::ExecutionSpace Exec, detail::AnyRecords Handle>
void save(const Exec& exec, const Handle& records, const std::filesystem::path& path, const std::string& group) {
  detail::with_mover("save", exec, records, [&](const auto& fields, const detail::SlabMover& mover) {
    detail::write_group({path, group, fields}, records.size(), mover);
  });
}

/// The records of `group`, in any layout, in the memory of `exec`, and labelled with the group's name. A type is
/// widened where no value can change. Fences `exec`, and throws std::runtime_error for a fault in the file.
template <class Record, class Layout = SoA, detail::ExecutionSpace Exec>
[[nodiscard]] auto load(const Exec& exec, const std::filesystem::path& path, const std::string& group) {
  return detail::load_share<Record, Layout>(exec, detail::Savers(), path, group, nullptr);
}

/// The same, where a field that the file lacks is taken from `missing`.
template <class Record, class Layout = SoA, detail::ExecutionSpace Exec>
[[nodiscard]] auto load(const Exec& exec, const std::filesystem::path& path, const std::string& group,
                        const std::type_identity_t<Record>& missing) {
  return detail::load_share<Record, Layout>(exec, detail::Savers(), path, group, &missing);
}

/// An attribute of the root, as a `std::string` or as a number that holds it exactly. Throws std::runtime_error
/// otherwise.
template <class Value>
[[nodiscard]] Value load_attribute(const std::filesystem::path& path, const std::string& name) {
  static_assert(std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>,
                "weft: an attribute is a number or a string");
  const detail::Attribute attribute = detail::read_attribute(path, name);
  const auto convert = [&]<class Found>(const Found& found) -> Value {
    if constexpr (std::is_same_v<Found, Value>) {
      return found;
    } else {
      if constexpr (std::is_arithmetic_v<Found> && std::is_arithmetic_v<Value>) {
        if (detail::holds_exactly<Value>(found)) return static_cast<Value>(found);
      }
      detail::refuse_attribute(path, name, attribute);
    }
  };
  return std::visit(convert, attribute);
}

/// A file with several groups and attributes, which takes the place of the one at its path all at once. Without
/// `commit` nothing changes, and after a call that throws, `commit` is refused. With a communicator each call is
/// collective, and a failure on one rank throws on all.
class Checkpoint {
 public:
  /// For one process. Until the commit, other processes' saves to that path wait.
  explicit Checkpoint(const std::filesystem::path& path) : m_file(std::make_unique<detail::Savers>(), path) {}
  /// For the ranks of a communicator, which share a file system. It needs <weft/hdf5_mpi.hpp>.
  template <class Communicator>
  Checkpoint(Communicator comm, const std::filesystem::path& path)
      : m_file(std::make_unique<detail::SaversIn<Communicator>>("Checkpoint", comm), path) {}

  /// Writes all ranks' records as `group`, in order of rank. It fences `exec`, and has read the records when it
  /// returns.
  template <detail::ExecutionSpace Exec, detail::AnyRecords Handle>
  void save(const Exec& exec, const Handle& records, const std::string& group) {
    detail::with_mover("Checkpoint::save", exec, records, [&](const auto& fields, const detail::SlabMover& mover) {
      m_file.write(group, fields, records.size(), mover);
    });
  }

  /// Gives the root an attribute, which is a number or a string.
  template <class Value>
  void set(const std::string& name, const Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      m_file.set(name, value);
    } else if constexpr (std::is_integral_v<Value>) {
      m_file.set(name, std::conditional_t<std::is_signed_v<Value>, std::int64_t, std::uint64_t>{value});
    } else if constexpr (std::is_floating_point_v<Value>) {
      m_file.set(name, double{value});
    } else {
      m_file.set(name, std::string(value));
    }
  }

  /// Has `commit` also write an XDMF file for ParaView, with the extension .xdmf, which shows a group that has been
  /// saved as points. `positions` names its field of 2 or 3 reals.
  void add_to_xdmf(const std::string& group, const std::string& positions) { m_file.show(group, positions); }

  /// Syncs the new file, and replaces the old one. A failure or a kill leaves one of the two whole.
  void commit() { m_file.commit(); }

 private:
  detail::NewFile m_file;
};

WEFT_USAGE(save, "an execution space instance, Records, a path and the name of a group");

}  // namespace weft
