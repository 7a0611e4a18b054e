#pragma once

// What WEFT_RECORD tells weft about a struct.

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <weft/index.hpp>
#include <weft/vec.hpp>

namespace weft::detail {

template <class Record, class Type>
using const_like = std::conditional_t<std::is_const_v<Record>, const Type, Type>;

/// A member with each Vec spelt as an array, which is all that the layouts know of it.
template <class Member>
struct Unwrapped {
  using type = Member;
};
template <class Inner, std::size_t Count>
struct Unwrapped<Inner[Count]> {
  using type = typename Unwrapped<Inner>::type[Count];
};
template <class Value, int Length>
struct Unwrapped<Vec<Value, Length>> {
  using type = Value[Length];
};
template <class Value, int Length>
struct Unwrapped<const Vec<Value, Length>> {
  using type = const Value[Length];
};

template <class Member>
using ComponentOf = std::remove_all_extents_t<typename Unwrapped<Member>::type>;

template <class Member>
inline constexpr index_t components_of = static_cast<index_t>(sizeof(Member)) /
                                         static_cast<index_t>(sizeof(ComponentOf<Member>));

template <class Array>
class ArrayReference;

/// How a row holds a member: a real reference, or for an array or a Vec something that acts like one.
template <class Member>
using Reference = std::conditional_t<
    std::is_array_v<Member>, ArrayReference<Member>,
    std::conditional_t<AnyVec<Member>, VecRef<ComponentOf<Member>, vec_length<std::remove_const_t<Member>>>, Member&>>;

/// The member whose first component is at `first`, and whose components lie `step` elements apart.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION Reference<Member> refer_to(ComponentOf<Member>* first, [[maybe_unused]] index_t step) {
  if constexpr (std::is_array_v<Member>) {
    return {first, step};
  } else if constexpr (AnyVec<Member>) {
    return {InColumns{}, first, step};
  } else {
    return *first;
  }
}

template <class Array>
class ArrayReference {
  using Component = ComponentOf<Array>;
  using Inner = std::remove_extent_t<Array>;

 public:
  KOKKOS_FUNCTION ArrayReference(Component* first, index_t step) : m_first(first), m_step(step) {}

  template <class Writable, std::enable_if_t<std::is_same_v<const Writable, Array>, int> = 0>
  KOKKOS_FUNCTION ArrayReference(const ArrayReference<Writable>& other)
      : m_first(other.m_first), m_step(other.m_step) {}

  KOKKOS_FUNCTION static constexpr index_t size() { return std::extent_v<Array>; }
  KOKKOS_FUNCTION Reference<Inner> operator[](index_t k) const {
    return detail::refer_to<Inner>(m_first + k * components_of<Inner> * m_step, m_step);
  }

  KOKKOS_FUNCTION friend index_t weft_step_of(const ArrayReference& array) { return array.m_step; }

  KOKKOS_FUNCTION friend void swap(ArrayReference a, ArrayReference b) {
    for (index_t k = 0; k < components_of<Array>; ++k)
      Kokkos::kokkos_swap(a.m_first[k * a.m_step], b.m_first[k * b.m_step]);
  }

 private:
  template <class>
  friend class ArrayReference;

  // Const, so that `p[i].v = p[j].v` fails as it does for arrays, and cannot quietly rebind.
  Component* const m_first;
  const index_t m_step;
};

/// Calls `visit(a, b)` on each pair of components of one member.
template <class Member, class Visit, class First, class Second>
KOKKOS_FORCEINLINE_FUNCTION void zip_components(const Visit& visit, First&& a, Second&& b) {
  if constexpr (std::is_array_v<Member>) {
    for (std::size_t k = 0; k < std::extent_v<Member>; ++k) {
      detail::zip_components<std::remove_extent_t<Member>>(visit, a[k], b[k]);
    }
  } else {
    visit(a, b);
  }
}

template <auto Pointer>
struct MemberTag {};

template <class Member, class Tag, std::size_t OffsetInStruct>
struct Field {
  static_assert(!std::is_const_v<Member>, "weft: a record's fields must not be const");
  using declared = Member;
  using type = typename Unwrapped<Member>::type;
  using tag = Tag;
  static constexpr index_t offset = OffsetInStruct;
};

template <class... Fields>
struct FieldList {
  static constexpr int count = sizeof...(Fields);
  static constexpr std::array<index_t, count> offsets{Fields::offset...};
  static constexpr std::array<index_t, count> sizes{static_cast<index_t>(sizeof(typename Fields::type))...};
  static constexpr std::array<index_t, count> alignments{static_cast<index_t>(alignof(typename Fields::type))...};
  static constexpr std::array<index_t, count> components{components_of<typename Fields::type>...};

  template <int Number>
  using type = typename std::tuple_element_t<Number, std::tuple<Fields...>>::type;
  template <int Number>
  using declared = typename std::tuple_element_t<Number, std::tuple<Fields...>>::declared;

  /// The position of a member, or `count` if it is none of this record's.
  template <class Tag>
  static constexpr int position = [] {
    int before = 0;
    static_cast<void>(((!std::is_same_v<Tag, typename Fields::tag> && ++before != 0) && ...));
    return before;
  }();

  static constexpr bool in_declared_order() {
    for (int f = 1; f < count; ++f) {
      if (offsets[f] <= offsets[f - 1]) return false;
    }
    return true;
  }
};

/// Takes a leading placeholder, so that a macro can put a comma before each field.
template <class Placeholder, class... Fields>
using FieldListAfter = FieldList<Fields...>;

/// Whether WEFT_RECORD can paste this name into another.
KOKKOS_INLINE_FUNCTION constexpr bool is_plain_name(const char* name) {
  while (*name != '\0' && *name != ':' && *name != '<') ++name;
  return *name == '\0';
}

template <class Type>
struct AnyBaseOf {
  template <class Base, std::enable_if_t<std::is_base_of_v<Base, Type> && !std::is_same_v<Base, Type>, int> = 0>
  operator Base() const;
};

/// Whether each pair of braces in the struct's initialiser is one field.
template <class Type>
concept BracesCountFields = std::is_aggregate_v<Type> && !requires {
  Type{AnyBaseOf<Type>()};
};

template <class Type>
struct RecordTag {};

template <class Type>
concept Described = requires {
  weft_schema(RecordTag<std::remove_const_t<Type>>{});
};

template <class Type>
using Schema = decltype(weft_schema(RecordTag<std::remove_const_t<Type>>{}));

template <class Type>
using FieldsOf = typename Schema<Type>::weft_fields;

}  // namespace weft::detail
