#pragma once

// The records and the keys of the particle benchmarks.

#include <weft/for_each.hpp>
#include <weft/vec.hpp>

#include "common.hpp"
#include "survey/survey.hpp"

namespace perf {

struct Electron {
  weft::Vec<double, 3> x, v;
  double weight;
  int cell, id;
};
WEFT_RECORD(Electron, x, v, weight, cell, id);

enum class Pattern { Random, NearlySorted, Sorted };

inline const char* name_of(Pattern pattern) {
  return std::array{"random", "nearly sorted", "sorted"}[static_cast<int>(pattern)];
}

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

  std::string name() const { return text(name_of(pattern), " of ", count_text(bins)); }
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

struct SetElectron {
  Keys keys;

  KOKKOS_FUNCTION void operator()(index_t i, const weft::Row<Electron>& p) const {
    const double u = weft::draw(weft::Uniform<double>{}, {}, i);
    p = {{u, 1, 2}, {3, -u, 4}, u, keys(i), static_cast<int>(i)};
  }
};

template <class Exec, class Layout>
auto electrons_in(Contest& contest, const Keys& keys) {
  using Electrons = weft::Records<Electron, Layout, Exec>;
  const Electrons p(contest.memory<std::byte>(Electrons::required_bytes(keys.n)), keys.n);
  weft::for_each("set", Exec(), p, SetElectron{keys});
  return p;
}

inline double bytes_in_electrons(index_t n) { return static_cast<double>(n) * sizeof(Electron); }

template <class View>
bool nearly_equal(const View& a, const View& b) {
  constexpr double tolerance = sizeof(a(0)) == 4 ? 1e-3 : 1e-7;
  return holds_for_all<typename View::execution_space>(
      a.extent(0), KOKKOS_LAMBDA(index_t i) { return Kokkos::abs(a(i) - b(i)) < tolerance * (1 + Kokkos::abs(b(i))); });
}

/// `run(exec, contest, keys)` on random keys, for items of `bytes_each`.
template <class Run>
Family family_of_keys(const char* name, Goal goal, double bytes_each, Run run, Pattern pattern = Pattern::Random) {
  return {name, goal, 30, [=](Dice& dice, Contest& contest) {
            const auto n = static_cast<index_t>(dice.bytes() / bytes_each);
            const Keys keys{n, dice.extent(2, static_cast<double>(n) / 8), pattern};
            on_backend(contest.backend(), [&](const auto& exec) { run(exec, contest, keys); });
            return text(n, ' ', keys.name());
          }};
}

}  // namespace perf
