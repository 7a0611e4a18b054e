#pragma once

// Forward substitution on the GPU in one kernel. A team takes a block of rows and a few columns, subtracts each earlier
// block's share as soon as that block is solved, and then solves its own.

#include <Kokkos_BitManipulation.hpp>
#include <weft/detail/exec/lease.hpp>

#include "blas/src/gpu/row_block.hpp"

namespace weft::blas::detail {

/// Passes a number to teams that wait for it. It is its own flag, which spares a second trip to the L2 cache.
template <class Real>
class Mailbox {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  /// A NaN, as is the one that is sent in its place.
  static constexpr Bits empty = ~Bits{0};

 public:
  KOKKOS_FUNCTION void clear() { m_bits = empty; }
  KOKKOS_FORCEINLINE_FUNCTION void send(Real value) {
    publish(&m_bits, Kokkos::min(Kokkos::Experimental::bit_cast_builtin<Bits>(value), Bits{empty - 1}));
  }
  KOKKOS_FORCEINLINE_FUNCTION bool receive(Real& value) const {
    const Bits bits = load_published(&m_bits);
    value = Kokkos::Experimental::bit_cast_builtin<Real>(bits);
    return bits != empty;
  }

 private:
  Bits m_bits;
};

template <class T>
struct SolveMail {
  using Box = Mailbox<typename RealOf<T>::type>;
  static constexpr int parts = parts_of<T>;
  Box* boxes;
  int* started;  // counts the tickets

  KOKKOS_FUNCTION void operator()(index_t box) const {
    boxes[box].clear();
    if (box == 0) *started = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void send(index_t place, const T& value) const {
    boxes[place * parts].send(Kokkos::real(value));
    if constexpr (is_complex<T>) boxes[place * parts + 1].send(value.imag());
  }
  KOKKOS_FORCEINLINE_FUNCTION bool receive(index_t place, T& value) const {
    if constexpr (is_complex<T>) {
      const bool has_real = boxes[place * parts].receive(value.real());
      return boxes[place * parts + 1].receive(value.imag()) && has_real;
    } else {
      return boxes[place].receive(value);
    }
  }
};

template <class T, int Columns>
struct SolveBlocks {
  using Rows = RowBlock<T, Columns>;
  struct Scratch {
    DiagonalBlock<T> block;
    typename Rows::Scratch rows;
    int ticket;
  };

  Triangular<T> t;  // lower
  Divisor groups;   // of columns, in all members
  Divisor members;
  SolveMail<T> mail;

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& scratch = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const std::uint32_t number =
        mail.started == nullptr ? team.league_rank() : team.take_ticket(mail.started, scratch.ticket);
    const auto own = static_cast<int>(groups.quotient(number));
    const index_t top = index_t{own} * block_order;
    const auto place_in_mail = [&](int block) {
      return (index_t{block} * groups.value() + groups.remainder(number)) * Rows::inputs;
    };

    const std::uint32_t member = members.remainder(groups.remainder(number));
    const Matrix<T> b = t.b.member(member);

    // A warp solves each column.
    const int c = rank / warp_size;
    const int lane = rank % warp_size;
    const index_t j = index_t{members.quotient(groups.remainder(number))} * Columns + c;
    const auto is_inside = [&](int r) {
      return c < Columns && j < t.b.cols && top + (r * warp_size + lane) < t.b.rows;
    };
    T given[block_order / warp_size];
    WEFT_UNROLL
    for (int r = 0; r < block_order / warp_size; ++r)
      given[r] = is_inside(r) ? scaled(t.alpha, b(top + (r * warp_size + lane), j)) : T(0);
    scratch.block.template load<team_size>(t.a.member(member), top, rank);

    Rows rows(t.a, member, top, rank);
    WEFT_UNROLL_BY(1)
    for (auto earlier = static_cast<int>(t.a.stored.first_col(top) / block_order); earlier < own; ++earlier) {
      rows.template load<true>(index_t{earlier} * block_order);
      auto& input = scratch.rows.input[earlier % 2];
      if (rank < Rows::inputs)
        input[rank / Columns][rank % Columns] = -await(team.sub_group(), place_in_mail(earlier) + rank, own - earlier);
      team.team_barrier();
      rows.add(input);
    }
    rows.share(scratch.rows);
    team.team_barrier();
    if (c >= Columns) return;

    T solution[block_order / warp_size][1];
    scratch.block.template solve<warp_size, 1>(solution, team.sub_group(), [&](auto& values) {
      WEFT_UNROLL
      for (int r = 0; r < block_order / warp_size; ++r)
        values[r][0] = given[r] + scratch.rows.total(r * warp_size + lane, c);
    });
    WEFT_UNROLL
    for (int r = 0; r < block_order / warp_size; ++r) {
      const int row = r * warp_size + lane;
      if (top + block_order < t.b.rows) mail.send(place_in_mail(own) + row * Columns + c, solution[r][0]);
      if (is_inside(r)) b(top + row, j) = solution[r][0];
    }
  }

 private:
  /// The further its turn, the more rarely a team asks. Otherwise all would queue at one slice of the cache. A warp
  /// waits as a whole: nvcc 13.0 can let it pass the next barrier while some of its lanes sleep.
  KOKKOS_FORCEINLINE_FUNCTION T await(SubGroup sub_group, index_t place, int blocks_to_go) const {
    constexpr int nanoseconds_for_block = 100;
    constexpr int max_blocks = 16;
    T value;
    while (sub_group.any(!mail.receive(place, value))) {
      if (blocks_to_go > 1) sleep_nanoseconds(nanoseconds_for_block * Kokkos::min(blocks_to_go, +max_blocks));
    }
    return value;
  }
};

/// The workspace of a member, in elements: a mailbox for each unknown that another block needs, and one for the count.
template <int Columns, class T>
index_t mail_size(const Matrix<T>& b) {
  const index_t unknowns = (b.rows - 1) / block_order * block_order * round_up(b.cols, Columns);
  return unknowns == 0 ? 0 : unknowns + 1;
}

template <int Columns, class Exec, class T>
void solve_by_blocks(const Exec& exec, const Triangular<T>& t, T* workspace) {
  using Mail = SolveMail<T>;
  Mail mail{};
  if (const index_t size = t.b.stack.members * mail_size<Columns>(t.b); size != 0) {
    mail = {reinterpret_cast<typename Mail::Box*>(workspace), reinterpret_cast<int*>(workspace + size - 1)};
    for_each_index("weft::blas::solve::clear", exec, (size - 1) * Mail::parts, mail);
  }
  const index_t groups = t.b.stack.members * ceil_div(t.b.cols, Columns);
  launch_teams<RowBlock<T, Columns>::occupancy>(
      "weft::blas::solve::blocks", exec, ceil_div(t.b.rows, block_order) * groups,
      SolveBlocks<T, Columns>{as_lower(t), Divisor(groups), Divisor(t.b.stack.members), mail});
}

}  // namespace weft::blas::detail
