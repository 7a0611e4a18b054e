#pragma once

// Checkpoints as HDF5 groups, with a dataset for each field. docs/particles.md gives the format.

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

}  // namespace detail

/// Writes the records as `group` of the file at `path`. It replaces the datasets of the struct's fields there, and all
/// else in the file stays. A save that fails or is killed leaves the file as it was, and one that meets another waits.
/// Fences `exec`, and throws std::runtime_error for a fault of the file or the disk, or if data would be lost.
template <detail::ExecutionSpace Exec, detail::AnyRecords Handle>
void save(const Exec& exec, const Handle& records, const std::filesystem::path& path, const std::string& group) {
  using Record = detail::value_of<Handle>;
  constexpr detail::FieldNumbers<Record> numbers;
  detail::require_reachable<Exec, Handle>();
  detail::require_no_capture("save", exec);
  const detail::Region region(exec, "save", "generic");
  std::optional<detail::Lease> buffer;
  const auto prepare = [&](index_t /*records*/, index_t bytes) -> void* {
    return buffer.emplace(exec, bytes, detail::Memory::HostVisible).template as<std::byte>();
  };
  const auto move = [&](const detail::Slab& slab) {
    detail::move_slab(exec, detail::reader(records), slab, buffer->as<std::byte>(), numbers);
  };
  detail::write_checkpoint({path, group, detail::saved_fields<Record>(numbers)}, records.size(), {prepare, move});
}

/// The records of `group`, in any layout, in the memory of `exec`, and labelled with the group's name. Fences `exec`,
/// and throws std::runtime_error for a fault in the file.
template <class Record, class Layout = SoA, detail::ExecutionSpace Exec>
[[nodiscard]] Records<Record, Layout, typename Exec::memory_space> load(const Exec& exec,
                                                                        const std::filesystem::path& path,
                                                                        const std::string& group) {
  using Loaded = Records<std::remove_const_t<Record>, Layout, typename Exec::memory_space>;
  constexpr detail::FieldNumbers<Record> numbers;
  detail::require_no_capture("load", exec);
  const detail::Region region(exec, "load", "generic");
  Loaded records;
  std::optional<detail::Lease> buffer;
  const auto prepare = [&](index_t size, index_t bytes) -> void* {
    records = Loaded(Kokkos::view_alloc(exec, group), size);
    buffer.emplace(exec, bytes, detail::Memory::HostVisible);
    detail::finish("weft::load", exec);
    return buffer->as<std::byte>();
  };
  const auto move = [&](const detail::Slab& slab) {
    detail::move_slab(exec, records, slab, buffer->as<std::byte>(), numbers);
  };
  detail::read_checkpoint({path, group, detail::saved_fields<std::remove_const_t<Record>>(numbers)}, {prepare, move});
  return records;
}

WEFT_USAGE(save, "an execution space instance, Records, a path and the name of a group");

}  // namespace weft
