#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>
#include <weft/detail/base/pragmas.hpp>
#include <weft/index.hpp>

namespace weft {

namespace detail {

/// 0 for what is neither a Vec nor a reference to one.
template <class Type>
inline constexpr int vec_length = 0;

template <class Type>
concept AnyVec = vec_length<std::remove_cvref_t<Type>>
!= 0;

/// Keeps braces of numbers from being taken for the address of a VecRef.
struct InColumns {};

/// GCC unrolls a loop over the components too late to keep a Vec in registers, so they are spelt out.
template <int Length>
using Components = std::make_integer_sequence<int, Length>;

}  // namespace detail

/// `Length` numbers with arithmetic. As a record's member it is stored as `Value[Length]` is, in each layout.
template <class Value, int Length>
class Vec {
  static_assert(Length > 0 && !std::is_array_v<Value> && !detail::AnyVec<Value>,
                "weft: a Vec has one or more components, each a number");

 public:
  using value_type = Value;  ///< a component

  /// Zero.
  Vec() = default;

  /// From each component.
  template <class First, class... Rest,
            std::enable_if_t<1 + sizeof...(Rest) == Length &&
                                 (std::is_convertible_v<Rest, Value> && ... && std::is_convertible_v<First, Value>),
                             int> = 0>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Vec(First first, Rest... rest)
      : m_components{static_cast<Value>(first), static_cast<Value>(rest)...} {}

  /// Converts each component of a Vec or a VecRef.
  template <class Other, std::enable_if_t<detail::vec_length<Other> == Length, int> = 0>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Vec(const Other& other) : Vec(detail::Components<Length>{}, other) {}

  /// The number of components.
  KOKKOS_FUNCTION static constexpr index_t size() { return Length; }
  /// Component k.
  KOKKOS_FORCEINLINE_FUNCTION constexpr Value& operator[](index_t k) { return m_components[k]; }
  /// Component k, to read.
  KOKKOS_FORCEINLINE_FUNCTION constexpr const Value& operator[](index_t k) const { return m_components[k]; }

 private:
  template <int... Index, class Other>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Vec(std::integer_sequence<int, Index...> /*all*/, const Other& other)
      : m_components{static_cast<Value>(other[Index])...} {}

  // Were the constructor trivial, nvcc 13.0 would drop the `{}` from `Particle{{}, v}` and give v to the first member.
  Value m_components[Length]{};
};

/// A Vec member as a row holds it. Copying one aliases the member, assigning to one stores, and converting one to a Vec
/// loads. `Value` is const in a row that only reads.
template <class Value, int Length>
class VecRef {
  using Loaded = Vec<std::remove_const_t<Value>, Length>;

 public:
  using value_type = std::remove_const_t<Value>;  ///< a component

  /// For weft's own use.
  KOKKOS_FORCEINLINE_FUNCTION VecRef(detail::InColumns /*tag*/, Value* first, index_t step)
      : m_first(first), m_step(step) {}
  /// Aliases the member.
  VecRef(const VecRef&) = default;

  /// The read-only form of a writable one.
  template <class Writable, std::enable_if_t<std::is_same_v<const Writable, Value>, int> = 0>
  KOKKOS_FORCEINLINE_FUNCTION VecRef(const VecRef<Writable, Length>& other)
      : m_first(&other[0]), m_step(weft_step_of(other)) {}

  // NOLINTBEGIN(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment): this is a reference
  /// Stores a Vec.
  KOKKOS_FORCEINLINE_FUNCTION const VecRef& operator=(const Loaded& value) const {
    static_assert(!std::is_const_v<Value>, "weft: a row of Records<const T> cannot be assigned to");
    store(detail::Components<Length>{}, value);
    return *this;
  }
  /// Stores another member's value.
  KOKKOS_FORCEINLINE_FUNCTION const VecRef& operator=(const VecRef& other) const { return *this = Loaded(other); }
  // NOLINTEND(misc-unconventional-assign-operator, bugprone-unhandled-self-assignment)

  /// The number of components.
  KOKKOS_FUNCTION static constexpr index_t size() { return Length; }
  /// Component k.
  KOKKOS_FORCEINLINE_FUNCTION Value& operator[](index_t k) const { return m_first[k * m_step]; }

  KOKKOS_FUNCTION friend index_t weft_step_of(const VecRef& vec) { return vec.m_step; }

  /// Exchanges two members.
  KOKKOS_FUNCTION friend void swap(VecRef a, VecRef b) { a.swap_with(b); }
  /// Exchanges a member with a Vec.
  KOKKOS_FUNCTION friend void swap(VecRef a, Loaded& b) { a.swap_with(b); }
  /// Exchanges a Vec with a member.
  KOKKOS_FUNCTION friend void swap(Loaded& a, VecRef b) { b.swap_with(a); }

 private:
  template <int... Index>
  KOKKOS_FORCEINLINE_FUNCTION void store(std::integer_sequence<int, Index...> /*all*/, const Loaded& value) const {
    (((*this)[Index] = value[Index]), ...);
  }

  template <class Other>
  KOKKOS_FUNCTION void swap_with(Other& other) const {
    const Loaded mine = *this;
    *this = other;
    other = mine;
  }

  Value* m_first;
  index_t m_step;
};

namespace detail {

template <class Value, int Length>
inline constexpr int vec_length<Vec<Value, Length>> = Length;
template <class Value, int Length>
inline constexpr int vec_length<VecRef<Value, Length>> = Length;

template <class Number, class Vector>
concept NumberFor = AnyVec<Vector> && std::is_convertible_v<Number, typename Vector::value_type>;

/// Two Vecs, or a Vec and a number.
template <class Left, class Right>
concept VecOperands = (AnyVec<Left> && AnyVec<Right>) || NumberFor<Left, Right> || NumberFor<Right, Left>;

template <class Target, class Right>
concept VecUpdate = AnyVec<Target> && VecOperands<std::remove_cvref_t<Target>, Right>;

/// A number stands for each component.
template <class Operand>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto vec_component(const Operand& operand, [[maybe_unused]] int k) {
  if constexpr (AnyVec<Operand>) {
    return operand[k];
  } else {
    return operand;
  }
}

template <int... Index, class Left, class Right, class Operation>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto at_components(std::integer_sequence<int, Index...> /*all*/, const Left& a,
                                                         const Right& b, const Operation& operation) {
  using Result = decltype(operation(detail::vec_component(a, 0), detail::vec_component(b, 0)));
  return Vec<Result, sizeof...(Index)>(operation(detail::vec_component(a, Index), detail::vec_component(b, Index))...);
}

template <class Left, class Right, class Operation>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto by_components(const Left& a, const Right& b, const Operation& operation) {
  constexpr int length = AnyVec<Left> ? vec_length<Left> : vec_length<Right>;
  static_assert(!AnyVec<Right> || vec_length<Right> == length, "weft: the two Vecs must have one length");
  return detail::at_components(Components<length>{}, a, b, operation);
}

}  // namespace detail

// These take values, since device code cannot bind a reference to a constexpr variable.
#define WEFT_VEC_OPERATOR(sign)                                                                      \
  /** By components, of two Vecs or of a Vec and a number. The type is the one that numbers give. */ \
  template <class Left, class Right, std::enable_if_t<detail::VecOperands<Left, Right>, int> = 0>    \
  KOKKOS_FORCEINLINE_FUNCTION constexpr auto operator sign(Left a, Right b) {                        \
    return detail::by_components(a, b, [](auto x, auto y) { return x sign y; });                     \
  }                                                                                                  \
  /** The same in place. */                                                                          \
  template <class Target, class Right, std::enable_if_t<detail::VecUpdate<Target, Right>, int> = 0>  \
  KOKKOS_FORCEINLINE_FUNCTION constexpr Target operator sign##=(Target&& a, Right b) {               \
    a = a sign b;                                                                                    \
    return a;                                                                                        \
  }
WEFT_VEC_OPERATOR(+)
WEFT_VEC_OPERATOR(-)
WEFT_VEC_OPERATOR(*)
WEFT_VEC_OPERATOR(/)
#undef WEFT_VEC_OPERATOR

/// Negates each component.
template <detail::AnyVec Vector>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto operator-(const Vector& v) {
  return detail::by_components(v, v, [](auto x, auto /*same*/) { return -x; });
}

/// Whether all components are equal.
template <detail::AnyVec Left, detail::AnyVec Right>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator==(const Left& a, const Right& b) {
  const auto equal = detail::by_components(a, b, [](auto x, auto y) { return x == y; });
  bool all = true;
  for (int k = 0; k < detail::vec_length<Left>; ++k) all = all && equal[k];
  return all;
}

/// Conjugates neither.
template <detail::AnyVec Left, detail::AnyVec Right>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto dot(const Left& u, const Right& v) {
  const auto products = u * v;
  auto total = products[0];
  WEFT_UNROLL
  for (int k = 1; k < detail::vec_length<Left>; ++k) total += products[k];
  return total;
}

/// u x v, for a length of 3.
template <detail::AnyVec Left, detail::AnyVec Right>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto cross(const Left& u, const Right& v) {
  static_assert(detail::vec_length<Left> == 3 && detail::vec_length<Right> == 3, "weft: cross takes Vecs of length 3");
  return Vec<decltype(u[0] * v[0]), 3>(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]);
}

/// The Euclidean length, also where its square would overflow or vanish.
template <detail::AnyVec Vector>
KOKKOS_FORCEINLINE_FUNCTION auto norm(const Vector& v) {
  using Number =
      std::conditional_t<std::is_integral_v<typename Vector::value_type>, double, typename Vector::value_type>;
  const auto sizes = detail::by_components(v, v, [](Number x, Number /*same*/) { return Kokkos::abs(x); });
  using Real = typename decltype(sizes)::value_type;
  constexpr Real min_exact = Kokkos::Experimental::norm_min_v<Real> / Kokkos::Experimental::epsilon_v<Real>;
  const Real square = weft::dot(sizes, sizes);
  if (square >= min_exact && square <= Kokkos::Experimental::finite_max_v<Real>) return Kokkos::sqrt(square);
  Real length = 0;
  for (int k = 0; k < detail::vec_length<Vector>; ++k) length = Kokkos::hypot(length, sizes[k]);
  return length;
}

}  // namespace weft

// As for rows: the originals would keep the old value in a second reference, and so lose it.
namespace std {

template <class Value, int Length>
KOKKOS_FUNCTION void swap(weft::VecRef<Value, Length> a, weft::VecRef<Value, Length> b) {
  for (int k = 0; k < Length; ++k) Kokkos::kokkos_swap(a[k], b[k]);
}

template <class Value, int Length, class Other = weft::Vec<Value, Length>>
KOKKOS_FUNCTION weft::Vec<Value, Length> exchange(weft::VecRef<Value, Length> vec, Other&& value) {
  const weft::Vec<Value, Length> old = vec;
  vec = static_cast<Other&&>(value);
  return old;
}

}  // namespace std

namespace Kokkos {

template <class Value, int Length>
KOKKOS_FUNCTION void kokkos_swap(weft::VecRef<Value, Length> a, weft::VecRef<Value, Length> b) {
  std::swap(a, b);
}

/// For `Kokkos::Sum`.
template <class Value, int Length>
struct reduction_identity<weft::Vec<Value, Length>> {
  KOKKOS_FORCEINLINE_FUNCTION static constexpr weft::Vec<Value, Length> sum() { return {}; }  ///< zero
};

/// Adds to each component of a row's member atomically, one by one.
template <class Value, int Length>
KOKKOS_FORCEINLINE_FUNCTION void atomic_add(weft::VecRef<Value, Length> vec,
                                            const std::type_identity_t<weft::Vec<Value, Length>>& term) {
  for (int k = 0; k < Length; ++k) Kokkos::atomic_add(&vec[k], term[k]);
}

/// The same through a pointer to a Vec or to a row's member. The original would take a lock, or need more alignment.
#define WEFT_VEC_ATOMIC_ADD(Vector)                                                                         \
  template <class Value, int Length>                                                                        \
  KOKKOS_FORCEINLINE_FUNCTION void atomic_add(Vector<Value, Length>* vec,                                   \
                                              const std::type_identity_t<weft::Vec<Value, Length>>& term) { \
    for (int k = 0; k < Length; ++k) Kokkos::atomic_add(&(*vec)[k], term[k]);                               \
  }
WEFT_VEC_ATOMIC_ADD(weft::Vec)
WEFT_VEC_ATOMIC_ADD(weft::VecRef)
WEFT_VEC_ATOMIC_ADD(const weft::VecRef)
#undef WEFT_VEC_ATOMIC_ADD

}  // namespace Kokkos
