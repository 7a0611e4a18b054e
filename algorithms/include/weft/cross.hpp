#pragma once

#include <weft/detail/base/checks.hpp>
#include <weft/detail/cross/frame.hpp>

namespace weft {

/// u x v, on the host or in a kernel.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Value, 3> cross(const Kokkos::Array<Value, 3>& u,
                                                          const Kokkos::Array<Value, 3>& v) {
  return detail::cross_product(u, v);
}

/// Row i of `r` becomes the cross product of row i of `a` and of `b`. Each is n x 3; `r` may be `a` or `b`.
template <detail::ExecutionSpace Exec, detail::ViewLike First, detail::ViewLike Second, detail::ViewLike Result>
void cross(const Exec& exec, const First& a, const Second& b, const Result& r) {
  detail::require_reachable<Exec, First, Second, Result>();
  detail::require_writable<Result>();
  static_assert(First::rank() == 2 && Second::rank() == 2 && Result::rank() == 2, "weft: cross takes Views of rank 2");
  static_assert(std::is_same_v<detail::value_of<First>, detail::value_of<Result>> &&
                    std::is_same_v<detail::value_of<Second>, detail::value_of<Result>>,
                "weft: the operands of cross must have one value type");

  detail::require(r.extent(1) == 3 && detail::same_extents(a, r) && detail::same_extents(b, r), "cross",
                  "a, b and r must each be n x 3", a, b, r);
  const auto require_same_or_apart = [&](const auto& input) {
    detail::require(!detail::share_elements(input, r) || detail::same_elements(input, r), "cross",
                    "r may be an input, but must not partly overlap one", r, input);
  };
  detail::require_disjoint("cross", r);
  require_same_or_apart(a);
  require_same_or_apart(b);
  detail::cross_rows(detail::Schedule<Exec>{}, exec, detail::reader(a), detail::reader(b), detail::writer(r));
}

WEFT_USAGE(cross, "an execution space instance and three Views, or two Kokkos::Array of 3");

}  // namespace weft
