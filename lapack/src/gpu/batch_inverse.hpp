#pragma once

// A warp inverts a member in scratch: first its factor L to X, and then X to X^H X. Both go down the rows, a panel at a
// time, and a lane keeps one or two of the panel's columns in its registers.

#include <weft/blas/detail/scalars.hpp>
#include <weft/detail/gpu/async_copy.hpp>
#include <weft/detail/gpu/launch.hpp>
#include <weft/lapack/detail/generic/cholesky.hpp>

#include "blas/src/generic/staged.hpp"

namespace weft::lapack::detail {

template <class T>
class InverseWarps {
 public:
  static constexpr int warps = 4;
  /// One member of complex doubles.
  static constexpr int capacity = (36 << 10) / sizeof(T);
  using Scratch = T[capacity];

  static bool fits(const Matrix<T>& a) { return is_lower_triangle(a) && a.rows <= 2 * warp_size; }

  InverseWarps(const BatchPlan& plan, const Matrix<T>& a)
      : m_plan(plan),
        m_a(a),
        m_n(static_cast<int>(a.rows)),
        m_pitch(row_start(static_cast<int>(round_up(m_n, panel_rows)))),
        m_members(static_cast<int>(min(warps, capacity / m_pitch))) {}

  static void run(const Device& exec, const BatchPlan& plan, const Matrix<T>& a) {
    const InverseWarps kernel(plan, a);
    launch_teams<0, warps * warp_size>("weft::lapack::batch::invert", exec, ceil_div(plan.size, kernel.m_members),
                                       kernel);
  }

  KOKKOS_FUNCTION void operator()(const GpuTeam& team) const {
    // Consecutive teams use other warps, and so other schedulers.
    const int own = (team.team_rank() / warp_size + team.league_rank() % warps * m_members) % warps;
    const index_t member = index_t{team.league_rank()} * m_members + own;
    if (own >= m_members || member >= m_plan.size) return;
    const SubGroup sub_group = team.sub_group();
    T* const slots = team.scratch<Scratch>() + own * m_pitch;
    for_each_element(member, slots, sub_group, [](T& slot, const T& element) { start_copy<T>(&slot, &element); });
    finish_copies();
    sub_group.barrier();
    int info = 0;
    WEFT_UNROLL_BY(1)
    for (int top = 0; top < m_n; top += panel_rows)
      top < warp_size ? invert_panel<1>(slots, top, sub_group, info) : invert_panel<2>(slots, top, sub_group, info);
    WEFT_UNROLL_BY(1)
    for (int top = 0; top < m_n; top += panel_rows)
      top < warp_size ? multiply_panel<1>(slots, top, sub_group) : multiply_panel<2>(slots, top, sub_group);
    for_each_element(member, slots, sub_group, [](const T& slot, T& element) { element = slot; });
    if (sub_group.lane() == 0) store_result<index_t>(m_plan, member, info);
  }

 private:
  using Real = typename RealOf<T>::type;
  static constexpr int panel_rows = 8;
  static constexpr int at_once = sizeof(T) == 16 ? 2 : 4;

  template <int Count>
  struct alignas(vector_access_bytes) Run {
    T at[Count];
  };

  /// The rows are packed, but each goes on to the end of its panel's diagonal block.
  KOKKOS_FORCEINLINE_FUNCTION static int row_length(int i) { return (i & -panel_rows) + panel_rows; }
  KOKKOS_FORCEINLINE_FUNCTION static int row_start(int i) { return row_length(i) * (i - (i & -panel_rows) / 2); }

  /// Neighbouring lanes take neighbours in memory.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(index_t member, T* slots, SubGroup sub_group,
                                                    const Visit& visit) const {
    const bool down = m_a.runs_down_columns();
    const Spacing across = down ? m_a.col : m_a.row;
    WEFT_UNROLL_BY(1)
    for (int own = sub_group.lane(); own < m_n; own += warp_size) {
      const int first = down ? 0 : own & -warp_size;
      T* element = moved(m_a.data, m_plan.of_pointer[0](member)) + (down ? m_a.row : m_a.col)(own) + across(first);
      T* slot = slots + (down ? row_start(own) : row_start(first) + own);
      Spacing::Walk walk = across.walk(first, 1);
      WEFT_UNROLL_BY(4)
      for (int line = first; line < (down ? own + 1 : m_n); element += walk.next(), ++line) {
        if (down || line >= own) visit(*slot, *element);
        slot += down ? 1 : row_length(line);
      }
    }
  }

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void invert_panel(T* slots, int top, SubGroup sub_group, int& info) const {
    const T* const panel = slots + row_start(top);
    const int length = row_length(top);
    T own[Columns][panel_rows] = {};
    WEFT_UNROLL_BY(1)
    for (int first = 0; first < top; first += at_once) {
      T earlier[Columns][at_once];
      WEFT_UNROLL
      for (int k = 0; k < at_once; ++k) {
        WEFT_UNROLL
        for (int c = 0; c < Columns; ++c) {
          const int j = c * warp_size + sub_group.lane();
          earlier[c][k] = j < row_length(first) ? slots[row_start(first) + k * row_length(first) + j] : T(0);
        }
      }
      WEFT_UNROLL
      for (int r = 0; r < panel_rows; ++r) {
        const auto factors = *reinterpret_cast<const Run<at_once>*>(panel + r * length + first);
        WEFT_UNROLL
        for (int k = 0; k < at_once; ++k) {
          WEFT_UNROLL
          for (int c = 0; c < Columns; ++c) add_product<T>(own[c][r], -factors.at[k], earlier[c][k]);
        }
      }
    }
    WEFT_UNROLL
    for (int r = 0; r < panel_rows; ++r) {
      if (top + r >= m_n) break;
      const T* const row = panel + r * length + top;
      const bool fails = !(Kokkos::abs(as_real(row[r])) > 0);
      if (info == 0 && fails) info = top + r + 1;
      const Real inverse = fails ? not_a_number<Real>() : 1 / as_real(row[r]);
      WEFT_UNROLL
      for (int c = 0; c < Columns; ++c) {
        WEFT_UNROLL
        for (int k = 0; k < r; ++k) add_product<T>(own[c][r], -row[k], own[c][k]);
        const int j = c * warp_size + sub_group.lane();
        own[c][r] = select(j < top + r, T(own[c][r] * inverse), T(j == top + r ? inverse : 0));
      }
    }
    store_panel(slots, top, sub_group, own);
  }

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION void multiply_panel(T* slots, int top, SubGroup sub_group) const {
    T own[Columns][panel_rows] = {};
    const T* row = slots + row_start(top);
    WEFT_UNROLL_BY(4)
    for (int k = top; k < m_n; row += row_length(k++)) {
      const auto factors = *reinterpret_cast<const Run<panel_rows>*>(row + top);
      WEFT_UNROLL
      for (int c = 0; c < Columns; ++c) {
        const T x = row[Kokkos::min(c * warp_size + sub_group.lane(), top + panel_rows - 1)];
        WEFT_UNROLL
        for (int r = 0; r < panel_rows; ++r) add_product<T>(own[c][r], conjugate_if(true, factors.at[r]), x);
      }
    }
    store_panel(slots, top, sub_group, own);
  }

  template <int Columns>
  KOKKOS_FORCEINLINE_FUNCTION static void store_panel(T* slots, int top, SubGroup sub_group,
                                                      const T (&own)[Columns][panel_rows]) {
    sub_group.barrier();
    WEFT_UNROLL
    for (int c = 0; c < Columns; ++c) {
      const int j = c * warp_size + sub_group.lane();
      WEFT_UNROLL
      for (int r = 0; r < panel_rows; ++r) {
        if (j < row_length(top))
          slots[row_start(top) + r * row_length(top) + j] = select(j == top + r, real_part(own[c][r]), own[c][r]);
      }
    }
    sub_group.barrier();
  }

  BatchPlan m_plan;
  Matrix<T> m_a;
  int m_n;
  int m_pitch;
  int m_members;
};

}  // namespace weft::lapack::detail
