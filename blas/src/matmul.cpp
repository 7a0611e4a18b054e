#include <KokkosKernels_config.h>

#include "block_product.hpp"
#include "product_tiles.hpp"

namespace weft::blas::detail {
namespace {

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

template <class Shape, class Exec, class T>
bool multiply_by_tiles(const char* routine, const Exec& exec, const Product<T>& product) {
  const TiledProduct<T, Shape> tiled(exec, product);
  if (tiled.workspace_bytes() > most_workspace_bytes) return false;
  const Region region(region_label(routine, "tiles"));
  tiled.template run<true, true>(exec);
  return true;
}

/// With a few columns the product is bound by reading A, and level 2 reads its triangle once.
template <class Exec, class T>
bool multiply_few_columns(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Matrix<const T>& b,
                          T beta, const Matrix<T>& c) {
  // On the host, mirroring A costs about as much as reading it four times.
  if (c.cols <= (is_gpu<Exec> ? 1 : 4)) {
    for (index_t j = 0; j < c.cols; ++j) {
      multiply_vector(routine, exec, alpha, a, Vector<const T>{&b(0, j), {b.rows}, {b.row.step}}, beta,
                      Vector<T>{&c(0, j), {c.rows}, {c.row.step}});
    }
    return true;
  }
  if constexpr (is_gpu<Exec>) {
    if (c.cols > 4) return false;
    const Product<T> product(alpha, a, dense(b), beta, dense(c));
    return c.cols == 2 ? multiply_by_tiles<FewColumnTiles<T, 2>>(routine, exec, product)
                       : multiply_by_tiles<FewColumnTiles<T, 4>>(routine, exec, product);
  }
  return false;
}

}  // namespace

template <class Exec>
bool has_vendor_gemm() {
  bool vendor = false;
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  vendor |= is_cuda<Exec>;
#endif
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
  vendor |= !is_cuda<Exec>;
#endif
  return vendor;
}

template <class Exec, class T>
void multiply_matrix(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Matrix<const T>& b,
                     T beta, const Matrix<T>& c) {
  if (c.rows == 0 || c.cols == 0) return;
  if (alpha == T(0)) return scale(routine, exec, beta, c, Structure::General);
  if (multiply_few_columns(routine, exec, alpha, a, b, beta, c)) return;
  multiply_by_blocks(routine, exec, MatrixProduct<T>{alpha, a, {b}, beta, c});
}

template <class Exec, class T>
void update_rank_k(const char* routine, const Exec& exec, Structure structure, T alpha, const Operand<T>& a,
                   const Operand<T>* b, T beta, const Matrix<T>& c) {
  if (c.rows == 0) return;
  if (alpha == T(0) || a.stored.cols == 0) return scale(routine, exec, beta, c, structure);
  MatrixProduct<T> product{alpha, a, {}, beta, c, structure, b != nullptr};
  product.b = product.adjoint_of(b != nullptr ? *b : a);
  multiply_by_blocks(routine, exec, product);
}

#define WEFT_INSTANTIATE(Exec, T)                                                                              \
  template void multiply_matrix(const char*, const Exec&, T, const Operand<T>&, const Matrix<const T>&, T,     \
                                const Matrix<T>&);                                                             \
  template void update_rank_k(const char*, const Exec&, Structure, T, const Operand<T>&, const Operand<T>*, T, \
                              const Matrix<T>&);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#define WEFT_INSTANTIATE_QUERY(Exec) template bool has_vendor_gemm<Exec>();
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE_QUERY)

}  // namespace weft::blas::detail
