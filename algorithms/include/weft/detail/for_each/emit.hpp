#pragma once

// New records from sources that each make any number. Threads share out the records, so one busy source delays nobody.

#include <cstring>
#include <weft/detail/base/aligned_vector.hpp>
#include <weft/detail/copy/frame.hpp>
#include <weft/detail/for_each/generic.hpp>
#include <weft/detail/select/generic.hpp>

namespace weft::detail {

/// Not `Record{}`, which has the struct's default member values.
struct ZeroComponent {
  template <class Component>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Component& component, const Component& /*same*/) const {
    if constexpr (std::is_scalar_v<Component>) {
      component = Component{};
    } else {
      memset(static_cast<void*>(&component), 0, sizeof(Component));
    }
  }
};

template <class Record>
KOKKOS_FORCEINLINE_FUNCTION void zero_row(const Row<Record>& row) {
  Schema<Record>::weft_zip(ZeroComponent{}, row, row);
}

/// Sources whose counts one thread adds, so that the scan is short.
inline constexpr index_t emit_group = 16;

template <class Counts>
struct AddCounts {
  Counts counts;
  index_t most;
  index_t* of_groups;

  /// One that is negative counts as `most` too.
  KOKKOS_FORCEINLINE_FUNCTION index_t operator[](index_t source) const {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): a count of any width is a number
    return static_cast<index_t>(Kokkos::min<std::uint64_t>(static_cast<index_t>(counts(source)), most));
  }

  /// Of the sources in [first, end), which are at most a group.
  KOKKOS_FORCEINLINE_FUNCTION index_t sum(index_t first, index_t end) const {
    index_t total = 0;
    WEFT_UNROLL
    for (int k = 0; k < emit_group; ++k) {
      if (first + k < end) total += (*this)[first + k];
    }
    return total;
  }

  KOKKOS_FUNCTION void operator()(index_t group) const {
    of_groups[group] = sum(group * emit_group, detail::extent_of(counts, 0));
  }
};

/// The function may write over the counts, so where each source starts is stored first. A device's neighbouring threads
/// must store neighbouring starts.
template <class Exec, class Counts>
struct StoreStarts {
  static constexpr index_t length = is_host<Exec> ? emit_group : 4;
  AddCounts<Counts> groups;
  index_t* starts;

  KOKKOS_FUNCTION void operator()(index_t call) const {
    const index_t first = call * length;
    const auto group = static_cast<index_t>(static_cast<std::uint64_t>(first) / emit_group);
    index_t own[length] = {groups.of_groups[group] + groups.sum(group * emit_group, first)};
    const index_t sources = detail::extent_of(groups.counts, 0);
    WEFT_UNROLL
    for (int k = 1; k < length; ++k) own[k] = own[k - 1] + (first + k < sources ? groups[first + k - 1] : 0);
    WEFT_UNROLL
    for (int k = 0; k < length; k += 2) *reinterpret_cast<Pair*>(starts + first + k) = {own[k], own[k + 1]};
  }

 private:
  using Pair = AlignedVector<index_t, 2>;
};

/// The records of one search among all sources.
inline constexpr index_t emit_run = 256;

struct FindSource {
  const index_t* starts;
  index_t sources;
  index_t* of_runs;

  KOKKOS_FUNCTION void operator()(index_t run) const {
    of_runs[run] = detail::first_not_below(starts, 0, sources, run * emit_run + 1) - 1;
  }
};

/// A source of the new records. A device's thread builds each in its registers, and so stores it once.
template <class Handle, class Function>
struct Emitted {
  using Record = value_of<Handle>;
  FindSource found;
  Function function;

  KOKKOS_FORCEINLINE_FUNCTION Record operator[](index_t j) const {
    const index_t* of_run = found.of_runs + static_cast<std::uint64_t>(j) / emit_run;
    const index_t source = detail::first_not_below(found.starts, of_run[0] + 1, of_run[1] + 1, j + 1) - 1;
    Record record{};
    const Row<Record> row = Records<Record, AoS, typename Handle::memory_space>(&record, 1)[0];
    detail::zero_row(row);
    detail::call_on_row(function, row, source, j - found.starts[source]);
    return record;
  }
};

/// On a host.
template <class Handle, class Function>
struct EmitRun {
  FindSource found;
  Handle records;
  Function function;

  KOKKOS_FUNCTION void operator()(index_t run) const {
    index_t source = found.of_runs[run];
    for (index_t j = run * emit_run; j < min(records.size(), (run + 1) * emit_run); ++j) {
      while (source + 1 < found.sources && found.starts[source + 1] <= j) ++source;
      detail::zero_row(records[j]);
      detail::call_on_row(function, records[j], source, j - found.starts[source]);
    }
  }
};

/// Counts the records at once, up to `most` for each source, and fences `exec`.
template <class Exec>
class Emission {
 public:
  template <class Counts>
  Emission(const Exec& exec, const Counts& counts, index_t most)
      : m_exec(exec),
        m_sources(detail::extent_of(counts, 0)),
        m_lease(exec, bytes_of<index_t>(ceil_div(m_sources, emit_group) * (emit_group + 1))) {
    const index_t groups = ceil_div(m_sources, emit_group);
    const AddCounts<Counts> add{counts, most, m_lease.as<index_t>() + groups * emit_group};
    detail::for_each_index("weft::emit::groups", exec, groups, add, emit_group);
    m_total = detail::fenced_result<index_t>(
        "emit", exec, [&](index_t* total) { detail::counts_to_offsets(exec, add.of_groups, groups, total); });
    using Store = StoreStarts<Exec, Counts>;
    detail::for_each_index("weft::emit::starts", exec, ceil_div(m_sources, Store::length),
                           Store{add, m_lease.as<index_t>()}, Store::length);
  }

  index_t total() const { return m_total; }

  template <class Handle, class Function>
  void write(const Handle& added, const Function& function) const {
    constexpr index_t steps_of_a_search = 16;
    const index_t runs = ceil_div(m_total, emit_run);
    const Lease of_runs(m_exec, bytes_of<index_t>(runs + 1));
    const FindSource find{m_lease.as<index_t>(), m_sources, of_runs.as<index_t>()};
    detail::for_each_index("weft::emit::sources", m_exec, runs + 1, find, steps_of_a_search);
    if constexpr (is_host<Exec>) {
      detail::for_each_index("weft::emit", m_exec, runs, EmitRun<Handle, Function>{find, added, function},
                             unknown_weight);
    } else {
      detail::prepare_for_user_code(Schedule<Exec>{}, m_exec);
      detail::move_records(Schedule<Exec>{}, "copy", m_exec, Emitted<Handle, Function>{find, function}, added);
    }
  }

 private:
  const Exec& m_exec;
  index_t m_sources;
  Lease m_lease;
  index_t m_total = 0;
};

}  // namespace weft::detail
