#pragma once

// A thread group of a few threads holds a square block in its registers, a row to a thread, and trades values through
// scratch. Where the members of a batch interleave, a thread group has one thread in each of several warps. Otherwise
// its threads are neighbours. Either way a warp's loads are whole.

#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/exec/device_teams.hpp>
#include "blas/src/device/member_matrix.hpp"

namespace weft::blas::detail {

/// Divides the pieces of a batch among thread groups.
struct GroupPlan {
  BatchPlan batch;
  PieceOrder order;
  /// The binary logarithm of the thread groups whose threads alternate.
  int interleaved_bits;

  /// Whether a piece's number has 31 bits.
  static bool fits(const BatchPlan& plan, index_t rows, index_t cols) {
    return cols > 0 && round_up(plan.size, barrier_threads) < (Divisor::limit - team_size) / (rows * cols);
  }

  /// A member has `rows` by `cols` pieces, and `together` members take each in turn, or more if they interleave.
  GroupPlan(const BatchPlan& plan, index_t rows, index_t cols, int together = 1)
      : batch(plan),
        order{Divisor(plan.interleaves ? min(plan.size, warp_size) : together), Divisor(rows), Divisor(cols), true,
              plan.size},
        interleaved_bits(plan.interleaves ? std::countr_zero(unsigned{warp_size}) : 0) {}
};

template <class Scalar, int Order>
class BlockGroup {
 public:
  using Line = Kokkos::Array<Scalar, Order>;
  static constexpr int in_team = team_size / Order;
  static constexpr int spare = vector_access_bytes / sizeof(Scalar);

  /// By columns. Neighbouring columns, and neighbouring thread groups' tiles, start in other banks.
  struct alignas(vector_access_bytes) Tile {
    Scalar column[Order][Order + (Order > spare ? spare : 0)];
    Scalar padding[spare];
  };

  int number;  // in the team
  int rank;

  KOKKOS_FORCEINLINE_FUNCTION BlockGroup(const DeviceTeam& team, int interleaved_bits, Tile* tiles)
      : m_team(team), m_span(Order << interleaved_bits) {
    const unsigned across = static_cast<unsigned>(team.team_rank()) >> interleaved_bits;
    number = static_cast<int>(across / Order << interleaved_bits) + (team.team_rank() & ((1 << interleaved_bits) - 1));
    rank = static_cast<int>(across % Order);
    m_tile = tiles + number;
  }

  /// All thread groups of a team must meet the same barriers.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { barrier_among(m_team, m_span); }

  /// Calls `visit(rank, value)` with each thread's `own`. The threads must be neighbours.
  template <class Value, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_thread(Value own, const Visit& visit) const {
    for_each_neighbour<Order>(m_team, own, m_tile, visit);
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar* column(int c) const { return m_tile->column[c]; }

  /// Puts the block in the tile.
  KOKKOS_FORCEINLINE_FUNCTION void share(const Line& row) const {
    barrier();
    WEFT_UNROLL
    for (int c = 0; c < Order; ++c) column(c)[rank] = row[c];
    barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION Line read_column(int c) const {
    constexpr std::size_t alignment =
        min(vector_access_bytes, sizeof(Scalar) * Order);  // Clang crashes on a call there
    const auto* from = static_cast<const Scalar*>(__builtin_assume_aligned(column(c), alignment));
    Line line;
    WEFT_UNROLL
    for (int r = 0; r < Order; ++r) line[r] = from[r];
    return line;
  }

  KOKKOS_FORCEINLINE_FUNCTION Line transposed(const Line& row) const {
    share(row);
    return read_column(rank);
  }

  /// Starts to load the block from (i, j) on, with zeros for what is not stored. `finish` gives this thread's row.
  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION Line start(const MemberMatrix<Element>& a, Element* first, int i, int j) const {
    Line line;
    a.template for_each_in_line<Order>(
        first, (a.is_transposed ? j : i) + rank, a.is_transposed ? i : j,
        [&](int c, bool is_stored, const Scalar* at) { line[c] = is_stored ? *at : Scalar(0); });
    return line;
  }

  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const MemberMatrix<Element>& a, Line& line) const {
    if (a.is_transposed) line = transposed(line);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const MemberMatrix<Scalar>& a, Scalar* first, int i, int j, Line line,
                                         bool is_idle) const {
    finish(a, line);
    if (is_idle) return;
    a.template for_each_in_line<Order>(first, (a.is_transposed ? j : i) + rank, a.is_transposed ? i : j,
                                       [&](int c, bool is_stored, Scalar* at) {
                                         if (is_stored) *at = line[c];
                                       });
  }

  /// The first column of the first block that rows from `i` on hold, and the end of their columns.
  KOKKOS_FORCEINLINE_FUNCTION static int first_block(const Shape& held, int i) {
    return Kokkos::max(0, i - held.below) & -Order;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int end_of_blocks(const Shape& held, int i) {
    return Kokkos::min(held.cols, i + Order + held.above);
  }

 private:
  const DeviceTeam& m_team;
  int m_span;  // of its threads in the team
  Tile* m_tile;
};

/// A thread group past the last piece repeats the last member's, and stores nothing.
struct GroupPiece : PieceOrder::Place {
  bool is_idle;

  KOKKOS_FORCEINLINE_FUNCTION GroupPiece(const PieceOrder& order, std::uint32_t number)
      : PieceOrder::Place(order(number)), is_idle(member >= order.members) {
    if (is_idle) member = order.members - 1;
  }
};

/// Calls `run` with the order of blocks that suits so many rows or diagonals.
template <class Run>
void with_block_order(index_t extent, const Run& run) {
  extent <= 4 ? run(constant<4>) : run(constant<8>);
}

}  // namespace weft::blas::detail
