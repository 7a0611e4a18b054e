#pragma once

#include <weft/detail/base/elementwise.hpp>
#include <weft/detail/copy/transfer.hpp>

namespace weft::detail {

template <class Src>
struct Wrapped {
  Src src;

  KOKKOS_FUNCTION auto operator()(MultiIndex<rank_of<Src>> index) const {
    for (int r = 0; r < rank_of<Src>; ++r) {
      if (index[r] >= detail::extent_of(src, r)) index[r] %= detail::extent_of(src, r);
    }
    return detail::element_at(src, index);
  }
};

/// dst(i, j, ...) = src(i % src.extent(0), j % src.extent(1), ...), for operands in the form of `reader` and `writer`.
template <class Exec, class Src, class Dst>
void repeat_into(const char* routine, const Exec& exec, const Src& src, const Dst& dst) {
  if constexpr (is_strided<Src> && is_strided<Dst>) {
    detail::transfer(routine, exec, detail::box_of(src), detail::box_of(dst));
  } else {
    const Region region(exec, routine, "generic");
    detail::generate_elements("weft::repeat", exec, dst, Wrapped<Src>{src});
  }
}

template <class Src, class Dst>
constexpr auto require_copyable() {
  detail::require_writable<Dst>();
  static_assert(rank_of<Src> == rank_of<Dst>, "weft: the input and the output must have the same rank");
  static_assert(std::is_same_v<value_of<Src>, value_of<Dst>>,
                "weft: the input and the output must have one value type");
  static_assert(std::is_trivially_copyable_v<value_of<Dst>>, "weft: the value type must be trivially copyable");
}

}  // namespace weft::detail
