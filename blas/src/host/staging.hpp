#pragma once

// A thread stages a group of real members side by side in its cache, and works on them in the lanes of its vectors.

#include <cstring>
#include <span>
#include <vector>
#include <weft/detail/host/writer.hpp>
#include "blas/src/generic/staged.hpp"
#include "blas/src/host/lanes.hpp"

namespace weft::blas::detail {

/// What a core's own cache may hold.
inline constexpr index_t max_cached_bytes = 1 << 20;
template <class Real>
inline constexpr index_t max_host_slots = max_cached_bytes / sizeof(MemberLanes<Real>);

template <class Exec, class Real>
class HostStaging {
 public:
  using Value = MemberLanes<Real>;

  HostStaging(const Exec& exec, const BatchPlan& plan, index_t slots) : m_exec(exec), m_plan(plan), m_elements(slots) {}

  template <class Element>
  int add(const Matrix<Element>& a, int pointer, bool is_read = true) {
    const Stepping& stepping = m_plan.of_pointer[pointer];
    const int first = std::exchange(m_slots, list_elements(a, stepping, m_elements.data(), m_slots));
    m_operands.push_back({bytes_at(a.data), stepping, first, m_slots, is_read});
    return first;
  }

  template <class Work>
  void run(const Work& work) const {
    const index_t groups = ceil_div(m_plan.size, lanes);
    const index_t threads = min(groups, host_threads(m_exec, 4 * m_plan.size * m_slots));
    const Lease lease(m_exec, bytes_of<Value>(threads * m_slots));
    host_tasks("weft::blas::batch::staged", m_exec, threads, [&](index_t thread) {
      const Work own = work;  // which no store can alias
      Value* slots = lease.as<Value>() + thread * m_slots;
      for (index_t group = groups * thread / threads; group < groups * (thread + 1) / threads; ++group) {
        const Span members = part_of(m_plan.size, lanes, group);
        for (const Source& operand : m_operands) {
          if (operand.is_read) move<true>(operand, members, slots);
        }
        if constexpr (std::is_void_v<decltype(own(slots))>) {
          own(slots);
        } else {
          const Value info = own(slots);
          for (index_t k = 0; k < members.size(); ++k)
            store_result(m_plan, members.first + k, static_cast<index_t>(info.of[k]));
        }
        move<false>(m_operands.back(), members, slots);
      }
    });
  }

 private:
  static constexpr int lanes = Value::count;

  struct Source {
    std::byte* data;
    Stepping stepping;
    int first;
    int end;
    bool is_read;
  };

  /// Lanes past the last member repeat it.
  template <bool Loads>
  void move(const Source& operand, Span members, Value* slots) const {
    const auto exchange = [](Real* slot, std::byte* address, auto count) {
      Loads ? std::memcpy(slot, address, count * sizeof(Real)) : std::memcpy(address, slot, count * sizeof(Real));
    };
    const auto start_of = [&](index_t lane) {
      return operand.data + operand.stepping(min(members.first + lane, members.end - 1));
    };
    const std::span<const StagedElement> elements(m_elements.data() + operand.first, m_elements.data() + operand.end);
    std::byte* const first = start_of(0);
    if (operand.stepping.interleaves() && start_of(lanes - 1) - first == bytes_of<Real>(lanes - 1)) {
      for (const StagedElement element : elements) {
        // The CPU follows too few streams by itself.
        for (int line = 2; line < 4 && Loads; ++line)
          __builtin_prefetch(first + element.bytes + cache_line * line, 0, 2);
        exchange(slots[element.slot].of, first + element.bytes, constant<lanes>);
      }
      return;
    }
    /// So many streams stay in the first cache, whatever their distance.
    constexpr int together = 8;
    const index_t to_next_group = lanes * operand.stepping.block_bytes;
    for (int lane = 0; lane < lanes; lane += together) {
      std::byte* starts[together];
      for (int k = 0; k < together; ++k) starts[k] = start_of(lane + k);
      for (std::size_t number = 0; const StagedElement element : elements) {
        if (Loads) __builtin_prefetch(starts[number++ % together] + element.bytes + to_next_group, 0, 2);
        for (int k = 0; k < together; ++k)
          exchange(slots[element.slot].of + lane + k, starts[k] + element.bytes, constant<1>);
      }
    }
  }

  const Exec& m_exec;
  const BatchPlan& m_plan;
  std::vector<StagedElement> m_elements;
  std::vector<Source> m_operands;
  int m_slots = 0;
};

}  // namespace weft::blas::detail
