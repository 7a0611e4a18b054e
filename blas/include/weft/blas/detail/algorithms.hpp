#pragma once

// The algorithms behind every routine. weft::blas holds each compiled for each scalar and execution space.
// `routine` names the profiling region. The arguments have been checked.

#include <initializer_list>
#include <weft/blas/detail/matrix.hpp>

namespace weft::blas::detail {

/// y = alpha A x + beta y. `y` may be `x` where A is triangular.
template <class Exec, class Scalar>
void multiply_vector(const char* routine, const Exec& exec, Scalar alpha, const Operand<Scalar>& a,
                     const Vector<const Scalar>& x, Scalar beta, const Vector<Scalar>& y);

/// x = inverse(A) x, for a triangular A.
template <class Exec, class Scalar>
void solve(const char* routine, const Exec& exec, const Operand<Scalar>& a, const Vector<Scalar>& x);

/// A += alpha x x', or with a `y`, A += alpha x y' + (alpha y') x'; the prime conjugates for a Hermitian A. A is
/// packed.
template <class Exec, class Scalar>
void update_packed(const char* routine, const Exec& exec, Structure structure, Scalar alpha,
                   const Vector<const Scalar>& x, const Vector<const Scalar>* y, const Matrix<Scalar>& a);

/// C = alpha A B + beta C, for a symmetric or Hermitian A.
template <class Exec, class Scalar>
void multiply_matrix(const char* routine, const Exec& exec, Scalar alpha, const Operand<Scalar>& a,
                     const Matrix<const Scalar>& b, Scalar beta, const Matrix<Scalar>& c);

/// C = alpha A A' + beta C, or with a `b`, C = alpha A B' + (alpha B) A' + beta C; the prime conjugates for a Hermitian
/// C.
template <class Exec, class Scalar>
void update_rank_k(const char* routine, const Exec& exec, Structure structure, Scalar alpha, const Operand<Scalar>& a,
                   const Operand<Scalar>* b, Scalar beta, const Matrix<Scalar>& c);

/// C = alpha A B + beta C, on the triangle that C holds.
template <class Exec, class Scalar>
void multiply_into_triangle(const char* routine, const Exec& exec, Scalar alpha, const Operand<Scalar>& a,
                            const Operand<Scalar>& b, Scalar beta, const Matrix<Scalar>& c);

enum class Action { Multiply, Solve };

/// B = alpha A B or B = alpha inverse(A) B, for a triangular A.
template <class Scalar>
struct Triangular {
  Action action;
  Scalar alpha;
  Operand<Scalar> a;
  Matrix<Scalar> b;
};

/// One after the other, on one B.
template <class Exec, class Scalar>
void apply_triangles(const char* routine, const Exec& exec, std::initializer_list<Triangular<Scalar>> triangles);

/// Whether KokkosKernels was built with a vendor's library for this space.
template <class Exec>
bool has_vendor_gemm();

/// dst = src + beta dst, on the elements that `dst` holds. A Hermitian `dst` gets a real diagonal.
template <class Exec, class Scalar>
void assign(const char* routine, const Exec& exec, const Operand<Scalar>& src, Scalar beta, const Matrix<Scalar>& dst,
            Structure dst_structure = Structure::General);

}  // namespace weft::blas::detail
