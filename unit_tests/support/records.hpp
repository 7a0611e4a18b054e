#pragma once

#include <cstdint>
#include <vector>
#include <weft/copy.hpp>
#include <weft/records.hpp>

#include "support/sample.hpp"

namespace test {

struct Particle {
  double x, y, z;
  std::uint16_t colour;
  std::int32_t value;
  double* py;
  bool operator==(const Particle&) const = default;
};
WEFT_RECORD(Particle, x, y, z, colour, value, py);

enum class Species : std::uint8_t { Electron, Ion };

struct Cell {
  bool alive;
  double v[3];
  Species species;
  float m[2][3];
  Kokkos::complex<float> phase;
  bool operator==(const Cell&) const = default;
};
WEFT_RECORD(Cell, alive, v, species, m, phase);

/// A record that differs in every field from those of nearby numbers.
template <class T>
T numbered(index_t i) {
  const auto d = static_cast<double>(i);
  const auto f = static_cast<float>(i);
  if constexpr (std::is_same_v<T, Particle>) {
    static double places[7];
    return {d, 2 * d, -d, static_cast<std::uint16_t>(i), static_cast<std::int32_t>(i), places + i % 7};
  } else {
    return {i % 2 == 0,
            {d, d + 0.25, d + 0.5},
            static_cast<Species>(i % 2),
            {{f, -f, 2 * f}, {3 * f, 4 * f, 5 * f}},
            {f, 1 - f}};
  }
}

template <class T>
std::vector<T> numbered_from(index_t first, index_t count) {
  std::vector<T> records;
  for (index_t i = 0; i < count; ++i) records.push_back(numbered<T>(first + i));
  return records;
}

template <class R>
auto block_of(const R& records) {
  return Bytes<typename R::memory_space>(static_cast<char*>(records.data()), records.size_bytes());
}

/// These two go through rows on the host and Kokkos's own copy, so they do not depend on weft's algorithms.
template <class Layout, class Space, class T>
weft::Records<T, Layout, Space> records_of(const std::vector<T>& values) {
  const weft::Records<T, Layout, Space> records("records", static_cast<index_t>(values.size()));
  const auto mirror = weft::create_mirror(records);
  for (index_t i = 0; i < records.size(); ++i) mirror[i] = values[i];
  Kokkos::deep_copy(block_of(records), block_of(mirror));
  return records;
}

template <class R>
auto values_of(const R& records) {
  const auto mirror = weft::create_mirror(records);
  Kokkos::deep_copy(block_of(mirror), block_of(records));
  std::vector<typename R::value_type> values;
  for (index_t i = 0; i < records.size(); ++i) values.push_back(mirror[i]);
  return values;
}

/// Calls `visit(Layout{})` for each of the three.
template <class Visit>
void for_each_layout(const Visit& visit) {
  visit(weft::SoA{});
  visit(weft::AoS{});
  visit(weft::AoSoA<4>{});
}

}  // namespace test
