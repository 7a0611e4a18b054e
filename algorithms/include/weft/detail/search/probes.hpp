#pragma once

// A probe says whether index i is a hit. Every search is "the first hit of a probe".

#include <weft/detail/base/items.hpp>
#include <weft/detail/exec/teams.hpp>
#include <weft/row.hpp>

namespace weft::detail {

/// `==`, and for records `==` of each field, so that padding never counts.
struct Equal {
  template <class First, class Second>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const First& a, const Second& b) const {
    constexpr bool compares = requires { static_cast<bool>(a == b); };
    static_assert(compares, "weft: a search compares by ==, which these two types lack");
    if constexpr (compares) {
      return a == b;
    } else {
      return false;
    }
  }

  template <class Record, class Second>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Row<Record>& a, const Second& b) const {
    static_assert(std::is_class_v<Second>, "weft: a record compares only with another record");
    bool same = true;
    Schema<Record>::weft_zip([&](const auto& of_a, const auto& of_b) { same &= static_cast<bool>(of_a == of_b); }, a,
                             b);
    return same;
  }
};

template <class Value>
struct EqualTo {
  Value value;

  template <class First>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const First& a) const {
    return Equal{}(a, value);
  }
};

/// Whether an integer lies outside [0, most].
struct IsOutside {
  index_t most;

  template <class Integer>
  KOKKOS_FUNCTION bool operator()(Integer number) const {
    return static_cast<index_t>(number) < 0 || static_cast<index_t>(number) > most;
  }
};

template <class Predicate>
struct Not {
  Predicate predicate;

  template <class... Values>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(const Values&... values) const {
    return !detail::satisfies(predicate, values...);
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

template <class Test, class First>
struct ProbeOne {
  static constexpr int inputs = 1;
  Test test;
  First a;

  KOKKOS_FUNCTION index_t size() const { return detail::extent_of(a, 0); }
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const {
    return detail::satisfies(test, detail::element(a, i));
  }
};

template <class Test, class First, class Second>
struct ProbeTwo {
  static constexpr int inputs = 2;
  Test test;
  First a;
  Second b;
  index_t length;

  KOKKOS_FUNCTION index_t size() const { return length; }
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(index_t i) const {
    return test(detail::element(a, i), detail::element(b, i));
  }
};

template <class Test, class First>
KOKKOS_FUNCTION ProbeOne<Test, First> probe_for(const Test& test, const First& a) {
  return {test, a};
}

template <class Same, class First, class Second>
KOKKOS_FUNCTION ProbeTwo<Not<Same>, First, Second> probe_for_difference(const Same& same, const First& a,
                                                                        const Second& b) {
  return {{same}, a, b, min(detail::extent_of(a, 0), detail::extent_of(b, 0))};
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
        Kokkos::TeamVectorRange(team, first, min(size, first + length)),
        [&](index_t i, index_t& lowest) {
          if (probe(i)) lowest = min(lowest, i);
        },
        Kokkos::Min<index_t>(found));
    if (found < size) return found;
  }
  return size;
}

}  // namespace weft::detail
