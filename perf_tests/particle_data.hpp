#pragma once

// The records and the keys of the particle benchmarks.

#include <weft/vec.hpp>

#include "common.hpp"
#include "survey/dice.hpp"

namespace perf {

struct Electron {
  weft::Vec<double, 3> x, v;
  double weight;
  int cell, id;
};
WEFT_RECORD(Electron, x, v, weight, cell, id);

enum class Pattern { Random, NearlySorted, Sorted };

/// n keys below `bins`. Of those that are nearly sorted, one in 20 has moved by up to 64 bins.
struct Keys {
  index_t n;
  index_t bins;
  Pattern pattern;

  KOKKOS_FUNCTION int operator()(index_t i) const {
    const double u = weft::draw(weft::Uniform<double>{}, {.seed = 3}, i);
    const auto scaled = [&](double fraction) { return static_cast<index_t>(fraction * static_cast<double>(bins)); };
    if (pattern == Pattern::Random) return static_cast<int>(scaled(u));
    const index_t moved = pattern == Pattern::NearlySorted && u < 0.05 ? static_cast<index_t>(u * 20 * 128) - 64 : 0;
    return static_cast<int>(
        Kokkos::clamp<index_t>(scaled(static_cast<double>(i) / static_cast<double>(n)) + moved, 0, bins - 1));
  }

  std::string name() const {
    return text(std::array{"random", "nearly sorted", "sorted"}[static_cast<int>(pattern)], " of ", count_text(bins));
  }
};

template <class Exec, class T>
Kokkos::View<T*, Exec> array_in(Contest& contest, index_t n) {
  return Kokkos::View<T*, Exec>(contest.memory<T>(n), n);
}

template <class Exec>
Kokkos::View<int*, Exec> keys_in(Contest& contest, const Keys& keys) {
  const auto view = array_in<Exec, int>(contest, keys.n);
  Kokkos::parallel_for(
      Range<Exec>(0, keys.n), KOKKOS_LAMBDA(index_t i) { view(i) = keys(i); });
  return view;
}

template <class Exec>
auto values_in(Contest& contest, index_t n) {
  const auto values = array_in<Exec, double>(contest, n);
  randomize<Exec>(values, 1);
  return values;
}

}  // namespace perf
