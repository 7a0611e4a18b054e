#pragma once

// Turns a product of structured or strided matrices into calls of GEMM. It halves the problem until whatever GEMM
// cannot use where it lies fits in workspace: a diagonal block of a mirrored factor or of a triangular result, or a
// block with no unit stride.

#include <limits>
#include <optional>
#include <weft/detail/lease.hpp>

#include "gemm.hpp"
#include "scalars.hpp"

namespace weft::blas::detail {

/// C = alpha A B + beta C. A may be mirrored, or C a triangle.
template <class T>
struct MatrixProduct {
  T alpha;
  Operand<T> a;
  Operand<T> b;
  T beta;
  Matrix<T> c;
  Structure c_structure = Structure::General;

  bool has_triangle() const { return c_structure != Structure::General; }
  index_t m() const { return c.rows; }
  index_t n() const { return c.cols; }
  index_t k() const { return a.stored.cols; }

  /// Rows [i, i + rows) and columns [j, j + cols) of C, and terms [l, l + terms) of each sum.
  MatrixProduct part(index_t i, index_t rows, index_t j, index_t cols, index_t l, index_t terms) const {
    return {alpha,
            block_of(a, i, l, rows, terms),
            block_of(b, l, j, terms, cols),
            l == 0 ? beta : T(1),
            c.block(i, j, rows, cols),
            i == j ? c_structure : Structure::General};
  }

 private:
  static Operand<T> block_of(const Operand<T>& whole, index_t i, index_t j, index_t rows, index_t cols) {
    if (!whole.is_mirrored() || i == j)
      return {whole.stored.block(i, j, rows, cols), whole.structure, whole.conjugated};
    if (whole.stored.holds(i, j)) return {whole.stored.block(i, j, rows, cols), Structure::General, whole.conjugated};
    return {whole.stored.transposed().block(i, j, rows, cols), Structure::General,
            is_complex<T> && whole.mirror_is_conjugated()};
  }
};

/// The matrix as GEMM takes it, if it can.
template <class T>
std::optional<GemmOperand<T>> for_gemm(const Matrix<T>& matrix, bool conjugated = false) {
  const auto leading = [](const Matrix<T>& a) -> index_t {
    const index_t step = a.cols == 1 ? a.rows : a.col.step;
    return (a.row.step == 1 || a.rows == 1) && step >= a.rows && step <= std::numeric_limits<int>::max() ? step : 0;
  };
  if (!conjugated && leading(matrix) != 0) return GemmOperand<T>{matrix.data, leading(matrix), 'N'};
  const index_t transposed = leading(matrix.transposed());
  if (transposed != 0) return GemmOperand<T>{matrix.data, transposed, conjugated ? 'C' : 'T'};
  return std::nullopt;
}

template <class Exec, class T>
class BlockProduct {
 public:
  BlockProduct(const char* routine, const Exec& exec) : m_routine(routine), m_exec(exec) {}

  /// Runs the products in turn. All workspace is leased first, so a failed allocation writes nothing.
  void operator()(std::initializer_list<MatrixProduct<T>> products) const {
    Elements most;
    for (const MatrixProduct<T>& product : products) {
      split(product, [&](const MatrixProduct<T>& /*block*/, const Elements& staged) {
        most = {greatest(most.a, staged.a), greatest(most.b, staged.b), greatest(most.c, staged.c)};
      });
    }
    const Lease lease(m_exec, bytes_of<T>(most.a + most.b + most.c));
    T* workspace = lease.as<T>();
    for (const MatrixProduct<T>& product : products) {
      split(product, [&](const MatrixProduct<T>& block, const Elements& staged) {
        run(block, staged.a != 0 ? workspace : nullptr, staged.b != 0 ? workspace + most.a : nullptr,
            staged.c != 0 ? workspace + most.a + most.b : nullptr);
      });
    }
  }

 private:
  /// Of workspace, for each operand; 0 where GEMM uses it in place.
  struct Elements {
    index_t a = 0;
    index_t b = 0;
    index_t c = 0;
  };

  /// Together 256 MiB.
  static constexpr index_t mebibyte = (index_t{1} << 20) / sizeof(T);
  static constexpr Elements room{128 * mebibyte, 64 * mebibyte, 64 * mebibyte};
  /// GEMM computes both triangles of a diagonal block of C. Smaller blocks waste less, but run at a lower rate.
  static constexpr index_t largest_triangle = 512;

  /// Columns of workspace start at a multiple of the block's alignment, which GEMM's widest loads need.
  static index_t padded(index_t rows) { return rows < 64 ? rows : round_up(rows, Lease::alignment / sizeof(T)); }
  static index_t staged_size(index_t rows, index_t cols) { return round_up(padded(rows) * cols, Lease::alignment); }
  static Matrix<T> staged_at(T* buffer, index_t rows, index_t cols) {
    return full_matrix(buffer, rows, cols, 1, padded(rows));
  }

  /// GEMM writes column-major, so for a row-major C it computes the transposed product.
  static bool is_transposed(const Matrix<T>& c) {
    const auto direct = for_gemm(c);
    return direct && direct->op != 'N';
  }

  static std::optional<GemmOperand<const T>> factor_for_gemm(const Operand<T>& factor, bool transposed) {
    if (factor.is_mirrored()) return std::nullopt;
    return for_gemm(transposed ? factor.stored.transposed() : factor.stored, factor.conjugated);
  }

  static Elements to_stage(const MatrixProduct<T>& p) {
    const bool transposed = !p.has_triangle() && is_transposed(p.c);
    const auto a = factor_for_gemm(p.a, transposed);
    const auto b = factor_for_gemm(p.b, transposed);
    // With a staged A, neither order of the factors leads to atomics.
    const char op_b = b ? b->op : (transposed ? 'T' : 'N');
    const bool atomics =
        is_cuda<Exec> && a && gemm_uses_atomics(p.m(), p.n(), transposed ? op_b : a->op, transposed ? a->op : op_b);
    return {a && !atomics ? 0 : staged_size(p.m(), p.k()), b ? 0 : staged_size(p.k(), p.n()),
            for_gemm(p.c) && !p.has_triangle() ? 0 : staged_size(p.m(), p.n())};
  }

  /// At a multiple of GEMM's tiles where there is room.
  static index_t half_of(index_t extent) { return extent > 256 ? round_up(extent / 2, 128) : extent / 2; }

  template <class Visit>
  static void split(const MatrixProduct<T>& p, const Visit& visit) {  // NOLINT(misc-no-recursion): halves each time
    const index_t m = p.m();
    const index_t n = p.n();
    const index_t k = p.k();
    const Elements staged = to_stage(p);
    const bool mirrored = p.a.is_mirrored();
    const bool result_too_large = staged.c > room.c || m * n > std::numeric_limits<int>::max();

    bool split_m = false;
    bool split_n = false;
    bool split_k = k > std::numeric_limits<int>::max();
    if (p.has_triangle() && m > largest_triangle) {
      split_m = split_n = true;
    } else if (staged.a > (mirrored && staged.b + staged.c == 0 ? room.a + room.b + room.c : room.a)) {
      split_m = mirrored || m > k;
      split_k = mirrored || m <= k;
    } else if (staged.b > room.b) {
      (mirrored || n > k ? split_n : split_k) = true;
    } else if (result_too_large) {
      (mirrored || n > m ? split_n : split_m) = true;
    }
    if (!split_m && !split_n && !split_k) return visit(p, staged);

    const index_t rows[] = {0, split_m ? half_of(m) : m, m};
    const index_t cols[] = {0, split_n ? half_of(n) : n, n};
    const index_t terms[] = {0, split_k ? half_of(k) : k, k};
    for (int part = 0; part < 8; ++part) {
      const int i = part / 4;
      const int j = part / 2 % 2;
      const int l = part % 2;
      if (rows[i] == m || cols[j] == n || terms[l] == k || !p.c.holds(rows[i], cols[j])) continue;
      split(p.part(rows[i], rows[i + 1] - rows[i], cols[j], cols[j + 1] - cols[j], terms[l], terms[l + 1] - terms[l]),
            visit);
    }
  }

  void run(MatrixProduct<T> p, T* for_a, T* for_b, T* for_c) const {
    const auto stage = [&](Operand<T>& factor, T* buffer, bool by_rows) {
      if (buffer == nullptr) return;
      const index_t rows = factor.stored.rows;
      const index_t cols = factor.stored.cols;
      const Matrix<T> copy = by_rows ? staged_at(buffer, cols, rows).transposed() : staged_at(buffer, rows, cols);
      assign(m_routine, m_exec, factor, T(0), copy);
      factor = {copy.as_const()};
    };
    // GEMM is fastest with no transposed factor, and a square can be staged either way in the same room.
    stage(p.a, for_a,
          for_c == nullptr && is_transposed(p.c) && p.m() == p.k() && !gemm_uses_atomics(p.m(), p.n(), 'T', 'N'));
    stage(p.b, for_b, false);
    const Matrix<T> result = for_c == nullptr ? p.c : staged_at(for_c, p.m(), p.n());
    const T beta = for_c == nullptr ? p.beta : T(0);
    if (is_transposed(result)) {
      gemm(m_exec, p.n(), p.m(), p.k(), p.alpha, factor_for_gemm(p.b, true).value(), factor_for_gemm(p.a, true).value(),
           beta, for_gemm(result.transposed()).value());
    } else {
      gemm(m_exec, p.m(), p.n(), p.k(), p.alpha, factor_for_gemm(p.a, false).value(),
           factor_for_gemm(p.b, false).value(), beta, for_gemm(result).value());
    }
    if (for_c != nullptr) {
      assign(m_routine, m_exec, Operand<T>{result.as_const()}, p.beta, p.c, p.c_structure);
    }
  }

  const char* m_routine;
  const Exec& m_exec;
};

}  // namespace weft::blas::detail
