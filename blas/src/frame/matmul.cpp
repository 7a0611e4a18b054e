#include "frame/blocks.hpp"
#include "generic/instantiate.hpp"

namespace weft::blas::detail {
namespace {

/// C = beta C, as the reference BLAS does it when there is no product to add.
template <class Exec, class T>
void scale(const char* routine, const Exec& exec, T beta, const Matrix<T>& c, Structure structure) {
  const Operand<T> nothing{{nullptr, c.rows, c.cols, {1}, {1}, -1, -1}};
  if (beta != T(1)) assign(routine, exec, nothing, beta, c, structure);
}

}  // namespace

template <class Exec>
bool has_vendor_gemm() {
  return reaches_vendor<Exec>;
}

template <class Exec, class T>
void multiply_matrix(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Matrix<const T>& b,
                     T beta, const Matrix<T>& c) {
  if (c.rows == 0 || c.cols == 0) return;
  if (alpha == T(0)) return scale(routine, exec, beta, c, Structure::General);
  const Matmul<T> matmul{alpha, a, {b}, beta, c};
  if (!multiply_few_columns(Schedule<Exec>{}, routine, exec, matmul)) multiply_by_blocks(routine, exec, matmul);
}

template <class Exec, class T>
void update_rank_k(const char* routine, const Exec& exec, Structure structure, T alpha, const Operand<T>& a,
                   const Operand<T>* b, T beta, const Matrix<T>& c) {
  if (c.rows == 0) return;
  if (alpha == T(0) || a.stored.cols == 0) return scale(routine, exec, beta, c, structure);
  Matmul<T> matmul{alpha, a, {}, beta, c, structure, b != nullptr};
  matmul.b = matmul.adjoint_of(b != nullptr ? *b : a);
  multiply_by_blocks(routine, exec, matmul);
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
