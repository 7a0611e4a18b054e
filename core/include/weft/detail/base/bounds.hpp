#pragma once

#include <Kokkos_Core.hpp>
#include <weft/detail/base/text.hpp>

namespace weft::detail {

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
    weft::detail::abort_with(message.c_str());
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
