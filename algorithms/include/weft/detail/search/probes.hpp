#pragma once

// A probe says whether index i is a hit. Every search is "the first hit of a probe".

#include <weft/detail/base/items.hpp>
#include <weft/detail/exec/teams.hpp>
#include <weft/row.hpp>

namespace weft::detail {

/// `==`, and for records `==` of each field, so that padding never counts.
struct Equal {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const A& a, const B& b) const {
    return a == b;
  }

  template <class T, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Row<T>& a, const B& b) const {
    bool same = true;
    Schema<T>::weft_zip([&](const auto& of_a, const auto& of_b) { same &= static_cast<bool>(of_a == of_b); }, a, b);
    return same;
  }
};

template <class Value>
struct EqualTo {
  Value value;

  template <class A>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const A& a) const {
    return Equal{}(a, value);
  }
};

template <class Predicate>
struct Not {
  Predicate predicate;

  template <class... Values>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Values&... values) const {
    return !satisfies(predicate, values...);
  }
};

/// What a test costs, in elements.
template <class Test>
inline constexpr index_t weight_of = unknown_weight;
template <>
inline constexpr index_t weight_of<Equal> = 1;
template <class Value>
inline constexpr index_t weight_of<EqualTo<Value>> = 1;
template <class Predicate>
inline constexpr index_t weight_of<Not<Predicate>> = weight_of<Predicate>;

template <class Test, class A>
struct ProbeOne {
  static constexpr int inputs = 1;
  Test test;
  A a;

  KOKKOS_FUNCTION index_t size() const { return extent_of(a, 0); }
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const { return satisfies(test, element(a, i)); }
};

template <class Test, class A, class B>
struct ProbeTwo {
  static constexpr int inputs = 2;
  Test test;
  A a;
  B b;
  index_t length;

  KOKKOS_FUNCTION index_t size() const { return length; }
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const { return test(element(a, i), element(b, i)); }
};

template <class Test, class A>
KOKKOS_FUNCTION ProbeOne<Test, A> probe_for(const Test& test, const A& a) {
  return {test, a};
}

template <class Same, class A, class B>
KOKKOS_FUNCTION ProbeTwo<Not<Same>, A, B> probe_for_difference(const Same& same, const A& a, const B& b) {
  return {{same}, a, b, least(extent_of(a, 0), extent_of(b, 0))};
}

/// The first hit in [first, last), or `last`, found by one thread.
template <class Probe>
KOKKOS_FUNCTION index_t first_hit(const Probe& probe, index_t first, index_t last) {
#ifndef WEFT_DEVICE_PASS
  // A loop with no exit vectorises. Blocks this long repay the branch, and waste little after a hit.
  constexpr index_t block = 128;
  for (; first + block <= last; first += block) {
    unsigned char hits = 0;
    for (index_t i = first; i < first + block; ++i) hits |= static_cast<unsigned char>(probe(i));
    if (hits != 0) break;
  }
#endif
  while (first < last && !probe(first)) ++first;
  return first;
}

/// The first hit, or the size, found by a whole team. Each stretch is twice the last, so the time follows the hit.
template <class Team, class Probe>
KOKKOS_FUNCTION index_t first_hit_in_team(const Team& team, const Probe& probe) {
  /// About one for each member of a usual team.
  constexpr index_t first_stretch = 256;
  const index_t size = probe.size();
  for (index_t first = 0, length = first_stretch; first < size; first += length, length *= 2) {
    index_t found = size;
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(team, first, least(size, first + length)),
        [&](index_t i, index_t& lowest) {
          if (probe(i)) lowest = least(lowest, i);
        },
        Kokkos::Min<index_t>(found));
    if (found < size) return found;
  }
  return size;
}

}  // namespace weft::detail
