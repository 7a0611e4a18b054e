#pragma once

// A thread stages a group of members side by side in its cache, and works on them in the lanes of its vectors.

#include <cstring>
#include <span>
#include <vector>
#include <weft/detail/host/transpose.hpp>
#include "blas/src/generic/staged.hpp"
#include "blas/src/host/complex_lanes.hpp"

namespace weft::blas::detail {

/// Moves one operand's reals between the members and the *lines* of the slots. A line has one real of each member.
template <class Real, int Lanes>
class StagedOperand {
 public:
  /// A slot has `parts` lines.
  template <class Element>
  StagedOperand(const Matrix<Element>& a, const Stepping& stepping, std::span<const StagedElement> elements, int parts)
      : m_data(bytes_at(a.data)), m_stepping(stepping), m_parts(parts_of<std::remove_const_t<Element>>) {
    for (const StagedElement element : elements) {
      for (int part = 0; part < m_parts; ++part)
        m_reals.push_back({element.bytes + bytes_of<Real>(part), parts * element.slot + part});
    }
    // The last square of a run of neighbours overlaps the one before.
    const auto count = static_cast<int>(m_reals.size());
    for (int first = 0, end = 1; first < count; first = end++) {
      while (end < count && m_reals[end].bytes == m_reals[end - 1].bytes + bytes_of<Real>(1)) ++end;
      const bool has_squares = end - first >= side;
      for (int at = first; at < end; at += has_squares ? side : 1)
        has_squares ? m_squares.push_back(std::min(at, end - side)) : m_others.push_back(at);
    }
  }

  /// Lanes past the last member repeat it.
  template <bool Loads>
  void move(Span members, Real* lines) const {
    const auto start_of = [&](index_t lane) { return m_data + m_stepping(min(members.first + lane, members.end - 1)); };
    std::byte* const first = start_of(0);
    if (m_stepping.interleaves() && start_of(Lanes - 1) - first == bytes_of<Real>((Lanes - 1) * m_parts))
      return m_parts == 1 ? move_lines<Loads, 1>(first, lines) : move_lines<Loads, 2>(first, lines);
    const index_t to_next_group = Lanes * m_stepping.block_bytes;
    const StagedElement* const reals = m_reals.data();
    for (int lane = 0; lane < Lanes; lane += side) {
      std::byte* starts[side];
      for (int k = 0; k < side; ++k) starts[k] = start_of(lane + k);
      Real* const own = lines + lane;
      for (std::size_t number = 0; const int square : m_squares) {
        const index_t bytes = reals[square].bytes;
        Real* slots[side];
        for (int k = 0; k < side; ++k) slots[k] = own + reals[square + k].slot * Lanes;
        const auto in_member = [&](int k) { return starts[k] + bytes; };
        const auto in_slot = [&](int k) { return slots[k]; };
        // The squares take turns, and so ask for each cache line of the next group.
        if (Loads) __builtin_prefetch(starts[number % side] + bytes + to_next_group, 0, 2);
        if (Loads && sizeof(Real) == 8) __builtin_prefetch(starts[(number + 2) % side] + bytes + to_next_group, 0, 2);
        ++number;
        Loads ? transpose_square<Real>(in_member, in_slot) : transpose_square<Real>(in_slot, in_member);
      }
      for (std::size_t number = 0; const int other : m_others) {
        const StagedElement real = reals[other];
        if (Loads) __builtin_prefetch(starts[number++ % side] + real.bytes + to_next_group, 0, 2);
        for (int k = 0; k < side; ++k) exchange<Loads>(own[real.slot * Lanes + k], starts[k] + real.bytes);
      }
    }
  }

 private:
  static constexpr int side = square_side<Real>;

  template <bool Loads, class Value>
  static void exchange(Value& staged, std::byte* address) {
    Loads ? std::memcpy(&staged, address, sizeof(Value)) : std::memcpy(address, &staged, sizeof(Value));
  }

  /// Where the members are neighbours, and an element has so many parts.
  template <bool Loads, int Parts>
  void move_lines(std::byte* first, Real* lines) const {
    for (std::size_t number = 0; number < m_reals.size(); number += Parts) {
      const StagedElement element = m_reals[number];
      // The CPU follows too few streams by itself.
      if (Loads) prefetch_lines(first + element.bytes + 2 * cache_line, 2 * cache_line);
      Real* __restrict slot = lines + element.slot * Lanes;
      Real* __restrict given = reinterpret_cast<Real*>(first + element.bytes);
      WEFT_SIMD
      for (int k = 0; k < Lanes; ++k) {
        for (int part = 0; part < Parts; ++part)
          Loads ? slot[part * Lanes + k] = given[k * Parts + part] : given[k * Parts + part] = slot[part * Lanes + k];
      }
    }
  }

  std::byte* m_data;
  Stepping m_stepping;
  int m_parts;  // of an element
  std::vector<StagedElement> m_reals;
  std::vector<int> m_squares;  // the first of `side` reals that are neighbours in memory
  std::vector<int> m_others;
};

template <class Exec, class T>
class HostStaging {
 public:
  using Value = LanesOf<T>;

  HostStaging(const Exec& exec, const BatchPlan& plan, index_t slots) : m_exec(exec), m_plan(plan), m_elements(slots) {}

  template <class Element>
  int add(const Matrix<Element>& a, int pointer, bool is_read = true) {
    const Stepping& stepping = m_plan.of_pointer[pointer];
    const int first = std::exchange(m_slots, list_elements(a, stepping, m_elements.data(), m_slots));
    m_operands.push_back(
        {{a, stepping, {m_elements.data() + first, m_elements.data() + m_slots}, parts_of<T>}, is_read});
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
      auto* lines = reinterpret_cast<Real*>(slots);
      for (index_t group = groups * thread / threads; group < groups * (thread + 1) / threads; ++group) {
        const Span members = part_of(m_plan.size, lanes, group);
        for (const auto& [operand, is_read] : m_operands) {
          if (is_read) operand.template move<true>(members, lines);
        }
        if constexpr (std::is_void_v<decltype(own(slots))>) {
          own(slots);
        } else {
          const auto info = own(slots);
          for (index_t k = 0; k < members.size(); ++k)
            store_result(m_plan, members.first + k, static_cast<index_t>(info.of[k]));
        }
        m_operands.back().first.template move<false>(members, lines);
      }
    });
  }

 private:
  using Real = typename RealOf<T>::type;
  static constexpr int lanes = Value::count;

  const Exec& m_exec;
  const BatchPlan& m_plan;
  std::vector<StagedElement> m_elements;
  std::vector<std::pair<StagedOperand<Real, lanes>, bool>> m_operands;  // and whether each is read
  int m_slots = 0;
};

}  // namespace weft::blas::detail
