#pragma once

#include <Kokkos_Macros.hpp>
#include <concepts>
#include <cstdint>

namespace weft {

namespace detail {

/// A std::uint64_t that braces accept from any integer type, where the plain type would be a narrowing error.
class Unsigned64 {
 public:
  Unsigned64() = default;
  template <std::integral Integer>
  KOKKOS_FUNCTION constexpr Unsigned64(Integer value) : m_value(static_cast<std::uint64_t>(value)) {}

  KOKKOS_FUNCTION constexpr operator std::uint64_t() const { return m_value; }
  KOKKOS_FUNCTION constexpr Unsigned64& operator+=(Unsigned64 step) { return *this = m_value + step.m_value; }
  KOKKOS_FUNCTION constexpr Unsigned64& operator++() { return *this += 1; }
  KOKKOS_FUNCTION constexpr std::uint64_t operator++(int) { return m_value++; }

 private:
  std::uint64_t m_value = 0;
};

}  // namespace detail

/// Names a sequence of random values. It has no state: the same Rng always gives the same values.
struct Rng {
  detail::Unsigned64 seed = 0;    ///< picks the generator
  detail::Unsigned64 stream = 0;  ///< picks one of 2^64 independent sequences, such as one for each time step
  detail::Unsigned64 offset = 0;  ///< the place in the sequence of index 0
};

/// Uniform on [lo, hi), for float, double and integers. Where lo equals hi, each value is lo.
template <class Value>
struct Uniform {
  using value_type = Value;  ///< that of the View to fill
  Value lo = 0;              ///< the least value
  Value hi = 1;              ///< the end, which no value reaches
};

/// Gaussian, for float and double.
template <class Value>
struct Normal {
  using value_type = Value;  ///< that of the View to fill
  Value mean = 0;            ///< the centre
  Value sd = 1;              ///< the standard deviation
};

}  // namespace weft
