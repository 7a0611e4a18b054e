// One diagonal block, applied in place to many columns.

#include "blas/src/gpu/leaf.hpp"

#include "blas/src/generic/instantiate.hpp"

namespace weft::blas::detail {

/// Each element of A that a lane fetches serves its `Columns`.
template <class T, Action Does, int Columns>
struct ApplyToColumns {
  /// A warp's load then takes whole sectors in either layout.
  static constexpr int lanes = 8;
  static constexpr int rows_for_lane = block_order / lanes;
  static constexpr int threads = 128;
  static constexpr int occupancy = 4;
  static constexpr int columns_in_pass = threads / lanes * Columns;
  using Scratch = DiagonalBlock<T>;

  Triangular<T> t;  // lower
  Divisor teams;    // of a member

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    Scratch& block = team.scratch<Scratch>();
    const int rank = team.team_rank();
    const std::uint32_t member = teams.quotient(team.league_rank());
    block.template load<threads>(t.a.member(member), 0, rank);
    team.team_barrier();
    WEFT_UNROLL_BY(1)
    for (index_t first = index_t{teams.remainder(team.league_rank())} * columns_in_pass; first < t.b.cols;
         first += index_t{teams.value()} * columns_in_pass) {
      const index_t own = first + (rank / warp_size * Columns * warp_size + rank % warp_size) / lanes;
      if (own - rank % warp_size / lanes >= t.b.cols) return;
      T values[rows_for_lane][Columns];
      const auto load = [&](auto& into) {
        for_each_element(member, own, rank % lanes,
                         [&](int r, int c, bool exists, const T* at) { into[r][c] = exists ? *at : T(0); });
        if (Does == Action::Solve) scale(into);
      };
      if constexpr (Does == Action::Solve) {
        block.template solve<lanes, Columns>(values, team.sub_group(), load);
      } else {
        load(values);
        block.template multiply<lanes, Columns>(values, team.sub_group());
        scale(values);
      }
      for_each_element(member, own, rank % lanes, [&](int r, int c, bool exists, T* at) {
        if (exists) *at = values[r][c];
      });
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void scale(T (&values)[rows_for_lane][Columns]) const {
    if (t.alpha == T(1)) return;
    WEFT_UNROLL
    for (int k = 0; k < rows_for_lane * Columns; ++k) values[k / Columns][k % Columns] *= t.alpha;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(index_t member, index_t first_column, int first_row,
                                                    const Visit& visit) const {
    WEFT_UNROLL
    for (int c = 0; c < Columns; ++c) {
      const index_t j = first_column + c * (warp_size / lanes);
      const int rows = j < t.b.cols ? static_cast<int>(t.b.rows) - first_row : 0;
      Cursor<T> cursor(&t.b.member(member)(first_row, j));
      Spacing::Walk walk = t.b.row.walk(first_row, lanes);
      WEFT_UNROLL
      for (int r = 0; r < rows_for_lane; ++r, cursor.advance(bytes_of<T>(walk.next())))
        visit(r, c, r * lanes < rows, cursor.at(0));
    }
  }
};

/// The columns of a lane take half of its registers. But where one each keeps all teams active, that ends soonest.
template <Action Does, class Exec, class T, int Columns = sizeof(T) == 16 ? 2 : 4>
void apply_to_many_columns(const Exec& exec, const Triangular<T>& t) {
  using Kernel = ApplyToColumns<T, Does, Columns>;
  /// A team loads the block once for all its passes. With several waves of teams, none ends long after the others.
  constexpr int waves = 4;
  const index_t at_once = limits_of(exec).teams_at_once(Kernel::occupancy, Kernel::threads, sizeof(DiagonalBlock<T>));
  const index_t passes = ceil_div(t.b.cols, Kernel::columns_in_pass);
  const index_t members = t.b.stack.members;
  if (Columns > 1 && (members * passes * Columns <= at_once || 2 * t.b.cols <= Kernel::columns_in_pass))
    return apply_to_many_columns<Does, Exec, T, 1>(exec, t);
  const index_t teams = ceil_div(passes, ceil_div(members * passes, waves * at_once));
  launch_teams<Kernel::occupancy, Kernel::threads>("weft::blas::leaf::columns", exec, members * teams,
                                                   Kernel{as_lower(t), Divisor(teams)});
}

template <class T>
void ColumnsLeaf<T>::run(const char* /*routine*/, const Device& exec, const Buffers<T>& /*buffer*/) const {
  const Triangular<T> t{action, p.alpha, p.a, p.c};
  action == Action::Solve ? apply_to_many_columns<Action::Solve>(exec, t)
                          : apply_to_many_columns<Action::Multiply>(exec, t);
}

#define WEFT_INSTANTIATE(T) template struct ColumnsLeaf<T>;
WEFT_FOR_EACH_SCALAR(WEFT_ON_NO_SPACE, WEFT_INSTANTIATE)

}  // namespace weft::blas::detail
