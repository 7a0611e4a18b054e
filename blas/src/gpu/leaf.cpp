#include "gpu/leaf.hpp"

#include "gpu/band_columns.hpp"
#include "gpu/many_columns.hpp"
#include "gpu/multiply_blocks.hpp"
#include "gpu/solve.hpp"

namespace weft::blas::detail {

template <class Exec, class T>
Leaf<OnGpu, Exec, T>::Leaf(const Exec& exec, const Matmul<T>& matmul, Action action)
    : m_matmul(matmul), m_action(action) {
  /// With more for each multiprocessor, a team's start costs more than the launches that halving needs.
  constexpr index_t groups_for_multiprocessor = 3;
  /// With more products of blocks for each, GEMM repays its launch.
  constexpr index_t products_for_multiprocessor = 64;
  const Matrix<const T>& a = matmul.a.stored;
  const index_t multiprocessors = limits_of(exec).multiprocessors;
  const index_t groups = ceil_div(matmul.n(), columns_for_team<T>);
  const bool has_many_columns = groups > groups_for_multiprocessor * multiprocessors;
  const bool is_one_block = greatest(a.rows, a.cols) <= block_order;
  const index_t products = ceil_div(a.rows, block_order) * (ceil_div(a.diagonals(), block_order) + 1) / 2 * groups;
  const bool is_narrow = a.diagonals() <= block_order;

  if ((is_in_place() || matmul.a.is_mirrored()) && taps_of(matmul.a) <= most_taps && !matmul.c.is_packed() &&
      (has_many_columns || (action == Action::Solve && !is_one_block))) {
    m_kernel = Kernel::Band;
  } else if (has_many_columns && is_in_place() && is_one_block) {
    m_kernel = Kernel::Columns;
  } else if (is_one_block || groups == 1 || (is_narrow && !is_in_place()) ||
             (!has_many_columns && (is_narrow || products <= products_for_multiprocessor * multiprocessors))) {
    m_kernel = Kernel::Blocks;
  }
  if (workspace().b > workspace_room<T>.b) m_kernel = Kernel::None;
}

template <class Exec, class T>
PerOperand<index_t> Leaf<OnGpu, Exec, T>::workspace() const {
  const Matmul<T>& p = m_matmul;
  if (m_kernel == Kernel::Band) return {.b = band_rows_size(p.a)};
  if (m_kernel != Kernel::Blocks || !is_in_place() || p.m() <= block_order) return {};
  return {.b = m_action == Action::Solve ? mail_size<columns_for_team<T>>(p.c) : staged_size<T>(p.m(), p.n())};
}

template <class Exec, class T>
void Leaf<OnGpu, Exec, T>::run(const char* routine, const Exec& exec, const Buffers<T>& buffer) const {
  const Matmul<T>& p = m_matmul;
  const Triangular<T> t{m_action, p.alpha, p.a, p.c};
  const bool solves = m_action == Action::Solve;
  if (m_kernel == Kernel::Band) {
    const Region region(exec, routine, "band");
    return solves ? apply_band<Action::Solve>(exec, p, buffer.b) : apply_band<Action::Multiply>(exec, p, buffer.b);
  }
  if (m_kernel == Kernel::Columns) {
    const Region region(exec, routine, "columns");
    return solves ? apply_to_many_columns<Action::Solve>(exec, t) : apply_to_many_columns<Action::Multiply>(exec, t);
  }
  const Region region(exec, routine, "blocks");
  if (solves) return solve_by_blocks<columns_for_team<T>>(exec, t, buffer.b);
  const Operand<T> b = buffer.b == nullptr ? p.b : staged(routine, exec, p.b, buffer.b);
  multiply_by_blocks(exec, p.a, b.stored, p.output());
}

template class Leaf<OnGpu, Device, float>;
template class Leaf<OnGpu, Device, double>;
template class Leaf<OnGpu, Device, Kokkos::complex<float>>;
template class Leaf<OnGpu, Device, Kokkos::complex<double>>;

}  // namespace weft::blas::detail
