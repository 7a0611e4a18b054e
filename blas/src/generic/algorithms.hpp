#pragma once

// The algorithms that others call, each compiled in a file of its own for each scalar and execution space. `routine`
// names the profiling region.

#include <weft/blas/detail/generic/tasks.hpp>

namespace weft::blas::detail {

/// y = alpha A x + beta y. `y` may be `x` where A is triangular.
template <class Exec, class T>
void multiply_vector(const char* routine, const Exec& exec, T alpha, const Operand<T>& a, const Vector<const T>& x,
                     T beta, const Vector<T>& y);

/// x = inverse(A) x, for a triangular A.
template <class Exec, class T>
void solve(const char* routine, const Exec& exec, const Operand<T>& a, const Vector<T>& x);

/// One triangle and its columns, as a whole chain.
template <class Exec, class T>
void apply_triangle(const char* routine, const Exec& exec, const Triangles<T>& t);

/// A += alpha x x', or with a `y`, A += alpha x y' + (alpha y') x'; the prime conjugates for a Hermitian A. A is
/// packed.
template <class Exec, class T>
void update_packed(const char* routine, const Exec& exec, Structure structure, T alpha, const Vector<const T>& x,
                   const Vector<const T>* y, const Matrix<T>& a);

/// dst = src + beta dst, on the elements that `dst` holds. A Hermitian `dst` gets a real diagonal.
template <class Exec, class T>
void assign(const char* routine, const Exec& exec, const Operand<T>& src, T beta, const Matrix<T>& dst,
            Structure dst_structure = Structure::General);

}  // namespace weft::blas::detail
