#pragma once

// Sums of integers are exact, and one that its output cannot hold is a fault.

#include <cstdint>
#include <limits>
#include <weft/detail/base/faults.hpp>

namespace weft::detail {

/// In two's complement. Not each device has the compiler's own type.
struct Int128 {
  std::uint64_t low;
  std::int64_t high;

  Int128() = default;
  template <std::integral Integer>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Int128(Integer value) : low(static_cast<std::uint64_t>(value)), high(0) {
    if constexpr (std::is_signed_v<Integer>) high = value < 0 ? -1 : 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION Int128& operator+=(const Int128& other) {
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
    return *this;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Int128 operator+(Int128 a, Int128 b) { return a += b; }
  /// Each shifts by 1 to 63 bits.
  KOKKOS_FORCEINLINE_FUNCTION friend Int128 operator<<(Int128 a, int bits) {
    a.high = a.high << bits | static_cast<std::int64_t>(a.low >> (64 - bits));
    a.low <<= bits;
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Int128 operator>>(Int128 a, int bits) {
    a.low = a.low >> bits | static_cast<std::uint64_t>(a.high) << (64 - bits);
    a.high >>= bits;
    return a;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend bool operator==(const Int128& a, const Int128& b) {
    return a.low == b.low && a.high == b.high;
  }

  /// To an integer by its low bits, or to a real.
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION Number as() const {
    if constexpr (std::is_integral_v<Number>) {
      return static_cast<Number>(low);
    } else {
      if (*this == static_cast<std::int64_t>(low)) return Number(static_cast<std::int64_t>(low));
      return Number(static_cast<double>(high) * 0x1p64 + static_cast<double>(low));
    }
  }
};

WEFT_COLD inline void say(Message& message, Int128 number) {
  if (number.high < 0) {
    message << "-";
    number.low = ~number.low;
    number.high = ~number.high;
    number = number + 1;
  }
  // Long division by 10, in halves of 32 bits.
  char digits[40] = {};
  char* first = digits + sizeof(digits) - 1;
  WEFT_UNROLL_BY(1)
  do {
    const std::uint64_t upper = static_cast<std::uint64_t>(number.high % 10) << 32 | number.low >> 32;
    const std::uint64_t lower = upper % 10 << 32 | static_cast<std::uint32_t>(number.low);
    *--first = static_cast<char>('0' + lower % 10);
    number.high /= 10;
    number.low = upper / 10 << 32 | lower / 10;
  } while (number != 0);
  message << first;
}

template <class Integer>
WEFT_COLD void file_overflow(const char* routine, FaultReport* report, Int128 sum) {
  constexpr auto largest = static_cast<Integer>(~std::uint64_t{0} >> (64 - std::numeric_limits<Integer>::digits));
  Message message(routine);
  message << "a sum overflows: the output holds " << (std::is_signed_v<Integer> ? -1 - index_t(largest) : 0) << " to "
          << largest << ", and the sum is ";
  detail::say(message, sum);
  FaultReport::file(report, message);
}

}  // namespace weft::detail
