#pragma once

#include <weft/detail/copy/copy_records.hpp>
#include <weft/detail/copy/copy_views.hpp>
#include <weft/detail/exec/lease.hpp>
#include <weft/detail/select/frame.hpp>
#include <weft/detail/thresholds.hpp>

namespace weft::detail {

template <class Src, class Dst>
struct CopyElement {
  Src src;
  Dst dst;
  KOKKOS_FUNCTION void operator()(index_t i) const { detail::copy_item(src, i, dst, i); }
};

template <class Exec>
class Selection {
 public:
  /// Selects the items of `src` for which the predicate gives `wanted`. Their count goes to `total`, or if that is null
  /// to `count()`, after a fence.
  template <class Src, class Predicate>
  Selection(const char* routine, const Exec& exec, const Src& src, const Predicate& predicate, bool wanted,
            index_t* total = nullptr)
      : m_region(exec, routine, detail::selection_path(Schedule<Exec>{})),
        m_exec(exec),
        m_marks{detail::extent_of(src, 0), nullptr, nullptr},
        m_lease(exec, m_marks.groups() * (bytes_of<index_t>(1) + bytes_of<std::uint32_t>(Marks::words_per_group))) {
    m_marks.offsets = m_lease.as<index_t>();
    m_marks.words = m_lease.as<std::uint32_t>(bytes_of<index_t>(m_marks.groups()));
    const auto select = [&](index_t* count) {
      detail::mark_items(Schedule<Exec>{}, exec, m_marks, Selector<Src, Predicate>{src, predicate, wanted});
      detail::counts_to_offsets(exec, m_marks.offsets, m_marks.groups(), count);
    };
    total != nullptr ? select(total) : void(m_count = detail::fenced_result<index_t>(routine, exec, select));
  }

  index_t count() const { return m_count; }
  const Marks& marks() const { return m_marks; }

  template <class Src, class Dst>
  void copy(const Src& src, const Dst& dst) const {
    // A thread would wait for each field of each record in turn.
    constexpr bool is_one_load = !is_records<Src> || is_aos<Src>;
    if (is_one_load && m_count >= 0 && m_count * GpuThresholds::sparse_one_in < m_marks.items)
      return detail::move_groups(m_exec, m_marks, src, dst);
    detail::move_marked(Schedule<Exec>{}, m_exec, m_marks, src, dst);
  }

  /// Moves the selected items to the front.
  template <class Items>
  void compact(const Items& items) const {
    const bool is_known = m_count >= 0;
    if (m_count == 0 || m_count == m_marks.items || m_marks.items == 0) return;
    const bool are_few = is_known && m_count * GpuThresholds::compacted_one_in < m_marks.items;
    const auto from = detail::reader(items);
    const auto to = detail::writer(items);
    if (!are_few && detail::move_marked_in_order(Schedule<Exec>{}, m_exec, m_marks, from, to)) return;

    // The selected items go through workspace. Where their count is unknown, all the items do.
    const index_t size = is_known ? m_count : m_marks.items;
    if constexpr (is_records<Items>) {
      const StagedRecords<Exec, Items> staged(m_exec, items, size);
      is_known ? copy(from, staged.get()) : detail::copy_records(m_exec, items, staged.get());
      is_known ? detail::copy_records(m_exec, staged.get(), weft::subrange(items, 0, size))
               : copy(detail::reader(staged.get()), to);
    } else {
      const Lease lease(m_exec, bytes_of<value_of<Items>>(size));
      const Strided<value_of<Items>, 1> staged{lease.as<value_of<Items>>(), {size}, {1}};
      is_known ? copy(from, staged) : copy_front(from, staged, size);
      is_known ? copy_front(staged, to, size) : copy(staged, to);
    }
  }

 private:
  template <class Src, class Dst>
  void copy_front(Src src, Dst dst, index_t size) const {
    if constexpr (requires { src.extents, dst.extents; }) {
      src.extents[0] = dst.extents[0] = size;
      detail::repeat_into("copy", m_exec, src, dst);
    } else {
      detail::for_each_index("weft::remove_if", m_exec, size, CopyElement<Src, Dst>{src, dst});
    }
  }

  Region m_region;
  const Exec& m_exec;
  Marks m_marks;
  Lease m_lease;
  index_t m_count = -1;
};

}  // namespace weft::detail
