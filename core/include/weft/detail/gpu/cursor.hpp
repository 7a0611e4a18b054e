#pragma once

#include <type_traits>
#include <weft/config.hpp>
#include <weft/index.hpp>

namespace weft::detail {

/// Steps through memory by a run-time stride. nvcc would fold the strides that made `first` into each access, at a
/// dozen instructions where two do, so the pointer is hidden from it.
template <class Value>
class Cursor {
  using Byte = std::conditional_t<std::is_const_v<Value>, const char, char>;

 public:
  Cursor() = default;
  KOKKOS_FORCEINLINE_FUNCTION explicit Cursor(Value* first) : m_address(reinterpret_cast<Byte*>(first)) { hide(); }

  KOKKOS_FORCEINLINE_FUNCTION Value* at(index_t bytes) const {
#if defined(WEFT_TUNED_GPU) && defined(__CUDA_ARCH__)
    __builtin_assume(__isGlobal(m_address));
#endif
    return reinterpret_cast<Value*>(m_address + bytes);
  }
  KOKKOS_FORCEINLINE_FUNCTION void advance(index_t bytes) {
    m_address += bytes;
    hide();
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void hide() {
#if defined(WEFT_TUNED_GPU) && defined(__CUDA_ARCH__)
    asm volatile("" : "+l"(m_address));
#endif
  }

  Byte* m_address;
};

}  // namespace weft::detail
