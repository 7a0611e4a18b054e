#pragma once

#include "host/leaf.hpp"
#include "host/slices.hpp"
#include "host/tiles.hpp"

namespace weft::blas::detail {

template <class Exec, class T, class Visit>
// NOLINTNEXTLINE(misc-no-recursion): `visit` may halve again
bool with_own_kernel(OnHost /*schedule*/, const Exec& exec, const Matmul<T>& matmul, const Visit& visit) {
  if (!has_host_tiles) return false;
  if (suits_host_slices(exec, matmul)) {
    visit(SliceBlock<Exec, T>(exec, matmul));
    return true;
  }
  if (!suits_host_tiles(matmul)) return false;
  visit(TileBlock<Exec, T>(exec, matmul));
  return true;
}

template <class Exec, class T>
bool multiply_few_columns(OnHost /*schedule*/, const char* routine, const Exec& exec, const Matmul<T>& matmul) {
  /// Mirroring A costs about as much as reading it this often.
  constexpr index_t most_columns = 4;
  if (matmul.n() > most_columns) return false;
  multiply_each_column(routine, exec, matmul);
  return true;
}

}  // namespace weft::blas::detail
