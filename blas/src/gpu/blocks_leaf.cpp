// A product with any structural zeros and a few columns for each team.

#include "blas/src/gpu/leaf.hpp"
#include "blas/src/gpu/solve.hpp"

#include "blas/src/generic/instantiate.hpp"

namespace weft::blas::detail {

/// B and C are apart.
template <class T>
struct MultiplyBlocks {
  static constexpr int columns = columns_for_team<T>;
  using Rows = RowBlock<T, columns>;
  using Scratch = typename Rows::Scratch;

  Operand<T> a;
  Matrix<const T> b;
  Output<T> out;
  Divisor groups;  // of columns
  Divisor members;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const std::uint32_t number = members.quotient(team.league_rank());
    const std::uint32_t member = members.remainder(team.league_rank());
    // The longest rows start first.
    const index_t from_start = groups.quotient(number);
    const index_t blocks = ceil_div(out.c.rows, block_order);
    const index_t top = (a.stored.below > a.stored.above ? blocks - 1 - from_start : from_start) * block_order;
    const index_t reach = max(a.stored.below, a.stored.above);
    const index_t first = max(0, top - (a.is_symmetric() ? reach : a.stored.below));
    const index_t end = min(b.rows, top + block_order + (a.is_symmetric() ? reach : a.stored.above));
    const int row = rank / columns;
    const int c = rank % columns;
    const index_t j = index_t{groups.remainder(number)} * columns + c;
    const bool has_column = rank < Rows::inputs && j < b.cols;

    Rows rows(a, member, top, rank);
    int parity = 0;
    WEFT_UNROLL_BY(1)
    for (index_t left = first; left < end; left += block_order, parity ^= 1) {
      const T input = has_column && left + row < end ? b.member(member)(left + row, j) : T(0);
      rows.template load<false>(left);
      if (rank < Rows::inputs) scratch.input[parity][row][c] = input;
      team.team_barrier();
      rows.add(scratch.input[parity]);
    }
    rows.share(scratch);
    team.team_barrier();
    if (has_column && top + row < out.c.rows) out.member(member).store(top + row, j, scratch.total(row, c));
  }
};

template <class Exec, class T>
void multiply_by_blocks(const Exec& exec, const Operand<T>& a, const Matrix<const T>& b, const Output<T>& out) {
  using Kernel = MultiplyBlocks<T>;
  const index_t groups = ceil_div(b.cols, Kernel::columns);
  launch_teams<Kernel::Rows::occupancy>("weft::blas::leaf::blocks", exec,
                                        ceil_div(out.c.rows, block_order) * groups * out.c.stack.members,
                                        Kernel{a, b, out, Divisor(groups), Divisor(out.c.stack.members)});
}

template <class T>
PerOperand<index_t> BlocksLeaf<T>::workspace() const {
  if (!p.is_in_place() || p.m() <= block_order) return {};
  return {.b = action == Action::Solve ? mail_size<columns_for_team<T>>(p.c) : staged_size<T>(p.m(), p.n())};
}

template <class T>
void BlocksLeaf<T>::run(const char* routine, const Device& exec, const Buffers<T>& buffer) const {
  if (action == Action::Solve)
    return solve_by_blocks<columns_for_team<T>>(exec, Triangular<T>{action, p.alpha, p.a, p.c}, buffer.b);
  const Operand<T> b = buffer.b == nullptr ? p.b : staged(routine, exec, p.b, buffer.b);
  multiply_by_blocks(exec, p.a, b.stored, p.output());
}

#define WEFT_INSTANTIATE(T) template struct BlocksLeaf<T>;
WEFT_FOR_EACH_SCALAR(WEFT_ON_NO_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail
