#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <weft/detail/base/abort.hpp>
#include <weft/detail/base/pragmas.hpp>
#include <weft/index.hpp>

/// Keeps the building of a message out of the code that checks. A GPU's kernel gets the registers of its hungriest
/// callee, so such code must also stay in loops, and pass no text by value.
#define WEFT_COLD __attribute__((noinline, cold)) KOKKOS_FUNCTION

namespace weft::detail {

/// A short text that device code can build and hold. What does not fit is dropped.
template <int Capacity>
class Text {
 public:
  WEFT_COLD Text& operator<<(const char* piece) {
    WEFT_UNROLL_BY(1)
    while (*piece != '\0') append(*piece++);
    return *this;
  }

  template <std::integral Integer>
  WEFT_COLD Text& operator<<(Integer number) {
    auto magnitude = static_cast<std::uint64_t>(number);  // NOLINT(bugprone-signed-char-misuse): it is a number
    if (std::is_signed_v<Integer> && static_cast<index_t>(magnitude) < 0) {
      append('-');
      magnitude = 0 - magnitude;
    }
    int first = m_length;
    WEFT_UNROLL_BY(1)
    do append(static_cast<char>('0' + magnitude % 10));
    while ((magnitude /= 10) != 0);
    WEFT_UNROLL_BY(1)
    for (int last = m_length - 1; first < last; ++first, --last)
      Kokkos::kokkos_swap(m_characters[first], m_characters[last]);
    return *this;
  }

  KOKKOS_FUNCTION const char* c_str() const { return m_characters; }

 private:
  KOKKOS_FUNCTION void append(char character) {
    if (m_length + 1 < Capacity) m_characters[m_length++] = character;
  }

  char m_characters[Capacity] = {};
  int m_length = 0;
};

}  // namespace weft::detail
