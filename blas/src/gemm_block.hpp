#pragma once

// One block of a product as one call of GEMM. What GEMM cannot use where it lies goes through workspace: a mirrored
// factor, a triangular result, or a block with no unit stride.

#include <optional>

#include "gemm.hpp"
#include "matrix_product.hpp"

namespace weft::blas::detail {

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
class GemmBlock {
 public:
  explicit GemmBlock(const MatrixProduct<T>& product) : m_product(product) {}

  /// GEMM computes both triangles of a diagonal block of C. Smaller blocks waste less, but run at a lower rate. In a
  /// rank-2k update nothing is wasted, since the other triangle is the adjoint's.
  index_t largest_triangle() const { return m_product.adds_adjoint ? 2048 : is_gpu<Exec> ? 512 : 256; }

  /// In elements; 0 where GEMM uses the operand in place.
  PerOperand<index_t> workspace() const {
    const MatrixProduct<T>& p = m_product;
    const bool transposed = !p.has_triangle() && is_transposed(p.c);
    const auto a = factor_for_gemm(p.a, transposed);
    const auto b = factor_for_gemm(p.b, transposed);
    // With a staged A, neither order of the factors leads to atomics.
    const char op_b = b ? b->op : (transposed ? 'T' : 'N');
    const bool atomics =
        is_cuda<Exec> && a && gemm_uses_atomics(p.m(), p.n(), transposed ? op_b : a->op, transposed ? a->op : op_b);
    return {a && !atomics ? 0 : staged_size<T>(p.m(), p.k()), b ? 0 : staged_size<T>(p.k(), p.n()),
            for_gemm(p.c) && !p.has_triangle() ? 0 : staged_size<T>(p.m(), p.n())};
  }

  /// A buffer is null where `workspace()` asks for none.
  void run(const char* routine, const Exec& exec, const PerOperand<T*>& buffer) const {
    const MatrixProduct<T>& p = m_product;
    const Region region(region_label(routine, has_vendor_gemm<Exec>() ? "vendor gemm" : "slow gemm of KokkosKernels"));
    // GEMM is fastest with no transposed factor, and a square can be staged either way in the same room.
    const bool a_by_rows =
        buffer.c == nullptr && is_transposed(p.c) && p.m() == p.k() && !gemm_uses_atomics(p.m(), p.n(), 'T', 'N');
    const Operand<T> a = buffer.a == nullptr ? p.a : staged(routine, exec, p.a, buffer.a, a_by_rows);
    const Operand<T> b = buffer.b == nullptr ? p.b : staged(routine, exec, p.b, buffer.b);
    const Matrix<T> result = buffer.c == nullptr ? p.c : staged_at(buffer.c, p.m(), p.n());
    const T beta = buffer.c == nullptr ? p.beta : T(0);
    if (is_transposed(result)) {
      gemm(exec, p.n(), p.m(), p.k(), p.alpha, factor_for_gemm(b, true).value(), factor_for_gemm(a, true).value(), beta,
           for_gemm(result.transposed()).value());
    } else {
      gemm(exec, p.m(), p.n(), p.k(), p.alpha, factor_for_gemm(a, false).value(), factor_for_gemm(b, false).value(),
           beta, for_gemm(result).value());
    }
    if (buffer.c == nullptr) return;
    const Operand<T> sums{result.as_const()};
    assign(routine, exec, sums, p.beta, p.c, p.c_structure);
    if (p.adds_adjoint) assign(routine, exec, p.adjoint_of(sums), T(1), p.c, p.c_structure);
  }

 private:
  /// GEMM writes column-major, so for a row-major C it computes the transposed product.
  static bool is_transposed(const Matrix<T>& c) {
    const auto direct = for_gemm(c);
    return direct && direct->op != 'N';
  }

  static std::optional<GemmOperand<const T>> factor_for_gemm(const Operand<T>& factor, bool transposed) {
    if (factor.is_mirrored()) return std::nullopt;
    return for_gemm(transposed ? factor.stored.transposed() : factor.stored, factor.conjugated);
  }

  const MatrixProduct<T>& m_product;
};

}  // namespace weft::blas::detail
