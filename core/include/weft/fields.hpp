#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <weft/blocked_view.hpp>
#include <weft/detail/records/records_class.hpp>
#include <weft/detail/records/shared_life.hpp>

namespace weft {

namespace detail {

/// `double[3]` becomes `double*[3]`, as a View spells it.
template <class Member>
struct ViewData {
  using type = Member*;
};
template <class Inner, std::size_t Count>
struct ViewData<Inner[Count]> {
  using type = typename ViewData<Inner>::type[Count];
};

template <class Member>
KOKKOS_FUNCTION void describe_components(Kokkos::LayoutStride& layout, int axis, index_t step) {
  if constexpr (std::is_array_v<Member>) {
    using Inner = std::remove_extent_t<Member>;
    layout.dimension[axis] = std::extent_v<Member>;
    layout.stride[axis] = step * components_of<Inner>;
    detail::describe_components<Inner>(layout, axis + 1, step);
  }
}

/// The columns that start at field F, seen as one member of type `Stored` in each record.
template <class Stored, int Number, class Handle>
KOKKOS_FUNCTION auto columns(const Handle& records) {
  using Member = const_like<typename Handle::value_type, Stored>;
  using Component = std::remove_all_extents_t<Member>;
  using Data = typename ViewData<Member>::type;
  using Layout = typename Handle::layout;
  using Space = typename Handle::memory_space;
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  const auto& owner = RecordsAccess::owner(records);
  const index_t first = RecordsAccess::first(records);
  [[maybe_unused]] const index_t step = StorageOf<Handle>::step(RecordsAccess::total(records));

  if constexpr (is_aosoa<Layout>) {
    return BlockedView<Member, Layout::width, Space>(owner, RecordsAccess::address<Number>(records, 0),
                                                     StorageOf<Handle>::block_bytes, step, first, records.size(),
                                                     RecordsAccess::bounds_check(records));
  } else if constexpr (std::is_pointer_v<Component>) {
    constexpr index_t apart = std::is_same_v<Layout, AoS> ? sizeof(typename Handle::value_type) : sizeof(Component*);
    return BlockedView<Member, 1, Space>(owner, RecordsAccess::address<Number>(records, 0), apart, step, first,
                                         records.size(), RecordsAccess::bounds_check(records));
  } else if constexpr (std::is_same_v<Layout, SoA> && std::rank_v<Member> == 0) {
    return detail::sharing_life_of(owner, Kokkos::View<Data, SoA, Space, Unmanaged>(
                                              RecordsAccess::address<Number>(records, first), records.size()));
  } else if constexpr (std::is_same_v<Layout, SoA> && std::rank_v<Member> == 1) {
    using Padded = Kokkos::View<Data, SoA, Space, Unmanaged>;
    const Padded whole(RecordsAccess::address<Number>(records, 0), step);
    return detail::sharing_life_of(
        owner, Padded(Kokkos::subview(whole, Kokkos::make_pair(first, first + records.size()), Kokkos::ALL_t{})));
  } else {
    constexpr bool interleaved = std::is_same_v<Layout, AoS>;
    constexpr std::size_t record_bytes = sizeof(typename Handle::value_type);
    constexpr std::size_t element_bytes = sizeof(Component);
    static_assert(!interleaved || record_bytes % element_bytes == 0,
                  "weft: a View of an AoS field needs the struct's size to be a multiple of the field's");
    Kokkos::LayoutStride layout(records.size(), interleaved ? record_bytes / element_bytes : 1);
    detail::describe_components<Member>(layout, 1, step);
    return detail::sharing_life_of(owner, Kokkos::View<Data, Kokkos::LayoutStride, Space, Unmanaged>(
                                              RecordsAccess::address<Number>(records, first), layout));
  }
}

template <class Record, auto Pointer>
inline constexpr int position_of = FieldsOf<Record>::template position<MemberTag<Pointer>>;

template <class Record, int First, int... Rest>
constexpr bool are_consecutive_and_alike() {
  using Member = FieldType<Record, First>;
  int f = First;
  return !std::is_array_v<Member> && (std::is_same_v<Member, FieldType<Record, Rest>> && ...) &&
         ((Rest == ++f &&
           FieldsOf<Record>::offsets[f] == FieldsOf<Record>::offsets[f - 1] + FieldsOf<Record>::sizes[First]) &&
          ...);
}

template <class Record, int... Positions>
inline constexpr bool consecutive_and_alike = detail::are_consecutive_and_alike<Record, Positions...>();

/// The whole records of an AoS, and each field of the other layouts.
template <class Handle, class Visit, int... Number>
void for_each_record_box(const Handle& records, const Visit& visit, std::integer_sequence<int, Number...> /*fields*/) {
  using Record = value_of<Handle>;
  using Layout = typename Handle::layout;
  if (records.size() == 0) return;
  if constexpr (std::is_same_v<Layout, AoS>) {
    Box box{detail::bytes_at(records.data()), sizeof(Record)};
    box.add_axis(records.size(), box.element_bytes);
    visit(box);
  } else {
    // An SoA is one block.
    const index_t first = RecordsAccess::first(records);
    const index_t width = StorageOf<Handle>::step(RecordsAccess::total(records));
    for (const BlockedField& field :
         {BlockedField{detail::bytes_at(RecordsAccess::address<Number>(records, 0)), component_bytes<Record, Number>,
                       components_of<FieldType<Record, Number>>, width, width, StorageOf<Handle>::bytes(width)}...}) {
      field.for_each_box(first, first + records.size(), visit);
    }
  }
}

}  // namespace detail

/// For weft's own use.
template <class Record, class Layout, class Space, class Visit>
void weft_for_each_box(const Records<Record, Layout, Space>& records, const Visit& visit) {
  detail::for_each_record_box(records, visit, std::make_integer_sequence<int, detail::FieldsOf<Record>::count>{});
}

/// One member of every record, without a copy: a View of rank 1, plus the rank of an array member, which keeps the
/// records alive. For an AoSoA, and for a member that is a pointer, it is a BlockedView.
template <auto Pointer, detail::AnyRecords Handle>
KOKKOS_FUNCTION auto field(const Handle& records) {
  using Record = typename Handle::value_type;
  constexpr int position = detail::position_of<Record, Pointer>;
  static_assert(position < detail::FieldsOf<Record>::count, "weft: field takes a member of the records' own struct");
  if constexpr (position < detail::FieldsOf<Record>::count)
    return detail::columns<detail::FieldType<Record, position>, position>(detail::handle_of(records));
}

/// k consecutive members of one type as an n x k View, without a copy: padded LayoutLeft for SoA, LayoutStride for AoS,
/// and a BlockedView for an AoSoA.
template <auto First, auto... Rest, detail::AnyRecords Handle>
KOKKOS_FUNCTION auto fields(const Handle& records) {
  using Record = typename Handle::value_type;
  constexpr int position = detail::position_of<Record, First>;
  constexpr int count = detail::FieldsOf<Record>::count;
  constexpr bool are_members = position < count && ((detail::position_of<Record, Rest> < count) && ...);
  static_assert(are_members, "weft: fields takes members of the records' own struct");
  if constexpr (are_members) {
    static_assert(detail::consecutive_and_alike<Record, position, detail::position_of<Record, Rest>...>,
                  "weft: fields takes consecutive members of one type, in their order");
    return detail::columns<detail::FieldType<Record, position>[1 + sizeof...(Rest)], position>(
        detail::handle_of(records));
  }
}

WEFT_USAGE(field, "Records, and a member such as &Particle::x as its template argument");
WEFT_USAGE(fields, "Records, and members such as &Particle::x as its template arguments");

}  // namespace weft
