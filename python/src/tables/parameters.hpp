#pragma once

// The words of a table's row. Each describes a parameter, and turns its `Value` into the argument that C++ takes.

#include <cstring>
#include <weft/blas/detail/matrix.hpp>
#include <weft/detail/base/operands.hpp>

#include "routine.hpp"

namespace weft::python {

/// The types and the rank that one compiled form of a routine serves.
template <class Exec, class First, class Second, int ChosenRank, int BatchAxes, class Sum = First>
struct Form {
  using Space = typename Exec::memory_space;
  template <Typed Of>
  using Type =
      std::tuple_element_t<static_cast<std::size_t>(Of),
                           std::tuple<First, typename blas::detail::RealOf<First>::type, Second, index_t, Sum>>;
  static constexpr int chosen_rank = ChosenRank;
  static constexpr int batch_axes = BatchAxes;
};

/// An array of a lower rank gains leading axes of extent 1.
template <class Element, int Rank, class Space>
auto view_of(const Array& array) {
  using View = Kokkos::View<typename detail::DynamicData<Element, Rank>::type, Kokkos::LayoutStride, Space,
                            Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  Kokkos::LayoutStride layout;
  for (int r = 0; r != Rank; ++r) {
    const int axis = r - (Rank - array.rank);
    layout.dimension[r] = axis < 0 ? 1 : array.extents[axis];
    layout.stride[r] = axis < 0 ? 1 : array.strides[axis];
  }
  return View(static_cast<Element*>(array.data), layout);
}

template <class Number>
Number number_in(const Bytes& bytes) {
  Number number;
  std::memcpy(static_cast<void*>(&number), bytes.data(), sizeof(Number));
  return number;
}

// Two ranks that are no numbers.
inline constexpr int one_or_two = -1;
inline constexpr int any_rank = -2;

template <Kind Role, int Rank, Typed Of>
struct ArrayOf {
  const char* name;

  Parameter describe(int batch_axes) const {
    const int least = Rank == one_or_two ? 1 : std::max(Rank, 0);
    const int most = Rank == one_or_two ? 2 : Rank == any_rank ? max_axes : Rank;
    return {name, Role, Of, least + batch_axes, most + batch_axes};
  }

  template <class Form>
  static auto get(const Value& value) {
    constexpr int rank = Rank == one_or_two ? Form::chosen_rank : Rank == any_rank ? max_axes : Rank;
    using Element = typename Form::template Type<Of>;
    return view_of<std::conditional_t<Role == Kind::Input, const Element, Element>, rank + Form::batch_axes,
                   typename Form::Space>(*value.array);
  }
};

template <int Rank, Typed Of = Typed::First>
using In = ArrayOf<Kind::Input, Rank, Of>;
template <int Rank, Typed Of = Typed::First>
using Out = ArrayOf<Kind::Output, Rank, Of>;

/// An array of which the routine makes its own View.
template <class Element, class Space>
struct RawArray {
  Array array;
};

template <Kind Role, Typed Of = Typed::First>
struct OfOwnRank {
  const char* name;
  int max_rank;

  Parameter describe(int /*batch_axes*/) const {
    return {.name = name, .kind = Role, .typed = Of, .min_rank = 1, .max_rank = max_rank, .has_own_rank = true};
  }

  template <class Form, class Element = typename Form::template Type<Of>>
  static auto get(const Value& value) {
    return RawArray<std::conditional_t<Role == Kind::Input, const Element, Element>, typename Form::Space>{
        *value.array};
  }
};

using AnyIn = OfOwnRank<Kind::Input>;
using AnyOut = OfOwnRank<Kind::Output>;

struct Info : ArrayOf<Kind::Info, 0, Typed::Index> {
  const char* raises;
};

template <class Word>
inline constexpr bool chooses_rank = false;
template <Kind Role, Typed Of>
inline constexpr bool chooses_rank<ArrayOf<Role, one_or_two, Of>> = true;

template <class Word>
inline constexpr bool may_widen = false;
template <int Rank>
inline constexpr bool may_widen<Out<Rank, Typed::SumOfFirst>> = true;

template <class Enum>
struct Letter {
  const char* name;
  const char* letters;

  Parameter describe(int /*batch_axes*/) const {
    return {.name = name, .kind = Kind::Letter, .letters = letters, .fallback = 0};
  }

  template <class Form>
  static Enum get(const Value& value) {
    return static_cast<Enum>(value.integer);
  }
};

template <Kind Role, class Type>
struct Integer {
  const char* name;
  std::optional<int> fallback = {};

  Parameter describe(int /*batch_axes*/) const { return {.name = name, .kind = Role, .fallback = fallback}; }

  template <class Form>
  static Type get(const Value& value) {
    return static_cast<Type>(value.integer);
  }
};

using Count = Integer<Kind::Count, index_t>;
using Flag = Integer<Kind::Flag, bool>;
using Seed = Integer<Kind::Seed, std::uint64_t>;
using Word = Integer<Kind::Word, std::uint64_t>;

template <Typed Of>
struct NumberOf {
  const char* name;
  std::optional<int> fallback = {};

  Parameter describe(int /*batch_axes*/) const {
    return {.name = name, .kind = Kind::Number, .typed = Of, .fallback = fallback};
  }

  template <class Form>
  static auto get(const Value& value) {
    return number_in<typename Form::template Type<Of>>(value.numbers[0]);
  }
};

using Number = NumberOf<Typed::First>;
using RealNumber = NumberOf<Typed::RealOfFirst>;

template <class Item>
struct ForAxes {
  std::array<Item, 3> values;
  std::uint64_t given;  ///< 0 for one that serves all

  explicit ForAxes(const Value& value) : given(value.integer) {
    for (std::size_t a = 0; a < values.size(); ++a) values[a] = number_in<Item>(value.numbers[a]);
  }
  bool fits(std::uint64_t axes) const { return given == 0 || given == axes; }
};

struct NumberForAxes {
  const char* name;
  std::optional<int> fallback = {};

  Parameter describe(int /*batch_axes*/) const {
    return {.name = name, .kind = Kind::NumberForAxes, .fallback = fallback};
  }

  template <class Form>
  static auto get(const Value& value) {
    return ForAxes<typename Form::template Type<Typed::First>>(value);
  }
};

struct FlagForAxes {
  const char* name;

  Parameter describe(int /*batch_axes*/) const { return {.name = name, .kind = Kind::FlagForAxes, .fallback = 0}; }

  template <class Form>
  static auto get(const Value& value) {
    return ForAxes<bool>(value);
  }
};

template <class Real>
struct EitherDistribution {
  bool is_normal;
  Real first;
  Real second;
};

struct Distribution {
  const char* name;

  Parameter describe(int /*batch_axes*/) const { return {name, Kind::Distribution}; }

  template <class Form, class Real = typename Form::template Type<Typed::First>>
  static EitherDistribution<Real> get(const Value& value) {
    return {value.integer != 0, number_in<Real>(value.numbers[0]), number_in<Real>(value.numbers[1])};
  }
};

}  // namespace weft::python
