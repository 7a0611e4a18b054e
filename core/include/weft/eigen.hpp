#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <weft/detail/base/operands.hpp>
#include <weft/detail/records/schema.hpp>

namespace weft {

/// Row i of a rank-2 View as an Eigen column vector, without a copy, on the host or in a kernel. The vector has a fixed
/// size where the View's second extent has.
template <detail::ViewLike V>
KOKKOS_FUNCTION auto as_eigen(const V& view, index_t i) {
  static_assert(V::rank() == 2, "weft: as_eigen takes a View of rank 2");
  if constexpr (V::rank() == 2) {
    constexpr int fixed = static_cast<int>(V::static_extent(1));
    using Vector = Eigen::Matrix<detail::value_of<V>, fixed <= 0 ? Eigen::Dynamic : fixed, 1>;
    using Map = Eigen::Map<detail::const_like<typename V::value_type, Vector>, Eigen::Unaligned, Eigen::InnerStride<>>;
    const index_t size = detail::extent_of(view, 1);
    auto* first = size > 0 ? &view(i, 0) : nullptr;
    return Map(first, size, Eigen::InnerStride<>(size > 1 ? &view(i, 1) - first : 1));
  }
}

}  // namespace weft
