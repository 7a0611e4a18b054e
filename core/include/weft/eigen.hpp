#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <weft/detail/base/operands.hpp>
#include <weft/detail/base/usage.hpp>
#include <weft/detail/records/schema.hpp>

namespace weft {

/// Row i of a rank-2 View as an Eigen column vector, without a copy, on the host or in a kernel. The vector has a fixed
/// size where the View's second extent has.
template <detail::ViewLike Operand>
KOKKOS_FUNCTION auto as_eigen(const Operand& view, index_t i) {
  static_assert(Operand::rank() == 2, "weft: as_eigen takes a View of rank 2");
  if constexpr (Operand::rank() == 2) {
    constexpr int fixed = static_cast<int>(Operand::static_extent(1));
    using Vector = Eigen::Matrix<detail::value_of<Operand>, fixed <= 0 ? Eigen::Dynamic : fixed, 1>;
    using Map =
        Eigen::Map<detail::const_like<typename Operand::value_type, Vector>, Eigen::Unaligned, Eigen::InnerStride<>>;
    const index_t size = detail::extent_of(view, 1);
    auto* first = size > 0 ? &view(i, 0) : nullptr;
    return Map(first, size, Eigen::InnerStride<>(size > 1 ? &view(i, 1) - first : 1));
  }
}

WEFT_USAGE(as_eigen, "a View of rank 2 and an index");

}  // namespace weft
