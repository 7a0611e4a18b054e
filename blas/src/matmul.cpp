#include <KokkosKernels_config.h>

#include "block_product.hpp"
#include "product_tiles.hpp"

namespace weft::blas::detail {
namespace {

/// The path's name says so where KokkosKernels was built without the vendor's library.
template <class Exec>
const char* gemm_path() {
  bool vendor = false;
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  vendor |= is_cuda<Exec>;
#endif
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
  vendor |= !is_cuda<Exec>;
#endif
  return vendor ? "vendor gemm" : "slow gemm of KokkosKernels";
}

/// C = beta C, as the reference BLAS does it when there is no product to add.
template <class Exec, class T>
void scale(const char* routine, const Exec& exec, T beta, const Matrix<T>& c, Structure structure) {
  const Operand<T> nothing{{nullptr, c.rows, c.cols, {1}, {1}, -1, -1}};
  if (beta != T(1)) assign(routine, exec, nothing, beta, c, structure);
}

template <class T>
Strided<T, 2> dense(const Matrix<T>& a) {
  return {a.data, {a.rows, a.cols}, {a.row.step, a.col.step}};
}

/// With a few columns the product is bound by reading A, and the tiles of level 2 read its triangle once.
template <class Exec, class T>
bool multiply_few_columns(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Matrix<const T>& b,
                          T beta, const Matrix<T>& c) {
  constexpr int most_columns = 4;
  constexpr index_t most_bytes = index_t{256} << 20;
  if constexpr (is_gpu<Exec>) {
    const TiledProduct<T, FewColumnTiles<T>> tiled(exec, Product<T>(alpha, a, dense(b), beta, dense(c)));
    if (c.cols > most_columns || tiled.workspace_bytes() > most_bytes) return false;
    if (c.cols > 1) {
      const Region region(region_label(routine, "tiles"));
      tiled.template run<true, true>(exec);
      return true;
    }
  }
  if (c.cols > 1) return false;
  multiply_vector(routine, exec, alpha, a, Vector<const T>{b.data, {b.rows}, {b.row.step}}, beta,
                  Vector<T>{c.data, {c.rows}, {c.row.step}});
  return true;
}

}  // namespace

template <class Exec, class T>
void multiply_matrix(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Matrix<const T>& b,
                     T beta, const Matrix<T>& c) {
  if (c.rows == 0 || c.cols == 0) return;
  if (alpha == T(0)) return scale(routine, exec, beta, c, Structure::General);
  if (multiply_few_columns(routine, exec, alpha, a, b, beta, c)) return;
  const Region region(region_label(routine, gemm_path<Exec>()));
  BlockProduct<Exec, T>(routine, exec)({{alpha, a, {b}, beta, c}});
}

template <class Exec, class T>
void update_rank_k(const char* routine, const Exec& exec, Structure structure, T alpha, const Operand<T>& a,
                   const Operand<T>* b, T beta, const Matrix<T>& c) {
  if (c.rows == 0) return;
  if (alpha == T(0) || a.stored.cols == 0) return scale(routine, exec, beta, c, structure);
  const bool hermitian = is_complex<T> && structure == Structure::Hermitian;
  const auto primed = [&](const Operand<T>& factor) {
    return Operand<T>{factor.stored.transposed(), Structure::General, factor.conjugated != hermitian};
  };
  const Region region(region_label(routine, gemm_path<Exec>()));
  const BlockProduct<Exec, T> multiply(routine, exec);
  if (b == nullptr) return multiply({{alpha, a, primed(a), beta, c, structure}});
  multiply({{alpha, a, primed(*b), beta, c, structure},
            {conjugate_if(hermitian, alpha), *b, primed(a), T(1), c, structure}});
}

#define WEFT_INSTANTIATE(Exec, T)                                                                              \
  template void multiply_matrix(const char*, const Exec&, T, const Operand<T>&, const Matrix<const T>&, T,     \
                                const Matrix<T>&);                                                             \
  template void update_rank_k(const char*, const Exec&, Structure, T, const Operand<T>&, const Operand<T>*, T, \
                              const Matrix<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)

}  // namespace weft::blas::detail
