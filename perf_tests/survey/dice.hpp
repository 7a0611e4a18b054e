#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <sstream>

#include "contest.hpp"

namespace perf {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

/// Draws the cases of a family. It uses no distribution of the standard library, whose values vary between compilers.
class Dice {
 public:
  Dice(std::uint64_t seed, const std::string& family, double max_bytes) : m_max_bytes(max_bytes) {
    const std::string words = text(seed, family);
    std::seed_seq sequence(words.begin(), words.end());
    m_engine.seed(sequence);
  }

  index_t below(index_t n) { return static_cast<index_t>(m_engine() % static_cast<std::uint64_t>(n)); }
  bool one_in(index_t n) { return below(n) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  /// Returns `body(T())` for one of the types.
  template <class... T, class Body>
  std::string with_one_of(const Body& body) {
    std::string result;
    index_t later = below(sizeof...(T));
    ((later-- == 0 ? void(result = body(T())) : void()), ...);
    return result;
  }

  double log_uniform(double low, double high) {
    return low * std::pow(high / low, static_cast<double>(m_engine() >> 11) * 0x1p-53);
  }

  /// One in four is a power of two.
  index_t extent(double low, double high) {
    const auto n = static_cast<std::uint64_t>(log_uniform(low, high + 1));
    return static_cast<index_t>(one_in(4) ? std::bit_floor(n) : n);
  }

  /// In elements from an aligned address.
  index_t shift() { return one_in(2) ? 0 : 1 + below(7); }

  /// In elements after each line. A short line gets none, since the sectors that it wasted would count as needed.
  index_t padding(index_t line_bytes) {
    constexpr index_t shortest_padded = 512;
    return line_bytes < shortest_padded ? 0 : shift();
  }

  /// What a case that is bound by memory moves.
  double bytes() { return log_uniform(min_share * m_max_bytes, m_max_bytes); }
  double max_bytes() const { return m_max_bytes; }

 private:
  /// Of a GPU's 1.5 GB, this is just over 256 MiB.
  static constexpr double min_share = 0.18;
  std::mt19937_64 m_engine;
  double m_max_bytes;
};

}  // namespace perf
