#pragma once

// A matmul: a product of structured or strided matrices, and its halving into blocks whose workspace fits.

#include <limits>
#include <span>
#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/exec/loops.hpp>
#include "blas/src/generic/steps.hpp"

namespace weft::blas::detail {

/// C = alpha A B + beta C. A may be symmetric or have structural zeros, or else C may be a triangle.
template <class T>
struct Matmul {
  T alpha;
  Operand<T> a;
  Operand<T> b;
  T beta;
  Matrix<T> c;
  Structure c_structure = Structure::General;
  /// Whether C also gets the adjoint of alpha A B, as in a rank-2k update.
  bool adds_adjoint = false;
  /// Whether B is the adjoint of A, as in a rank-k update.
  bool is_gram = false;

  static Matmul of(const Product<T>& task) {
    const auto& [scaling, c, has_real_diagonal] = task.out;
    const Structure triangle = has_real_diagonal ? Structure::Hermitian : Structure::Symmetric;
    return {scaling.alpha,     task.a,      task.b, scaling.beta, c, task.is_triangle ? triangle : Structure::General,
            task.adds_adjoint, task.is_gram};
  }

  bool has_triangle() const { return c_structure != Structure::General; }
  bool is_in_place() const { return b.stored.data == c.data; }
  index_t m() const { return c.rows; }
  index_t n() const { return c.cols; }
  index_t k() const { return a.stored.cols; }
  index_t members() const { return c.stack.members; }
  /// Those that add up to an element of C.
  int products() const { return adds_adjoint ? 2 : 1; }
  index_t terms() const { return k() * products(); }
  Output<T> output() const { return {{alpha, beta}, c, c_structure == Structure::Hermitian}; }

  /// The transpose, conjugated if C is Hermitian.
  Operand<T> adjoint_of(const Operand<T>& factor) const {
    return {factor.stored.transposed(), Structure::General, factor.conjugated != is_hermitian()};
  }
  /// Adds the adjoint of alpha A B to C.
  Matmul adjoint() const {
    return {conjugate_if(is_hermitian(), alpha), adjoint_of(b), adjoint_of(a), T(1), c, c_structure};
  }

  /// The same sums, as those of the transpose of C. A must not be symmetric.
  Matmul transposed() const {
    return {alpha, b.transposed(), a.transposed(), beta, c.transposed(), c_structure, adds_adjoint, is_gram};
  }

  Matmul member(index_t first, index_t count) const {
    return {
        alpha,  a.member(first, count), b.member(first, count), beta, c.member(first, count), c_structure, adds_adjoint,
        is_gram};
  }

  /// Rows [i, i + rows) and columns [j, j + cols) of C, and terms [l, l + terms) of each sum.
  Matmul part(index_t i, index_t rows, index_t j, index_t cols, index_t l, index_t terms) const {
    return {alpha,
            block_of(a, i, l, rows, terms),
            block_of(b, l, j, terms, cols),
            l == 0 ? beta : T(1),
            c.block(i, j, rows, cols),
            i == j ? c_structure : Structure::General,
            i == j && adds_adjoint,
            i == j && is_gram};
  }

 private:
  bool is_hermitian() const { return is_complex<T> && c_structure == Structure::Hermitian; }

  static Operand<T> block_of(const Operand<T>& whole, index_t i, index_t j, index_t rows, index_t cols) {
    if (!whole.is_symmetric() || i == j)
      return {whole.stored.block(i, j, rows, cols), whole.structure, whole.conjugated};
    if ((i > j) == (whole.stored.below > 0))
      return {whole.stored.block(i, j, rows, cols), Structure::General, whole.conjugated};
    return {whole.stored.transposed().block(i, j, rows, cols), Structure::General,
            is_complex<T> && whole.mirror_is_conjugated()};
  }
};

/// Something for each of a product's three matrices.
template <class T>
struct PerOperand {
  T a{};
  T b{};
  T c{};
};

/// The workspace of a block, with what it asked for once for each member. A matrix is null where the block asked for
/// none.
template <class T>
struct Buffers : PerOperand<T*> {
  std::span<std::byte> of_vendor;
};

/// The shares of the workspace, in elements.
template <class T>
inline constexpr PerOperand<index_t> workspace_room{max_workspace_bytes / 2 / bytes_of<T>(1),
                                                    max_workspace_bytes / 4 / bytes_of<T>(1),
                                                    max_workspace_bytes / 4 / bytes_of<T>(1)};

/// A stack of column-major matrices in workspace. Their columns start at a multiple of the block's alignment, which
/// GEMM's widest loads need.
template <class T>
Matrix<T> staged_at(T* buffer, index_t rows, index_t cols, index_t members = 1) {
  /// Padding shorter columns would waste too much.
  constexpr index_t shortest_padded = 64;
  const index_t leading = rows < shortest_padded ? rows : round_up(rows, Lease::alignment / sizeof(T));
  Matrix<T> matrix = full_matrix(buffer, rows, cols, 1, leading);
  matrix.stack = {members, round_up(leading * cols, Lease::alignment)};
  return matrix;
}

template <class T>
index_t staged_size(index_t rows, index_t cols) {
  return staged_at<T>(nullptr, rows, cols).stack.step;
}

/// Copies a factor to `buffer`, with any mirroring and conjugation done. One that the members share is copied once.
template <class Exec, class T>
Operand<T> staged(const char* routine, const Exec& exec, const Operand<T>& factor, T* buffer, bool by_rows = false) {
  const index_t rows = factor.stored.rows;
  const index_t cols = factor.stored.cols;
  Matrix<T> copy = by_rows ? staged_at(buffer, cols, rows).transposed() : staged_at(buffer, rows, cols);
  copy.stack = factor.stored.stack.step == 0 ? Stack{} : Stack{factor.stored.stack.members, copy.stack.step};
  assign(routine, exec, factor, T(0), copy);
  return {copy.as_const()};
}

/// Ends a product whose alpha A B is in workspace.
template <class Exec, class T>
void store_sums(const char* routine, const Exec& exec, const Matmul<T>& p, const Matrix<T>& result) {
  const Operand<T> sums{result.as_const()};
  assign(routine, exec, sums, p.beta, p.c, p.c_structure);
  if (p.adds_adjoint) assign(routine, exec, p.adjoint_of(sums), T(1), p.c, p.c_structure);
}

/// Which of a product's extents to halve.
struct Halving {
  bool m = false;
  bool n = false;
  bool k = false;

  bool any() const { return m || n || k; }
};

/// A triangle splits into square blocks.
template <class T>
Halving kept_square(const Matmul<T>& p, Halving halve) {
  if (p.a.is_symmetric()) halve.m = halve.k = halve.m || halve.k;
  if (p.has_triangle()) halve.m = halve.n = halve.m || halve.n;
  return halve;
}

/// `needed` is the workspace of the product as it stands.
template <class T>
Halving halving_to_fit(const Matmul<T>& p, const PerOperand<index_t>& needed, index_t largest_triangle) {
  constexpr PerOperand<index_t> room = workspace_room<T>;
  constexpr index_t largest_int = std::numeric_limits<int>::max();
  const bool is_symmetric = p.a.is_symmetric();
  Halving halve{.k = p.k() > largest_int};
  if (p.has_triangle() && p.m() > largest_triangle) {
    halve.m = true;
  } else if (needed.a > (is_symmetric && needed.b + needed.c == 0 ? room.a + room.b + room.c : room.a)) {
    (p.m() > p.k() ? halve.m : halve.k) = true;
  } else if (needed.b > room.b) {
    (is_symmetric || p.n() > p.k() ? halve.n : halve.k) = true;
  } else if (needed.c > room.c || p.m() * p.n() > largest_int) {
    (is_symmetric || p.n() > p.m() ? halve.n : halve.m) = true;
  }
  return kept_square(p, halve);
}

/// Calls `visit(part)` for each part of the halved product, in the order in which they must run.
template <class T, class Visit>
// NOLINTNEXTLINE(misc-no-recursion): `visit` may halve again
void for_each_half(const Matmul<T>& p, const Halving& halve, const Visit& visit) {
  const index_t rows[] = {0, halve.m ? half_of(p.m()) : p.m(), p.m()};
  const index_t cols[] = {0, halve.n ? half_of(p.n()) : p.n(), p.n()};
  const index_t terms[] = {0, halve.k ? half_of(p.k()) : p.k(), p.k()};
  for (int number = 0; number < 8; ++number) {
    const int i = number / 4;
    const int j = number / 2 % 2;
    const int l = number % 2;
    if (rows[i] == p.m() || cols[j] == p.n() || terms[l] == p.k() || !p.c.stores(rows[i], cols[j])) continue;
    const auto part_of = [&](const Matmul<T>& whole) {
      return whole.part(rows[i], rows[i + 1] - rows[i], cols[j], cols[j + 1] - cols[j], terms[l],
                        terms[l + 1] - terms[l]);
    };
    visit(part_of(p));
    if (p.adds_adjoint && i != j) visit(part_of(p.adjoint()));
  }
}

template <class T>
Vector<T> column_of(const Matrix<T>& matrix, index_t j) {
  return {&matrix(0, j), {matrix.rows}, {matrix.row.step}};
}

}  // namespace weft::blas::detail
