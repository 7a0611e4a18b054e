#pragma once

// Members whose blocks would leave the caches before a thread group needs them again. A team copies a few to scratch,
// and a warp factors each there, with a panel of columns in its registers.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/gpu/cursor.hpp>
#include <weft/detail/gpu/launch.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>
#include "blas/src/device/staging.hpp"

#include "lapack/src/device/pivot_root.hpp"
#include "lapack/src/generic/staged.hpp"

namespace weft::lapack::detail {

template <class T>
class CholeskyWarps {
 public:
  static constexpr int warps = 4;
  static constexpr int threads = warps * warp_size;
  static constexpr int occupancy = 6;
  /// Two members of doubles, or one of complex doubles, and what the last panel reads past their end.
  static constexpr int capacity = (34 << 10) / sizeof(T);
  using Scratch = T[capacity];

  static bool fits(const Matrix<T>& a) { return is_lower_triangle(a) && a.rows <= 2 * warp_size; }

  CholeskyWarps(const BatchPlan& plan, const Matrix<T>& a)
      : m_plan(plan),
        m_a(a),
        m_n(static_cast<int>(a.rows)),
        m_pitch(static_cast<int>(round_up(column_start(m_n) + m_n + panel_columns, in_vector))),
        m_members(static_cast<int>(std::bit_floor(static_cast<unsigned>(min(warps, capacity / m_pitch))))) {}

  static void run(const Device& exec, const BatchPlan& plan, const Matrix<T>& a) {
    const CholeskyWarps kernel(plan, a);
    launch_teams<occupancy, threads>("weft::lapack::batch::factor", exec, ceil_div(plan.size, kernel.m_members),
                                     kernel);
  }

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    T* const scratch = team.scratch<Scratch>();
    const index_t first = index_t{team.league_rank()} * m_members;
    for_each_element(team, first, scratch, [](T& slot, const T& element) { start_copy<T>(&slot, &element); });
    finish_copies();
    team.team_barrier();
    // Consecutive teams use other warps, and so other schedulers.
    const int member = (team.team_rank() / warp_size + team.league_rank() * m_members) % warps;
    if (member < m_members && first + member < m_plan.size) {
      const SubGroup sub_group = team.sub_group();
      int info = 0;
      WEFT_UNROLL_BY(1)
      for (int left = 0; left < m_n; left += panel_columns) {
        m_n - left > warp_size ? factor_panel<2>(scratch + member * m_pitch, left, sub_group, info)
                               : factor_panel<1>(scratch + member * m_pitch, left, sub_group, info);
        sub_group.barrier();
      }
      if (sub_group.lane() == 0) store_result<index_t>(m_plan, first + member, info);
    }
    team.team_barrier();
    for_each_element(team, first, scratch, [](const T& slot, T& element) { element = slot; });
  }

 private:
  using Root = PivotRoot<typename RealOf<T>::type>;
  static constexpr int panel_columns = sizeof(T) == 16 ? 4 : 8;
  static constexpr int in_vector = vector_access_bytes / sizeof(T);

  KOKKOS_FORCEINLINE_FUNCTION unsigned vectors_in_column() const {
    return (static_cast<unsigned>(m_n) + in_vector - 1) / in_vector;
  }

  /// The slot that row 0 of column j would have. The columns are packed, but each starts with a whole vector.
  KOKKOS_FORCEINLINE_FUNCTION int column_start(unsigned j) const {
    const unsigned accesses = j / in_vector;
    const unsigned in_column = vectors_in_column();
    return static_cast<int>(in_vector *
                            (j * in_column - accesses * (j + 1) + in_vector * accesses * (accesses + 1) / 2));
  }
  /// From `column_start(j)` to that of the next.
  KOKKOS_FORCEINLINE_FUNCTION int column_step(int j) const {
    return static_cast<int>(vectors_in_column()) * in_vector - ((j + 1) & -in_vector);
  }

  /// A thread takes a row, or a column if memory runs along the rows.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(const GpuTeam& team, index_t first, T* scratch,
                                                    const Visit& visit) const {
    const int rank = team.team_rank();
    const int lanes = threads / m_members;
    const int member = rank / lanes;
    if (first + member >= m_plan.size) return;
    const bool down = m_a.runs_down_columns();
    const Spacing across = down ? m_a.col : m_a.row;
    T* const data = moved(m_a.data, m_plan.of_pointer[0](first + member));
    WEFT_UNROLL_BY(1)
    for (int own = rank % lanes; own < m_n; own += lanes) {
      T* element = data + (down ? m_a.row : m_a.col)(own);
      T* slot = scratch + member * m_pitch + (down ? own : column_start(own));
      Spacing::Walk walk = across.walk(0, 1);
      WEFT_UNROLL_BY(4)
      for (int line = 0; line < (down ? own + 1 : m_n); element += walk.next(), ++line) {
        if (down || line >= own) visit(*slot, *element);
        slot += down ? column_step(line) : 1;
      }
    }
  }

  /// A lane has `Rows` rows, from row `left` on. After a pivot that is not positive, the rest is NaN.
  template <int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void factor_panel(T* slots, int left, SubGroup sub_group, int& info) const {
    const int lane = sub_group.lane();
    const int height = m_n - left;
    const auto is_stored = [&](int r, int c) { return c <= r * warp_size + lane && r * warp_size + lane < height; };
    T own[Rows][panel_columns];
    T* column = slots + column_start(left) + left;
    WEFT_UNROLL
    for (int c = 0; c < panel_columns; column += column_step(left + c++)) {
      WEFT_UNROLL
      for (int r = 0; r < Rows; ++r) own[r][c] = is_stored(r, c) ? column[r * warp_size + lane] : T(0);
    }

    column = slots + left;
    WEFT_UNROLL_BY(4)
    for (int earlier = 0; earlier < left; column += column_step(earlier++)) {
      const auto above = *reinterpret_cast<const Panel*>(column);
      WEFT_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const T beside = column[Kokkos::min(r * warp_size + lane, height - 1)];
        WEFT_UNROLL
        for (int c = 0; c < panel_columns; ++c) add_product<T>(own[r][c], -beside, conjugate_if(true, above.row[c]));
      }
    }
    sub_group.barrier();  // the last panel's loads pass its last row

    WEFT_UNROLL
    for (int c = 0; c < panel_columns; column += column_step(left + c++)) {
      if (c >= height) break;
      const Root root = Root::of(sub_group.shuffle(Kokkos::real(own[0][c]), c));
      if (info == 0 && !(root.root > 0)) info = left + c + 1;
      WEFT_UNROLL
      for (int r = 0; r < Rows; ++r) {
        own[r][c] = root.under(own[r][c]);
        if (is_stored(r, c)) column[r * warp_size + lane] = select(r == 0 && lane == c, T(root.root), own[r][c]);
      }
      WEFT_UNROLL
      for (int later = c + 1; later < panel_columns; ++later) {
        const T above = conjugate_if(true, sub_group.shuffle(own[0][c], later));
        WEFT_UNROLL
        for (int r = 0; r < Rows; ++r) add_product<T>(own[r][later], -own[r][c], above);
      }
    }
  }

  /// Of one earlier column.
  struct alignas(vector_access_bytes) Panel {
    T row[panel_columns];
  };

  BatchPlan m_plan;
  Matrix<T> m_a;
  int m_n;
  int m_pitch;
  int m_members;
};

}  // namespace weft::lapack::detail
