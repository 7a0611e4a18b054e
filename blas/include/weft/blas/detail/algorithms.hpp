#pragma once

// The algorithms behind every routine. weft::blas holds each compiled for each scalar and execution space.
// `routine` names the profiling region. The arguments have been checked.

#include <weft/blas/detail/matrix.hpp>

namespace weft::blas::detail {

/// y = alpha A x + beta y. `y` may be `x` where A is triangular.
template <class Exec, class T>
void multiply_vector(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Vector<const T>& x,
                     T beta, const Vector<T>& y);

/// x = inverse(A) x, for a triangular A.
template <class Exec, class T>
void solve(const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x);

/// A += alpha x x', or with a `y`, A += alpha x y' + (alpha y') x'; the prime conjugates for a Hermitian A. A is
/// packed.
template <class Exec, class T>
void update_packed(const char* routine, const Exec& exec, Structure structure, T alpha, const Vector<const T>& x,
                   const Vector<const T>* y, const Matrix<T>& a);

/// C = alpha A B + beta C, for a symmetric or Hermitian A.
template <class Exec, class T>
void multiply_matrix(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Matrix<const T>& b,
                     T beta, const Matrix<T>& c);

/// C = alpha A A' + beta C, or with a `b`, C = alpha A B' + (alpha B) A' + beta C; the prime conjugates for a Hermitian
/// C.
template <class Exec, class T>
void update_rank_k(const char* routine, const Exec& exec, Structure structure, T alpha, const Operand<T>& a,
                   const Operand<T>* b, T beta, const Matrix<T>& c);

/// Whether KokkosKernels was built with cuBLAS, or for a host space with a BLAS.
template <class Exec>
bool has_vendor_gemm();

/// dst = src + beta dst, on the elements that `dst` holds. A Hermitian `dst` gets a real diagonal.
template <class Exec, class T>
void assign(const char* routine, const Exec& exec, const Operand<T>& src, T beta, const Matrix<T>& dst,
            Structure dst_structure = Structure::General);

}  // namespace weft::blas::detail
