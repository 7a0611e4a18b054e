#pragma once

#include <weft/detail/exec/lease.hpp>
#include <weft/detail/select/frame.hpp>
#include <weft/detail/thresholds.hpp>

namespace weft::detail {

template <class Exec>
class Selection {
 public:
  /// Selects the items of `src` for which the predicate gives `wanted`. Fences `exec`.
  template <class Src, class Predicate>
  Selection(const char* routine, const Exec& exec, const Src& src, const Predicate& predicate, bool wanted)
      : m_region(exec, routine, detail::selection_path(Schedule<Exec>{})),
        m_exec(exec),
        m_marks{detail::extent_of(src, 0), nullptr, nullptr},
        m_lease(exec, m_marks.groups() * (bytes_of<index_t>(1) + bytes_of<std::uint32_t>(Marks::words_per_group))) {
    detail::require_no_capture(routine, exec);
    m_marks.offsets = m_lease.as<index_t>();
    m_marks.words = m_lease.as<std::uint32_t>(bytes_of<index_t>(m_marks.groups()));
    detail::mark_items(Schedule<Exec>{}, exec, m_marks, Selector<Src, Predicate>{src, predicate, wanted});
    m_count = detail::counts_to_offsets(exec, m_marks.offsets, m_marks.groups());
  }

  index_t count() const { return m_count; }
  const Marks& marks() const { return m_marks; }

  template <class Src, class Dst>
  void copy(const Src& src, const Dst& dst) const {
    detail::move_marked(Schedule<Exec>{}, m_exec, m_marks, src, dst);
  }

  /// Moves the selected items to the front where that needs no staging, and returns whether it did.
  template <class Items>
  bool compact(const Items& items) const {
    return m_count * GpuThresholds::compacted_one_in >= m_marks.items &&
           detail::move_marked_in_order(Schedule<Exec>{}, m_exec, m_marks, detail::reader(items),
                                        detail::writer(items));
  }

 private:
  Region m_region;
  const Exec& m_exec;
  Marks m_marks;
  Lease m_lease;
  index_t m_count = 0;
};

}  // namespace weft::detail
