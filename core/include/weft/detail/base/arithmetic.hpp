#pragma once

#include <Kokkos_Macros.hpp>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <weft/index.hpp>

namespace weft::detail {

KOKKOS_INLINE_FUNCTION constexpr index_t ceil_div(index_t n, index_t divisor) { return (n + divisor - 1) / divisor; }
KOKKOS_INLINE_FUNCTION constexpr index_t round_up(index_t n, index_t unit) { return ceil_div(n, unit) * unit; }

template <class Value>
KOKKOS_FUNCTION constexpr index_t bytes_of(index_t count) {
  return count * static_cast<index_t>(sizeof(Value));
}

/// Stands in for an index_t where the compiler should know the value.
template <index_t Value>
inline constexpr std::integral_constant<index_t, Value> constant;

// These take values: device code cannot bind a reference to a constexpr variable, as Kokkos::min would.
KOKKOS_INLINE_FUNCTION constexpr index_t min(index_t a, index_t b) { return b < a ? b : a; }
KOKKOS_INLINE_FUNCTION constexpr index_t max(index_t a, index_t b) { return a < b ? b : a; }

/// Division by a run-time constant as a multiply and a shift. Exact while both numbers are at most `limit`.
class Divisor {
 public:
  static constexpr index_t limit = (index_t{1} << 31) - 1;

  Divisor() = default;
  explicit Divisor(index_t value)
      : m_value(static_cast<std::uint32_t>(value)),
        m_shift(31 + std::bit_width(m_value - 1)),
        m_multiplier(static_cast<std::uint32_t>(ceil_div(index_t{1} << m_shift, value))) {}

  KOKKOS_FUNCTION std::uint32_t value() const { return m_value; }
  KOKKOS_FUNCTION std::uint32_t quotient(std::uint32_t n) const {
    return static_cast<std::uint32_t>((std::uint64_t{n} * m_multiplier) >> m_shift);
  }
  KOKKOS_FUNCTION std::uint32_t remainder(std::uint32_t n) const { return n - quotient(n) * m_value; }

 private:
  std::uint32_t m_value = 1;
  std::uint32_t m_shift = 0;
  std::uint32_t m_multiplier = 1;
};

}  // namespace weft::detail
