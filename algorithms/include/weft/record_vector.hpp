#pragma once

#include <string>
#include <utility>
#include <weft/copy.hpp>
#include <weft/detail/for_each/emit.hpp>
#include <weft/detail/select/fill_holes.hpp>
#include <weft/search.hpp>
#include <weft/select.hpp>

namespace weft {

/// Records whose number changes. It grows geometrically and never shrinks, so a step at a steady size allocates
/// nothing. An argument may be its own records or field. A call that is refused, or that runs out of memory, changes
/// nothing. Each call that takes Records takes a RecordVector too.
template <class Record, class Layout = SoA, class Space = Kokkos::DefaultExecutionSpace::memory_space>
class RecordVector {
  static_assert(!std::is_const_v<Record>, "weft: the records of a RecordVector must not be const");

 public:
  using records_type = Records<Record, Layout, Space>;   ///< what `records()` gives
  using const_type = typename records_type::const_type;  ///< the read-only form of that
  using value_type = Record;                             ///< the struct
  using layout = Layout;                                 ///< SoA, AoS or an AoSoA
  using memory_space = typename Space::memory_space;     ///< where the records lie

  RecordVector() = default;
  /// An empty one.
  explicit RecordVector(std::string label) : m_label(std::move(label)) {}

  /// Leaves `other` empty.
  RecordVector(RecordVector&& other) noexcept { *this = std::move(other); }
  /// Leaves `other` empty.
  RecordVector& operator=(RecordVector&& other) noexcept {
    m_label = std::exchange(other.m_label, {});
    m_storage = std::exchange(other.m_storage, {});
    m_size = std::exchange(other.m_size, 0);
    return *this;
  }

  /// They need not be contiguous. After the capacity grows, they and their fields still show the old storage.
  KOKKOS_FUNCTION records_type records() const { return weft::subrange(m_storage, 0, m_size); }
  /// Records have one axis.
  KOKKOS_FUNCTION static constexpr int rank() { return 1; }
  /// How many records it holds.
  KOKKOS_FUNCTION index_t size() const { return m_size; }
  /// How many it can hold without allocating.
  index_t capacity() const { return m_storage.size(); }
  /// The label of its allocations.
  const std::string& label() const { return m_label; }

  /// Makes the capacity n or more. If it grows, it grows by half or more.
  template <detail::ExecutionSpace Exec>
  void reserve(const Exec& exec, index_t n) {
    detail::require(n >= 0, "reserve", "the capacity must not be negative");
    if (n > capacity()) move_into(exec, allocate("reserve", exec, n));
  }

  /// Keeps the first n records. Any more are zeroed.
  template <detail::ExecutionSpace Exec>
  void resize(const Exec& exec, index_t n) {
    detail::require(n >= 0, "resize", "the size must not be negative");
    m_size = detail::min(m_size, n);
    extend("resize", exec, n - m_size, [&](const records_type& added) {
      Record zero{};
      detail::Schema<Record>::weft_zip(detail::ZeroComponent{}, zero, zero);
      detail::move_records(detail::Schedule<Exec>{}, "fill", exec, detail::Repeated<Record>{zero}, added);
    });
  }

  /// Adds a copy of Records in any layout, from any memory that `weft::copy` can read.
  template <detail::ExecutionSpace Exec, class More>
  void append(const Exec& exec, const More& more) {
    extend("append", exec, static_cast<index_t>(more.size()),
           [&](const records_type& added) { weft::copy(exec, more, added); });
  }

  /// Source i adds `counts(i)` records, in order of i. `function(i, k, row)` writes the k-th of them, which starts
  /// zeroed. Fences `exec`, and returns how many were added.
  template <detail::ExecutionSpace Exec, class Counts, class Function>
  index_t emit(const Exec& exec, const Counts& counts, const Function& function) {
    static_assert(detail::IndexView<Counts>, "weft: the counts must be a View of integers, of rank 1");
    static_assert(
        !detail::only_reads<Function, Record, index_t, index_t>(),
        "weft: the function of emit must take a weft::Row or a reference to the struct, or it stores nothing");
    detail::require_no_capture("emit", exec);
    const detail::Region region(exec, "emit", "generic");
    const index_t sources = detail::extent_of(counts, 0);
    const index_t most = INT64_MAX / 2 / (sources + 1);
    const detail::Emission<Exec> emission(exec, detail::reader(counts), most);
    const index_t bad = emission.total() < most ? sources : weft::find_if(exec, counts, detail::IsOutside{most});
    if (bad != sources)
      detail::refuse("emit", "count " + std::to_string(bad) + " is negative or too large", {detail::describe(counts)});
    extend("emit", exec, emission.total(), [&](const records_type& added) { emission.write(added, function); });
    return emission.total();
  }

  /// Removes the records whose row satisfies the predicate, and keeps the others in order. Fences `exec`, and returns
  /// how many were removed.
  template <detail::ExecutionSpace Exec, class Predicate>
  index_t erase_if(const Exec& exec, const Predicate& predicate) {
    const index_t kept = weft::remove_if(exec, records(), predicate);
    return std::exchange(m_size, kept) - kept;
  }

  /// The same, but only the records past the new end move: in their order, into the gaps.
  template <detail::ExecutionSpace Exec, class Predicate>
  index_t erase_if_unordered(const Exec& exec, const Predicate& predicate) {
    detail::require_reachable<Exec, records_type>();
    const detail::Selection<Exec> erased("erase_if_unordered", exec, detail::reader(records()), predicate, true);
    const index_t kept = m_size - erased.count();
    constexpr index_t steps_of_a_search = 32;
    detail::for_each_index("weft::erase_if_unordered", exec, erased.count(),
                           detail::FillHole<records_type>{erased.marks(), records(), kept}, steps_of_a_search);
    m_size = kept;
    return erased.count();
  }

 private:
  /// Room for n records or more.
  template <class Exec>
  records_type allocate(const char* routine, const Exec& exec, index_t n) const {
    detail::require_reachable<Exec, records_type>();
    detail::require_no_capture(routine, exec);
    return records_type(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, m_label),
                        detail::max(n, capacity() + capacity() / 2));
  }

  template <class Exec>
  void move_into(const Exec& exec, const records_type& storage) {
    detail::copy_records(exec, records(), weft::subrange(storage, 0, m_size));
    m_storage = storage;  // freeing device memory waits for the work that uses it
  }

  /// Has `write` fill the new records while the old storage, which it may read, still lives.
  template <class Exec, class Write>
  void extend(const char* routine, const Exec& exec, index_t count, const Write& write) {
    if (count == 0) return;
    const index_t n = m_size + count;
    const bool fits = n <= capacity();
    const records_type storage = fits ? m_storage : allocate(routine, exec, n);
    write(weft::subrange(storage, m_size, n));
    if (!fits) move_into(exec, storage);
    m_size = n;
  }

  std::string m_label;
  records_type m_storage;
  index_t m_size = 0;
};

template <class Record, class Layout, class Space>
inline constexpr bool detail::is_records<RecordVector<Record, Layout, Space>> = true;

/// `q.resize(exec, n)`.
template <detail::ExecutionSpace Exec, class Record, class Layout, class Space>
void resize(const Exec& exec, RecordVector<Record, Layout, Space>& q, index_t n) {
  q.resize(exec, n);
}

}  // namespace weft
