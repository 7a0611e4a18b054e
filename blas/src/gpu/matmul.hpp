#pragma once

#include "generic/matmul.hpp"
#include "gpu/few_terms.hpp"
#include "gpu/hopper/tensor_block.hpp"
#include "gpu/leaf.hpp"
#include "gpu/matvec_tiles.hpp"

namespace weft::blas::detail {

template <class Exec, class T, class Visit>
bool with_own_kernel(OnGpu /*schedule*/, [[maybe_unused]] const Exec& exec, const Matmul<T>& matmul,
                     const Visit& visit) {
  /// Up to here the time is that of one team, and the tensor cores' teams end sooner.
  constexpr index_t small_order = 512;
  /// With more they are also the faster on real numbers.
  constexpr index_t fewest_real_terms = 6;
  const bool has_more_terms = !is_complex<T> && matmul.terms() > fewest_real_terms;
  const bool prefers_tensor_cores =
      has_tensor_cores<Exec, T> && (matmul.m() <= small_order || has_more_terms) && suits_tensor_cores(matmul);
  if (FewTermsBlock<Exec, T>::suits(matmul) && !prefers_tensor_cores) {
    visit(FewTermsBlock<Exec, T>(matmul));
    return true;
  }
  if constexpr (has_tensor_cores<Exec, T>) {
    if (suits_tensor_cores(matmul)) {
      visit(TensorBlock<Exec, T>(exec, matmul));
      return true;
    }
  }
  return false;
}

template <int Columns, class Exec, class T>
bool multiply_by_tiles(const char* routine, const Exec& exec, const Matmul<T>& p) {
  const auto dense = []<class Element>(const Matrix<Element>& a) {
    return Strided<Element, 2>{a.data, {a.rows, a.cols}, {a.row.step, a.col.step}};
  };
  const TiledMatvec<T, FewColumnTiles<T, Columns>> tiled(exec, {p.a, dense(p.b.stored), {p.alpha, p.beta}, dense(p.c)});
  if (tiled.workspace_bytes() > most_workspace_bytes) return false;
  const Region region(exec, routine, "tiles");
  tiled.template run<true, true>(exec);
  return true;
}

template <class Exec, class T>
bool multiply_few_columns(OnGpu /*schedule*/, const char* routine, const Exec& exec, const Matmul<T>& matmul) {
  /// The sums of more would not fit in the registers.
  constexpr int most_columns = 4;
  /// Up to here the time is that of the launches, and the tensor cores need one.
  constexpr index_t small_order = 256;
  if (has_tensor_cores<Exec, T> && matmul.m() <= small_order)
    return multiply_few_columns(Generic{}, routine, exec, matmul);
  if (matmul.n() == 1 || matmul.n() > most_columns || matmul.a.has_gaps() || matmul.a.stored.runs_along_diagonals())
    return multiply_few_columns(Generic{}, routine, exec, matmul);
  return matmul.n() == 2 ? multiply_by_tiles<2>(routine, exec, matmul)
                         : multiply_by_tiles<most_columns>(routine, exec, matmul);
}

}  // namespace weft::blas::detail
