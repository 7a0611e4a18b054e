#pragma once

#include <weft/detail/base/operands.hpp>
#include <weft/detail/exec/loops.hpp>

namespace weft::detail {

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Value, 3> cross_product(const Kokkos::Array<Value, 3>& u,
                                                                  const Kokkos::Array<Value, 3>& v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

template <class First, class Second, class Result>
struct CrossRow {
  First a;
  Second b;
  Result r;

  KOKKOS_FORCEINLINE_FUNCTION auto product_at(index_t i) const {
    using Vector = Kokkos::Array<value_of<Result>, 3>;
    return detail::cross_product(Vector{a(i, 0), a(i, 1), a(i, 2)}, Vector{b(i, 0), b(i, 1), b(i, 2)});
  }

  /// All six loads come before the first store, which lets them overlap and lets r be a or b.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(index_t i) const {
    const auto product = product_at(i);
    WEFT_UNROLL
    for (int k = 0; k < 3; ++k) r(i, k) = product[k];
  }
};

/// Whether other data lie between the rows of a result.
template <class Result>
bool has_gaps([[maybe_unused]] const Result& r) {
  if constexpr (is_strided<Result>) return r.stride(0) > (r.stride(1) == 1 ? 3 : 1);
  return false;
}

template <class Exec, class First, class Second, class Result>
void cross_rows(Generic /*schedule*/, const Exec& exec, const First& a, const Second& b, const Result& r) {
  const Region region(exec, "cross", "generic");
  detail::for_each_index("weft::cross", exec, detail::extent_of(r, 0), CrossRow<First, Second, Result>{a, b, r});
}

}  // namespace weft::detail
