#pragma once

// A call that matches no overload would end in a page of candidates. It matches this last resort, and gets a sentence.

#include <Kokkos_Macros.hpp>

namespace weft::detail {

struct Anything {
  template <class... Values>
  KOKKOS_FUNCTION Anything(const Values&... /*values*/) {}
};

struct Misused {
  template <class Value>
  KOKKOS_FUNCTION operator Value() const;
};

}  // namespace weft::detail

#define WEFT_ANYTHING_3 ::weft::detail::Anything = {}, ::weft::detail::Anything = {}, ::weft::detail::Anything = {}

#define WEFT_USAGE(name, arguments)                                                                                  \
  template <auto... Given>                                                                                           \
  KOKKOS_FUNCTION ::weft::detail::Misused name(WEFT_ANYTHING_3, WEFT_ANYTHING_3, WEFT_ANYTHING_3, WEFT_ANYTHING_3) { \
    static_assert(sizeof...(Given) + 1 == 0, "weft: " #name " takes " arguments);                                    \
    return {};                                                                                                       \
  }                                                                                                                  \
  static_assert(true)
