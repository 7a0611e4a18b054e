#include <weft/blas/detail/instantiate.hpp>

#include "frame/steps.hpp"

namespace weft::blas::detail {
namespace {

/// Whether level 2 is the faster. It reads A once for each column, which costs little if A is narrow. And in a product
/// it shares a column among threads, as a leaf does not.
template <class T>
bool goes_by_columns(const Operand<T>& a, index_t columns, Action action) {
  constexpr index_t narrow = 32;
  constexpr index_t few_columns = 4;
  constexpr index_t rows_for_each_column = 256;
  if (a.stored.diagonals() > narrow) return columns == 1;
  return columns == 1 ||
         (a.stored.rows > rows_for_each_column &&
          (columns <= few_columns || (action == Action::Multiply && columns * rows_for_each_column < a.stored.rows)));
}

template <class Exec, class T>
void apply_by_columns(const char* routine, const Exec& exec, const Triangular<T>& t) {
  if (t.action == Action::Multiply)
    return multiply_each_column(routine, exec, Matmul<T>{t.alpha, t.a, {t.b.as_const()}, T(0), t.b});
  for (index_t j = 0; j < t.b.cols; ++j) solve(routine, exec, t.a, column_of(t.b, j));
  scale(routine, exec, t.alpha, t.b);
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
  if (alpha == T(0)) return scale(routine, exec, beta, c);
  const Matmul<T> matmul{alpha, a, {b}, beta, c};
  if (a.has_gaps() && goes_by_columns(a, c.cols, Action::Multiply)) return multiply_each_column(routine, exec, matmul);
  if (!multiply_few_columns(Schedule<Exec>{}, routine, exec, matmul))
    Steps<Exec, T>::run_product(routine, exec, matmul);
}

template <class Exec, class T>
void update_rank_k(const char* routine, const Exec& exec, Structure structure, T alpha, const Operand<T>& a,
                   const Operand<T>* b, T beta, const Matrix<T>& c) {
  if (c.rows == 0) return;
  if (alpha == T(0) || a.stored.cols == 0) return scale(routine, exec, beta, c, structure);
  Steps<Exec, T>::run_product(routine, exec, Matmul<T>::rank_k(structure, alpha, a, b, beta, c));
}

template <class Exec, class T>
void multiply_into_triangle(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Operand<T>& b,
                            T beta, const Matrix<T>& c) {
  if (c.rows == 0) return;
  if (alpha == T(0) || a.stored.cols == 0) return scale(routine, exec, beta, c);
  Steps<Exec, T>::run_product(routine, exec, {alpha, a, b, beta, c, Structure::Symmetric});
}

template <class Exec, class T>
void apply_triangles(const char* routine, const Exec& exec, std::initializer_list<Triangular<T>> triangles) {
  const Triangular<T>& first = *triangles.begin();
  if (first.b.rows == 0 || first.b.cols == 0) return;
  if (first.alpha == T(0)) return scale(routine, exec, T(0), first.b);
  if (goes_by_columns(first.a, first.b.cols, first.action)) {
    for (const Triangular<T>& triangular : triangles) apply_by_columns(routine, exec, triangular);
    return;
  }
  Steps<Exec, T>::run(routine, exec, [&](Steps<Exec, T>& steps) {
    for (const Triangular<T>& triangular : triangles) steps.apply(triangular);
  });
}

#define WEFT_INSTANTIATE(Exec, T)                                                                              \
  template class Steps<Exec, T>;                                                                               \
  template void multiply_matrix(const char*, const Exec&, T, const Operand<T>&, const Matrix<const T>&, T,     \
                                const Matrix<T>&);                                                             \
  template void update_rank_k(const char*, const Exec&, Structure, T, const Operand<T>&, const Operand<T>*, T, \
                              const Matrix<T>&);                                                               \
  template void multiply_into_triangle(const char*, const Exec&, T, const Operand<T>&, const Operand<T>&, T,   \
                                       const Matrix<T>&);                                                      \
  template void apply_triangles(const char*, const Exec&, std::initializer_list<Triangular<T>>);
WEFT_FOR_EACH_SPACE_AND_SCALAR(WEFT_INSTANTIATE)
#define WEFT_INSTANTIATE_QUERY(Exec) template bool has_vendor_gemm<Exec>();
WEFT_FOR_EACH_SPACE(WEFT_INSTANTIATE_QUERY)

}  // namespace weft::blas::detail
