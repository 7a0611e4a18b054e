#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "support/sample.hpp"

namespace test {

/// A sum of finite terms without rounding, as a list of long doubles whose bits do not overlap.
class ExactSum {
 public:
  void add(long double term) {
    m_magnitudes += std::abs(term);
    std::size_t kept = 0;
    for (long double part : m_parts) {
      if (std::abs(term) < std::abs(part)) std::swap(term, part);
      const long double sum = term + part;
      if (const long double lost = part - (sum - term); lost != 0) m_parts[kept++] = lost;
      term = sum;
    }
    m_parts.resize(kept);
    m_parts.push_back(term);
  }

  long double value() const {
    long double sum = 0;
    for (const long double part : m_parts) sum += part;
    return sum;
  }

  /// Whether `result` is off by at most `roundoffs` times u times the sum of the terms' magnitudes.
  template <class T>
  testing::AssertionResult admits(T result, double roundoffs = 1.001) const {
    const long double bound = roundoffs * m_magnitudes * std::numeric_limits<T>::epsilon() / 2;
    if (std::abs(error_of(result)) <= bound) return testing::AssertionSuccess();
    return testing::AssertionFailure() << result << " is off by " << error_of(result) << ", and may be by " << bound;
  }

  template <class T>
  bool rounds_to(T result) const {
    const T infinity = std::numeric_limits<T>::infinity();
    return std::abs(error_of(result)) <= std::min(std::abs(error_of(std::nextafter(result, infinity))),
                                                  std::abs(error_of(std::nextafter(result, -infinity))));
  }

 private:
  long double error_of(long double result) const {
    ExactSum error = *this;
    error.add(-result);
    return error.value();
  }

  std::vector<long double> m_parts;
  long double m_magnitudes = 0;
};

template <class Terms>
ExactSum exact_sum(const Terms& terms) {
  ExactSum sum;
  for (const auto term : terms) sum.add(term);
  return sum;
}

/// 0 to n - 1 in a random order.
inline std::vector<index_t> shuffled_order(index_t n, Dice& dice) {
  std::vector<index_t> order(n);
  for (index_t i = 0; i < n; ++i) {
    order[i] = i;
    std::swap(order[i], order[dice.roll(0, i)]);
  }
  return order;
}

/// The rows of a column-major matrix in that order.
template <class T>
std::vector<T> reordered(const std::vector<T>& matrix, const std::vector<index_t>& order) {
  std::vector<T> result;
  for (std::size_t column = 0; column < matrix.size(); column += order.size()) {
    for (const index_t row : order) result.push_back(matrix[column + row]);
  }
  return result;
}

}  // namespace test
