#pragma once

#include <weft/detail/cache_hints.hpp>
#include <weft/detail/checks.hpp>
#include <weft/detail/loops.hpp>

namespace weft {

/// u x v, on the host or in a kernel.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 3> cross(const Kokkos::Array<T, 3>& u, const Kokkos::Array<T, 3>& v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

namespace detail {

template <class A, class B, class R>
struct CrossRow {
  A a;
  B b;
  R r;
  /// A GPU must read a sector to write part of it, and does that sooner when told.
  bool writes_part_of_sectors;

  /// All six loads come before the first store, which lets them overlap and lets r be a or b.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    using Vector = Kokkos::Array<value_of<R>, 3>;
    if (writes_part_of_sectors) {
      prefetch(&r(i, 0));
      prefetch(&r(i, 2));
    }
    const Vector product = weft::cross(Vector{a(i, 0), a(i, 1), a(i, 2)}, Vector{b(i, 0), b(i, 1), b(i, 2)});
    WEFT_UNROLL
    for (int k = 0; k < 3; ++k) {
      if constexpr (is_strided<R>) {
        r(i, k) = product[k];
      } else {
        store_streaming(r(i, k), product[k]);  // else the gaps between blocks can cost a tenth of the rate
      }
    }
  }
};

template <class Exec, class A, class B, class R>
void cross_rows(const Exec& exec, const A& a, const B& b, const R& r) {
  const Region region("weft::cross[rows]");
  bool has_gaps = false;
  if constexpr (is_strided<R>) has_gaps = r.stride(0) > (r.stride(1) == 1 ? 3 : 1);
  for_each_index("weft::cross", exec, extent_of(r, 0), CrossRow<A, B, R>{a, b, r, has_gaps});
}

}  // namespace detail

/// Row i of `r` becomes the cross product of row i of `a` and of `b`. Each is n x 3; `r` may be `a` or `b`.
template <detail::ExecutionSpace Exec, detail::ViewLike A, detail::ViewLike B, detail::ViewLike R>
void cross(const Exec& exec, const A& a, const B& b, const R& r) {
  detail::require_reachable<Exec, A, B, R>();
  detail::require_writable<R>();
  static_assert(A::rank() == 2 && B::rank() == 2 && R::rank() == 2, "weft: cross takes Views of rank 2");
  static_assert(std::is_same_v<detail::value_of<A>, detail::value_of<R>> &&
                    std::is_same_v<detail::value_of<B>, detail::value_of<R>>,
                "weft: the operands of cross must have one value type");

  detail::require(r.extent(1) == 3 && detail::same_extents(a, r) && detail::same_extents(b, r), "cross",
                  "a, b and r must each be n x 3", a, b, r);
  const auto require_same_or_apart = [&](const auto& input) {
    detail::require(!detail::share_elements(input, r) || detail::same_elements(input, r), "cross",
                    "r may be an input, but must not partly overlap one", r, input);
  };
  require_same_or_apart(a);
  require_same_or_apart(b);
  detail::cross_rows(exec, detail::reader(a), detail::reader(b), detail::writer(r));
}

}  // namespace weft
