#pragma once

// One block of a product as one call of GEMM. What GEMM cannot use where it lies goes through workspace: a symmetric
// factor, a triangular result, a packed block, or one with no unit stride.

#include <optional>
#include <weft/blas/detail/generic/matvec.hpp>
#include <weft/detail/base/aligned_vector.hpp>

#include "blas/src/generic/tiled_gemm.hpp"
#include "blas/src/vendor/gemm.hpp"

namespace weft::blas::detail {

/// Where a vendor's workspace must start.
inline constexpr index_t vendor_alignment = 256;

/// The matrix as GEMM takes it, if it can.
template <class T>
std::optional<GemmOperand<T>> for_gemm(const Matrix<T>& matrix, bool conjugated = false) {
  if (matrix.is_packed()) return std::nullopt;
  const auto leading = [](const Matrix<T>& a) -> index_t {
    const index_t step = a.cols == 1 ? a.rows : a.col.step;
    return (a.row.step == 1 || a.rows == 1) && step >= a.rows && step <= std::numeric_limits<int>::max() ? step : 0;
  };
  if (!conjugated && leading(matrix) != 0) return GemmOperand<T>{matrix.data, leading(matrix), 'N', matrix.stack.step};
  const index_t transposed = leading(matrix.transposed());
  if (transposed != 0) return GemmOperand<T>{matrix.data, transposed, conjugated ? 'C' : 'T', matrix.stack.step};
  return std::nullopt;
}

template <class T>
struct ColumnOfOperand {
  const Operand<T>& b;
  index_t j;
  KOKKOS_FUNCTION T operator()(index_t i) const { return b(i, j); }
};

template <class T>
struct StoreInColumn {
  const Output<T>& out;
  index_t j;
  KOKKOS_FUNCTION void operator()(index_t i, const T& sum) const { out.store(i, j, sum); }
};

template <class Exec, class T>
class GemmBlock {
 public:
  explicit GemmBlock(const Matmul<T>& matmul) : m_matmul(matmul) {}

  /// GEMM computes both triangles of a diagonal block of C. Smaller blocks waste less, but run at a lower rate. In a
  /// rank-2k update nothing is wasted, since the other triangle is the adjoint's.
  index_t largest_triangle() const {
    constexpr index_t with_waste = is_host<Exec> ? 256 : 512;
    constexpr index_t without_waste = 2048;
    return m_matmul.adds_adjoint ? without_waste : with_waste;
  }

  /// Does all that may fail, before anything is written. Returns the workspace that the vendor would like, in bytes.
  static index_t prepare([[maybe_unused]] const char* routine, [[maybe_unused]] const Exec& exec) {
    if constexpr (!is_host<Exec> && calls_vendor<Exec>) {
      return prepare_device_gemm(exec);
    } else {
      if constexpr (!is_host<Exec> && reaches_vendor<Exec>) {
        require(
            device_number(exec) == device_number(Exec()), routine,
            "KokkosKernels has one handle of the vendor's library, which serves only the default instance's device");
      }
      return 0;
    }
  }

  /// In elements; 0 where GEMM uses the operand in place.
  PerOperand<index_t> workspace() const {
    const Matmul<T>& p = m_matmul;
    const bool transposed = !p.has_triangle() && is_transposed(p.c);
    const auto a = factor_for_gemm(p.a, transposed);
    const auto b = factor_for_gemm(p.b, transposed);
    // With a staged A, neither order of the factors leads to atomics.
    const char op_b = b ? b->op : (transposed ? 'T' : 'N');
    const bool atomics =
        a && gemm_uses_atomics<Exec>(p.m(), p.n(), transposed ? op_b : a->op, transposed ? a->op : op_b);
    const index_t size_of_b = !b ? staged_size<T>(p.k(), p.n()) : repays_aligning() ? staged_size<T>(p.n(), p.k()) : 0;
    return {a && !atomics ? 0 : staged_size<T>(p.m(), p.k()), size_of_b,
            for_gemm(p.c) && !p.has_triangle() ? 0 : staged_size<T>(p.m(), p.n())};
  }

  void run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
    const Matmul<T>& p = m_matmul;
    // GEMM is fastest with no transposed factor, and a square can be staged either way in the same room.
    const bool a_by_rows =
        buffer.c == nullptr && is_transposed(p.c) && p.m() == p.k() && !gemm_uses_atomics<Exec>(p.m(), p.n(), 'T', 'N');
    const Operand<T> a = buffer.a == nullptr ? p.a : staged(routine, exec, p.a, buffer.a, a_by_rows);
    const Operand<T> b = buffer.b == nullptr ? p.b : staged(routine, exec, p.b, buffer.b, repays_aligning());
    const Matrix<T> result = buffer.c == nullptr ? p.c : staged_at(buffer.c, p.m(), p.n(), p.members());
    const T beta = buffer.c == nullptr ? p.beta : T(0);
    if (is_transposed(result)) {
      multiply(exec, b.transposed(), a.transposed(), {{p.alpha, beta}, result.transposed()}, buffer.of_vendor);
    } else {
      multiply(exec, a, b, {{p.alpha, beta}, result}, buffer.of_vendor);
    }
    if (buffer.c != nullptr) store_sums(routine, exec, p, result);
  }

 private:
  /// A device's GEMM is slower on a B whose lines start inside sectors. It likes a copy by rows best.
  bool repays_aligning() const {
    constexpr index_t sector_bytes = 32;
    constexpr index_t min_real_rows = 2048;
    const Matmul<T>& p = m_matmul;
    if (is_host<Exec> || !calls_vendor<Exec> || !p.a.is_symmetric() || p.m() * parts_of<T> < min_real_rows)
      return false;
    const auto b = factor_for_gemm(p.b, is_transposed(p.c));
    const bool has_room =
        staged_size<T>(p.m(), p.k()) <= workspace_room<T>.a && staged_size<T>(p.n(), p.k()) <= workspace_room<T>.b;
    /// Complex doubles lose a third, and only that repays more halving.
    constexpr bool loses_most = sizeof(T) == 16;
    return b && (has_room || loses_most) &&
           (misalignment(b->data, sector_bytes) != 0 || bytes_of<T>(b->leading) % sector_bytes != 0);
  }

  /// Of operands that GEMM takes as they lie.
  static void multiply(const Exec& exec, const Operand<T>& a, const Operand<T>& b, const Output<T>& out,
                       [[maybe_unused]] std::span<std::byte> workspace) {
    const Gemm<T> gemm{out.c.rows,
                       out.c.cols,
                       a.stored.cols,
                       out.scaling.alpha,
                       factor_for_gemm(a, false).value(),
                       factor_for_gemm(b, false).value(),
                       out.scaling.beta,
                       for_gemm(out.c).value(),
                       out.c.stack.members};
    if constexpr (calls_vendor<Exec> && is_host<Exec>) {
      host_tasks("weft::blas::gemm", exec, 1, [&](index_t /*only*/) { host_gemm(gemm); });
    } else if constexpr (calls_vendor<Exec>) {
      device_gemm(exec, gemm, workspace);
    } else if constexpr (is_host<Exec>) {
      if (is_nested(exec)) return multiply_alone(a, b, out);
      { const InstanceLock waits(mutex_of(exec)); }  // KokkosKernels may launch, so the lock cannot be kept
      kokkos_gemm(exec, gemm);
    } else if constexpr (!reaches_vendor<Exec>) {
      tiled_gemm(exec, a, b, out);
    } else {
      const OutsideCapture outside;
      for (Gemm<T> one = gemm; one.members > 0; --one.members) {
        kokkos_gemm(exec, one);
        one.a.data += one.a.member_step, one.b.data += one.b.member_step, one.c.data += one.c.member_step;
      }
    }
  }

  /// Inside a parallel region, where a launch or an event of KokkosKernels would hang. It is no `Product`, of which the
  /// linker might take a user's copy, compiled without this file's care for the floating-point flags.
  static void multiply_alone(const Operand<T>& a, const Operand<T>& b, const Output<T>& out) {
    for (index_t j = 0; j < out.c.cols; ++j) {
      multiply_block(Sequential{}, a, {0, out.c.rows}, {0, a.stored.cols}, ColumnOfOperand<T>{b, j},
                     StoreInColumn<T>{out, j});
    }
  }

  /// GEMM writes column-major, so for a row-major C it computes the transposed product.
  static bool is_transposed(const Matrix<T>& c) {
    const auto direct = for_gemm(c);
    return direct && direct->op != 'N';
  }

  static std::optional<GemmOperand<const T>> factor_for_gemm(const Operand<T>& factor, bool transposed) {
    if (factor.is_symmetric()) return std::nullopt;
    return for_gemm(transposed ? factor.stored.transposed() : factor.stored, factor.conjugated);
  }

  const Matmul<T>& m_matmul;
};

}  // namespace weft::blas::detail
