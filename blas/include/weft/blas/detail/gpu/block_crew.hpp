#pragma once

// A crew of a few threads holds a square block in its registers, a row to a thread, and trades values through scratch.
// Where the members of a batch interleave, a crew has one thread in each of several warps. Otherwise its threads are
// neighbours. Either way a warp's loads are whole.

#include <weft/blas/detail/gpu/member_matrix.hpp>
#include <weft/detail/base/packet.hpp>
#include <weft/detail/gpu/launch.hpp>

namespace weft::blas::detail {

/// Divides the pieces of a batch among crews.
struct CrewPlan {
  BatchPlan batch;
  PieceOrder order;
  /// The binary logarithm of the crews whose threads alternate.
  int abreast_bits;

  /// Whether a piece's number has 31 bits.
  static bool fits(const BatchPlan& plan, index_t rows, index_t cols) {
    return cols > 0 && round_up(plan.size, warp_size) < (Divisor::limit - team_size) / (rows * cols);
  }

  /// A member has `rows` by `cols` pieces, and `together` members take each in turn, or more if they interleave.
  CrewPlan(const BatchPlan& plan, index_t rows, index_t cols, int together = 1)
      : batch(plan),
        order{Divisor(plan.interleaves ? least(plan.size, warp_size) : together), Divisor(rows), Divisor(cols), true,
              plan.size},
        abreast_bits(plan.interleaves ? std::countr_zero(unsigned{warp_size}) : 0) {}
};

template <class Scalar, int Order>
class BlockCrew {
 public:
  using Line = Kokkos::Array<Scalar, Order>;
  static constexpr int in_team = team_size / Order;
  static constexpr int spare = packet_bytes / sizeof(Scalar);

  /// By columns. Neighbouring columns, and neighbouring crews' tiles, start in other banks.
  struct alignas(packet_bytes) Tile {
    Scalar column[Order][Order + (Order > spare ? spare : 0)];
    Scalar padding[spare];
  };

  int number;  // in the team
  int rank;

  KOKKOS_FORCEINLINE_FUNCTION BlockCrew(const GpuTeam& team, int abreast_bits, Tile* tiles)
      : m_team(team), m_spans_warps(Order << abreast_bits > warp_size) {
    const unsigned across = static_cast<unsigned>(team.team_rank()) >> abreast_bits;
    number = static_cast<int>(across / Order << abreast_bits) + (team.team_rank() & ((1 << abreast_bits) - 1));
    rank = static_cast<int>(across % Order);
    m_tile = tiles + number;
  }

  /// All crews of a team must meet the same barriers.
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { m_spans_warps ? m_team.team_barrier() : warp_barrier(); }

  KOKKOS_FORCEINLINE_FUNCTION Scalar* column(int c) const { return m_tile->column[c]; }

  /// Puts the block in the tile.
  KOKKOS_FORCEINLINE_FUNCTION void share(const Line& row) const {
    barrier();
    WEFT_UNROLL
    for (int c = 0; c < Order; ++c) column(c)[rank] = row[c];
    barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION Line read_column(int c) const {
    const auto* from =
        static_cast<const Scalar*>(__builtin_assume_aligned(column(c), least(packet_bytes, sizeof(Scalar) * Order)));
    Line line;
    WEFT_UNROLL
    for (int r = 0; r < Order; ++r) line[r] = from[r];
    return line;
  }

  KOKKOS_FORCEINLINE_FUNCTION Line transposed(const Line& row) const {
    share(row);
    return read_column(rank);
  }

  /// Starts to load the block from (i, j) on, with zeros for what is not held. `finish` gives this thread's row.
  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION Line start(const MemberMatrix<Element>& a, Element* first, int i, int j) const {
    Line line;
    a.template for_each_in_line<Order>(
        first, (a.is_turned ? j : i) + rank, a.is_turned ? i : j,
        [&](int c, bool is_held, const Scalar* at) { line[c] = is_held ? *at : Scalar(0); });
    return line;
  }

  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const MemberMatrix<Element>& a, Line& line) const {
    if (a.is_turned) line = transposed(line);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(const MemberMatrix<Scalar>& a, Scalar* first, int i, int j, Line line,
                                         bool is_idle) const {
    finish(a, line);
    if (is_idle) return;
    a.template for_each_in_line<Order>(first, (a.is_turned ? j : i) + rank, a.is_turned ? i : j,
                                       [&](int c, bool is_held, Scalar* at) {
                                         if (is_held) *at = line[c];
                                       });
  }

  /// The first column of the first block that rows from `i` on hold, and the end of their columns.
  KOKKOS_FORCEINLINE_FUNCTION static int first_block(const Held& held, int i) {
    return Kokkos::max(0, i - held.below) & -Order;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int end_of_blocks(const Held& held, int i) {
    return Kokkos::min(held.cols, i + Order + held.above);
  }

 private:
  const GpuTeam& m_team;
  bool m_spans_warps;
  Tile* m_tile;
};

/// A crew past the last piece repeats the last member's, and stores nothing.
struct CrewPiece : PieceOrder::Place {
  bool is_idle;

  KOKKOS_FORCEINLINE_FUNCTION CrewPiece(const PieceOrder& order, std::uint32_t number)
      : PieceOrder::Place(order(number)), is_idle(member >= order.members) {
    if (is_idle) member = order.members - 1;
  }
};

/// Calls `run` with the order of blocks that suits so many rows or diagonals.
template <class Run>
void with_block_order(index_t extent, const Run& run) {
  extent <= 4 ? run(constant<4>) : run(constant<8>);
}

/// With more, a few threads for each member would leave a small batch's device idle.
inline constexpr index_t most_diagonals_for_crew = 256;

}  // namespace weft::blas::detail
