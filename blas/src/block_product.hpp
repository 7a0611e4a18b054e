#pragma once

// Runs a matrix product block by block, each on GEMM or on a kernel of weft's own.

#include "gemm_block.hpp"
#include "host_block.hpp"
#include "tensor_block.hpp"

namespace weft::blas::detail {

// NOLINTBEGIN(misc-no-recursion): halves each time
/// Halves the product until each block's workspace fits, and calls `visit(part, block, workspace)` for each in order.
template <class Exec, class T, class Visit>
void for_each_block(const Exec& exec, const MatrixProduct<T>& product, const Visit& visit) {
  const auto visit_or_halve = [&](const auto& block) {
    const PerOperand<index_t> needed = block.workspace();
    const Halving halve = halving_to_fit(product, needed, block.largest_triangle());
    if (!halve.m && !halve.n && !halve.k) return visit(product, block, needed);
    for_each_half(product, halve, [&](const MatrixProduct<T>& part) { for_each_block(exec, part, visit); });
  };
  if constexpr (has_tensor_cores<Exec, T>) {
    if (suits_tensor_cores(product)) return visit_or_halve(TensorBlock<Exec, T>(exec, product));
  } else if constexpr (!is_gpu<Exec>) {
    if (suits_host_tiles(product)) return visit_or_halve(HostBlock<Exec, T>(exec, product));
  }
  visit_or_halve(GemmBlock<Exec, T>(product));
}
// NOLINTEND(misc-no-recursion)

/// All workspace is leased first, so a failed allocation writes nothing.
template <class Exec, class T>
void multiply_by_blocks(const char* routine, const Exec& exec, const MatrixProduct<T>& product) {
  const auto run = [&](const auto& block, const PerOperand<index_t>& needed, const Lease& lease) {
    const auto at = [&](index_t offset, index_t size) { return size == 0 ? nullptr : lease.as<T>() + offset; };
    block.run(routine, exec, {at(0, needed.a), at(needed.a, needed.b), at(needed.a + needed.b, needed.c)});
  };
  index_t most = 0;
  bool is_one_block = false;  // which runs as soon as it is planned, since a small call is all latency
  for_each_block(exec, product,
                 [&](const MatrixProduct<T>& part, const auto& block, const PerOperand<index_t>& needed) {
                   most = greatest(most, needed.a + needed.b + needed.c);
                   is_one_block = &part == &product;
                   if (is_one_block) run(block, needed, Lease(exec, bytes_of<T>(most)));
                 });
  if (is_one_block) return;
  const Lease lease(exec, bytes_of<T>(most));
  for_each_block(exec, product,
                 [&](const MatrixProduct<T>& /*part*/, const auto& block, const PerOperand<index_t>& needed) {
                   run(block, needed, lease);
                 });
}

}  // namespace weft::blas::detail
