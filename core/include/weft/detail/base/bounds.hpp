#pragma once

#include <Kokkos_Core.hpp>
#include <weft/index.hpp>

namespace weft::detail {

/// A short text that device code can build and hold. What does not fit is dropped.
template <int Capacity>
class Text {
 public:
  KOKKOS_FUNCTION Text& operator<<(const char* piece) {
    while (*piece != '\0') append(*piece++);
    return *this;
  }

  KOKKOS_FUNCTION Text& operator<<(index_t number) {
    if (number < 0) append('-');
    const std::uint64_t magnitude = number < 0 ? 0 - static_cast<std::uint64_t>(number) : number;
    std::uint64_t place = 1;
    while (magnitude / place >= 10) place *= 10;
    for (; place > 0; place /= 10) append(static_cast<char>('0' + magnitude / place % 10));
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

/// Checks indices where Kokkos checks a View's, and otherwise is empty. Device code cannot read an allocation's label,
/// so this keeps a copy.
class BoundsCheck {
 public:
  BoundsCheck() = default;

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  template <class Labelled>
  explicit BoundsCheck(const Labelled& owner) {
    m_label << owner.label().c_str();
  }

  KOKKOS_FUNCTION void operator()(index_t i, index_t size) const {
    if (i >= 0 && i < size) return;
    Text<160> message;
    message << "weft: index " << i << " is out of bounds for \"" << m_label.c_str() << "\" of size " << size;
    Kokkos::abort(message.c_str());
  }

 private:
  Text<60> m_label;
#else
  template <class Labelled>
  explicit BoundsCheck(const Labelled& /*owner*/) {}

  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t /*i*/, index_t /*size*/) const {}
#endif
};

}  // namespace weft::detail
