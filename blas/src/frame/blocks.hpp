#pragma once

// Runs a matmul block by block, each on GEMM or on a kernel of weft's own.

#include "frame/gemm_block.hpp"
#ifdef WEFT_ENABLE_TUNED
#include "host/matmul.hpp"
#endif
#ifdef WEFT_TUNED_GPU
#include "gpu/matmul.hpp"
#endif

namespace weft::blas::detail {

// NOLINTBEGIN(misc-no-recursion): halves each time
/// Halves the product until each block's workspace fits, and calls `visit(part, block, workspace)` for each in order.
template <class Exec, class T, class Visit>
void for_each_fitting_block(const Exec& exec, const Matmul<T>& matmul, const Visit& visit) {
  const auto visit_or_halve = [&](const auto& block) {
    const PerOperand<index_t> needed = block.workspace();
    const Halving halve = halving_to_fit(matmul, needed, block.largest_triangle());
    if (!halve.m && !halve.n && !halve.k) return visit(matmul, block, needed);
    for_each_half(matmul, halve, [&](const Matmul<T>& part) { for_each_fitting_block(exec, part, visit); });
  };
  if (!with_own_kernel(Schedule<Exec>{}, exec, matmul, visit_or_halve)) visit_or_halve(GemmBlock<Exec, T>(matmul));
}
// NOLINTEND(misc-no-recursion)

/// All workspace is leased first, so a failed allocation writes nothing.
template <class Exec, class T>
void multiply_by_blocks(const char* routine, const Exec& exec, const Matmul<T>& matmul) {
  index_t own_bytes = 0;
  index_t vendor_bytes = 0;
  const auto run = [&](const auto& block, const PerOperand<index_t>& needed, const Lease& lease) {
    const auto at = [&](index_t offset, index_t size) {
      return size == 0 ? nullptr : lease.as<T>(vendor_bytes) + offset;
    };
    block.run(routine, exec,
              {{at(0, needed.a), at(needed.a, needed.b), at(needed.a + needed.b, needed.c)},
               {lease.as<std::byte>(), static_cast<std::size_t>(vendor_bytes)}});
  };
  index_t vendor_wish = 0;
  bool is_one_block = false;  // which runs as soon as it is planned, since a small call is all latency
  const auto plan = [&]<class Block>(const Matmul<T>& part, const Block& block, const PerOperand<index_t>& needed) {
    if constexpr (std::is_same_v<Block, GemmBlock<Exec, T>>) vendor_wish = Block::prepare(routine, exec);
    own_bytes = greatest(own_bytes, bytes_of<T>(needed.a + needed.b + needed.c));
    vendor_bytes = least(vendor_wish, (most_workspace_bytes - own_bytes) / vendor_alignment * vendor_alignment);
    is_one_block = &part == &matmul;
    if (is_one_block) run(block, needed, Lease(exec, vendor_bytes + own_bytes));
  };
  for_each_fitting_block(exec, matmul, plan);
  if (is_one_block) return;
  const Lease lease(exec, vendor_bytes + own_bytes);
  for_each_fitting_block(exec, matmul,
                         [&](const Matmul<T>& /*part*/, const auto& block, const PerOperand<index_t>& needed) {
                           run(block, needed, lease);
                         });
}

}  // namespace weft::blas::detail
