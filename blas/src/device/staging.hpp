#pragma once

// Members that are too small to share among threads. A team stages as many as its scratch holds, and a thread then
// works on each there.

#include <weft/detail/exec/device_teams.hpp>
#include "blas/src/generic/staged.hpp"

namespace weft::blas::detail {

inline constexpr int staging_threads = 128;
/// Five teams then fit on a multiprocessor.
inline constexpr int staging_bytes = 44 << 10;

template <class Scalar>
class TeamStaging {
 public:
  static constexpr int capacity = staging_bytes / sizeof(Scalar);
  static constexpr int max_slots = 240;

  explicit TeamStaging(const BatchPlan& plan) : m_plan(plan) {}

  template <class Element>
  int add(const Matrix<Element>& a, int pointer, bool is_read = true) {
    const Stepping& stepping = m_plan.of_pointer[pointer];
    const int first = std::exchange(m_slots, list_elements(a, stepping, m_element, m_slots));
    const bool is_spread = m_slots - first > 1 && !stepping.interleaves() && !stepping.is_shared();
    m_operand[m_operands++] = {
        bytes_at(a.data), stepping, first, m_slots, is_spread, is_read, sizeof(Element) < sizeof(Scalar), {}};
    return first;
  }

  /// Chooses the members of a team, and returns the number of teams.
  index_t divide_among(index_t multiprocessors) {
    m_pitch = m_slots | 1;
    const index_t most = min(capacity / m_pitch, max(warp_size, m_plan.size / multiprocessors / 4));
    const index_t unit = most >= staging_threads ? staging_threads : most >= warp_size ? warp_size : 4;
    m_members = static_cast<int>(most / unit * unit);
    for (Source& operand : m_operand) {
      operand.interleaved = Divisor(min(staging_threads, operand.is_spread ? operand.end - operand.first : m_members));
    }
    return ceil_div(m_plan.size, m_members);
  }

  template <class Work>
  KOKKOS_FORCEINLINE_FUNCTION void run(const DeviceTeam& team, Scalar* scratch, const Work& work) const {
    const index_t first = index_t{team.league_rank()} * m_members;
    const auto count = static_cast<int>(min(m_members, m_plan.size - first));
    WEFT_UNROLL_BY(1)
    for (int k = 0; k < m_operands; ++k) {
      const Source& operand = m_operand[k];
      if (!operand.is_read) continue;
      for_each_element(team, operand, first, count, scratch, [&](Scalar& slot, const std::byte* address) {
        is_complex<Scalar>&& operand.is_real ? start_copy<Real>(&slot, address) : start_copy<Scalar>(&slot, address);
      });
    }
    finish_copies();
    team.team_barrier();
    WEFT_UNROLL_BY(1)
    for (int member = team.team_rank(); member < count; member += staging_threads) {
      if constexpr (std::is_void_v<decltype(work(scratch))>) {
        work(scratch + member * m_pitch);
      } else {
        store_result(m_plan, first + member, static_cast<index_t>(work(scratch + member * m_pitch)));
      }
    }
    team.team_barrier();
    for_each_element(team, m_operand[m_operands - 1], first, count, scratch,
                     [](const Scalar& slot, std::byte* address) { *reinterpret_cast<Scalar*>(address) = slot; });
  }

 private:
  using Real = typename RealOf<Scalar>::type;

  struct Source {
    std::byte* data;
    Stepping stepping;
    int first;
    int end;
    /// Whether neighbouring threads take a member's elements, and not one element of neighbouring members.
    bool is_spread;
    bool is_read;
    bool is_real;
    Divisor interleaved;
  };

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(const DeviceTeam& team, const Source& operand, index_t first,
                                                    int count, Scalar* scratch, const Visit& visit) const {
    const auto interleaved = static_cast<int>(operand.interleaved.value());
    const auto groups = static_cast<int>(operand.interleaved.quotient(staging_threads));
    const auto group = static_cast<int>(operand.interleaved.quotient(team.team_rank()));
    const int own = team.team_rank() - group * interleaved;
    if (group == groups) return;
    if (operand.is_spread) {
      const index_t step = operand.stepping.block_bytes;
      WEFT_UNROLL_BY(1)
      for (int k = operand.first + own; k < operand.end; k += interleaved) {
        std::byte* address = operand.data + (first + group) * step + m_element[k].bytes;
        Scalar* slot = scratch + group * m_pitch + m_element[k].slot;
        WEFT_UNROLL_BY(4)
        for (int member = group; member < count; member += groups, address += groups * step, slot += groups * m_pitch)
          visit(*slot, address);
      }
    } else {
      WEFT_UNROLL_BY(1)
      for (int member = own; member < count; member += interleaved) {
        std::byte* data = operand.data + operand.stepping(first + member);
        Scalar* slots = scratch + member * m_pitch;
        WEFT_UNROLL_BY(4)
        for (int k = operand.first + group; k < operand.end; k += groups) visit(slots[k], data + m_element[k].bytes);
      }
    }
  }

  BatchPlan m_plan;
  Source m_operand[BatchPlan::max_pointers]{};
  int m_operands = 0;
  int m_slots = 0;
  int m_pitch = 1;
  int m_members = 1;
  StagedElement m_element[max_slots];
};

template <class Scalar, class Work>
struct StagedMembers {
  using Scratch = Scalar[TeamStaging<Scalar>::capacity];
  Work work;
  TeamStaging<Scalar> staging;

  KOKKOS_FUNCTION void operator()(const DeviceTeam& team) const { staging.run(team, team.scratch<Scratch>(), work); }
};

template <class Scalar>
class DeviceStaging : public TeamStaging<Scalar> {
 public:
  using Value = Scalar;

  DeviceStaging(const Device& exec, const BatchPlan& plan) : TeamStaging<Scalar>(plan), m_exec(exec) {}

  template <class Work>
  void run(const Work& work) {
    const index_t teams = this->divide_among(limits_of(m_exec).multiprocessors);
    launch_teams<0, staging_threads>("weft::blas::batch::staged", m_exec, teams,
                                     StagedMembers<Scalar, Work>{work, *this});
  }

 private:
  const Device& m_exec;
};

}  // namespace weft::blas::detail
